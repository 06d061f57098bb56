"""Accuracy, robustness, speed and memory of `auto`, with the peers in the same run."""

import os
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import harness
import librosa
import mido
import numpy as np
import peers
from harness import (
    PROGRAM,
    measure_cpu_seconds,
    measure_fastest_run,
    print_header,
    print_row,
    read_table,
    run_command,
    run_genrekit,
)
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from threadpoolctl import threadpool_limits

Row = dict[str, str]


def run_ffmpeg(*arguments: harness.Argument) -> None:
    run_command("ffmpeg", "-nostdin", "-y", "-v", "error", *arguments)


def try_extract(extract: Callable[[str], peers.Vector], path: str) -> peers.Vector | None:
    try:
        with threadpool_limits(1):
            return extract(path)
    except (OSError, EOFError, ValueError, mido.KeySignatureError):
        return None


def extract_peer_features(extract: Callable[[str], peers.Vector], rows: list[Row]) -> peers.Vector:
    """Returns one row per song; a file that the peer cannot read gets zeros."""
    with ProcessPoolExecutor() as pool:
        vectors = list(pool.map(partial(try_extract, extract), [row["path"] for row in rows], chunksize=16))
    zeros = 0 * next(vector for vector in vectors if vector is not None)
    return np.array([zeros if vector is None else vector for vector in vectors])


def measure_peer_accuracy(table: Path, extract: Callable[[str], peers.Vector]) -> str:
    """Selects the best of three classifiers on the test rows, which favors the peer."""
    rows = read_table(table)
    features, genres = extract_peer_features(extract, rows), np.array([row["genre"] for row in rows])
    scores = {}
    for name, classifier in peers.make_classifiers().items():
        if "fold" in rows[0]:
            folds = PredefinedSplit([int(row["fold"]) for row in rows])
            scores[name] = np.mean(
                cross_val_predict(classifier, features, genres, cv=folds, n_jobs=-1) == genres
            )
        else:
            test = np.array([row["split"] == "test" for row in rows])
            scores[name] = classifier.fit(features[~test], genres[~test]).score(features[test], genres[test])
    best = max(scores, key=scores.__getitem__)
    return f"{scores[best]:.1%} ({best})"


def report_accuracy(data: Path) -> None:
    print_header("set", "genrekit", "peer")
    for name, extract in (
        ("gtzan", peers.extract_librosa_features),
        ("bodhidharma", peers.extract_mido_features),
    ):
        table = data / name / "labels.csv"
        print_row(
            name,
            f"{run_genrekit('evaluate', table)[0]['methods'][0]['accuracy']:.1%}",
            measure_peer_accuracy(table, extract),
        )


def format_score(scores: dict[str, Any], metric: str) -> str:
    if scores[metric] is None:
        return ""
    low, high = scores.get(f"{metric}_low"), scores.get(f"{metric}_high")
    return f"{scores[metric]:.3f}" + ("" if low is None else f" ({low:.2f} to {high:.2f})")


def report_all_sets(data: Path) -> None:
    metrics = ("accuracy", "parent_accuracy", "macro_f1", "macro_auc", "calibration_error")
    print_header("table", "protocol", "songs", *metrics)
    names = ("gtzan", "emotify", "allmusic", "bodhidharma", "broad", "rhythm4")
    runs = [[f"{name}/labels.csv"] for name in names]
    runs += [
        ["groove/four-styles.csv", *arguments]
        for arguments in ([], ["--ignore-artists"], ["--protocol", "leave-one-out"])
    ]
    for table, *options in [*runs, ["lakh/top-magd.csv"], ["lakh/masd.csv"]]:
        (result,) = run_genrekit("evaluate", data / table, *options)
        scores = [format_score(result["methods"][0], metric) for metric in metrics]
        print_row(" ".join([table, *options]), result["protocol"], result["songs"], *scores)


def predict_top_genres(*arguments: harness.Argument) -> list[Any]:
    return [prediction["genres"][0] for prediction in run_genrekit("predict", *arguments)]


def report_codecs(data: Path) -> None:
    """Trains and tests on each encoding of the AllMusic clips, in artist-grouped folds."""
    originals = read_table(data / "allmusic" / "labels.csv")
    predictions = run_genrekit("evaluate", data / "allmusic" / "labels.csv")[0]["methods"][0]["predictions"]
    folds = [song["fold"] for song in predictions]
    with tempfile.TemporaryDirectory() as temporary_directory:
        transcoded = [
            row | {"path": f"{temporary_directory}/{index}.mp3"} for index, row in enumerate(originals)
        ]

        def transcode_song(source: Row, copy: Row) -> None:
            run_ffmpeg("-i", source["path"], "-ac", "1", "-ar", "22050", "-b:a", "32k", copy["path"])

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(transcode_song, originals, transcoded))
        encodings = {"originals": originals, "32 kb/s": transcoded}
        print_header("trained on", *(f"tested on {encoding}" for encoding in encodings))
        for name, training in encodings.items():
            correct_counts = dict.fromkeys(encodings, 0)
            for fold in set(folds):
                train_rows = [row for row, row_fold in zip(training, folds, strict=True) if row_fold != fold]
                run_genrekit(
                    "train",
                    harness.write_table(Path(temporary_directory, "t.csv"), train_rows),
                    "-o",
                    model := Path(temporary_directory, "m"),
                )
                for encoding, rows in encodings.items():
                    test_rows = [row for row, row_fold in zip(rows, folds, strict=True) if row_fold == fold]
                    for row, best in zip(
                        test_rows,
                        predict_top_genres("-m", model, *(row["path"] for row in test_rows)),
                        strict=True,
                    ):
                        correct_counts[encoding] += best["label"] in row["genre"].split("|")
            print_row(name, *(f"{count / len(folds):.1%}" for count in correct_counts.values()))


