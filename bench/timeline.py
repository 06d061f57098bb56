"""Genre and boundary accuracy of `predict --timeline`, on mixes of GTZAN clips."""

import tempfile
from itertools import pairwise
from pathlib import Path
from typing import Any

import harness
import numpy as np
import soundfile
from harness import print_header, print_row, read_table, run_genrekit, write_table

Row = dict[str, str]
Segmentation = list[tuple[float, str]]  # The start time and genre of each segment.

RATE = 22050
FADE_SAMPLES = 4 * RATE
SEGMENTS_PER_MIX = 8
TOLERANCE_SECONDS = 10


def read_clip(row: Row) -> Any:
    samples, rate = soundfile.read(row["path"], dtype="float32")
    assert rate == RATE
    return samples


def write_mix(segments: list[list[Row]], path: Path) -> Segmentation:
    """Crossfades consecutive clips. A boundary is at the midpoint of its crossfade."""
    fade_in = np.sqrt(np.linspace(0, 1, FADE_SAMPLES, dtype="float32"))
    parts = [np.zeros(FADE_SAMPLES, dtype="float32")]
    truth = []
    for segment in segments:
        truth.append(((sum(map(len, parts)) - FADE_SAMPLES / 2) / RATE, segment[0]["genre"]))
        for clip in map(read_clip, segment):
            parts[-1][-FADE_SAMPLES:] = (
                parts[-1][-FADE_SAMPLES:] * fade_in[::-1] + clip[:FADE_SAMPLES] * fade_in
            )
            parts.append(clip[FADE_SAMPLES:])
    soundfile.write(path, np.concatenate(parts) / 2, RATE)
    return truth


def write_mixes(rows: list[Row], directory: Path) -> dict[Path, Segmentation]:
    """Uses every clip once, in segments of one to four clips of a genre."""
    rng = np.random.default_rng(0)
    remaining: dict[str, list[Row]] = {}
    for index in rng.permutation(len(rows)):
        remaining.setdefault(rows[index]["genre"], []).append(rows[index])
    segments: list[list[Row]] = []
    while genres := [
        g for g in sorted(remaining) if remaining[g] and not (segments and segments[-1][0]["genre"] == g)
    ]:
        genre, count = genres[rng.integers(len(genres))], rng.integers(1, 5)
        segments.append(remaining[genre][:count])
        del remaining[genre][:count]
    mixes = {}
    for first in range(0, len(segments), SEGMENTS_PER_MIX):
        path = directory / f"{first}.wav"
        mixes[path] = write_mix(segments[first : first + SEGMENTS_PER_MIX], path)
    return mixes


def get_genres_at(times: Any, starts: Segmentation) -> Any:
    indices = np.searchsorted([start for start, _ in starts[1:]], times)
    return np.array([genre for _, genre in starts])[indices]


def score_mixes(mixes: dict[Path, Segmentation], model: Path) -> list[str]:
    correct, errors, boundary_count = [], [], 0
    for truth, prediction in zip(
        mixes.values(), run_genrekit("predict", "--timeline", "-m", model, *mixes), strict=True
    ):
        sections = prediction["sections"]
        predicted = [
            (entry["start"], entry["genres"][0]["label"] if entry["genres"] else "") for entry in sections
        ]
        times = np.arange(0, sections[-1]["end"], 0.1)
        correct.extend(get_genres_at(times, truth) == get_genres_at(times, predicted))
        boundaries = np.array([after[0] for _, after in pairwise(predicted)])
        errors += [np.abs(boundaries - start).min(initial=np.inf) for start, _ in truth[1:]]
        boundary_count += len(boundaries)
    matched_errors = [error for error in errors if error <= TOLERANCE_SECONDS]
    return [
        f"{np.mean(correct):.1%}",
        f"{len(matched_errors)} of {len(errors)}",
        f"{np.median(matched_errors):.1f} s, {np.percentile(matched_errors, 90):.1f} s",
        f"{boundary_count - len(matched_errors)}",
    ]


def measure_split(data: Path, train_splits: set[str], test_split: str) -> None:
    rows = read_table(data / "gtzan" / "labels.csv")
    clips = [row for row in rows if row["split"] == test_split]
    with tempfile.TemporaryDirectory() as temporary_directory:
        table = write_table(
            Path(temporary_directory, "t.csv"), [row for row in rows if row["split"] in train_splits]
        )
        run_genrekit("train", table, "-o", model := Path(temporary_directory, "m"))
        clip_predictions = run_genrekit("predict", "-m", model, *(row["path"] for row in clips))
        correct = [
            row["genre"] in [g["label"] for g in entry["genres"][:1]]
            for row, entry in zip(clips, clip_predictions, strict=True)
        ]
        print_header(
            "clips",
            "clip accuracy",
            "time correct",
            "boundaries found",
            "error: median, 90%",
            "false boundaries",
        )
        print_row(
            f"{len(clips)} {test_split}",
            f"{np.mean(correct):.1%}",
            *score_mixes(write_mixes(clips, Path(temporary_directory)), model),
        )


def report_valid(data: Path) -> None:
    """The constants were tuned on this part and on `songs`."""
    measure_split(data, {"train"}, "valid")


def report_test(data: Path) -> None:
    measure_split(data, {"train", "valid"}, "test")


def report_songs(data: Path) -> None:
    """Counts the sections of whole songs, which should ideally have one each."""
    predictions = run_genrekit("predict", "--timeline", *sorted((data / "chord-songs").glob("*.mp3")))
    counts = [
        sum(bool(section["genres"]) for section in prediction["sections"]) for prediction in predictions
    ]
    print_header("whole songs", "in one section", "in two", "most sections")
    print_row(len(counts), counts.count(1), counts.count(2), max(counts))


if __name__ == "__main__":
    harness.run_parts(__doc__, [report_valid, report_test, report_songs])
