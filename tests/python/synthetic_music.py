"""Seeded synthetic songs in three easily separable styles."""

import csv
import io
import struct
import wave
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

RATE = 22050
STYLES = ("Ballad", "March", "Techno")
SONGS_PER_STYLE = 8


def synthesize_audio(style: str, seed: int, seconds: float = 4) -> NDArray[np.int16]:
    """Synthesize plucked triads over drums, with a tempo and a brightness that depend on `style`."""
    random = np.random.default_rng([STYLES.index(style), seed])
    beat, overtones, drums = {"Ballad": (0.7, 2, 0.01), "March": (0.5, 5, 0.1), "Techno": (0.25, 10, 0.3)}[
        style
    ]
    time = np.arange(round(beat * random.uniform(0.95, 1.05) * RATE)) / RATE
    beats = []
    for _ in range(int(seconds / beat) + 2):
        pitches = 220 * 2 ** ((random.integers(12) + np.array([0, 4, 7])) / 12)
        chord = sum(
            np.sin(2 * np.pi * np.outer(time, pitches * k)).sum(1) / k for k in range(1, overtones + 1)
        )
        beats.append(
            0.1 * chord * np.exp(-3 * time) + drums * random.normal(size=len(time)) * np.exp(-40 * time)
        )
    return np.asarray(np.concatenate(beats)[: int(seconds * RATE)].clip(-1, 1) * 32767, np.int16)


def make_id3_chunk(frames: dict[str, str]) -> bytes:
    """The tag must be under 128 bytes, so that its syncsafe sizes equal plain integers."""
    body = b"".join(
        key.encode() + struct.pack(">IHB", len(text) + 1, 0, 3) + text.encode()
        for key, text in frames.items()
    )
    tag = b"ID3\4\0\0" + struct.pack(">I", len(body) + len(body) % 2) + body + b"\0" * (len(body) % 2)
    return b"id3 " + struct.pack("<I", len(tag)) + tag


def write_wave(path: Path, samples: NDArray[np.int16], tags: dict[str, str] | None = None) -> Path:
    """`samples` has the shape (samples,) or (samples, channels)."""
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as file:
        file.setparams((1 if samples.ndim == 1 else samples.shape[1], 2, RATE, 0, "NONE", ""))
        file.writeframes(samples.tobytes())
    chunks = buffer.getvalue()[8:] + (make_id3_chunk(tags) if tags else b"")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"RIFF" + struct.pack("<I", len(chunks)) + chunks)
    return path


def write_midi(path: Path, style: str, seed: int, key: int = 0) -> Path:
    """Write bars that alternate between the style's riff and random notes, over a drum pattern."""
    random = np.random.default_rng([STYLES.index(style), seed])
    riff, step, program = {
        "Ballad": ([0, 4, 7, 12], 24, 0),
        "March": ([0, 0, 5, 2], 12, 56),
        "Techno": ([0, 3, -2, 10], 6, 81),
    }[style]
    notes = []
    for bar in range(16):
        for index, pitch in enumerate(riff if bar % 2 == 0 else random.integers(-12, 13, 4)):
            start = (4 * bar + index) * step
            notes += [(start, 0, 60 + key + pitch), (start, 9, 36 + 2 * (index % 2))]
            if random.random() < 0.3:
                notes.append((start + step // 2, 9, 42))
    events = [(start, 0x90 | channel, pitch, 90) for start, channel, pitch in notes]
    events += [(start + 3, 0x80 | channel, pitch, 0) for start, channel, pitch in notes]
    track, now = bytes([0, 0xC0, program]), 0
    for time, *message in sorted(events):
        track, now = track + bytes([time - now, *message]), time
    track += b"\0\xff\x2f\0"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(
        b"MThd" + struct.pack(">IHHH", 6, 0, 1, 24) + b"MTrk" + struct.pack(">I", len(track)) + track
    )
    return path


def write_collection(directory: Path, extension: str) -> Path:
    """Write one directory of songs per genre, and a label table with two songs per artist."""
    rows = [("path", "genre", "artist")]
    for style in STYLES:
        for seed in range(SONGS_PER_STYLE):
            path, artist = directory / style / f"{seed}{extension}", f"{style} band {seed // 2}"
            if extension == ".mid":
                write_midi(path, style, seed)
            else:
                write_wave(path, synthesize_audio(style, seed), {"TCON": style, "TPE1": artist})
            rows.append((str(path.relative_to(directory.parent)), style, artist))
    with directory.with_suffix(".csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return directory
