"""The audio descriptors, their two methods and `similar`: accuracy, speed against peers, and memory."""

import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import harness
import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

Array = NDArray[Any]
Jobs = dict[str, Callable[[], object]]
RATE, FRAME, HOP = 22050, 2048, 512


def report_accuracy(data: Path) -> None:
    harness.print_header("method", "accuracy on gtzan's test rows")
    for method in ("timbre-knn", "descriptor-tree"):
        report = harness.run_genrekit("evaluate", data / "gtzan" / "labels.csv", "--method", method)[0]
        harness.print_row(method, f"{report['methods'][0]['accuracy']:.3f}")


def measure_precision_at_10(songs: list[dict[str, str]], features: str) -> float:
    """Queries `similar` with every eighth song, and scores its ten nearest neighbors by other artists."""
    with tempfile.TemporaryDirectory() as directory:
        links = [Path(directory, f"{i}{Path(song['path']).suffix}") for i, song in enumerate(songs)]
        for link, song in zip(links, songs, strict=True):
            link.symlink_to(song["path"])
        hits: list[bool] = []
        for link, query in list(zip(links, songs, strict=True))[::8]:
            results = harness.run_genrekit(
                "similar", link, "--in", directory, "--top", "200", "--features", features
            )
            neighbors = [songs[int(Path(row["path"]).stem)] for row in results]
            other_artists = [
                song for song in neighbors if not song["artist"] or song["artist"] != query["artist"]
            ]
            hits += [song["genre"] == query["genre"] for song in other_artists[:10]]
    return float(np.mean(hits))


def report_retrieval(data: Path) -> None:
    harness.print_header("songs", "features", "same genre among the ten nearest", "by chance")
    for name, feature_sets in {
        "gtzan": ("auto", "gaussian", "summary"),
        "bodhidharma": ("auto", "two-step"),
    }.items():
        songs = [row for row in harness.read_table(data / name / "labels.csv") if row.get("split") != "test"]
        sizes = Counter(song["genre"] for song in songs)
        chance = sum((size / len(songs)) ** 2 for size in sizes.values())
        for features in feature_sets:
            harness.print_row(
                name, features, f"{measure_precision_at_10(songs, features):.3f}", f"{chance:.3f}"
            )


def compute_shifted_deltas(mfcc: Array) -> Array:
    padded = np.pad(mfcc, ((0, 0), (1, 19)), mode="edge")
    deltas = padded[:, 2:] - padded[:, :-2]
    return np.vstack([deltas[:, 3 * i : 3 * i + mfcc.shape[1]] for i in range(7)])


def make_librosa_jobs(samples: Array) -> Jobs:
    """librosa has no flux or shifted deltas, so NumPy computes those. Its LPC uses Burg's method."""
    import librosa
    from librosa import feature

    def compute_mfcc() -> Array:
        return np.asarray(feature.mfcc(y=samples, sr=RATE, n_mfcc=13))

    frames = librosa.util.frame(samples, frame_length=FRAME, hop_length=HOP, axis=0)
    window = np.hanning(FRAME).astype(np.float32)
    return {
        "mfcc": compute_mfcc,
        "mel": lambda: librosa.power_to_db(feature.melspectrogram(y=samples, sr=RATE)),
        "deltas": lambda: feature.delta(compute_mfcc()),
        "double_deltas": lambda: feature.delta(compute_mfcc(), order=2),
        "shifted_deltas": lambda: compute_shifted_deltas(compute_mfcc()),
        "lpc": lambda: librosa.lpc(frames * window, order=5),
        "zero_crossings": lambda: feature.zero_crossing_rate(samples),
        "energy": lambda: feature.rms(y=samples),
        "centroid": lambda: feature.spectral_centroid(y=samples, sr=RATE),
        "flux": lambda: np.linalg.norm(np.diff(np.abs(librosa.stft(samples))), axis=0),
        "roll_off": lambda: feature.spectral_rolloff(y=samples, sr=RATE),
    }


