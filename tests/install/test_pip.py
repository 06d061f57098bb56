"""Installs of the last commit through pip. With ccache they reuse the objects of build/release."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from installs import CHECKOUT, HAS_NEURAL, Argument, expect_training_and_prediction, run_command, run_isolated

pytestmark = pytest.mark.skipif(not (CHECKOUT / ".git").exists(), reason="not a git checkout")

# The build directory has the same path as in the checkout, so that ccache sees the same relative paths.
SOURCE: list[Argument] = ["--config-settings=build-dir=build/release", f"git+{CHECKOUT.as_uri()}"]
NETWORK = {"epochs": 12, "batch": 16, "input": "log-mel", "bands": 16}
PYTHON_SCRIPT = f"""
import genrekit
print(genrekit.__file__, genrekit.predict("tune.mid")[0]["genre"] in genrekit.bundled_model("midi").genres)
for method, settings in [("auto", {{}}), ("lenet5", {NETWORK})][: {1 + HAS_NEURAL}]:
    model = genrekit.train("songs", method=method, settings=settings, threads=1)
    print(*(answer["genre"] for answer in model.predict(["high.wav", "low.wav"])))
"""


@pytest.fixture(autouse=True)
def set_compiler_name(monkeypatch: pytest.MonkeyPatch) -> None:
    """ccache hashes the compiler's name, and Python's default differs from CMake's."""
    monkeypatch.setenv("CXX", os.environ.get("CXX", "c++"))


def expect_working_install(source: list[Argument], directory: Path) -> None:
    environment = directory / "environment"
    run_command(sys.executable, "-m", "venv", "--without-pip", environment)
    python = environment / "bin/python"
    pip: list[Argument] = [sys.executable, "-m", "pip", "--python", python]
    run_command(*pip, "install", "--no-compile", *source)
    expect_training_and_prediction(environment / "bin/genrekit", directory)
    module_path, *labels = run_isolated(python, "-c", PYTHON_SCRIPT, cwd=directory).split()
    assert Path(module_path).is_relative_to(environment)
    assert labels == ["True", *["high", "low"] * (1 + HAS_NEURAL)]


def test_a_git_url_installs(work_directory: Path) -> None:
    expect_working_install(SOURCE, work_directory)


def test_wheel_installs_and_contains_only_runtime_files(work_directory: Path) -> None:
    run_command(sys.executable, "-m", "pip", "wheel", "--no-deps", *SOURCE, cwd=work_directory)
    [wheel] = work_directory.glob("*.whl")
    names = [Path(name) for name in zipfile.ZipFile(wheel).namelist()]
    assert not [
        name for name in names if name.suffix in (".hpp", ".cpp", ".a", ".cmake") or "tests" in name.parts
    ]
    expect_working_install([wheel], work_directory)


def test_pip_names_a_missing_library(tmp_path: Path) -> None:
    result = subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "--no-deps", *SOURCE],
        cwd=tmp_path,
        env=os.environ | {"PKG_CONFIG_LIBDIR": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert result.returncode != 0 and "apt-get install libavformat-dev" in result.stdout + result.stderr
