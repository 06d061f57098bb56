"""Chord recognition: mir_eval scores, speed against librosa and Essentia, and memory on a long mix."""

import csv
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import harness

os.environ.update(harness.ONE_THREAD)

import mir_eval
import numpy as np
from numpy.typing import NDArray

RATE = 22050
METRICS = ("majmin", "root", "sevenths", "majmin_inv")
OFFSET_STEP = 0.02  # Seconds between candidate offsets.
SERIAL_UNCACHED = ("--threads", "1", "--no-cache")

ChordSequence = tuple[NDArray[np.float64], list[str]]


def recognize_chords(paths: list[Path]) -> list[ChordSequence]:
    return [
        (
            np.array([[chord["start"], chord["end"]] for chord in song["chords"]], dtype=np.float64),
            [chord["chord"] for chord in song["chords"]],
        )
        for song in harness.run_genrekit("chords", *paths, "--no-cache")
    ]


def count_correct_seconds(
    reference: ChordSequence, estimate: ChordSequence, offset: float
) -> NDArray[np.float64]:
    """Returns correct and scored seconds per metric, with `estimate` shifted `offset` seconds earlier."""
    estimate = mir_eval.util.adjust_intervals(
        estimate[0] - offset, list(estimate[1]), reference[0].min(), reference[0].max(), "N", "N"
    )
    intervals, truth, predicted = mir_eval.util.merge_labeled_intervals(*reference, *estimate)
    durations = intervals[:, 1] - intervals[:, 0]
    comparisons = [getattr(mir_eval.chord, metric)(truth, predicted) for metric in METRICS]
    return np.array(
        [[durations[comparison == 1].sum(), durations[comparison >= 0].sum()] for comparison in comparisons]
    )


def find_best_offset(reference: ChordSequence, estimate: ChordSequence) -> float:
    """Returns the offset within 4 s that maximizes the duration of matching major/minor chords."""
    matches = np.array(
        [mir_eval.chord.majmin([name] * len(estimate[1]), estimate[1]) == 1 for name in reference[1]]
    )
    rows, columns = np.nonzero(matches)
    offsets = np.arange(-4, 4 + OFFSET_STEP, OFFSET_STEP)
    truth, predicted = reference[0][rows], estimate[0][columns] - offsets[:, None, None]
    overlaps = np.minimum(truth[:, 1], predicted[..., 1]) - np.maximum(truth[:, 0], predicted[..., 0])
    return float(offsets[overlaps.clip(min=0).sum(axis=1).argmax()])


def print_scores(title: str, totals: list[NDArray[np.float64]]) -> None:
    correct, scored = np.sum(totals, axis=0).T
    harness.print_row(title, len(totals), *(f"{fraction:.1%}" for fraction in correct / scored))


def read_songs(data: Path) -> list[dict[str, str]]:
    return [
        row for row in harness.read_table(data / "chord-songs" / "labels.csv") if row["path"].endswith(".mp3")
    ]


def report_accuracy(data: Path) -> None:
    """Even-indexed unaligned songs are the development set; the others were not used for tuning."""
    rows = read_songs(data)
    paths = [Path(row["path"]) for row in rows]
    aligned, shifted, details = [], [], []
    unaligned: list[NDArray[np.float64]] = []
    for row, path, estimate in zip(rows, paths, recognize_chords(paths), strict=True):
        reference = mir_eval.io.load_labeled_intervals(str(path.with_suffix(".lab")))
        offset = find_best_offset(reference, estimate)
        if row["aligned"] == "yes":
            subset = "aligned"
            shifted.append(count_correct_seconds(reference, estimate, offset))
            aligned.append(result := count_correct_seconds(reference, estimate, offset := 0))
        else:
            subset = "held out" if len(unaligned) % 2 else "development"
            unaligned.append(result := count_correct_seconds(reference, estimate, offset))
        details.append((path.stem, subset, f"{offset:+.2f} s", f"{result[0, 0] / result[0, 1]:.1%}"))
    harness.print_header("set", "files", *METRICS)
    print_scores("aligned songs, unmodified", aligned)
    print_scores("aligned songs, after an offset", shifted)
    print_scores("held-out songs, after an offset", unaligned[1::2])
    print_scores("development songs, after an offset", unaligned[::2])
    print_scores("all unaligned songs, after an offset", unaligned)

    singles = harness.read_table(data / "single-chords" / "labels.csv")
    single_chord_totals = []
    for row, (intervals, names) in zip(
        singles, recognize_chords([Path(row["path"]) for row in singles]), strict=True
    ):
        durations = (intervals[:, 1] - intervals[:, 0]) * (np.array(names) != "N")
        unit_interval = np.array([[0.0, 1.0]])
        single_chord_totals.append(
            count_correct_seconds(
                (unit_interval, [row["chord"]]), (unit_interval, [names[durations.argmax()]]), 0
            )
        )
    print_scores("single chords, by the longest chord", single_chord_totals)

    harness.print_header("song", "part", "offset", "majmin")
    for detail in details:
        harness.print_row(*detail)


