"""Synthesizes training audio for the music detector. Lengths are in samples."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import fft, signal

RATE = 16000
Signal = NDArray[np.float32]
Synthesizer = Callable[[Generator, int], Signal]
Values = NDArray[np.floating]


def sample_log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())


def sample_length(rng: Generator, min_seconds: float, max_seconds: float) -> int:
    return int(RATE * sample_log_uniform(rng, min_seconds, max_seconds))


def normalize_rms(audio: Values) -> Signal:
    return np.asarray(audio / np.sqrt(np.mean(audio * audio) + 1e-12), np.float32)


def mix_signals(audio: Signal, other: Signal, decibels: float) -> Signal:
    return normalize_rms(normalize_rms(audio) + normalize_rms(other) * 10 ** (decibels / 20))


def make_white_noise(rng: Generator, length: int) -> Signal:
    return rng.standard_normal(length, dtype=np.float32)


def make_drift(rng: Generator, length: int, hertz: float) -> Values:
    """Returns a piecewise-linear random signal of about unit variance, with `hertz` knots per second."""
    knots = rng.standard_normal(int(length / RATE * hertz) + 2)
    return np.asarray(np.interp(np.arange(length) * (hertz / RATE), np.arange(len(knots)), knots))


def apply_filter(audio: Signal, gain_at: Callable[[Values], Values]) -> Signal:
    size = fft.next_fast_len(len(audio), real=True)
    gains = gain_at(fft.rfftfreq(size, 1 / RATE) + 1).astype(np.float32)
    return normalize_rms(fft.irfft(fft.rfft(audio, size) * gains, size)[: len(audio)])


def compute_bandpass_gain(hertz: Values, low: float, high: float) -> Values:
    return np.asarray(1 / np.sqrt((1 + (low / hertz) ** 8) * (1 + (hertz / high) ** 16)))


def sample_equalizer_gain(rng: Generator, hertz: Values, decibels: float) -> Values:
    return 10 ** (np.interp(np.log2(hertz), np.linspace(5, 13, 9), rng.normal(0, decibels, 9)) / 20)


def run_oscillator(hertz: Values, partials: Sequence[float] | Values) -> Signal:
    """Runs a wavetable oscillator at the per-sample frequency `hertz`, with the partials below Nyquist."""
    table_size = 4096
    audible_partials = np.asarray(partials)[: max(1, int(RATE / 2 / hertz.max()))]
    cycle = fft.irfft(np.r_[0, -1j * audible_partials], table_size)
    return normalize_rms(np.interp(np.cumsum(hertz / RATE) % 1 * table_size, np.arange(table_size), cycle))


def sample_partials(rng: Generator) -> Values:
    """Returns the partial amplitudes of a sine, square, triangle or sawtooth wave."""
    order = np.arange(1, 40)
    shapes = [np.ones(1), np.ones(1), np.ones(1), order % 2 / order, order % 2 / order**2, 1 / order]
    return np.asarray(shapes[rng.integers(len(shapes))])


def make_pulse_train(rng: Generator, length: int) -> Values:
    """Returns a rectangular wave with a random period and duty cycle."""
    return 1.0 * (np.arange(length) / sample_length(rng, 0.1, 2.5) % 1 < rng.uniform(0.1, 0.8))


def make_hum(rng: Generator, length: int) -> Signal:
    hertz = rng.choice([50, 60, 100, 120, sample_log_uniform(rng, 25, 200)])
    order = np.arange(1, int(sample_log_uniform(rng, 2, 80)) + 1)
    partials = order ** -rng.uniform(0, 2) * np.exp(rng.normal(0, rng.random(), len(order)))
    return run_oscillator(
        hertz * (1 + make_drift(rng, length, 1) * rng.choice([0, 0, 0.002, 0.02])), partials
    )


def make_hiss(rng: Generator, length: int) -> Signal:
    slope = rng.choice([0, -0.5, -1, 0.5, 1, rng.uniform(-1.5, 1)])
    audio = apply_filter(make_white_noise(rng, length), lambda hertz: (hertz + 15) ** slope)
    if rng.random() < 0.3:
        low = sample_log_uniform(rng, 30, 3000)
        audio = apply_filter(
            audio, lambda hertz: compute_bandpass_gain(hertz, low, low * sample_log_uniform(rng, 1.2, 8))
        )
    return audio


def make_noise(rng: Generator, length: int) -> Signal:
    audio = make_hiss(rng, length)
    kind = rng.choice(["steady", "tremolo", "gusts", "bursts", "crackle", "hum"])
    if kind == "tremolo":
        modulation = np.sin(np.arange(length) * (2 * np.pi * sample_log_uniform(rng, 0.1, 20) / RATE))
        return normalize_rms(audio * (1 + min(1, rng.uniform(0.3, 1.4)) * modulation))
    if kind == "gusts":
        gusts = np.exp(make_drift(rng, length, sample_log_uniform(rng, 0.3, 10)) * rng.uniform(0.3, 1.3))
        return mix_signals(normalize_rms(audio * gusts), make_hiss(rng, length), rng.uniform(-40, 0))
    if kind == "bursts":
        return normalize_rms(audio * make_pulse_train(rng, length))
    if kind == "crackle":
        drops = make_white_noise(rng, length) * (rng.random(length) < sample_log_uniform(rng, 4, 500) / RATE)
        ring = audio[: sample_length(rng, 0.001, 0.05)]
        drops = signal.oaconvolve(drops, ring * np.geomspace(1, 0.01, len(ring)))[:length]
        return mix_signals(drops, audio, rng.uniform(-40, 0))
    return mix_signals(audio, make_hum(rng, length), rng.uniform(-10, 50)) if kind == "hum" else audio


def make_tone(rng: Generator, length: int) -> Signal:
    partials, hertz = sample_partials(rng), np.full(length, sample_log_uniform(rng, 60, 5000))
    kind = rng.choice(["steady", "chord", "sweep", "siren", "beeps", "alarm", "dialling"])
    if kind == "chord":
        steps = [[0, 4, 7], [0, 3, 7], [0, 4, 7, 12], rng.uniform(0, 30, rng.integers(2, 7)).tolist()]
        root = np.full(length, sample_log_uniform(rng, 100, 1000))
        audio = normalize_rms(
            np.sum([run_oscillator(root * 2 ** (step / 12), [1]) for step in steps[rng.integers(4)]], 0)
        )
        return normalize_rms(audio * make_pulse_train(rng, length)) if rng.random() < 0.2 else audio
    if kind == "sweep":
        ends = rng.permutation([sample_log_uniform(rng, 20, 500), sample_log_uniform(rng, 800, 7900)])
        spacing = np.geomspace if rng.random() < 0.6 else np.linspace
        return run_oscillator(np.resize(spacing(ends[0], ends[1], sample_length(rng, 0.5, 60)), length), [1])
    if kind == "siren":
        swing = np.sin(np.arange(length) * (2 * np.pi / sample_length(rng, 0.15, 6)))
        return run_oscillator(
            np.minimum(hertz, 2000) * (1 + sample_log_uniform(rng, 0.02, 0.5) * swing), partials
        )
    if kind == "alarm":
        return run_oscillator(hertz * (1 + rng.uniform(0.1, 0.5) * make_pulse_train(rng, length)), partials)
    if kind == "dialling":
        period = sample_length(rng, 0.12, 0.8)
        key = np.arange(length) // period
        rows, columns = (rng.choice(side, key[-1] + 1) for side in ([697, 770, 852, 941], [1209, 1336, 1477]))
        held = np.arange(length) % period < period * rng.uniform(0.4, 0.9)
        return normalize_rms((run_oscillator(rows[key], [1]) + run_oscillator(columns[key], [1])) * held)
    audio = run_oscillator(hertz, partials)
    if kind == "beeps":
        return normalize_rms(
            audio * make_pulse_train(rng, length) * (make_pulse_train(rng, length) + (rng.random() < 0.7) > 0)
        )
    return audio


def sample_melody(rng: Generator, count: int) -> Values:
    """Returns a random walk on a major scale, as frequency ratios to the tonic."""
    degrees = np.abs((np.cumsum(rng.choice([-3, -2, -1, -1, 0, 1, 1, 2, 3], count)) + 4) % 18 - 9)
    return np.asarray(2 ** (np.array([0, 2, 4, 5, 7, 9, 11, 12, 14, 16])[degrees] / 12))


def make_pitched_part(rng: Generator, length: int, beat: int, key: float) -> Signal:
    """Synthesizes a melody or slow chords from simple waveforms."""
    partials = np.arange(1, rng.integers(3, 16)) ** -rng.uniform(0.7, 2)
    chords = rng.random() < 0.4
    step = int(beat * rng.choice([1, 2, 4, 4] if chords else [0.25, 0.5, 0.5, 1]))
    note, note_offset = np.divmod(np.arange(length), step)
    notes = np.repeat(sample_melody(rng, 16), rng.choice([1, 1, 4]) if step <= beat else 1)
    hertz = key * 2.0 ** rng.choice([0, 0, 1, 2]) * np.resize(notes, note[-1] + 1)[note]
    if rng.random() < 0.25:  # Overdriven.
        partials = fft.rfft(np.tanh(500 * fft.irfft(np.r_[0, -1j * partials], 256)))[1:60].imag
    ratios = [[1, 1.26, 1.498], [1, 1.498], [1, 2, 2.997, 5.04]][rng.integers(3)] if chords else [1]
    edges = np.minimum(
        1, np.minimum(note_offset, step - note_offset) / (step * sample_log_uniform(rng, 0.005, 0.3))
    )
    level = edges * np.exp(-note_offset / (step * sample_log_uniform(rng, 0.2, 10)))
    return normalize_rms(np.sum([run_oscillator(hertz * ratio, partials) for ratio in ratios], 0) * level)


def make_drum_part(rng: Generator, length: int, beat: int, snare_gain: float = 0.5) -> Signal:
    time = np.arange(RATE // 2) / RATE
    kick = run_oscillator(rng.uniform(45, 80) * (1 + rng.uniform(0, 2) * np.exp(-time / 0.02)), [1])
    snare = mix_signals(
        make_white_noise(rng, len(time)), run_oscillator(np.full(len(time), 190), [1]), rng.uniform(-15, 3)
    )
    hat = np.diff(make_white_noise(rng, len(time) + 1)) * rng.uniform(0.05, 0.3)
    audio = np.zeros(length + len(time))
    for drum, decay, every, first in ((kick, 0.1, 4, 0), (snare * snare_gain, 0.06, 8, 4), (hat, 0.02, 2, 0)):
        hit = drum * np.exp(-time / (decay * sample_log_uniform(rng, 0.5, 2)))
        pattern = (np.arange(16) % every == first) ^ (rng.random(16) < rng.uniform(0, 0.2))
        for step_index in np.flatnonzero(np.resize(pattern, length * 4 // beat)):
            audio[step_index * beat // 4 :][: len(hit)] += hit
    return normalize_rms(audio[:length])


def make_sequenced_music(rng: Generator, length: int) -> Signal:
    """Synthesizes chiptune-style music: one or two pitched parts, optionally with drums."""
    beat, key = sample_length(rng, 0.33, 0.9), sample_log_uniform(rng, 50, 130)
    audio = make_pitched_part(rng, length, beat, key)
    if rng.random() < 0.5:
        audio = mix_signals(audio, make_pitched_part(rng, length, beat, key), rng.uniform(-10, 0))
    if rng.random() < 0.6:
        audio = mix_signals(audio, make_drum_part(rng, length, beat), rng.uniform(-8, 20))
    return audio


def make_drum_loop(rng: Generator, length: int) -> Signal:
    """Synthesizes a drum pattern, often with short bass notes between the kicks."""
    beat = sample_length(rng, 0.35, 0.75)
    note, note_offset = np.divmod(np.arange(length) + beat // 2, beat)
    hertz = sample_log_uniform(rng, 40, 90) * sample_melody(rng, note[-1] + 1)[note // 4]
    bass = run_oscillator(hertz, 1 / np.arange(1, rng.integers(3, 12))) * np.exp(
        -note_offset / sample_length(rng, 0.04, 0.2)
    )
    return mix_signals(
        make_drum_part(rng, length, beat, rng.integers(2) * rng.random()), bass, rng.uniform(-25, 0)
    )


def vocode_singing(rng: Generator, length: int, spoken: Signal) -> Signal:
    """Vocodes `spoken` so that each syllable is held on a note, with portamento, drift and vibrato."""
    hop = 128
    transform = signal.ShortTimeFFT(signal.get_window("hann", 4 * hop).astype(np.float32), hop, RATE)
    spectra = np.abs(transform.stft(spoken[: length // 2])).T
    cepstra = fft.irfft(np.log(spectra + 1e-3))
    cepstra[:, 28:-27] = 0
    envelopes = np.exp(fft.rfft(cepstra).real)
    vowel = np.convolve(envelopes[:, 6:50].sum(1), np.hanning(7), "same")
    voiced = envelopes[:, 3:50].mean(1) > 1.5 * envelopes[:, 100:].mean(1)
    syllables, _ = signal.find_peaks(vowel * voiced, height=0.2 * vowel.max(), distance=14)
    beat = sample_length(rng, 0.13, 0.5) / hop
    frame_durations = np.ones(len(spectra))
    for nearby in range(-2, 3):
        holds = beat / 5 * rng.choice([0.5, 1, 1, 2, 4], len(syllables))
        frame_durations[np.clip(syllables + nearby, 0, len(frame_durations) - 1)] = holds
    frame_indices = np.arange(transform.p_num(length))
    source = np.interp(
        frame_indices % frame_durations.sum(), np.cumsum(frame_durations), np.arange(len(frame_durations))
    )
    before, fraction = np.minimum(source.astype(int), len(frame_durations) - 2), (source % 1)[:, None]

    notes = np.log(sample_melody(rng, len(syllables) + 1)) + rng.normal(0, 0.01, len(syllables) + 1)
    slide = np.hanning(rng.integers(6, 30))
    line = np.convolve(notes[np.searchsorted(syllables - 6, source)], slide / slide.sum(), "same")
    line += max(0, rng.uniform(-0.015, 0.04)) * np.sin(
        frame_indices * (2 * np.pi * rng.uniform(4.5, 7) * hop / RATE)
    )
    line = np.interp(np.arange(length) / hop, frame_indices, line)
    line += make_drift(rng, length, 6) * rng.uniform(0.003, 0.018) + make_drift(rng, length, 60) * 0.003
    glottal_source = run_oscillator(sample_log_uniform(rng, 85, 330) * np.exp(line), np.ones(60))
    breath = np.where(voiced[before], sample_log_uniform(rng, 0.03, 0.3), 1)
    breath = np.interp(np.arange(length) / hop, frame_indices, breath)
    excitation = transform.stft(
        normalize_rms(glottal_source * (1 - breath) + make_white_noise(rng, length) * breath)
    )
    shape = envelopes[before] * (1 - fraction) + envelopes[before + 1] * fraction
    phrase = rng.uniform(2, 6) * RATE / hop
    between_breaths = np.convolve(frame_indices % phrase < phrase * rng.uniform(0.7, 0.95), slide, "same")
    voice = transform.istft(excitation * shape.T * between_breaths, k1=length)
    return normalize_rms(voice * np.exp(0.25 * make_drift(rng, length, 4)))


def degrade_audio(rng: Generator, audio: Signal) -> Signal:
    """Applies random reverberation, compression, noise, band limiting, equalization and clipping."""
    length = len(audio)
    if rng.random() < 0.5:
        tail = make_white_noise(rng, sample_length(rng, 0.15, 1.5))
        tail *= np.geomspace(1, 1e-3, len(tail))
        audio = mix_signals(audio, signal.oaconvolve(audio, tail)[:length], rng.uniform(-18, 2))
    if rng.random() < 0.3:
        power = signal.lfilter([1], [1, -1 + 1 / sample_length(rng, 0.02, 0.3)], audio * audio)
        audio = normalize_rms(audio * (power + 0.01 * power.mean()) ** -rng.uniform(0.15, 0.4))
    if rng.random() < 0.6:
        audio = mix_signals(
            audio, (make_hum if rng.random() < 0.2 else make_hiss)(rng, length), rng.uniform(-45, -10)
        )
    low, high = (
        (300, 3400) if rng.random() < 0.12 else (sample_log_uniform(rng, 10, 160), rng.uniform(4e3, 14e3))
    )
    audio = apply_filter(
        audio,
        lambda hertz: (
            compute_bandpass_gain(hertz, low, high) * sample_equalizer_gain(rng, hertz, rng.uniform(0, 5))
        ),
    )
    return normalize_rms(np.tanh(audio / rng.uniform(1, 4))) if rng.random() < 0.15 else audio
