"""Repeating patterns: Ferraro and Lemström's experiment on lakh; speed of SIA, P2 and the regression."""

import json
import tempfile
from pathlib import Path
from typing import Any

import harness
import learners
import numpy as np
from harness import BUILD, PROGRAM, print_header, print_row, read_table, run_genrekit

# The paper's Table 6: AUC, F1 and accuracy on top-MAGD, the same on MASD, and the distinct patterns.
PUBLISHED_RESULTS = {
    "sia-1": ((0.749, 0.628, 0.484), (0.761, 0.455, 0.342), 130_394),
    "sia-2": ((0.753, 0.637, 0.500), (0.760, 0.464, 0.358), 236_586),
    "sia-3": ((0.750, 0.624, 0.463), (0.757, 0.443, 0.321), 81_547),
    "sia-4": ((0.745, 0.618, 0.447), (0.755, 0.431, 0.298), 54_890),
    "p2-3": ((0.740, 0.636, 0.547), (0.738, 0.451, 0.318), 1_002_232),
    "p2-4": ((0.769, 0.662, 0.620), (0.771, 0.468, 0.316), 2_083_114),
    "p2-5": ((0.816, 0.649, 0.641), (0.815, 0.431, 0.270), 2_763_773),
    "p2-8": ((0.805, 0.626, 0.632), (0.809, 0.374, 0.226), 3_560_508),
    "p2-10": ((0.785, 0.619, 0.629), (0.793, 0.355, 0.211), 3_693_755),
    "p2-15": ((0.750, 0.613, 0.626), (0.757, 0.334, 0.196), 2_671_666),
}
TABLES = ("top-magd.csv", "masd.csv")
METRICS = ("macro_auc", "weighted_f1", "accuracy")


def evaluate_patterns(table: Path, *settings: str) -> Any:
    options = [argument for setting in settings for argument in ("--set", setting)]
    return run_genrekit("evaluate", table, "--method", "patterns", *options)[0]


def export_patterns(songs: Path, output: Path, *options: str) -> harness.RunResult:
    return harness.run_command(PROGRAM, "features", songs, "--features", "patterns", "-o", output, *options)


def count_distinct_patterns(songs: Path, preset: str) -> int:
    with tempfile.TemporaryDirectory() as directory:
        output = Path(directory, "patterns.svm")
        export_patterns(songs, output, "--set", f"preset={preset}")
        with output.open() as lines:  # Column indices are sorted within a line.
            return max(int(line.rsplit(maxsplit=1)[1].split(":")[0]) for line in lines)


def report_patterns_paper(data: Path) -> None:
    """Each cell is our score, followed by the paper's in brackets."""
    metrics = [f"{table} {metric}" for table in ("top-MAGD", "MASD") for metric in ("AUC", "F1", "exact")]
    print_header("preset", *metrics, "patterns", "files with none")
    baselines = []
    for preset, (*published, patterns) in PUBLISHED_RESULTS.items():
        results = [evaluate_patterns(data / "lakh" / table, f"preset={preset}") for table in TABLES]
        baselines = [f"{result['baseline'][metric]:.3f}" for result in results for metric in METRICS]
        cells = [
            f"{result['methods'][0][metric]:.3f} ({theirs:.3f})"
            for result, figures in zip(results, published, strict=True)
            for metric, theirs in zip(METRICS, figures, strict=True)
        ]
        distinct = count_distinct_patterns(data / "lakh", preset)
        not_applicable_count = results[0]["methods"][0]["unanswered"].get("not-applicable", 0)
        print_row(preset, *cells, f"{distinct:,} ({patterns:,})", not_applicable_count)
    print_row("majority baseline", *baselines, "", "")


def report_patterns_options(data: Path) -> None:
    """Compares settings that the paper lacks, on half of broad without its fold 1."""
    rows = [row for row in read_table(data / "broad" / "labels.csv") if row["fold"] != "1"][::2]
    print_header("P2-5 with", "accuracy", "macro-F1", "macro AUC")
    with tempfile.TemporaryDirectory() as directory:
        table = harness.write_table(Path(directory, "labels.csv"), rows)
        for counts in ("counts=raw", "counts=log", "counts=unit cost=100"):
            for tracks in ("tracks=merged", "tracks=separate"):
                scores = evaluate_patterns(table, tracks, *counts.split())["methods"][0]
                cells = (f"{scores[metric]:.3f}" for metric in ("accuracy", "macro_f1", "macro_auc"))
                print_row(f"`{tracks} {counts}`", *cells)


def report_patterns_speed(data: Path) -> None:
    files = sorted((data / "lakh").glob("*/*.mid"))
    sample = files[::40]  # The reference P2 would take minutes on all files.
    output = harness.run_command(BUILD / "bench" / "midi_patterns", "--benchmark_format=json", *sample).output
    cases = {case["name"]: case for case in json.loads(output)["benchmarks"]}
    print_header("job, one thread", "genrekit", "reference version", "speed-up")
    for name, title in (
        ("sia/song", "SIA, every pattern of 4,000 points of a song"),
        ("sia/random", "SIA, every pattern of 4,000 random points"),
        ("p2", f"P2-5, {len(sample)} files of lakh"),
    ):
        fast, reference = cases[f"{name}/fast"], cases[f"{name}/plain"]
        if fast["label"] != reference["label"]:
            raise RuntimeError(
                f"{title}: result {fast['label']} differs from the reference, {reference['label']}"
            )
        ours, theirs = fast["cpu_time"], reference["cpu_time"]
        print_row(title, f"{ours:,.1f} ms", f"{theirs:,.0f} ms", f"{theirs / ours:.0f}x")

    print_header(f"{len(files):,} files to .svm, all cores, no cache", "time", "CPU time", "memory")
    with tempfile.TemporaryDirectory() as directory:
        for preset in ("p2-5", "sia-1"):
            result = export_patterns(
                data / "lakh", Path(directory, "patterns.svm"), "--set", f"preset={preset}", "--no-cache"
            )
            print_row(
                preset,
                f"{result.wall_seconds:.1f} s",
                f"{result.cpu_seconds:.1f} s",
                f"{result.peak_megabytes:.0f} MB",
            )


def report_patterns_regression(data: Path, songs: int = 22_000, columns: int = 3_000_000) -> None:
    """Replicates lakh's P2-5 counts to the paper's size. The peer dominates the run time."""
    with tempfile.TemporaryDirectory() as directory:
        counts = Path(directory, "patterns.svm")
        export_patterns(data / "lakh" / "top-magd.csv", counts)
        scaled = learners.replicate_counts(counts, songs, columns, np.random.default_rng(0))
    learners.compare_logistic(*scaled)


def report_patterns_regression_tenth(data: Path) -> None:
    report_patterns_regression(data, 2_200, 300_000)


if __name__ == "__main__":
    harness.run_parts(
        __doc__,
        [
            report_patterns_paper,
            report_patterns_options,
            report_patterns_speed,
            report_patterns_regression,
            report_patterns_regression_tenth,
        ],
    )