def report_excerpts(data: Path) -> None:
    """Counts songs whose top genre differs between excerpt and whole-file analysis."""
    songs = sorted((data / "chord-songs").glob("*.mp3"))
    predictions = []
    with tempfile.TemporaryDirectory() as temporary_directory:
        for coverage in ("whole", "excerpts"):
            model = Path(temporary_directory, coverage)
            run_genrekit("train", data / "gtzan" / "labels.csv", "-o", model, "--set", f"coverage={coverage}")
            predictions.append(predict_top_genres("-m", model, *songs))
    changed = [
        whole for whole, excerpt in zip(*predictions, strict=True) if whole["label"] != excerpt["label"]
    ]
    print_header("songs", "predictions changed", "of those, probability >= 0.5 on the whole file")
    print_row(len(songs), len(changed), sum(whole["probability"] >= 0.5 for whole in changed))


def print_comparison(job: str, ours: float, peer: str, theirs: float) -> None:
    print_row(job, f"{1000 * ours:.4g} ms", f"{peer}, {1000 * theirs:.4g} ms", f"{theirs / ours:.1f}x")


def report_speed(data: Path) -> None:
    predict = (PROGRAM, "predict", "--no-cache", "--format", "json")
    clips = [row["path"] for row in read_table(data / "gtzan" / "labels.csv")][::3]
    midi_paths = [row["path"] for row in read_table(data / "lakh" / "top-magd.csv")]
    print_header("job", "genrekit", "peer", "ratio")

    def measure_seconds_per_file(function: Callable[[str], Any], paths: list[str]) -> float:
        return measure_cpu_seconds(lambda: [try_extract(function, path) for path in paths], repeats=1) / len(
            paths
        )

    serial = {
        name: measure_fastest_run(*predict, "--threads", "1", *paths)
        for name, paths in (("audio", clips), ("MIDI", midi_paths))
    }
    theirs = measure_seconds_per_file(peers.extract_librosa_features, clips[::10])
    print_comparison(
        "`predict`, a 30 s clip, CPU",
        serial["audio"].cpu_seconds / len(clips),
        "librosa's features alone",
        theirs,
    )
    theirs = measure_seconds_per_file(mido.MidiFile, midi_paths[::20])
    print_comparison(
        "`predict`, a MIDI file, CPU", serial["MIDI"].cpu_seconds / len(midi_paths), "mido reading it", theirs
    )

    samples = np.resize(librosa.load(clips[0])[0], 30 * 22050)
    with threadpool_limits(1):
        theirs = measure_cpu_seconds(lambda: librosa.feature.mfcc(y=samples, n_mfcc=13), repeats=20)
    ours = harness.measure_kernel_seconds("audio_mfcc")["mfcc_librosa"]
    print_comparison("13 MFCCs of 30 s in memory, CPU", ours, "librosa", theirs)

    theirs = measure_fastest_run(sys.executable, peers.__file__, clips[0]).wall_seconds
    print_comparison(
        "one MP3, cold start to prediction",
        measure_fastest_run(*predict, clips[0], repeats=9).wall_seconds,
        "librosa's features",
        theirs,
    )
    for name, paths in (("audio", clips), ("MIDI", midi_paths)):
        parallel = measure_fastest_run(*predict, "--threads", "2", *paths)
        print_comparison(
            f"{len(paths)} {name} files, two threads",
            parallel.wall_seconds,
            "one thread",
            serial[name].wall_seconds,
        )


def report_scale(data: Path) -> None:
    """Time and peak memory on large jobs, with all cores."""
    print_header("job", "time", "peak memory")
    with tempfile.TemporaryDirectory() as temporary_directory:

        def measure_job(job: str, *arguments: harness.Argument) -> None:
            result = run_command(PROGRAM, *arguments, environment={"XDG_CACHE_HOME": temporary_directory})
            print_row(job, f"{result.wall_seconds:.2f} s", f"{result.peak_megabytes:.0f} MB")

        songs = sorted((data / "chord-songs").glob("*.mp3"))
        run_ffmpeg(
            "-stream_loop",
            "-1",
            "-i",
            songs[0],
            "-vn",
            "-t",
            "3:00:00",
            "-c",
            "copy",
            mix := Path(temporary_directory, "mix.mp3"),
        )
        measure_job("`predict`, a 3-hour MP3", "predict", mix)
        measure_job(f"`predict`, {len(songs)} whole songs", "predict", *songs)
        sources = [*(data / "gtzan").rglob("*.mp3"), *(data / "broad").rglob("*.mid")]
        (library := Path(temporary_directory, "library")).mkdir()
        for index in range(10_000):
            source = sources[index % len(sources)]
            (library / f"{index}{source.suffix}").symlink_to(source)
        measure_job("`predict`, 10,000 files of both kinds, no cache", "predict", library, "--no-cache")
        run_command(PROGRAM, "predict", library, environment={"XDG_CACHE_HOME": temporary_directory})
        measure_job("the same, from the cache", "predict", library)
        measure_job(
            "`train`, 3,910 cached MIDI files",
            "train",
            data / "broad" / "labels.csv",
            "-o",
            Path(temporary_directory, "m"),
        )


if __name__ == "__main__":
    harness.run_parts(
        __doc__,
        [report_accuracy, report_all_sets, report_codecs, report_excerpts, report_speed, report_scale],
    )
