"""The networks and the Whisper encoder: accuracy, and agreement and speed against PyTorch.

The peer needs torch, transformers and librosa. TORCH_PYTHON is the path of a Python that has them.
"""

import csv
import json
import math
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

import harness
from harness import PROGRAM, Argument, print_header, print_row

NETWORKS = {
    "lenet5": "",
    "alexnet": "epochs=10 segments=5 batch=32",
    "vgg": "epochs=4 segments=1 batch=32",
    "resnet50": "epochs=10 segments=2 batch=32",
    "lstm-cnn": "input=log-mel augment=shift,colour,mask held-out=0 frames=65 segments=20 weight-decay=0.1",
}
PRECISIONS = ("float32", "bfloat16")
ENCODER = "openai/whisper-small"


def to_set_options(text: str) -> list[str]:
    return [argument for setting in text.split() for argument in ("--set", setting)]


def run_serial(*arguments: Argument) -> harness.RunResult:
    return harness.run_command(
        PROGRAM, *arguments, "--threads", "1", "--no-cache", environment=harness.ONE_THREAD
    )


def run_peer(*arguments: Argument) -> Any:
    python = os.environ.get("TORCH_PYTHON", sys.executable)
    process = harness.run_command(
        python, Path(__file__).with_name("neural_peer.py"), *arguments, environment=harness.ONE_THREAD
    )
    return json.loads(process.output)


def get_gtzan_table(data: Path) -> Path:
    return data / "gtzan" / "labels.csv"


def print_score(data: Path, method: str, settings: str) -> None:
    process = run_serial(
        "evaluate", get_gtzan_table(data), "--method", method, *to_set_options(settings), "--format", "json"
    )
    (result,) = json.loads(process.output)["methods"]
    print_row(
        method,
        settings,
        f"{result['accuracy']:.1%}",
        f"{result['matthews']:.3f}",
        f"{process.cpu_seconds:.0f}",
    )


def report_network_accuracy(data: Path) -> None:
    print_header("method", "settings", "accuracy", "Matthews", "CPU s, files to scores")
    for method, settings in NETWORKS.items():
        print_score(data, method, settings)


def report_embedding_accuracy(data: Path) -> None:
    print_header("method", "settings", "accuracy", "Matthews", "CPU s, files to scores")
    print_score(data, "embedding", "")


def extract_embeddings(paths: list[Argument], output: Path, settings: str) -> harness.RunResult:
    return run_serial("features", *paths, "--features", "embedding", *to_set_options(settings), "-o", output)


def report_agreement(data: Path) -> None:
    """Uses 30 s, the only length that `transformers` accepts, at 16 kHz to avoid resampler differences."""
    print_header("encoder", "precision", "relative difference from transformers in float32, all layers")
    with tempfile.TemporaryDirectory() as temporary_directory:
        clip, table = Path(temporary_directory, "clip.wav"), Path(temporary_directory, "features.csv")
        source = harness.read_table(get_gtzan_table(data))[0]["path"]
        harness.run_command("ffmpeg", "-i", source, "-ss", "1", "-t", "28", "-ar", "16000", "-ac", "1", clip)
        harness.run_command(
            "ffmpeg",
            "-stream_loop",
            "1",
            "-i",
            clip,
            "-t",
            "30",
            looped := Path(temporary_directory, "looped.wav"),
        )
        expected = run_peer("embed", ENCODER, looped)
        layers = ",".join(str(layer + 1) for layer in range(expected["layers"]))
        for precision in PRECISIONS:
            extract_embeddings([looped], table, f"layers={layers} excerpt-seconds=30 precision={precision}")
            with table.open(newline="") as file:
                (row,) = csv.DictReader(file)
            values = [float(value) for name, value in row.items() if name.startswith("encoder-")]
            print_row(
                ENCODER,
                precision,
                f"{math.dist(values, expected['values']) / math.hypot(*expected['values']):.1e}",
            )


def report_encoding_speed(data: Path) -> None:
    """Marginal CPU seconds per track, excluding start-up and weight loading."""
    paths: list[Argument] = [row["path"] for row in harness.read_table(get_gtzan_table(data))[::150]]
    theirs = run_peer("encode", ENCODER, *paths[:3])
    print_header("encoding a track", "ours, s", "PyTorch, s", "ratio")
    with tempfile.TemporaryDirectory() as temporary_directory:
        seconds = {}
        for precision in PRECISIONS:
            output, settings = Path(temporary_directory, "features.npy"), f"precision={precision}"
            first, all_tracks = (
                extract_embeddings(paths[:1], output, settings),
                extract_embeddings(paths, output, settings),
            )
            seconds[precision] = (all_tracks.cpu_seconds - first.cpu_seconds) / (len(paths) - 1)
    for name, our_seconds, peer_seconds in (
        ("transformers defaults: 30 s, 12 layers, float32", seconds["bfloat16"], theirs["whole"]),
        ("our excerpts and layers; bfloat16 against float32", seconds["bfloat16"], theirs["float32"]),
        *(
            (f"our excerpts and layers; both {precision}", seconds[precision], theirs[precision])
            for precision in PRECISIONS
        ),
    ):
        print_row(name, f"{our_seconds:.2f}", f"{peer_seconds:.2f}", f"{peer_seconds / our_seconds:.1f}")


def report_training_speed(data: Path) -> None:
    """Time from files to a model and its predictions, on a fifth of the training and validation rows."""
    rows = [row for row in harness.read_table(get_gtzan_table(data)) if row["split"] != "test"][::5]
    rows = [row | {"split": row["split"].replace("valid", "test")} for row in rows]
    print_header(
        "network", "epochs", "precision", "ours, CPU s", "PyTorch, CPU s", "our accuracy", "PyTorch accuracy"
    )
    with tempfile.TemporaryDirectory() as temporary_directory:
        table = harness.write_table(Path(temporary_directory, "labels.csv"), rows)
        for method, epochs, learning_rate in (
            ("lenet5", 20, 2e-3),
            ("lstm-cnn", 10, 2e-3),
            ("alexnet", 2, 2e-4),
        ):
            theirs = run_peer("train", table, method, str(epochs), str(learning_rate))
            for precision in PRECISIONS:
                settings = f"epochs={epochs} learning-rate={learning_rate} held-out=0 precision={precision}"
                process = run_serial(
                    "evaluate", table, "--method", method, *to_set_options(settings), "--format", "json"
                )
                (result,) = json.loads(process.output)["methods"]
                seconds, accuracy = theirs[precision]
                print_row(
                    method,
                    epochs,
                    precision,
                    f"{process.cpu_seconds:.1f}",
                    f"{seconds:.1f}",
                    f"{result['accuracy']:.0%}",
                    f"{accuracy:.0%}",
                )


if __name__ == "__main__":
    harness.run_parts(
        __doc__,
        [
            report_network_accuracy,
            report_embedding_accuracy,
            report_agreement,
            report_encoding_speed,
            report_training_speed,
        ],
    )
