import re
from pathlib import Path

import pytest
from installs import BUILD, HAS_NEURAL, expect_training_and_prediction, run_command


@pytest.fixture(scope="module")
def packages(tmp_path_factory: pytest.TempPathFactory) -> dict[str, Path]:
    directory = tmp_path_factory.mktemp("packages")
    run_command("cpack", "-B", directory, cwd=BUILD)
    return {path.name.split("_")[0]: path for path in directory.glob("*.deb")}


def read_package_names(package: Path, field: str) -> set[str]:
    return {entry.split()[0] for entry in run_command("dpkg-deb", "--field", package, field).split(",")}


def test_extracted_packages_train_and_predict(packages: dict[str, Path], work_directory: Path) -> None:
    for package in packages.values():
        run_command("dpkg-deb", "--extract", package, work_directory / "root")
    expect_training_and_prediction(work_directory / "root/usr/bin/genrekit", work_directory)
    assert (work_directory / "root/usr/share/zsh/vendor-completions/_genrekit").exists()


def test_the_program_depends_on_each_library_that_it_links(packages: dict[str, Path]) -> None:
    libraries = re.findall(r"NEEDED +(\S+)", run_command("objdump", "-p", BUILD / "genrekit"))
    owners = run_command("dpkg-query", "--search", *(f"*/{library}" for library in libraries)).splitlines()
    needed = {line.split(":")[0] for line in owners if re.match(r"[^ :]+:\w+: .*-linux-gnu/[^/]+$", line)}
    needed = {
        name.removesuffix("-vanilla") for name in needed
    }  # TagLib's package only points to its flavour.
    assert {"libc6", "libtbb12"} <= needed == read_package_names(packages["genrekit"], "Depends")


@pytest.mark.skipif(not HAS_NEURAL, reason="built without the neural module")
def test_runtime_loaded_libraries_are_optional(packages: dict[str, Path]) -> None:
    assert read_package_names(packages["genrekit"], "Recommends") == {"genrekit-neural"}
    assert any(
        name.startswith("libtorch") for name in read_package_names(packages["genrekit-neural"], "Depends")
    )
    assert "libcurl4" in read_package_names(packages["genrekit-neural"], "Recommends")


def test_headers_are_in_the_development_package_alone(packages: dict[str, Path]) -> None:
    with_headers = {
        name for name, path in packages.items() if ".hpp" in run_command("dpkg-deb", "--contents", path)
    }
    assert with_headers == {"libgenrekit-dev"}
    assert {"genrekit", "libtbb-dev", "pkgconf"} <= read_package_names(packages["libgenrekit-dev"], "Depends")