def report_genres(data: Path) -> None:
    """Accuracy with and without chord statistics, on artist-grouped folds of the non-test rows."""
    gtzan, emotify = (harness.read_table(data / name / "labels.csv") for name in ("gtzan", "emotify"))
    tables = {
        "gtzan, train and valid": [row for row in gtzan if row["split"] != "test"],
        "emotify, without fold 1": [row for row in emotify if row["fold"] != "1"],
    }
    feature_sets = ("auto", "auto,chords", "chords")
    harness.print_header("accuracy, mean of 5 seeds", *feature_sets, "CPU time of chords, a clip")
    with tempfile.TemporaryDirectory() as directory:
        for title, rows in tables.items():
            unsplit_rows = [{column: row[column] for column in ("path", "genre", "artist")} for row in rows]
            table = harness.write_table(Path(directory) / "songs.csv", unsplit_rows)
            scores = [
                np.mean([evaluate_features(table, names, seed) for seed in range(5)])
                for names in feature_sets
            ]
            clips = [row["path"] for row in rows[::5]]
            command = (
                "features",
                *clips,
                "--features",
                "chords",
                "-o",
                f"{directory}/chords.npy",
                *SERIAL_UNCACHED,
            )
            seconds = harness.run_command(harness.PROGRAM, *command).cpu_seconds / len(clips)
            harness.print_row(title, *(f"{score:.1%}" for score in scores), f"{1000 * seconds:.0f} ms")


def evaluate_features(table: Path, features: str, seed: int) -> float:
    settings = ("--set", f"features={features}", "--set", "transforms=none", "--seed", str(seed))
    return float(
        harness.run_genrekit("evaluate", table, "--method", "custom", *settings)[0]["methods"][0]["accuracy"]
    )


def make_librosa_peers() -> dict[str, Callable[[str], object]]:
    import librosa

    def load_audio(path: str) -> Any:
        return librosa.load(path, sr=RATE)[0]

    # An STFT and one matrix product are librosa's fastest way to these bins; its cqt takes twice as long.
    centers = librosa.midi_to_hz(20 + np.arange(256) / 3) * 8192 / RATE
    widths = np.maximum(centers * (2 ** (1 / 36) - 1), 1)
    weights = (1 - np.abs(np.arange(1340) - centers[:, None]) / widths[:, None]).clip(min=0).astype("f")
    return {
        "log-spectrogram": lambda path: (
            weights @ np.abs(librosa.stft(load_audio(path), n_fft=8192, hop_length=1024)[:1340])
        ),
        "chroma": lambda path: librosa.feature.chroma_stft(y=load_audio(path), tuning=0),
    }


def make_essentia_peers() -> dict[str, Callable[[str], object]]:
    import essentia
    import essentia.standard as es

    essentia.log.infoActive = essentia.log.warningActive = False
    window, spectrum, peaks = es.Windowing(type="hann"), es.Spectrum(), es.SpectralPeaks(sampleRate=RATE)
    log_spectrum, profile = es.LogSpectrum(frameSize=4097, sampleRate=RATE), es.HPCP(sampleRate=RATE)

    def compute_spectra(path: str, length: int, hop: int) -> Any:
        samples = es.MonoLoader(filename=path, sampleRate=RATE, resampleQuality=4)()
        return (spectrum(window(frame)) for frame in es.FrameGenerator(samples, length, hop))

    return {
        "log-spectrogram": lambda path: [log_spectrum(frame) for frame in compute_spectra(path, 8192, 1024)],
        "chroma": lambda path: [profile(*peaks(frame)) for frame in compute_spectra(path, 2048, 512)],
    }


