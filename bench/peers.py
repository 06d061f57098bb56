"""The peers of `auto`: typical librosa or mido features with scikit-learn classifiers."""

import sys
from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[Any]


def extract_librosa_features(path: str) -> Vector:
    """Means and standard deviations of common descriptors from one STFT, and the onset autocorrelation."""
    import librosa
    from librosa import feature

    samples, rate = librosa.load(path)
    magnitudes = np.abs(librosa.stft(samples))
    power = magnitudes**2
    decibels = librosa.power_to_db(feature.melspectrogram(S=power, sr=rate))
    mfcc = feature.mfcc(S=decibels, n_mfcc=20)
    onsets = librosa.onset.onset_strength(S=decibels, sr=rate)
    spectral_descriptors = (
        feature.spectral_centroid,
        feature.spectral_bandwidth,
        feature.spectral_rolloff,
        feature.spectral_contrast,
    )
    frames = np.vstack(
        [mfcc, feature.delta(mfcc), feature.chroma_stft(S=power, sr=rate), onsets]
        + [descriptor(S=magnitudes, sr=rate) for descriptor in spectral_descriptors]
        + [
            feature.spectral_flatness(S=magnitudes),
            feature.rms(S=magnitudes),
            feature.zero_crossing_rate(samples),
        ]
    )
    lags = librosa.autocorrelate(onsets - onsets.mean(), max_size=128)
    return np.concatenate([frames.mean(axis=1), frames.std(axis=1), lags[4::4] / (lags[0] + 1e-9)])


def read_mido_notes(path: str) -> tuple[Vector, list[float]]:
    """Returns rows of start, length (in beats), pitch, velocity, program and channel; and tempo and meter."""
    import mido

    file = mido.MidiFile(path, clip=True)
    notes, programs, active_notes = [], defaultdict(int), {}
    beat, tempo, meter = 0.0, 120.0, 4.0
    for message in mido.merge_tracks(file.tracks, skip_checks=True):
        beat += message.time / file.ticks_per_beat
        if message.type == "set_tempo":
            tempo = mido.tempo2bpm(max(message.tempo, 1))
        elif message.type == "time_signature":
            meter = 4 * message.numerator / message.denominator
        elif message.type == "program_change":
            programs[message.channel] = message.program
        elif message.type == "note_on" and message.velocity > 0:
            notes.append(
                [beat, 0.25, message.note, message.velocity, programs[message.channel], message.channel]
            )
            active_notes[message.channel, message.note] = notes[-1]
        elif message.type in ("note_on", "note_off") and (
            note := active_notes.pop((message.channel, message.note), None)
        ):
            note[1] = beat - note[0]
    return np.array(notes), [tempo, meter]


def extract_mido_features(path: str) -> Vector:
    """Histograms of programs, drums, pitches, intervals, lengths and polyphony, with a few statistics."""

    def compute_histogram(values: Vector, bins: int) -> Vector:
        counts = np.bincount(np.clip(values, 0, bins - 1).astype(int), minlength=bins)
        return np.asarray(np.sqrt(counts / max(len(values), 1)))

    notes, timing = read_mido_notes(path)
    start, length, pitch, velocity, program, channel = notes.T
    drum, step = channel == 9, np.round(start * 4) % 16
    intervals = [
        np.diff(pitch[channel == channel_index]) for channel_index in range(16) if channel_index != 9
    ]
    kit = ((35, 36), (38, 40), (42, 44, 46), (51, 53, 59))
    return np.concatenate(
        [
            compute_histogram(program[~drum], 128),
            compute_histogram(pitch[drum], 128),
            compute_histogram(pitch[~drum], 128),
            compute_histogram(step[~drum], 16),
        ]
        + [compute_histogram(step[drum & np.isin(pitch, keys)], 16) for keys in kit]
        + [
            compute_histogram(pitch[~drum] % 12, 12),
            compute_histogram(np.concatenate(intervals) + 24, 49),
            compute_histogram(start * 12 % 12, 12),
        ]
        + [
            compute_histogram(2 * np.log2(length[~drum] + 1e-3) + 10, 18),
            compute_histogram(np.unique(start, return_counts=True)[1], 12),
        ]
        + [[*timing, velocity.mean(), velocity.std(), drum.mean(), len(start) / (start.max() + 1)]]
    )


def make_classifiers() -> dict[str, Any]:
    from sklearn.ensemble import ExtraTreesClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    return {
        "logistic regression": make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)),
        "RBF SVM": make_pipeline(StandardScaler(), SVC(C=10)),
        "extra trees": ExtraTreesClassifier(400, random_state=0),
    }


if __name__ == "__main__":  # For timing a cold start.
    print(extract_librosa_features(sys.argv[1]).size)
