"""Writes the music, speech, noise and tone clips for training and scoring the music detector."""

import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import gate_sounds as sounds
import harness
import numpy as np
import soundfile
import soxr
from gate_sounds import RATE, Signal, Synthesizer, mix_signals, normalize_rms, sample_length
from numpy.random import Generator

ASTERISK = [f"asterisk-core-sounds-{language}-g722" for language in ("en", "es", "fr", "it", "ru")]
PACKAGES = [*ASTERISK, "fillets-ng-data-cs", "fillets-ng-data-nl", "drascula"]
ESPEAK_TEXT = Path("/usr/share/common-licenses/GPL-3")
ESPEAK_VOICES = ["en", "en-us", "en+f2", "en-us+f4", "en+m3", "de", "fr+f3", "es+m1", "en+klatt", "en-us+m7"]


@dataclass(frozen=True)
class Clip:
    path: str
    kind: str
    label: str
    held_out: bool


def capture_output(*command: str | Path, stdin: bytes = b"", directory: Path | None = None) -> bytes:
    return subprocess.run(command, input=stdin, cwd=directory, capture_output=True, check=True).stdout


def decode_audio(encoded: bytes, input_format: str) -> Signal:
    options = f"-f {input_format} -i - -ac 1 -ar {RATE} -f f32le -".split()
    return normalize_rms(np.frombuffer(capture_output("ffmpeg", *options, stdin=encoded), np.float32))


def read_audio(path: str | Path) -> Signal:
    channels, rate = soundfile.read(path, dtype="float32", always_2d=True)
    return normalize_rms(soxr.resample(channels.mean(1), rate, RATE, "LQ"))


