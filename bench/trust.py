"""Precision and coverage of `ok` on unseen artists, and rejection of genres absent from training."""

import hashlib
import random
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import harness
from harness import print_header, print_row, run_genrekit

SETS = ("gtzan", "emotify", "bodhidharma", "broad")
FOLD_COUNT = 5
Row = dict[str, str]


def assign_fold(row: Row) -> int:
    return (
        hashlib.sha256((row["artist"].casefold() or Path(row["path"]).name).encode()).digest()[0] % FOLD_COUNT
    )


def train_and_predict(train_rows: Sequence[Row], test_rows: Sequence[Row]) -> tuple[float, list[Any]]:
    """Returns the coverage that training estimated, and the predictions for `test_rows`."""
    with tempfile.TemporaryDirectory() as temporary_directory:
        rows = [{key: row[key] for key in ("path", "genre", "artist")} for row in train_rows]
        model = Path(temporary_directory, "model")
        (info,) = run_genrekit(
            "train", harness.write_table(Path(temporary_directory, "labels.csv"), rows), "-o", model
        )
        return info["coverage"], run_genrekit(
            "predict", "--model", model, *(row["path"] for row in test_rows)
        )


def is_correct(prediction: Any, row: Row) -> bool:
    label = prediction["genres"][0]["label"]
    return any(label in (genre, genre.split(" > ")[0]) for genre in row["genre"].split("|"))


def compute_calibration_error(confidences: Sequence[tuple[float, bool]]) -> float:
    excess = [0.0] * 10
    for probability, correct in confidences:
        excess[min(int(probability * 10), 9)] += probability - correct
    return sum(map(abs, excess)) / len(confidences)


def simulate_calibration_error(confidences: Sequence[tuple[float, bool]]) -> float:
    """Returns the mean calibration error of perfectly calibrated probabilities at this sample size."""
    uniform = random.Random(0).random
    return (
        sum(compute_calibration_error([(p, uniform() < p) for p, _ in confidences]) for _ in range(100)) / 100
    )


def report_promise(data: Path) -> None:
    print_header(
        "set",
        "estimated coverage",
        "measured coverage",
        "measured precision",
        "calibration error",
        "by chance",
    )
    for name in SETS:
        rows = harness.read_table(data / name / "labels.csv")
        expected_ok_count, outcomes, confidences = 0.0, [], []
        for fold in range(FOLD_COUNT):
            test_rows = [row for row in rows if assign_fold(row) == fold]
            coverage, predictions = train_and_predict(
                [row for row in rows if assign_fold(row) != fold], test_rows
            )
            expected_ok_count += coverage * len(test_rows)
            for prediction, row in zip(predictions, test_rows, strict=True):
                if prediction["status"] == "ok":
                    outcomes.append(is_correct(prediction, row))
                for best in prediction.get("subgenres", prediction["genres"])[:1]:
                    confidences.append((best["probability"], best["label"] in row["genre"].split("|")))
        fractions = (expected_ok_count / len(rows), len(outcomes) / len(rows))
        errors = (
            f"{metric(confidences):.3f}" for metric in (compute_calibration_error, simulate_calibration_error)
        )
        print_row(
            name,
            *(f"{fraction:.0%}" for fraction in fractions),
            f"{sum(outcomes) / len(outcomes):.1%}",
            *errors,
        )


def report_left_out(data: Path) -> None:
    print_header("set", "genres", "not `ok`", "`ok` with its true parent", "least rejected")
    for name in SETS:
        rows = harness.read_table(data / name / "labels.csv")
        rejection_rates, parent_rates = {}, []
        for genre in sorted({genre for row in rows for genre in row["genre"].split("|")}):
            test_rows = [row for row in rows if row["genre"] == genre]
            _, predictions = train_and_predict(
                [row for row in rows if genre not in row["genre"].split("|")], test_rows
            )
            rejection_rates[genre] = sum(prediction["status"] != "ok" for prediction in predictions) / len(
                predictions
            )
            correct = [
                prediction["status"] == "ok" and is_correct(prediction, test_rows[0])
                for prediction in predictions
            ]
            parent_rates.append(sum(correct) / len(correct))
        worst = min(rejection_rates, key=lambda genre: rejection_rates[genre])
        means = (sum(rejection_rates.values()) / len(rejection_rates), sum(parent_rates) / len(parent_rates))
        print_row(
            name,
            len(rejection_rates),
            *(f"{mean:.0%}" for mean in means),
            f"{worst}, {rejection_rates[worst]:.0%}",
        )


if __name__ == "__main__":
    harness.run_parts(__doc__, [report_promise, report_left_out])