def make_essentia_jobs(samples: Array) -> Jobs:
    """Uses precomputed frames in standard mode, which is much faster than streaming from memory."""
    import essentia

    essentia.log.infoActive = essentia.log.warningActive = False
    from essentia import standard

    frames = list(standard.FrameGenerator(samples, frameSize=FRAME, hopSize=HOP))
    window, spectrum = standard.Windowing(), standard.Spectrum(size=FRAME)

    def make_job(*steps: Any) -> Callable[[], object]:
        def run_steps() -> object:
            values: Any = frames
            for step in steps:
                values = map(step.compute, values)
            return list(values)

        return run_steps

    mel = {"inputSize": FRAME // 2 + 1, "sampleRate": RATE, "numberBands": 128, "warpingFormula": "slaneyMel"}
    return {
        "mfcc": make_job(window, spectrum, standard.MFCC(highFrequencyBound=RATE / 2, **mel)),
        "mel": make_job(window, spectrum, standard.MelBands(highFrequencyBound=RATE / 2, log=True, **mel)),
        "lpc": make_job(window, standard.LPC(order=5, sampleRate=RATE)),
        "zero_crossings": make_job(standard.ZeroCrossingRate()),
        "energy": make_job(standard.Energy()),
        "centroid": make_job(window, spectrum, standard.Centroid(range=RATE / 2)),
        "flux": make_job(window, spectrum, standard.Flux()),
        "roll_off": make_job(window, spectrum, standard.RollOff(sampleRate=RATE)),
    }


def make_audioflux_jobs(samples: Array) -> Jobs:
    """The transforms are constructed once, outside the timed region."""
    import audioflux
    from audioflux.type import SpectralDataType, SpectralFilterBankScaleType

    frame = {"radix2_exp": FRAME.bit_length() - 1, "samplate": RATE, "slide_length": HOP}
    mel = audioflux.BFT(
        num=128, scale_type=SpectralFilterBankScaleType.MEL, data_type=SpectralDataType.POWER, **frame
    )
    linear = audioflux.BFT(num=FRAME // 2 + 1, data_type=SpectralDataType.MAG, **frame)
    cepstrum = audioflux.XXCC(num=mel.num)
    spectral = audioflux.Spectral(num=linear.num, fre_band_arr=linear.get_fre_band_arr())
    for step in (cepstrum, spectral):
        step.set_time_length(mel.cal_time_length(len(samples)))
    return {
        "mfcc": lambda: cepstrum.xxcc(mel.bft(samples, result_type=1), 13),
        "mel": lambda: np.log(mel.bft(samples, result_type=1)),
        "centroid": lambda: spectral.centroid(linear.bft(samples, result_type=1)),
        "flux": lambda: spectral.flux(linear.bft(samples, result_type=1)),
        "roll_off": lambda: spectral.rolloff(linear.bft(samples, result_type=1)),
    }


def report_speed(_: Path) -> None:
    samples = (0.1 * np.random.default_rng(1).standard_normal(30 * RATE)).astype(np.float32)
    peers = make_librosa_jobs(samples), make_essentia_jobs(samples), make_audioflux_jobs(samples)
    harness.print_header("30 s in memory, one thread, CPU", "genrekit", "librosa", "Essentia", "audioFlux")
    for case, ours in harness.measure_kernel_seconds("audio_descriptors").items():
        name = case.removeprefix("frames/")
        with threadpool_limits(1):
            times = [harness.measure_cpu_seconds(jobs[name], 5) if name in jobs else None for jobs in peers]
        cells = [f"{1e3 * theirs:.1f} ms ({theirs / ours:.1f}x)" if theirs else "" for theirs in times]
        harness.print_row(name.replace("_", " "), f"{1e3 * ours:.2f} ms", *cells)
    harness.print_header("similar, one thread, CPU", "genrekit")
    query = harness.measure_kernel_seconds("app_similar")["query"]
    harness.print_row("ten nearest of 50,000 loaded songs", f"{1e3 * query:.1f} ms")


def report_memory(data: Path) -> None:
    clip = harness.read_table(data / "gtzan" / "labels.csv")[0]["path"]
    harness.print_header("features of a 3-hour mix", "peak memory", "CPU")
    with tempfile.TemporaryDirectory() as directory:
        mix, output = Path(directory, "mix.mp3"), Path(directory, "out.npy")
        harness.run_command("ffmpeg", "-stream_loop", "-1", "-i", clip, "-t", "10800", "-c", "copy", mix)
        for features in ("descriptors", "gaussian"):
            result = harness.run_command(
                harness.PROGRAM, "features", mix, "--features", features, "-o", output, "--no-cache"
            )
            harness.print_row(features, f"{result.peak_megabytes:.0f} MB", f"{result.cpu_seconds:.1f} s")


if __name__ == "__main__":
    harness.run_parts(__doc__, [report_accuracy, report_retrieval, report_speed, report_memory])
