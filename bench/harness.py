"""Shared benchmark code: argument parsing, timing, running the program, and Markdown tables."""

import argparse
import csv
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BUILD = Path(__file__).resolve().parent.parent / "build" / "release"
PROGRAM = BUILD / "genrekit"
ONE_THREAD = {name: "1" for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS")}

Argument = str | Path


@dataclass
class RunResult:
    wall_seconds: float
    cpu_seconds: float
    peak_megabytes: float
    output: str


def run_command(*command: Argument, environment: dict[str, str] | None = None) -> RunResult:
    """Runs `command` to completion. GNU time measures peak RSS, since a direct child would inherit ours."""
    with tempfile.NamedTemporaryFile("r") as peak_file:
        before, start = os.times(), time.perf_counter()
        process = subprocess.run(
            ["time", "--quiet", "--format=%M", f"--output={peak_file.name}", *command],
            env=os.environ | (environment or {}),
            capture_output=True,
            text=True,
        )
        wall_seconds, after = time.perf_counter() - start, os.times()
        if process.returncode != 0 and not process.stdout:
            raise RuntimeError(
                f"{command[:3]} exited with status {process.returncode}: {process.stderr[-2000:]}"
            )
        cpu_seconds = (
            after.children_user + after.children_system - before.children_user - before.children_system
        )
        return RunResult(wall_seconds, cpu_seconds, int(peak_file.read()) / 1024, process.stdout)


def measure_fastest_run(
    *command: Argument, repeats: int = 3, environment: dict[str, str] | None = None
) -> RunResult:
    return min(
        (run_command(*command, environment=environment) for _ in range(repeats)),
        key=lambda result: result.wall_seconds,
    )


def run_genrekit(*arguments: Argument) -> list[Any]:
    """Runs the program with `--format json`, and returns one parsed value per output line."""
    return [
        json.loads(line) for line in run_command(PROGRAM, *arguments, "--format", "json").output.splitlines()
    ]


def measure_cpu_seconds(function: Callable[[], object], repeats: int = 3) -> float:
    """Returns the minimum CPU time of `repeats` calls, after one warm-up call."""
    function()
    times = []
    for _ in range(repeats):
        start = time.process_time()
        function()
        times.append(time.process_time() - start)
    return min(times)


def measure_kernel_seconds(target: str, *arguments: Argument) -> dict[str, float]:
    """Returns the CPU time of each Google Benchmark case of the program `target` in bench/kernels."""
    report = json.loads(run_command(BUILD / "bench" / target, "--benchmark_format=json", *arguments).output)
    seconds_per_unit = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}
    return {
        case["name"]: case["cpu_time"] * seconds_per_unit[case["time_unit"]] for case in report["benchmarks"]
    }


def read_table(table: Path) -> list[dict[str, str]]:
    """Returns the rows of a label table, with absolute paths."""
    with table.open(newline="", encoding="utf-8") as file:
        return [row | {"path": str((table.parent / row["path"]).resolve())} for row in csv.DictReader(file)]


def write_table(table: Path, rows: list[dict[str, str]]) -> Path:
    with table.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return table


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))


def run_parts(description: str | None, parts: Iterable[Callable[[Path], None]]) -> None:
    """Calls every part, or those named on the command line, with the data directory.

    A part's name is its function's name without the leading verb: `report_speed` is the part `speed`.
    """
    parts_by_name = {part.__name__.partition("_")[2]: part for part in parts}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the directory that contains the data sets")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts_by_name)}; all by default")
    arguments = parser.parse_args()
    for name in arguments.parts or parts_by_name:
        if name not in parts_by_name:
            parser.error(f"unknown part '{name}', expected one of: {', '.join(parts_by_name)}")
        parts_by_name[name](arguments.data.resolve())
