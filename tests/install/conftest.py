import shutil
from pathlib import Path

import pytest
from installs import BUILD, CHECKOUT, run_command, write_songs


@pytest.fixture(scope="session")
def music_directory(tmp_path_factory: pytest.TempPathFactory) -> Path:
    directory = tmp_path_factory.mktemp("music")
    write_songs(directory)
    shutil.copy(CHECKOUT / "examples/waltz.mid", directory / "tune.mid")
    return directory


@pytest.fixture
def work_directory(music_directory: Path, tmp_path: Path) -> Path:
    """A working directory with music files, outside the checkout."""
    return Path(shutil.copytree(music_directory, tmp_path / "work"))


@pytest.fixture(scope="session")
def prefix(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The output of `cmake --install`, relocated afterwards."""
    directory = tmp_path_factory.mktemp("install")
    run_command("cmake", "--install", BUILD, "--prefix", directory / "first")
    return (directory / "first").rename(directory / "moved here")