def split_phrases(audio: Signal) -> list[Signal]:
    """Splits `audio` into phrases at silences of at least 0.2 s."""
    hop = RATE // 50
    power = (audio[: len(audio) // hop * hop].reshape(-1, hop) ** 2).mean(1)
    loud = np.flatnonzero(power > 3e-3)
    runs = np.split(loud, np.flatnonzero(np.diff(loud) > 10) + 1)
    return [audio[run[0] * hop : (run[-1] + 2) * hop] for run in runs if len(run) > 30]


def load_voices(directory: Path) -> dict[str, list[Signal]]:
    """Returns phrases by voice or cast, from Debian packages that are extracted but not installed."""
    share_directory = directory / "usr" / "share"
    if not share_directory.exists():
        directory.mkdir(parents=True, exist_ok=True)
        capture_output("apt-get", "download", *PACKAGES, directory=directory)
        for package in directory.glob("*.deb"):
            capture_output("dpkg-deb", "--extract", package, directory)
    recordings = {}
    for voice in sorted(share_directory.glob("asterisk/sounds/*_*_*")):
        prompts = [path for path in sorted(voice.glob("*.g722")) if path.stat().st_size > 24000]
        spoken = [path.read_bytes() for path in prompts if "monkeys" not in path.name]
        recordings[voice.name] = [decode_audio(b"".join(spoken)[:3_000_000], "g722")]
    for language in ("cs", "nl"):
        lines = sorted(share_directory.glob(f"games/fillets-ng/sound/*/{language}/*.ogg"))
        for role in ("-m-", "-v-"):
            recordings[language + role] = [
                read_audio(path) for path in [line for line in lines if role in line.name][::4]
            ]
    others = [
        path
        for path in sorted(share_directory.glob("games/fillets-ng/sound/*/cs/*.ogg"))
        if path.stat().st_size > 25000
    ]
    recordings["cs-cast"] = [
        read_audio(path) for path in others if not any(role in path.name for role in ("-m-", "-v-", "-x-"))
    ]
    lines = sorted(
        share_directory.glob("scummvm/drascula/en/[!S]*.ALS")
    )  # Names starting with S are sound effects.
    recordings["en-cast"] = [decode_audio(b"".join(path.read_bytes() for path in lines[::3]), "u8 -ar 11025")]
    text = ESPEAK_TEXT.read_bytes()
    recordings["espeak"] = [
        decode_audio(
            capture_output("espeak-ng", "--stdout", "-v", voice, stdin=text[700 * index :][:700]), "wav"
        )
        for index, voice in enumerate(ESPEAK_VOICES)
    ]
    return {
        name: [phrase for take in takes if len(take) for phrase in split_phrases(take)]
        for name, takes in recordings.items()
    }


def change_speed(audio: Signal, speed: float) -> Signal:
    return normalize_rms(soxr.resample(audio, RATE * speed, RATE, "QQ"))


def make_speech(casts: Sequence[list[Signal]], rng: Generator, length: int) -> Signal:
    """Concatenates phrases of one to three voices, with random speed, pauses and overlap."""
    speakers = [
        (casts[int(rng.integers(len(casts)))], sounds.sample_log_uniform(rng, 0.75, 1.2))
        for _ in range(rng.choice([1, 1, 2, 3]))
    ]
    pause, offset = sample_length(rng, 0.05, 0.7), 0
    overlap = RATE // 3 if len(speakers) > 1 and rng.random() < 0.4 else 0
    audio = np.zeros(length, np.float32)
    while offset < length:
        phrases, speed = speakers[rng.integers(len(speakers))]
        phrase = change_speed(phrases[rng.integers(len(phrases))], speed)[: length - offset]
        audio[offset : offset + len(phrase)] += phrase * sounds.sample_log_uniform(rng, 0.6, 1.6)
        offset += max(len(phrase) + int(rng.exponential(pause)) - overlap, RATE // 2)
    return normalize_rms(audio)


def sample_excerpt(paths: Sequence[str], rng: Generator, length: int) -> Signal:
    with soundfile.SoundFile(paths[int(rng.integers(len(paths)))]) as file:
        count = length * file.samplerate // RATE
        file.seek(rng.integers(max(1, file.frames - count)))
        audio = file.read(count, "float32", always_2d=True).mean(1)
        return normalize_rms(np.resize(soxr.resample(audio, file.samplerate, RATE, "LQ"), length))


def list_synthesizers(
    casts: Sequence[list[Signal]], songs: Sequence[dict[str, str]]
) -> list[tuple[str, str, int, Synthesizer]]:
    """Returns the kind, label, count and synthesizer of each kind of clip."""
    speech = partial(make_speech, casts)
    music = partial(sample_excerpt, [song["path"] for song in songs])
    beats = partial(sample_excerpt, [song["path"] for song in songs if song["genre"] in ("hip-hop", "disco")])

    def make_crowd(rng: Generator, length: int) -> Signal:
        return normalize_rms(np.sum([speech(rng, length) for _ in range(rng.integers(1, 5))], 0))

    def make_singing(rng: Generator, length: int) -> Signal:
        return sounds.vocode_singing(rng, length, speech(rng, length))

    def mix_speech_over(background: Synthesizer, min_decibels: float, max_decibels: float) -> Synthesizer:
        return lambda rng, length: mix_signals(
            speech(rng, length), background(rng, length), rng.uniform(min_decibels, max_decibels)
        )

    return [
        ("speech", "speech", 700, speech),
        ("speech in noise", "speech", 300, mix_speech_over(sounds.make_noise, -20, -2)),
        ("speech in a crowd", "speech", 250, mix_speech_over(make_crowd, -20, -2)),
        ("speech over quiet music", "speech", 200, mix_speech_over(music, -28, -14)),
        ("noise", "noise", 500, sounds.make_noise),
        ("tones", "a tone", 600, sounds.make_tone),
        ("excerpts", "music", 900, music),
        ("a voice over loud beats", "music", 200, mix_speech_over(beats, -2, 8)),
        ("vocoded singing", "music", 300, make_singing),
        ("sequenced music", "music", 600, sounds.make_sequenced_music),
        ("drum machines", "music", 200, sounds.make_drum_loop),
    ]


def write_clip(rng: Generator, audio: Signal, stem: Path) -> Path:
    """Applies degradation and a codec with probabilities that are independent of the label."""
    if rng.random() < 0.7:
        audio = sounds.degrade_audio(rng, audio)
    path = stem.with_suffix(rng.choice([".wav", ".mp3", ".ogg"], p=[0.7, 0.2, 0.1]))
    compression = None if path.suffix == ".wav" else rng.uniform(0.4, 0.95)
    soundfile.write(path, audio * (0.8 / (np.abs(audio).max() + 1e-9)), RATE, compression_level=compression)
    return path


def build_corpus(data: Path, directory: Path) -> Iterator[Clip]:
    """Yields all clips. Held-out clips use separate voices and the sets' test rows, never used in training.

    Clips that already exist in `directory` are reused.
    """
    casts = load_voices(directory / "voices")
    existing_paths = {path.stem: path for path in directory.iterdir()}
    tables = [harness.read_table(data / name / "labels.csv") for name in ("gtzan", "emotify", "allmusic")]
    songs = [song for table in tables for song in table if "spoken" not in song["genre"]]
    for held_out in (False, True):
        split_songs = [
            song for song in songs if (song.get("split") == "test" or song.get("fold") == "1") == held_out
        ]
        split_casts = [
            phrases for name, phrases in casts.items() if name.startswith(("nl-v", "ru_")) == held_out
        ]
        yield from (Clip(song["path"], "songs", "music", held_out) for song in split_songs)
        for kind_index, (kind, label, count, synthesize) in enumerate(
            list_synthesizers(split_casts, split_songs)
        ):
            base_count = count // 6 if held_out else count
            for index in range(base_count + base_count // 5):
                stem = directory / f"{held_out:d}-{kind_index}-{index}"
                rng = np.random.default_rng([held_out, kind_index, index])
                # The shortest clips are looped to fill a window, which makes even speech periodic.
                seconds = rng.choice([3, 6.2, 6.2, 9.2, 12.2]) if index < base_count else rng.uniform(2.1, 3)
                path = existing_paths.get(stem.name) or write_clip(
                    rng, synthesize(rng, int(RATE * seconds)), stem
                )
                yield Clip(str(path), kind, label, held_out)
