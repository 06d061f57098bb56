"""Runs the code blocks of docs/guide/examples.md in a directory that contains each example's inputs."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

import pytest
from program import PROGRAM, ROOT
from synthetic_music import STYLES, synthesize_audio, write_wave


def read_code_blocks(reader: str) -> list[tuple[str, str]]:
    sections = (ROOT / "docs/guide/examples.md").read_text().split("\n## ")
    (section,) = (text for text in sections if text.startswith(f"The {reader}"))
    return re.findall(r"```(\w+)\n(.*?)```", section, re.DOTALL)


def run_code_blocks(blocks: list[tuple[str, str]]) -> dict[str, Any]:
    """Run the code blocks and return the variables of the Python blocks."""
    variables: dict[str, Any] = {}
    for language, code in blocks:
        if language == "python":
            exec(code, variables)
        else:
            path = f"{PROGRAM.parent}{os.pathsep}{os.environ['PATH']}"
            subprocess.run([language, "-ec", code], env=os.environ | {"PATH": path}, check=True, timeout=120)
    return variables


@pytest.fixture(autouse=True)
def temporary_working_directory(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


def test_collector_example(audio: Path) -> None:
    Path("library").mkdir()
    for index, song in enumerate(sorted(audio.glob("*/*.wav"))):
        shutil.copy(song, f"library/{index}.wav")
    inbox = {
        style: write_wave(Path(f"inbox/{index}.wav"), synthesize_audio(style, 20))
        for index, style in enumerate(STYLES)
    }
    tagging, undoing = read_code_blocks("collector")
    run_code_blocks([tagging])
    assert all(style.encode() in song.read_bytes() for style, song in inbox.items())
    run_code_blocks([undoing])
    assert not any(style.encode() in song.read_bytes() for style, song in inbox.items())


def test_researcher_example(audio: Path, capsys: pytest.CaptureFixture[str]) -> None:
    Path(audio.name).symlink_to(audio)
    shutil.copy(audio.with_suffix(".csv"), "songs.csv")
    variables = run_code_blocks(read_code_blocks("researcher"))
    assert variables["result"].scores[0]["accuracy"] > 0.9
    assert (variables["answers"] == variables["genres"]).mean() > 0.9
    assert "timbre-knn" in capsys.readouterr().out
    assert "timbre-knn" in Path("report.html").read_text()


def test_musicologist_example(midi: Path, capsys: pytest.CaptureFixture[str]) -> None:
    Path("tunes").symlink_to(midi)
    run_code_blocks(read_code_blocks("musicologist"))
    actual = re.findall(r"^tunes/(\w+)/.* in bars \[\d", capsys.readouterr().out, re.MULTILINE)
    assert set(actual) == {"March"}
    assert "March" in Path("marks.html").read_text()
    assert "<svg" in Path("march.svg").read_text()
