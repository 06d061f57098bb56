"""Synthetic music in two easily separable styles."""

import array
import math
import random
import struct
import wave
from pathlib import Path

from mutagen.id3 import TCON, TPE1
from mutagen.wave import WAVE

RATE = 11025
CHORDS = [(0, 4, 7), (-3, 0, 4), (-7, -3, 0), (-5, -1, 2)]  # C, Am, F, G


def synthesize_samples(style: str, seed: int, rounds: int = 2) -> "array.array[int]":
    """`club` adds a kick drum and noise to the chords that `harp` plucks. Each round lasts about 7 s."""
    rng = random.Random(f"{style} {seed}")
    beat = int(RATE * rng.uniform(0.42, 0.48))
    sound = array.array("h")
    for chord in CHORDS:
        steps = [2 * math.pi * 261.63 * 2 ** (note / 12) / RATE for note in chord]
        beat_samples = array.array("h")
        for i in range(beat):
            value = 0.15 * sum(math.sin(step * i) for step in steps) * math.exp(-i / 3000)
            if style == "club":
                value += 0.4 * math.sin(0.035 * i) * math.exp(-i / 900)
                value += 0.2 * rng.uniform(-1, 1) * math.exp(-(i % (beat // 2)) / 300)
            beat_samples.append(int(30000 * value))
        sound += beat_samples * 4
    return sound * rounds


def write_wave(path: Path, sound: "array.array[int]", genre: str = "", artist: str = "") -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file, wave.open(file, "wb") as writer:
        writer.setparams((1, 2, RATE, 0, "NONE", ""))
        writer.writeframes(sound.tobytes())
    if genre or artist:
        tagged = WAVE(path)  # type: ignore[no-untyped-call]
        for frame, text in ((TCON, genre), (TPE1, artist)):
            if text:
                tagged[frame.__name__] = frame(encoding=3, text=text)
        tagged.save()
    return path


def write_sun_audio(path: Path, sound: "array.array[int]") -> Path:
    """Write a Sun AU file, which browsers cannot play."""
    swapped = array.array("h", sound)
    swapped.byteswap()
    path.write_bytes(b".snd" + struct.pack(">5I", 24, 2 * len(sound), 3, RATE, 1) + swapped.tobytes())
    return path


def read_genre_tag(path: Path) -> list[str]:
    frame = WAVE(path).get("TCON")  # type: ignore[no-untyped-call]
    return list(frame.text) if frame else []
