"""Times every command and method on one file, a typical set and ten times that, without the cache."""

import random
import tempfile
from collections.abc import Callable
from pathlib import Path

import harness
from harness import PROGRAM, Argument, print_header, print_row

Row = dict[str, str]


class SongSample:
    """A random sample of a data set, as a directory of symbolic links and as a label table."""

    def __init__(self, rows: list[Row], count: int, directory: Path) -> None:
        sample = random.Random(0).sample(rows, count)
        self.directory = directory / str(count)
        self.directory.mkdir(exist_ok=True)
        for index, row in enumerate(sample):
            link = self.directory / f"{index}{Path(row['path']).suffix}"
            if not link.exists():
                link.symlink_to(row["path"])
        self.first_path = sample[0]["path"]
        columns = [{key: row[key] for key in ("path", "genre", "artist")} for row in sample]
        self.table = harness.write_table(directory / f"{count}.csv", columns)


Job = Callable[[SongSample], list[Argument]]


def measure_job(title: str, job: Job, rows: list[Row], counts: tuple[int, ...], directory: Path) -> None:
    results = [
        harness.run_command(PROGRAM, *job(SongSample(rows, count, directory)), "--no-cache")
        for count in counts
    ]
    times = [""] * (3 - len(results)) + [f"{result.wall_seconds:.2f} s" for result in results]
    growth = results[-1].cpu_seconds / results[-2].cpu_seconds
    print_row(title, counts[-2], *times, f"{growth:.1f}x", f"{results[-1].peak_megabytes:.0f} MB")


def make_training_job(method: str, model: Path, *options: str) -> Job:
    return lambda songs: ["train", songs.table, "-o", model, "--method", method, *options]


def make_directory_job(*arguments: Argument) -> Job:
    return lambda songs: [*arguments, songs.directory]


def measure_common_jobs(rows: list[Row], base_count: int, methods: tuple[str, ...], directory: Path) -> None:
    print_header("job", "typical size", "one file", "typical set", "ten times", "CPU growth", "peak memory")
    file_jobs: dict[str, Job] = {
        "`predict`": make_directory_job("predict"),
        "`predict --timeline`": make_directory_job("predict", "--timeline"),
        "`features`": make_directory_job("features", "-o", directory / "features.npy"),
        "`chords`": make_directory_job("chords"),
        "`info`": make_directory_job("info"),
        "`tag`, the preview": make_directory_job("tag"),
    }
    dataset_jobs: dict[str, Job] = {
        "`similar`": lambda songs: ["similar", songs.first_path, "--in", songs.directory],
        "`evaluate`": lambda songs: ["evaluate", songs.table],
        "`audit`": lambda songs: ["audit", songs.table],
        "`cluster`": lambda songs: ["cluster", songs.table],
    }
    for title, job in file_jobs.items():
        measure_job(title, job, rows, (1, base_count, 10 * base_count), directory)
    explain_result = harness.run_command(PROGRAM, "explain", rows[0]["path"], "--no-cache")
    print_row(
        "`explain`, a song",
        "",
        f"{explain_result.wall_seconds:.2f} s",
        "",
        "",
        "",
        f"{explain_result.peak_megabytes:.0f} MB",
    )
    for title, job in dataset_jobs.items():
        measure_job(title, job, rows, (base_count, 10 * base_count), directory)
    for method in ("auto", *methods):
        measure_job(
            f"`train`, {method}",
            make_training_job(method, directory / "model"),
            rows,
            (base_count, 10 * base_count),
            directory,
        )
        if method != "auto":
            predict_job = make_directory_job("predict", "--model", directory / "model")
            measure_job(
                f"`predict`, {method}", predict_job, rows, (1, base_count, 10 * base_count), directory
            )


def report_audio(data: Path) -> None:
    rows = harness.read_table(data / "gtzan" / "labels.csv")
    with tempfile.TemporaryDirectory() as temporary_directory:
        measure_common_jobs(rows, 40, ("timbre-knn", "descriptor-tree"), Path(temporary_directory))


def report_midi(data: Path) -> None:
    rows = harness.read_table(data / "broad" / "labels.csv")
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory)
        measure_common_jobs(rows, 300, ("rhythm-network", "patterns", "two-step"), directory)
        measure_job("`patterns`", make_directory_job("patterns"), rows, (1, 300, 3000), directory)
        measure_job("`rhythm`", make_directory_job("rhythm"), rows, (1, 300, 3000), directory)


if __name__ == "__main__":
    harness.run_parts(__doc__, [report_audio, report_midi])