def report_speed(data: Path) -> None:
    """CPU time on one thread, including decoding; genrekit's also includes start-up and output."""
    result = harness.measure_fastest_run(
        harness.PROGRAM,
        "chords",
        *(row["path"] for row in read_songs(data)),
        "--format",
        "csv",
        *SERIAL_UNCACHED,
        repeats=2,
    )
    durations = {row["path"]: float(row["end"]) for row in csv.DictReader(result.output.splitlines())}
    harness.print_header("chords of", "music", "CPU time", "real time")
    total = sum(durations.values())
    harness.print_row(
        f"{len(durations)} MP3 songs",
        f"{total:.0f} s",
        f"{result.cpu_seconds:.2f} s",
        f"{total / result.cpu_seconds:.0f}x",
    )

    clips = [row["path"] for row in harness.read_table(data / "gtzan" / "labels.csv")[::10]]
    peers = make_librosa_peers(), make_essentia_peers()
    harness.print_header("a 30 s clip", "genrekit", "librosa", "Essentia")
    with tempfile.TemporaryDirectory() as directory:
        for name in ("log-spectrogram", "chroma"):
            command = (
                "features",
                *clips,
                "--features",
                name,
                "-o",
                f"{directory}/frames.npy",
                *SERIAL_UNCACHED,
            )
            ours = harness.measure_fastest_run(harness.PROGRAM, *command).cpu_seconds / len(clips)
            theirs = [measure_seconds_per_file(peer[name], clips[::10]) for peer in peers]
            harness.print_row(
                name,
                f"{1000 * ours:.1f} ms",
                *(f"{1000 * time:.1f} ms ({time / ours:.1f}x)" for time in theirs),
            )


def measure_seconds_per_file(function: Callable[[str], object], paths: list[str]) -> float:
    return harness.measure_cpu_seconds(lambda: list(map(function, paths)), repeats=2) / len(paths)


def report_agreement(data: Path) -> None:
    """Maximum absolute difference from librosa's chroma (range 0 to 1), on the same samples."""
    import librosa
    import soundfile

    samples = librosa.load(read_songs(data)[0]["path"], sr=RATE, duration=30)[0]
    harness.print_header("frame", "hop", "largest difference from chroma_stft")
    with tempfile.TemporaryDirectory() as directory:
        clip, frames = f"{directory}/clip.wav", f"{directory}/frames.npy"
        soundfile.write(clip, samples, RATE, subtype="FLOAT")
        for length, hop in ((2048, 512), (8192, 1000)):
            framing = ("--set", f"frame={length}", "--set", f"hop={hop}")
            harness.run_genrekit(
                "features", clip, "--features", "chroma", *framing, "-o", frames, *SERIAL_UNCACHED
            )
            theirs = librosa.feature.chroma_stft(y=samples, tuning=0, n_fft=length, hop_length=hop).T
            harness.print_row(length, hop, f"{np.abs(np.load(frames) - theirs).max():.0e}")


def report_memory(data: Path) -> None:
    with tempfile.TemporaryDirectory() as directory:
        mix = f"{directory}/mix.mp3"
        harness.run_command(
            "ffmpeg",
            "-stream_loop",
            "-1",
            "-i",
            read_songs(data)[0]["path"],
            "-map",
            "0:a",
            "-t",
            "10800",
            "-c",
            "copy",
            mix,
        )
        result = harness.run_command(harness.PROGRAM, "chords", mix, "--format", "csv", *SERIAL_UNCACHED)
    hours = float(result.output.splitlines()[-1].split(",")[1]) / 3600
    harness.print_header("chords of", "CPU time", "peak memory")
    harness.print_row(
        f"{hours:.1f} hours of MP3", f"{result.cpu_seconds:.1f} s", f"{result.peak_megabytes:.0f} MB"
    )


if __name__ == "__main__":
    harness.run_parts(
        __doc__, [report_accuracy, report_agreement, report_genres, report_speed, report_memory]
    )
