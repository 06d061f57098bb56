import shutil
from collections.abc import Iterator
from pathlib import Path

import pytest
from serving import MIDI, Serve, Server
from synthetic_music import synthesize_samples, write_wave


@pytest.fixture(scope="session")
def originals(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """12 tagged songs by distinct artists and 2 untagged songs per style, and one MIDI file."""
    directory = tmp_path_factory.mktemp("originals")
    for style in ("club", "harp"):
        for seed in range(12):
            write_wave(
                directory / f"tagged/{style}{seed:02}.wav",
                synthesize_samples(style, seed),
                style.title(),
                f"{style} act {seed}",
            )
        for seed in range(2):
            write_wave(directory / f"new/{style}{seed}.wav", synthesize_samples(style, 100 + seed))
    shutil.copy(MIDI, directory / "tune.mid")
    return directory


@pytest.fixture
def library(originals: Path, tmp_path: Path) -> Path:
    return Path(shutil.copytree(originals, tmp_path / "Music"))


@pytest.fixture(autouse=True)
def isolated_directories(
    tmp_path: Path, tmp_path_factory: pytest.TempPathFactory, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture
def serve() -> Iterator[Serve]:
    """A server factory. Servers that are still running after the test must exit with status 0."""
    servers: list[Server] = []

    def start_server(*args: str | Path) -> Server:
        servers.append(Server(*args))
        return servers[-1]

    yield start_server
    statuses = [server.stop() for server in servers if server.process.returncode is None]
    assert not any(statuses)
