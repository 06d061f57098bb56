import os
import shutil
import subprocess
from functools import partial
from pathlib import Path

import pytest
from installs import CHECKOUT, HAS_NEURAL, Argument, expect_training_and_prediction, run_isolated


def run_failing_command(*command: Argument, cwd: Path, environment: dict[str, str]) -> str:
    """The standard error of a command that must fail, as one line."""
    result = subprocess.run(command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True)
    assert result.returncode == 1
    return " ".join(result.stderr.split())


def test_installed_program_trains_and_predicts(prefix: Path, work_directory: Path) -> None:
    expect_training_and_prediction(prefix / "bin/genrekit", work_directory)


def test_external_project_links_the_library(prefix: Path, work_directory: Path) -> None:
    shutil.copytree(CHECKOUT / "examples/cpp", work_directory / "project")
    run_with_gcc = partial(run_isolated, cwd=work_directory, use_system_runtime=False)
    run_with_gcc("cmake", "-GNinja", "-Sproject", "-Bbuilt", f"-DCMAKE_PREFIX_PATH={prefix}")
    run_with_gcc("cmake", "--build", "built")
    for method in ["auto", "lenet5"] if HAS_NEURAL else ["auto"]:
        labels = run_with_gcc("built/train_and_predict", method, "songs", "high.wav", "low.wav")
        assert labels.split() == ["high", "low"]


def test_configuring_names_every_missing_package_at_once(tmp_path: Path) -> None:
    hidden = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("TBB", "CLI11", "GTest")]
    stderr = run_failing_command(
        "cmake", "-GNinja", CHECKOUT, *hidden, cwd=tmp_path, environment={"PKG_CONFIG_LIBDIR": str(tmp_path)}
    )
    packages = set(stderr.split("apt-get install ")[1].split())
    assert {"libtbb-dev", "libcli11-dev", "libgtest-dev", "libavformat-dev", "libtag1-dev"} <= packages
    assert "libeigen3-dev" not in packages


def test_configuring_rejects_an_old_compiler(tmp_path: Path) -> None:
    compiler = tmp_path / "old-g++"
    compiler.write_text('#!/bin/sh\nexec g++ -U__GNUC__ -D__GNUC__=15 "$@"\n')
    compiler.chmod(0o755)
    stderr = run_failing_command(
        "cmake", "-GNinja", CHECKOUT, cwd=tmp_path, environment={"CXX": str(compiler)}
    )
    assert "needs GCC 16 or later" in stderr and "GNU 15." in stderr


def test_the_layer_check_rejects_an_upward_include(tmp_path: Path) -> None:
    (tmp_path / "a.cpp").write_text('#include "core/text.hpp"\n#include "model/model.hpp"\n')
    arguments = [f"-DLAYER_DIRECTORY={tmp_path}", "-DALLOWED_LAYERS=audio;core"]
    stderr = run_failing_command(
        "cmake", *arguments, "-P", "cmake/check_includes.cmake", cwd=CHECKOUT, environment={}
    )
    assert 'includes "model/model.hpp"' in stderr and "core/text.hpp" not in stderr


def test_find_package_reports_missing_dependencies(prefix: Path, tmp_path: Path) -> None:
    options = [f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_DISABLE_FIND_PACKAGE_TBB=ON"]
    stderr = run_failing_command(
        "cmake", "-GNinja", CHECKOUT / "examples/cpp", *options, cwd=tmp_path, environment={}
    )
    assert "apt-get install libtbb-dev" in stderr


@pytest.mark.skipif(not HAS_NEURAL, reason="built without the neural module")
def test_a_module_without_its_library_names_the_package(prefix: Path, work_directory: Path) -> None:
    module = next(prefix.rglob("libgenrekit_neural.so")).read_bytes()
    (work_directory / "module.so").write_bytes(module.replace(b"libtorch_cpu.so", b"libtorch_gone.s"))
    train: list[Argument] = [
        prefix / "bin/genrekit",
        "train",
        "songs",
        "-o",
        "m.model",
        "--method",
        "vgg",
        "--no-cache",
    ]
    stderr = run_failing_command(*train, cwd=work_directory, environment={"GENREKIT_NEURAL": "module.so"})
    assert "libtorch_gone" in stderr and "Debian: libtorch1.13" in stderr
