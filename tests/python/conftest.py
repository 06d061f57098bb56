"""Tests the package in the build tree if there is one, and otherwise the installed package."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

import pytest
from program import PROGRAM
from synthetic_music import write_collection

if (BUILT := PROGRAM.parent / "python").is_dir():
    sys.path.insert(0, str(BUILT))
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(BUILT), os.environ.get("PYTHONPATH")]))


@pytest.fixture(scope="session")
def home(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module", autouse=True)
def isolated_directories(home: Path) -> Iterator[None]:
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(home / "cache"))
        patch.setenv("XDG_DATA_HOME", str(home / "data"))
        yield


@pytest.fixture(scope="session")
def midi(home: Path) -> Path:
    return write_collection(home / "midi", ".mid")


@pytest.fixture(scope="session")
def audio(home: Path) -> Path:
    return write_collection(home / "audio", ".wav")
