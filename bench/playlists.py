"""Measures the playlists of `predict`: the gain from active learning, and the detection of wrong tags."""

import tempfile
from pathlib import Path

import harness
import numpy as np
from harness import print_header, print_row, read_table, run_genrekit, write_table

Row = dict[str, str]

REPEATS = 12
INITIAL_LABEL_COUNT = 100
LABEL_NOISE_RATE = 0.1


def train_model(rows: list[Row], temporary_directory: Path) -> Path:
    run_genrekit(
        "train", write_table(temporary_directory / "labels.csv", rows), "-o", temporary_directory / "model"
    )
    return temporary_directory / "model"


def select_playlist_rows(playlist: str, rows: list[Row], model: Path) -> list[Row]:
    directory = model.parent / "playlists"
    run_genrekit(
        "predict", "-m", model, "--playlists", directory, "--top", "1", *(row["path"] for row in rows)
    )
    lines = set((directory / playlist).read_text().splitlines()) if (directory / playlist).exists() else set()
    return [row for row in rows if row["path"] in lines]


def measure_accuracy(model: Path, rows: list[Row]) -> float:
    predictions = run_genrekit("predict", "-m", model, "--top", "1", *(row["path"] for row in rows))
    top_labels = [
        [genre["label"] for genre in prediction.get("subgenres", prediction["genres"])]
        for prediction in predictions
    ]
    return float(np.mean([[row["genre"]] == labels for row, labels in zip(rows, top_labels, strict=True)]))


def report_labelling(data: Path) -> None:
    """From 100 random labels, adds the playlist's 50 songs or 50 at random, and scores held-out rows."""
    print_header(
        "set", "initial", "with random songs", "with the playlist's", "gain, with its standard error"
    )
    for name, column, held_out in (
        ("gtzan", "split", "test"),
        ("emotify", "fold", "1"),
        ("broad", "fold", "1"),
    ):
        rows = read_table(data / name / "labels.csv")
        test_rows = [row for row in rows if row[column] == held_out]
        pool = [row for row in rows if row[column] != held_out]
        scores = []
        for seed in range(REPEATS):
            order = [pool[index] for index in np.random.default_rng(seed).permutation(len(pool))[:1000]]
            labeled, unlabeled = order[:INITIAL_LABEL_COUNT], order[INITIAL_LABEL_COUNT:]
            with tempfile.TemporaryDirectory() as temporary_directory:
                initial_accuracy = measure_accuracy(
                    model := train_model(labeled, Path(temporary_directory)), test_rows
                )
                selected = select_playlist_rows("_label next.m3u8", unlabeled, model)
                additions = (unlabeled[: len(selected)], selected)
                scores.append(
                    [
                        initial_accuracy,
                        *(
                            measure_accuracy(
                                train_model(labeled + added, Path(temporary_directory)), test_rows
                            )
                            for added in additions
                        ),
                    ]
                )
        points = 100 * np.array(scores)
        gains = points[:, 2] - points[:, 1]
        gain = f"{gains.mean():+.1f} ± {gains.std(ddof=1) / REPEATS**0.5:.1f}"
        print_row(name, *(f"{mean:.1f}%" for mean in points.mean(axis=0)), gain)


def write_tagged_copy(row: Row, genre: str, path: Path) -> Row:
    frame = b"TCON" + (len(genre) + 1).to_bytes(4) + bytes(3) + genre.encode()
    path.write_bytes(b"ID3\3\0\0" + len(frame).to_bytes(4) + frame + Path(row["path"]).read_bytes())
    return row | {"path": str(path), "genre": genre, "true": row["genre"]}


def report_wrong_tags(data: Path) -> None:
    """Gives 10% of GTZAN a random wrong genre, and trains on the tags of the non-test rows."""
    rng = np.random.default_rng(0)
    originals = read_table(data / "gtzan" / "labels.csv")
    genres = sorted({row["genre"] for row in originals})
    print_header("songs", "wrong tags", "listed", "of those, wrong")
    with tempfile.TemporaryDirectory() as temporary_directory:
        rows = []
        for index, row in enumerate(originals):
            other = str(rng.choice([genre for genre in genres if genre != row["genre"]]))
            genre = other if rng.random() < LABEL_NOISE_RATE else row["genre"]
            rows.append(write_tagged_copy(row, genre, Path(temporary_directory, f"{index}.mp3")))
        model = train_model(rows, Path(temporary_directory))
        for name, splits in (("in the training set", {"train", "valid"}), ("unseen", {"test"})):
            subset = [row for row in rows if row["split"] in splits]
            flagged = select_playlist_rows("_check tags.m3u8", subset, model)
            wrong = [sum(row["genre"] != row["true"] for row in part) for part in (subset, flagged)]
            print_row(f"{len(subset)} {name}", wrong[0], len(flagged), wrong[1])


if __name__ == "__main__":
    harness.run_parts(__doc__, [report_labelling, report_wrong_tags])
