"""Trains the music detector, and scores it for its model card."""

import re
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import harness
import numpy as np
from gate_corpus import Clip, build_corpus
from harness import print_header, print_row, run_genrekit
from numpy.typing import NDArray
from sklearn.neural_network import MLPClassifier

WEIGHTS_PATH = Path(__file__).resolve().parent.parent / "models" / "gate.tsv"
WORK_DIRECTORY = harness.BUILD.parent / "gate"
LABELS = ["music", "speech", "noise", "a tone"]

# Temporal features only: timbre depends on the microphone as much as on the source.
COLUMNS = re.compile(
    r"timbre\.mfcc[0-5]_(spread|fast|slow)|shape\.level|tonality\.|scale\..*clarity|pulse\..*_(strength|sparse)"
    r"|texture\.(peakiness|flux|turnover)_(160|320|640|1250)hz|glide\.(usual_speed_|lasting_)?(320|640|1250)hz"
    r"|modulation\.regularity_.*_\d\d\dms|metre\..*_(beat|two_beats|four_beats)$"
)
CLIP_LIMIT = 4
THRESHOLDS = {"uncertain": 0.8, "not-music": 0.2}
NETWORK_COUNT, HIDDEN_UNITS, EPOCHS = 4, 16, 40
INPUT_NOISE = 0.5  # In standard deviations. It prevents reliance on any single column.


def extract_features(clips: Sequence[Clip]) -> tuple[list[str], NDArray[np.float64], list[Clip]]:
    """Returns the detector's column names, the feature matrix, and the clips that produced features."""
    with tempfile.TemporaryDirectory() as temporary_directory:
        results = run_genrekit(
            "features", "-o", table := Path(temporary_directory, "f.csv"), *(clip.path for clip in clips)
        )
        rows = harness.read_table(table)
    names = [name for name in rows[0] if COLUMNS.match(name)]
    values = np.array([[float(row[name]) for name in names] for row in rows])
    return names, values, [clip for clip, result in zip(clips, results, strict=True) if result["rows"]]


def fit_network(z_scores: NDArray[np.float64], labels: list[int], seed: int) -> MLPClassifier:
    rng = np.random.default_rng(seed)
    network = MLPClassifier(
        HIDDEN_UNITS, alpha=0.03, batch_size=128, learning_rate_init=0.003, random_state=seed
    )
    for _ in range(EPOCHS):
        network.partial_fit(
            z_scores + rng.normal(0, INPUT_NOISE, z_scores.shape), labels, classes=range(len(LABELS))
        )
    return network


def build_gate(data: Path) -> None:
    """Trains an ensemble, and writes it as one wide network that averages the members' logits."""
    names, values, clips = extract_features(
        [clip for clip in build_corpus(data, WORK_DIRECTORY) if not clip.held_out]
    )
    means, deviations = values.mean(0), values.std(0)
    z_scores = np.clip((values - means) / deviations, -CLIP_LIMIT, CLIP_LIMIT)
    networks = [
        fit_network(z_scores, [LABELS.index(clip.label) for clip in clips], seed)
        for seed in range(NETWORK_COUNT)
    ]
    inputs = np.column_stack([means, deviations, *(network.coefs_[0] for network in networks)])
    biases = sum(network.intercepts_[1] for network in networks)
    outputs = np.column_stack([biases, *(network.coefs_[1].T for network in networks)]) / NETWORK_COUNT
    lines: list[tuple[str, str, Iterable[float]]] = [
        *(("limit", name, [value]) for name, value in (THRESHOLDS | {"clip": CLIP_LIMIT}).items()),
        ("hidden", "biases", np.concatenate([network.intercepts_[0] for network in networks])),
        *(("input", name, row) for name, row in zip(names, inputs, strict=True)),
        *(("output", name, row) for name, row in zip(LABELS, outputs, strict=True)),
    ]
    cells = ([role, name, *(f"{number:.3f}" for number in numbers)] for role, name, numbers in lines)
    WEIGHTS_PATH.write_text("".join("\t".join(row) + "\n" for row in cells))


def report_gate_scores(data: Path) -> None:
    """Scores the detector that is compiled into the program."""
    clips = [clip for clip in build_corpus(data, WORK_DIRECTORY) if clip.held_out]
    for row in harness.read_table(data / "music-speech" / "labels.csv"):
        clips.append(Clip(row["path"], f"`music-speech`: {row['genre']}", row["genre"], held_out=True))
    statuses = ["not-music", "unsure", "ok"]
    print_header("sound", "clips", *(f"`{status}`" for status in statuses))
    for kind in dict.fromkeys(clip.kind for clip in clips):
        predicted_statuses = [
            prediction["status"]
            for prediction in run_genrekit("predict", *(clip.path for clip in clips if clip.kind == kind))
        ]
        counts = [predicted_statuses.count(status) for status in statuses]
        print_row(kind, sum(counts), *counts)
