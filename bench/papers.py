"""Reruns the experiments of the symbolic papers on our data, and times the 104 features."""

import itertools
import math
import re
import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from statistics import mean
from typing import Any

import mido
import numpy as np
from harness import (
    Argument,
    measure_cpu_seconds,
    measure_kernel_seconds,
    print_header,
    print_row,
    read_table,
    run_genrekit,
    run_parts,
    write_table,
)
from patterns import report_patterns_paper
from scipy.spatial import KDTree

Rows = list[dict[str, str]]

RESUBSTITUTION = ("--protocol", "re-substitution")
REPEAT_COUNT = 10


def to_set_options(settings: str) -> list[str]:
    return [argument for setting in settings.split() for argument in ("--set", setting)]


def evaluate_method(table: Path, method: str, settings: str, *protocol: Argument) -> Any:
    return run_genrekit("evaluate", table, "--method", method, *to_set_options(settings), *protocol)[0][
        "methods"
    ][0]


def describe_fitted_steps(table: Path, method: str, settings: str) -> list[str]:
    with tempfile.TemporaryDirectory() as directory:
        model = Path(directory) / "fitted.model"
        run_genrekit("train", table, "--method", method, *to_set_options(settings), "-o", model)
        return [line.strip() for line in run_genrekit("info", model)[0]["steps"]]


def read_bodhidharma(data: Path) -> Rows:
    """Returns single-label rows, as the papers require: one song of the set has two genres."""
    rows = read_table(data / "bodhidharma" / "labels.csv")
    return [row | {"genre": row["genre"].split("|")[0]} for row in rows]


def measure_hold_out_kappa(table: Path, settings: str, test_fraction: float) -> float:
    """Splits are ungrouped, as in the paper. One split of 161 pieces is too noisy, so this is a mean."""
    protocol = ("--protocol", "hold-out", "--test-share", str(test_fraction), "--ignore-artists", "--seed")
    return mean(
        float(evaluate_method(table, "rhythm-network", settings, *protocol, str(seed))["kappa"])
        for seed in range(REPEAT_COUNT)
    )


def report_rhythm_paper(data: Path) -> None:
    """Corrêa, Saito and Costa's Tables 4, 7, 8 and 11, and their scatter traces."""
    table = data / "rhythm4" / "labels.csv"
    published = {
        ("pca", "quadratic"): (0.66, 0.23, 0.22),
        ("pca", "linear"): (0.63, 0.35, 0.31),
        ("lda", "quadratic"): (0.66, 0.62, 0.64),
        ("lda", "linear"): (0.65, 0.63, 0.64),
    }
    print_header(
        "kappa (the paper's)",
        "re-substitution",
        "70/30",
        "50/50",
        "unseen artists",
        "accuracy, unseen artists",
    )
    for (projection, bayes), theirs in published.items():
        settings = f"projection={projection} classifier={bayes}-bayes"
        ours = [evaluate_method(table, "rhythm-network", settings, *RESUBSTITUTION)["kappa"]]
        ours += [measure_hold_out_kappa(table, settings, test_fraction) for test_fraction in (0.3, 0.5)]
        unseen = evaluate_method(table, "rhythm-network", settings)
        cells = (
            f"{our_value:.2f} ({paper_value:.2f})"
            for our_value, paper_value in zip(ours, theirs, strict=True)
        )
        print_row(
            f"{projection.upper()}, {bayes}", *cells, f"{unseen['kappa']:.2f}", f"{unseen['accuracy']:.1%}"
        )
    print()
    for projection in ("pca", "lda"):
        for line in describe_fitted_steps(table, "rhythm-network", f"projection={projection}"):
            if line.startswith(("Training rows", "PCA", "scatter", "within")):
                print("-", line)


def report_rhythm_components(data: Path) -> None:
    """Their Figure 5: kappa against the number of principal components."""
    table = data / "rhythm4" / "labels.csv"
    counts = (2, 5, 10, 20, 40, 80)
    print_header("kappa by components", *map(str, counts))
    for bayes, protocol in itertools.product(("quadratic", "linear"), (RESUBSTITUTION, ())):
        settings = f"projection=pca classifier={bayes}-bayes components="
        kappas = (
            evaluate_method(table, "rhythm-network", f"{settings}{count}", *protocol)["kappa"]
            for count in counts
        )
        print_row(
            f"{bayes}, {protocol[1] if protocol else 'unseen artists'}", *(f"{kappa:.2f}" for kappa in kappas)
        )


