"""Recall of near duplicates and label errors injected into real sets, and the audit time of 50,000 songs."""

import itertools
import math
import os
import random
import struct
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import librosa
import mido
import numpy as np
import scipy.signal
from harness import (
    PROGRAM,
    measure_kernel_seconds,
    print_header,
    print_row,
    read_table,
    run_command,
    run_genrekit,
    run_parts,
    write_table,
)

# The thresholds were tuned on sample 0.
SAMPLE = int(os.environ.get("SAMPLE", "1"))
Row = dict[str, str]
CopyWriter = Callable[[list[Row], Path], list[tuple[str, Path]]]
SimilarityMeasure = Callable[[str, str], float]

# Each value is the output extension and the ffmpeg options.
AUDIO_MODIFICATIONS = {
    "MP3 at 32 kb/s": (".mp3", "-ar 22050 -ac 1 -b:a 32k -compression_level 9"),
    "Opus at 24 kb/s": (".opus", "-ac 1 -b:a 24k -compression_level 0"),
    "trimmed": (".wav", "-ss {cut} -t {duration}"),
    "9 dB louder, clipped": (".wav", "-af volume=9dB"),
    "trimmed, louder and AAC": (".m4a", "-ss {cut} -af volume=6dB -ar 24000 -ac 1 -b:a 48k -aac_coder fast"),
}
MIDI_MODIFICATIONS = [
    "saved as format 0",
    "transposed",
    "tempo",
    "resolution",
    "tracks reordered",
    "all at once",
]
MIDO_ERRORS = (OSError, ValueError, EOFError, IndexError, mido.KeySignatureError)


def sample_rows(table: Path, count: int) -> list[Row]:
    """Returns up to `count` rows. The samples for `SAMPLE` 0 and 1 are disjoint."""
    rows = read_table(table)
    random.Random(0).shuffle(rows)
    return rows[SAMPLE::2][:count]


def write_audio_copies(rows: list[Row], directory: Path) -> list[tuple[str, Path]]:
    rng = random.Random(SAMPLE)
    inputs: list[str] = []
    outputs: list[str] = []
    copies = []
    for index, (row, modification) in enumerate(zip(rows, itertools.cycle(AUDIO_MODIFICATIONS))):
        extension, options = AUDIO_MODIFICATIONS[modification]
        whole_song = "chord-songs" in row["path"]
        duration = 3600 if whole_song else rng.uniform(12, 20)
        options = options.format(cut=rng.uniform(0.1, 30 if whole_song else 10), duration=duration)
        copies.append((modification, directory / f"{index}{extension}"))
        inputs += ["-i", row["path"]]
        outputs += ["-map", f"{index}:a", *options.split(), str(copies[-1][1])]
    run_command("ffmpeg", "-v", "error", *inputs, *outputs)
    return copies


def modify_midi(song: Any, modification: str, rng: random.Random) -> None:
    def is_requested(name: str) -> bool:
        return modification in (name, "all at once")

    shift = rng.choice([-5, -2, -1, 1, 3, 7]) if is_requested("transposed") else 0
    tempo_factor = rng.choice([0.8, 0.9, 1.1, 1.3]) if is_requested("tempo") else 1
    old_resolution = song.ticks_per_beat
    if is_requested("resolution"):
        song.ticks_per_beat = rng.choice(
            [ticks for ticks in (96, 120, 220, 384, 960) if ticks != old_resolution]
        )
    for track in song.tracks:
        input_ticks = output_ticks = 0
        for message in track:
            input_ticks += message.time
            message.time = round(input_ticks * song.ticks_per_beat / old_resolution) - output_ticks
            output_ticks += message.time
            if message.type == "set_tempo":
                message.tempo = min(round(message.tempo * tempo_factor), 0xFFFFFF)
            elif shift and message.type in ("note_on", "note_off") and message.channel != 9:
                message.note = min(max(message.note + shift, 0), 127)
    if is_requested("tracks reordered"):
        song.tracks[1:] = song.tracks[:0:-1]
    if modification == "saved as format 0":
        song.tracks, song.type = [mido.merge_tracks(song.tracks, skip_checks=True)], 0


