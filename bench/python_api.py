"""Times the Python package against the command line and librosa, and Dask against one process.

Each ratio is given for wall time and for CPU time, which is less sensitive to machine load.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from harness import (
    BUILD,
    ONE_THREAD,
    PROGRAM,
    Argument,
    print_header,
    print_row,
    read_table,
    run_parts,
    write_table,
)

sys.path.insert(0, str(BUILD / "python"))
os.environ |= ONE_THREAD | {"PYTHONPATH": str(BUILD / "python")}

import genrekit  # noqa: E402

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
BATCH_FILE_COUNT = 2000
CLUSTER_FILE_COUNT = 10000
WORKERS = 2


class Cost(NamedTuple):
    wall_seconds: float
    cpu_seconds: float


def get_cpu_time() -> float:
    """Returns the CPU time of this process and its terminated children."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def measure_cost(function: Callable[[], object], clock: Callable[[], float] = get_cpu_time) -> Cost:
    before, start = clock(), time.perf_counter()
    function()
    return Cost(time.perf_counter() - start, clock() - before)


def measure_min_costs(functions: list[Callable[[], object]], repeats: int) -> list[Cost]:
    """Interleaves the functions, so that a change in machine load affects them all equally."""
    rounds = [[measure_cost(function) for function in functions] for _ in range(repeats)]
    return [Cost(*map(min, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]


def make_process_runner(*arguments: Argument) -> Callable[[], object]:
    """Bypasses the harness, whose GNU time wrapper would distort a run of a few milliseconds."""
    return lambda: subprocess.run(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)


def format_duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{1000 * seconds:.1f} ms"


def print_comparison(job: str, our_cost: Cost, peer_cost: Cost) -> None:
    ratios = (f"{ours / theirs:.2f}" for ours, theirs in zip(our_cost, peer_cost, strict=True))
    print_row(job, format_duration(our_cost.wall_seconds), format_duration(peer_cost.wall_seconds), *ratios)


def read_song_paths(table: Path) -> list[str]:
    return [row["path"] for row in read_table(table)]


def report_importing(data: Path) -> None:
    without_import, with_import = measure_min_costs(
        [make_process_runner(sys.executable, "-c", code) for code in ("", "import genrekit")], 10
    )
    print_header("", "time", "CPU time")
    print_row(
        "`import genrekit`",
        *(
            format_duration(total - baseline)
            for total, baseline in zip(with_import, without_import, strict=True)
        ),
    )


def compare_calls(calls: dict[str, tuple[Callable[[], object], list[Argument]]], repeats: int) -> None:
    print_header("call", "Python", "command line", "ratio", "ratio of CPU time")
    for job, (call, arguments) in calls.items():
        print_comparison(
            job,
            *measure_min_costs([call, make_process_runner(PROGRAM, *arguments, "--format", "json")], repeats),
        )


def report_one_file(data: Path) -> None:
    """Times single-file calls, without the cache."""
    song, midi_file = EXAMPLES / "four-on-the-floor.mp3", EXAMPLES / "waltz.mid"
    with tempfile.TemporaryDirectory() as directory:
        output = f"{directory}/features.npy"
        calls: dict[str, tuple[Callable[[], object], list[Argument]]] = {
            "`predict`, an MP3": (lambda: genrekit.predict(song, cache=False), ["predict", song]),
            "`predict`, a MIDI file": (
                lambda: genrekit.predict(midi_file, cache=False),
                ["predict", midi_file],
            ),
            "`features`": (lambda: genrekit.features(song, cache=False), ["features", song, "-o", output]),
            "`chords`": (lambda: genrekit.chords(song, cache=False), ["chords", song]),
            "`patterns`": (lambda: genrekit.patterns(midi_file, cache=False), ["patterns", midi_file]),
            "`similar`": (
                lambda: genrekit.similar(midi_file, EXAMPLES, cache=False),
                ["similar", midi_file, "--in", EXAMPLES],
            ),
        }
        compare_calls(
            {job: (call, [*arguments, "--no-cache"]) for job, (call, arguments) in calls.items()}, 5
        )


def report_many_files(data: Path) -> None:
    """Uses a warm cache, where the package's overhead is largest relative to the work."""
    rows = read_table(data / "broad/labels.csv")
    rows = [rows[index * len(rows) // BATCH_FILE_COUNT] for index in range(BATCH_FILE_COUNT)]
    with tempfile.TemporaryDirectory() as directory:
        os.environ["XDG_CACHE_HOME"] = directory
        songs = Path(directory, "songs")
        songs.mkdir()
        for index, row in enumerate(rows):
            (songs / f"{index}.mid").symlink_to(row["path"])
        table, query = write_table(Path(directory, "labels.csv"), rows), songs / "0.mid"
        genrekit.predict(songs)
        genrekit.chords(songs)
        genrekit.evaluate(table, method="rhythm-network")
        genrekit.features(table)
        description = f"{BATCH_FILE_COUNT:,} MIDI files"
        model, output = f"{directory}/own.model", f"{directory}/features.npy"
        compare_calls(
            {
                f"`predict`, {description}": (lambda: genrekit.predict(songs), ["predict", songs]),
                "`features`": (lambda: genrekit.features(songs), ["features", songs, "-o", output]),
                "`chords`": (lambda: genrekit.chords(songs), ["chords", songs]),
                "`similar`": (lambda: genrekit.similar(query, songs), ["similar", query, "--in", songs]),
            },
            3,
        )
        compare_calls(
            {
                "`patterns`": (lambda: genrekit.patterns(songs), ["patterns", songs]),
                "`train`": (lambda: genrekit.train(table).save(model), ["train", table, "-o", model]),
                "`evaluate`, 2 folds": (
                    lambda: genrekit.evaluate(table, folds=2).details,
                    ["evaluate", table, "--folds", "2"],
                ),
            },
            1,
        )


def report_mfcc(data: Path) -> None:
    """Times 13 MFCCs of a 30 s clip in memory, on one thread."""
    import librosa
    import numpy as np

    print_header(
        "MFCCs from an array", "genrekit", "librosa", "times as fast", "by CPU time", "largest difference"
    )
    samples, rate = librosa.load(read_song_paths(data / "gtzan/labels.csv")[0])
    for array in (samples, samples.astype(np.float64)):
        functions: list[Callable[[], Any]] = [
            partial(genrekit.features, array, "mfcc", rate=rate, threads=1),
            partial(librosa.feature.mfcc, y=array, sr=rate, n_mfcc=13),
        ]
        difference = np.abs(functions[0]()[0] - functions[1]().T).max()
        our_cost, peer = measure_min_costs(functions, 30)
        ratios = (f"{theirs / ours:.1f}" for ours, theirs in zip(our_cost, peer, strict=True))
        print_row(
            array.dtype,
            format_duration(our_cost.wall_seconds),
            format_duration(peer.wall_seconds),
            *ratios,
            f"{difference:.1g}",
        )


def report_cluster(data: Path) -> None:
    """Times two running local workers against two threads, without the cache."""
    import distributed

    songs = read_song_paths(data / "broad/labels.csv")
    songs = [songs[index % len(songs)] for index in range(CLUSTER_FILE_COUNT)]
    job_options: genrekit.JobOptions = {"threads": WORKERS, "cache": False}
    cluster_options = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "scheduler_kwargs": {"dashboard": False},
    }
    with (
        distributed.LocalCluster(n_workers=WORKERS, threads_per_worker=1, **cluster_options) as workers,
        distributed.Client(workers) as client,
        tempfile.TemporaryDirectory() as directory,
    ):

        def get_cluster_cpu_time() -> float:
            return float(time.process_time() + sum(client.run(time.process_time).values()))

        genrekit.dask.predict(songs[:20], f"{directory}/warm", client, shard_size=2)
        print_header(
            f"{CLUSTER_FILE_COUNT:,} MIDI files", "Dask", "one process", "ratio", "ratio of CPU time"
        )
        print_comparison(
            "`predict`",
            measure_cost(
                lambda: genrekit.dask.predict(songs, f"{directory}/predictions", client), get_cluster_cpu_time
            ),
            measure_cost(lambda: genrekit.predict(songs, **job_options)),
        )
        print_comparison(
            "`features`, no fingerprints",
            measure_cost(
                lambda: genrekit.dask.features(songs, f"{directory}/features", client, fingerprints=False),
                get_cluster_cpu_time,
            ),
            measure_cost(lambda: genrekit.features(songs, **job_options)),
        )

        print_header("for each file", "`predict`", "its row", "`features`", "its row")
        whole_songs = sorted(map(str, (data / "chord-songs").rglob("*.mp3")))
        samples = {
            "MIDI": songs[:3900:8],
            "30 s MP3": read_song_paths(data / "allmusic/labels.csv")[::10],
            "whole MP3 song": whole_songs,
        }
        for name, sample in samples.items():
            cells = []
            for job in (genrekit.dask.predict, genrekit.dask.features):
                output = Path(directory, name, job.__name__)
                cpu_seconds = measure_cost(
                    partial(job, sample, output, client), get_cluster_cpu_time
                ).cpu_seconds
                size = sum(path.stat().st_size for path in output.glob("*.parquet"))
                cells += [format_duration(cpu_seconds / len(sample)), f"{size / len(sample) / 1000:.1f} kB"]
            print_row(name, *cells)


if __name__ == "__main__":
    warnings.simplefilter("ignore", genrekit.GenrekitWarning)
    run_parts(__doc__, [report_importing, report_one_file, report_many_files, report_mfcc, report_cluster])