def report_rhythm_clusters(data: Path) -> None:
    """Their Table 12, with and without their standardization."""
    table = data / "rhythm4" / "labels.csv"
    spaces = [
        ("rhythm-transitions", "transitions,standardise"),
        ("rhythm-transitions", "transitions"),
        ("rhythm-network", "none"),
    ]
    print_header("features", "transforms", "cluster sizes", "purity", "adjusted Rand")
    for features, transforms in spaces:
        result = run_genrekit("cluster", table, "--features", features, "--transforms", transforms)[0]
        sizes = ", ".join(str(cluster["songs"]) for cluster in result["clusters"])
        print_row(
            f"`{features}`",
            f"`{transforms}`",
            sizes,
            f"{result['purity']:.1%}",
            f"{result['adjusted_rand']:.2f}",
        )


def report_rhythm_options(data: Path) -> None:
    """Their proposed extensions against the default method, on each table's own folds or split."""
    variants = ["", "order=2", "intensity=on", "instruments=on", "intensity=on instruments=on"]
    print_header("accuracy", "`rhythm4`", "`bodhidharma`", "`groove`")
    with tempfile.TemporaryDirectory() as directory:
        sub_genres = write_table(Path(directory) / "songs.csv", read_bodhidharma(data))
        tables = [data / "rhythm4" / "labels.csv", sub_genres, data / "groove" / "four-styles.csv"]
        for settings in variants:
            accuracies = (evaluate_method(table, "rhythm-network", settings)["accuracy"] for table in tables)
            print_row(
                f"`{settings}`" if settings else "plain", *(f"{accuracy:.1%}" for accuracy in accuracies)
            )


def format_recall(files: list[Path], genre: str, model: Path) -> str:
    predictions = run_genrekit("predict", *files, "--model", model)
    return f"{sum(prediction['genres'][0]['label'] == genre for prediction in predictions)} of {len(files)}"


def report_rhythm_generation(data: Path) -> None:
    """Classifies rhythms generated from two folds with a model trained on the other three."""
    rows = read_table(data / "rhythm4" / "labels.csv")
    print_header("recognised", "generated pieces", "their sources")
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory)
        sources = write_table(directory / "sources.csv", [row for row in rows if row["fold"] in "12"])
        others = write_table(directory / "others.csv", [row for row in rows if row["fold"] not in "12"])
        model = directory / "judge.model"
        run_genrekit("train", others, "--method", "rhythm-network", "--set", "instruments=on", "-o", model)
        for genre in sorted({row["genre"] for row in rows}):
            pieces = [directory / f"{seed}.mid" for seed in range(2 * REPEAT_COUNT)]
            for piece in pieces:
                run_genrekit("rhythm", sources, "--genre", genre, "--generate", piece, "--seed", piece.stem)
            real = [Path(row["path"]) for row in read_table(sources) if row["genre"] == genre]
            print_row(genre, *(format_recall(files, genre, model) for files in (pieces, real)))


def get_parent_genre(row: dict[str, str]) -> str:
    return row["genre"].split(" > ")[0]


def write_class_sets(data: Path, directory: Path) -> dict[str, Path]:
    """Writes the paper's class sets at its size: 3 genres, with 10 songs of each of 5 sub-genres."""
    rows = read_bodhidharma(data)
    families: dict[str, Rows] = {}
    for genre, _ in Counter(map(get_parent_genre, rows)).most_common():
        sizes = Counter(row["genre"] for row in rows if get_parent_genre(row) == genre)
        members = [[row for row in rows if row["genre"] == child][:10] for child, _ in sizes.most_common(5)]
        families[genre] = list(itertools.chain(*members))
    families = dict(sorted(families.items(), key=lambda family: -len(family[1]))[:3])
    mixed = list(itertools.chain(*families.values()))
    sets = {"main": [row | {"genre": get_parent_genre(row)} for row in mixed], **families, "mixed": mixed}
    return {
        name: write_table(directory / f"{index}.csv", songs)
        for index, (name, songs) in enumerate(sets.items())
    }


def print_leave_one_out(sets: dict[str, Path], title: str, variants: Iterable[tuple[str, str]]) -> None:
    protocol = ("--protocol", "leave-one-out", "--ignore-artists")
    runs = [(table, "steps=1") for table in sets.values()] + [(sets["mixed"], "steps=2")]
    print_header(
        title, *(f"{name} ({len(read_table(table))})" for name, table in sets.items()), "in two steps"
    )
    for name, settings in variants:
        accuracies = (
            evaluate_method(table, "two-step", f"{settings} {steps}", *protocol)["accuracy"]
            for table, steps in runs
        )
        print_row(name, *(f"{accuracy:.1%}" for accuracy in accuracies))