def write_midi_copies(rows: list[Row], directory: Path) -> list[tuple[str, Path]]:
    """The modification name is empty for a file that mido cannot read or write."""
    rng = random.Random(SAMPLE)
    copies = []
    for index, (row, modification) in enumerate(zip(rows, itertools.cycle(MIDI_MODIFICATIONS))):
        path = directory / f"{index}.mid"
        try:
            song = mido.MidiFile(row["path"], clip=True)
            modify_midi(song, modification, rng)
            song.save(path)
            copies.append((modification, path))
        except MIDO_ERRORS:
            copies.append(("", path))
    return copies


def correlate_waveforms(first: str, second: str) -> float:
    """Returns the maximum normalized cross-correlation over all 2 s chunks and lags."""
    a, b = (librosa.load(path, sr=4000)[0].astype(float) for path in (first, second))
    size = 8000
    energy = scipy.signal.fftconvolve(b * b, np.ones(size), "valid").clip(1e-6)
    chunks = a[: len(a) // size * size].reshape(-1, size)
    return max(
        float(
            np.max(
                np.abs(scipy.signal.correlate(b, chunk, "valid")) / np.sqrt(energy * (chunk @ chunk + 1e-6))
            )
        )
        for chunk in chunks
    )


def read_piano_roll(path: str) -> Any:
    """Returns a binary matrix of sixteenths by pitches. Drums are included only in a drums-only piece."""
    song = mido.MidiFile(path, clip=True)
    notes = [
        (round(4 * tick / song.ticks_per_beat), message.note, message.channel)
        for track in song.tracks
        for tick, message in zip(itertools.accumulate(message.time for message in track), track, strict=True)
        if message.type == "note_on" and message.velocity > 0
    ]
    steps, pitches, _ = np.array([note for note in notes if note[2] != 9] or notes).T
    grid = np.zeros((steps.max() + 1, 128))
    grid[steps, pitches] = 1
    return grid


def measure_note_overlap(first: str, second: str) -> float:
    """Returns the fraction of the sparser piece's notes in the other, at the best lag and transposition."""
    try:
        a, b = read_piano_roll(first), read_piano_roll(second)
    except MIDO_ERRORS:
        return math.nan
    return float(scipy.signal.correlate(a, b, method="fft").max() / min(a.sum(), b.sum()))


def run_audit(table: Path, *checks: str) -> list[list[str]]:
    """Returns the song paths of each finding."""
    (report,) = run_genrekit("audit", table, "--check", ",".join(checks))
    return [[song["path"] for song in finding["songs"]] for finding in report["findings"]]


def audit_with_copies(
    name: str,
    originals: list[Row],
    copy_count: int,
    write_copies: CopyWriter,
    measure_similarity: SimilarityMeasure,
) -> Counter[tuple[str, bool]]:
    """Audits `originals` with copies of the first `copy_count`, and verifies the other matched pairs."""
    with tempfile.TemporaryDirectory() as directory:
        generated = [
            (modification, row["path"], str(path))
            for row, (modification, path) in zip(
                originals, write_copies(originals[:copy_count], Path(directory)), strict=False
            )
            if modification
        ]
        source = {row["path"]: row["path"] for row in originals} | {copy: path for _, path, copy in generated}
        table = write_table(
            Path(directory) / "songs.csv", [{"path": path, "genre": "any"} for path in source]
        )
        groups = run_audit(table, "exact-duplicate", "near-duplicate")
    pairs = {frozenset(pair) for group in groups for pair in itertools.combinations(group, 2)}
    source_pairs = {frozenset(source[path] for path in pair) for pair in pairs}
    agreement = {pair: measure_similarity(*sorted(pair)) for pair in source_pairs if len(pair) == 2}
    unconfirmed = [pair for pair, similarity in agreement.items() if not similarity >= 0.5]
    found = Counter(
        (modification, frozenset((path, copy)) in pairs) for modification, path, copy in generated
    )
    hits = sum(count for (_, hit), count in found.items() if hit)
    print_row(name, len(originals), f"{hits} of {len(generated)}", len(agreement), len(unconfirmed))
    for pair in unconfirmed:
        print(f"{agreement[pair]:.2f}", *sorted(pair), file=sys.stderr)
    return found


def print_duplicate_recall(
    data: Path,
    sets: dict[str, tuple[int, int]],
    write_copies: CopyWriter,
    measure_similarity: SimilarityMeasure,
) -> None:
    """`sets` maps each table to its number of audited songs and its number of copies."""
    print_header("set", "songs", "copies found", "other pairs", "unconfirmed pairs")
    found: Counter[tuple[str, bool]] = Counter()
    for name, (count, copy_count) in sets.items():
        if name == "chord-songs":
            rows = [{"path": str(path)} for path in sorted((data / name).rglob("*.mp3"))[SAMPLE::2]]
        else:
            rows = sample_rows(data / name, count)
        found += audit_with_copies(name.split("/")[0], rows, copy_count, write_copies, measure_similarity)
    print_header("change", "found")
    for modification in dict.fromkeys(modification for modification, _ in found):
        print_row(
            modification,
            f"{found[modification, True]} of {found[modification, True] + found[modification, False]}",
        )


def report_audio(data: Path) -> None:
    sets = {"gtzan/labels.csv": (465, 60), "emotify/labels.csv": (200, 30), "allmusic/labels.csv": (309, 30)}
    print_duplicate_recall(data, sets | {"chord-songs": (10, 10)}, write_audio_copies, correlate_waveforms)


def report_midi(data: Path) -> None:
    sets = {"bodhidharma/labels.csv": (290, 36), "lakh/top-magd.csv": (800, 36)}
    print_duplicate_recall(
        data,
        sets | {"groove/labels.csv": (574, 120), "broad/labels.csv": (1955, 24)},
        write_midi_copies,
        measure_note_overlap,
    )


def report_labels(data: Path) -> None:
    print_header("set", "flagged before", "labels changed", "flagged after", "flagged and changed")
    for name in ("gtzan", "emotify", "bodhidharma"):
        table = data / name / "labels.csv"
        rows = read_table(table)
        rng = random.Random(SAMPLE)
        genres = sorted({row["genre"] for row in rows})
        changed = rng.sample(rows, len(rows) // 20)
        for row in changed:
            row["genre"] = rng.choice([genre for genre in genres if genre != row["genre"]])
        with tempfile.TemporaryDirectory() as directory:
            flagged = {
                path for (path,) in run_audit(write_table(Path(directory) / "a.csv", rows), "wrong-label")
            }
        true_positives = flagged & {row["path"] for row in changed}
        print_row(name, len(run_audit(table, "wrong-label")), len(changed), len(flagged), len(true_positives))


def generate_midi(genre: int, rng: random.Random) -> bytes:
    """Generates 400 notes on a sixteenth-note grid, enough to fill a fingerprint."""
    track = bytearray([0, 0xC0, genre * 8 + rng.randrange(12)])
    for pitch, length in zip(
        rng.choices(range(55, 72), k=400), itertools.cycle(rng.choices((6, 12, 24), k=16))
    ):
        track += bytes([0, 0x90, pitch, 90, length, 0x80, pitch, 0])
    track += b"\x00\xff\x2f\x00"
    return b"MThd" + struct.pack(">IHHH", 6, 0, 1, 24) + b"MTrk" + struct.pack(">I", len(track)) + track


def report_speed(_: Path) -> None:
    print_header("50,000 songs", "wall s", "CPU s", "peak MB")
    rng = random.Random(0)
    with tempfile.TemporaryDirectory() as temporary_directory:
        songs = Path(temporary_directory) / "songs"
        for genre in range(10):
            (songs / str(genre)).mkdir(parents=True)
            for index in range(5000):
                (songs / str(genre) / f"{index}.mid").write_bytes(generate_midi(genre, rng))
        for cache in ("empty", "full"):
            result = run_command(PROGRAM, "audit", songs, environment={"XDG_CACHE_HOME": temporary_directory})
            figures = (result.wall_seconds, result.cpu_seconds, result.peak_megabytes)
            print_row(f"audit of generated MIDI, cache {cache}", *(f"{figure:.0f}" for figure in figures))
    (seconds,) = measure_kernel_seconds("dataset_duplicates").values()
    print_row("matching generated audio fingerprints", "", f"{seconds:.1f}", "")


if __name__ == "__main__":
    run_parts(__doc__, [report_audio, report_midi, report_labels, report_speed])
