"""Rewrites the reference values that the MFCC and descriptor tests compare with. Needs librosa and SciPy."""

from pathlib import Path

import librosa
import numpy as np
import scipy.fft
import scipy.linalg
import scipy.signal
from numpy.typing import NDArray

RATE = 22050


def make_signal() -> NDArray[np.float64]:
    """Returns a chirp and a tone that fade into silence, as in reference.cpp."""
    index = np.arange(8000)
    time = index / RATE
    fade = np.maximum(1 - index / 5000, 0)
    chirp = np.sin(2 * np.pi * (100 * time + 20000 * time**2))
    pseudo_noise = (index * index % 1009) / 1009 - 0.5
    return np.asarray(fade * (0.5 * chirp + 0.3 * np.sin(2 * np.pi * 440 * time) + 0.01 * pseudo_noise))


def compute_classic_mfcc(samples: NDArray[np.float64]) -> NDArray[np.float64]:
    emphasized = scipy.signal.lfilter([1, -0.97], 1, samples)
    frames = np.lib.stride_tricks.sliding_window_view(emphasized, 551)[::220]
    power = np.abs(np.fft.rfft(frames * np.hamming(551), 1024)) ** 2
    filters = librosa.filters.mel(sr=RATE, n_fft=1024, n_mels=40, htk=True, norm=None)
    logs = np.log(np.maximum(power @ filters.T, 1e-10))
    return np.asarray(scipy.fft.dct(logs, norm="ortho")[:, 1:13])


def compute_lpc(frame: NDArray[np.float64], order: int = 5) -> NDArray[np.float64]:
    sums = np.correlate(frame, frame, "full")[len(frame) - 1 :][: order + 1]
    return np.asarray(scipy.linalg.solve_toeplitz(sums[:-1], sums[1:])) if sums[0] > 0 else np.zeros(order)


def compute_descriptors(samples: NDArray[np.float64]) -> dict[str, NDArray[np.float64]]:
    """Returns one matrix per descriptor, with one column per frame."""
    feature = librosa.feature
    mfcc = feature.mfcc(y=samples, sr=RATE, n_mfcc=13)
    magnitudes = np.abs(librosa.stft(samples))
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(samples, 1024), 2048)[::512]
    return {
        "mel": librosa.power_to_db(feature.melspectrogram(y=samples, sr=RATE, n_mels=10)),
        "deltas": feature.delta(mfcc),
        "double_deltas": feature.delta(mfcc, order=2),
        "lpc": np.transpose([compute_lpc(frame) for frame in frames * scipy.signal.get_window("hann", 2048)]),
        "zero_crossings": feature.zero_crossing_rate(samples),
        "energy": feature.rms(y=samples) ** 2,
        "centroid": feature.spectral_centroid(S=magnitudes, sr=RATE),
        "flux": np.linalg.norm(np.diff(magnitudes, prepend=magnitudes[:, :1]), axis=0),
        "roll_off": feature.spectral_rolloff(S=magnitudes, sr=RATE),
    }


def main() -> None:
    directory = Path(__file__).parent
    samples = make_signal()
    np.savetxt(directory / "mfcc_librosa.txt", librosa.feature.mfcc(y=samples, sr=RATE, n_mfcc=13).T, "%.3f")
    np.savetxt(directory / "mfcc_classic.txt", compute_classic_mfcc(samples), "%.3f")
    for name, values in compute_descriptors(samples).items():
        np.savetxt(directory / "descriptors" / f"{name}.txt", values.T, "%.6g")


if __name__ == "__main__":
    main()