def list_ahp_variants() -> list[tuple[str, str]]:
    names = {
        ("off", "off"): "neither",
        ("off", "on"): "selection",
        ("on", "off"): "weights",
        ("on", "on"): "both",
    }
    return [
        (f"{classifier}, {name}", f"classifier={classifier} weights={weights} selection={selection}")
        for classifier in ("knn", "ann")
        for (weights, selection), name in names.items()
    ]


def report_two_step_paper(data: Path) -> None:
    """TSMGC's Tables 4, 5 and 6, by leave-one-out, and its chi-squared check."""
    with tempfile.TemporaryDirectory() as directory:
        sets = write_class_sets(data, Path(directory))
        groups = [(f"ann, {group} only", f"weights=off group={group}") for group in ("interval", "pitch")]
        print_leave_one_out(sets, "accuracy (songs)", list_ahp_variants() + groups)
        print()
        for line in describe_fitted_steps(sets["main"], "two-step", "exponential-check=on"):
            if re.match(r"Chi-squared|chord\.V in|AHP", line):
                print("-", line)


def report_two_step_artists(data: Path) -> None:
    """The same method on the whole set, in artist-grouped folds."""
    print_header("settings", "genre", "sub-genre")
    with tempfile.TemporaryDirectory() as directory:
        table = write_table(Path(directory) / "songs.csv", read_bodhidharma(data))
        for settings in ("", "steps=1", "weights=off selection=off", "classifier=knn", "frequency=shares"):
            result = evaluate_method(table, "two-step", settings)
            accuracies = (f"{result[key]:.1%}" for key in ("parent_accuracy", "accuracy"))
            print_row(f"`{settings}`" if settings else "defaults", *accuracies)


def read_skyline(path: str) -> list[int]:
    highest: dict[int, int] = {}
    for track in mido.MidiFile(path, clip=True).tracks:
        for tick, message in zip(itertools.accumulate(message.time for message in track), track, strict=True):
            if message.type == "note_on" and message.velocity > 0 and message.channel != 9:
                highest[tick] = max(highest.get(tick, 0), message.note)
    return [highest[tick] for tick in sorted(highest)]


def compute_entropies(pitches: list[int]) -> tuple[float, float]:
    """Computes ApEn and SampEn from neighbor counts in a k-d tree, as the entropy libraries do."""
    counts = []
    for length in (2, 3):
        templates = np.lib.stride_tricks.sliding_window_view(pitches, length)
        counts.append(KDTree(templates).query_ball_point(templates, 3, p=math.inf, return_length=True))
    pairs, triples = counts
    approximate = np.log(pairs / len(pairs)).mean() - np.log(triples / len(triples)).mean()
    shorter = pairs.sum() - 2 * pairs[-1] + 1 - len(triples)
    return approximate, math.log(shorter / (triples.sum() - len(triples)))


def report_speed(data: Path) -> None:
    """CPU time on one thread. The peer computes only the two entropies."""
    paths = [row["path"] for row in read_table(data / "rhythm4" / "labels.csv")][::4]
    ours = measure_kernel_seconds("midi_two_step", *paths)
    series = [read_skyline(path) for path in paths]
    entropy_seconds = measure_cpu_seconds(lambda: [compute_entropies(pitches) for pitches in series])
    parse_seconds = measure_cpu_seconds(lambda: [read_skyline(path) for path in paths], repeats=1)
    print_header(
        f"ms a file, of {len(paths)}", "genrekit, 104 features", "mido and SciPy, 2 entropies", "ratio"
    )
    for name, our_value, peer in [
        ("from notes in memory", ours["features"], entropy_seconds),
        ("from the file", ours["read_and_features"], parse_seconds + entropy_seconds),
    ]:
        print_row(
            name,
            f"{1000 * our_value / len(paths):.3f}",
            f"{1000 * peer / len(paths):.1f}",
            f"{peer / our_value:.0f}x",
        )


if __name__ == "__main__":
    run_parts(
        __doc__,
        [
            report_rhythm_paper,
            report_rhythm_components,
            report_rhythm_clusters,
            report_rhythm_options,
            report_rhythm_generation,
            report_patterns_paper,
            report_two_step_paper,
            report_two_step_artists,
            report_speed,
        ],
    )
