"""Shared by the installation tests: running commands, training and predicting."""

import json
import math
import os
import platform
import random
import struct
import subprocess
import warnings
import wave
from functools import cache
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("GENREKIT_PROGRAM", CHECKOUT / "build/release/genrekit")).resolve()
BUILD = PROGRAM.parent
HAS_NEURAL = (BUILD / "libgenrekit_neural.so").exists()
SYSTEM_LIBRARIES = f"/usr/lib/{platform.machine()}-linux-gnu"

Argument = str | Path


def run_command(
    *command: Argument, cwd: Path | None = None, environment: dict[str, str] | None = None
) -> str:
    """The output of a command that must succeed."""
    result = subprocess.run(
        command, cwd=cwd, env=os.environ | (environment or {}), capture_output=True, text=True
    )
    assert result.returncode == 0, f"{command} failed:\n{result.stdout[-3000:]}\n{result.stderr[-3000:]}"
    return result.stdout


@cache
def get_isolation_prefix() -> list[Argument]:
    """A command prefix that hides the checkout in a mount namespace, if the system permits one."""
    arguments: list[Argument] = ["unshare", "--map-root-user", "--mount"]
    arguments += ["sh", "-c", 'mount -t tmpfs none "$0" && exec "$@"', CHECKOUT]
    if subprocess.run([*arguments, "true"], capture_output=True).returncode == 0:
        return arguments
    warnings.warn("namespaces are not permitted, so the checkout stays visible", stacklevel=1)
    return []


def run_isolated(*command: Argument, cwd: Path, use_system_runtime: bool = True) -> str:
    """Runs a command without the checkout and, by default, without the libstdc++ of GCC 16."""
    environment = {"XDG_CACHE_HOME": str(cwd / "cache"), "GENREKIT_NEURAL": "", "PYTHONPATH": ""}
    environment |= {"LD_LIBRARY_PATH": SYSTEM_LIBRARIES} if use_system_runtime else {}
    return run_command(*get_isolation_prefix(), *command, cwd=cwd, environment=environment)


def write_songs(directory: Path) -> None:
    """Four WAV files in each of songs/high and songs/low, and one more as high.wav and low.wav."""
    rate, generator = 22050, random.Random(1)
    for genre, pitch in (("high", 1800), ("low", 110)):
        (directory / "songs" / genre).mkdir(parents=True)
        for path in [
            *(directory / "songs" / genre / f"{number}.wav" for number in range(4)),
            directory / f"{genre}.wav",
        ]:
            beats = []
            for _ in range(12):
                step = 2 * math.pi * pitch * 2 ** (generator.randrange(8) / 12) / rate
                beats += [
                    (12000 * math.sin(step * i) + generator.gauss(0, 200)) * 0.9997**i
                    for i in range(rate // 2)
                ]
            with wave.open(str(path), "wb") as file:
                file.setparams((1, 2, rate, 0, "NONE", ""))
                file.writeframes(struct.pack(f"<{len(beats)}h", *map(int, beats)))


def expect_training_and_prediction(program: Path, directory: Path) -> None:
    """Predicts with a bundled model, then trains and predicts with `auto` and with a network."""

    def predict_best_genres(*arguments: Argument) -> list[str]:
        lines = run_isolated(program, "predict", *arguments, "--format", "json", cwd=directory).splitlines()
        return [json.loads(line)["genres"][0]["label"] for line in lines]

    [genre] = predict_best_genres("tune.mid")
    assert genre in run_isolated(program, "info", cwd=directory)
    network = ["--method", "lenet5", "--threads", "1", "--set", "epochs=12", "--set", "batch=16"]
    network += ["--set", "input=log-mel", "--set", "bands=16"]
    for method in [[], network] if HAS_NEURAL else [[]]:
        run_isolated(program, "train", "songs", "-o", "mine.model", *method, cwd=directory)
        assert predict_best_genres("high.wav", "low.wav", "--model", "mine.model") == ["high", "low"]
