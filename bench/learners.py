"""Times Ward's linkage and KL divergences against their peers.

bench/patterns.py calls `compare_logistic` with real counts. Each pair gets the same synthetic input and all
cores, and their outputs are compared.
"""

import os
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import fastcluster
import harness
import numpy as np
from joblib import parallel_config
from scipy import sparse
from scipy.cluster import hierarchy
from sklearn.datasets import load_svmlight_file
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer
from threadpoolctl import threadpool_limits

VECTOR, GAUSSIAN, TOKENS = b"\0", b"\2", b"\3"  # FeatureType, in core/features.hpp.
LABEL_COUNT, FOLD_COUNT = 13, 5
THREADS = len(os.sched_getaffinity(0))


@dataclass
class Timing:
    wall_seconds: float
    cpu_seconds: float
    outputs: Any

    def __str__(self) -> str:
        return f"{self.wall_seconds:.3g} s ({self.cpu_seconds:.3g} s CPU)"


def encode_integer(value: int) -> bytes:
    return value.to_bytes(8, "little")


def encode_array(values: Any, dtype: str) -> bytes:
    array = np.asarray(values, dtype)
    return encode_integer(array.size) + array.tobytes()


def time_call(function: Callable[[], Any]) -> Timing:
    wall_seconds, cpu_seconds = time.perf_counter(), time.process_time()
    outputs = function()
    return Timing(time.perf_counter() - wall_seconds, time.process_time() - cpu_seconds, outputs)


def print_header() -> None:
    harness.print_header("job", "genrekit", "peer", "peer's time", "speed-up", "mean difference")


def compare_with_peers(
    title: str, job: str, data: Iterable[bytes], peers: dict[str, Callable[[], Any]]
) -> None:
    with tempfile.TemporaryDirectory() as directory:
        input_path, output_path = Path(directory, "input"), Path(directory, "output")
        with input_path.open("wb") as stream:
            stream.writelines(data)
        result = harness.run_command(
            harness.BUILD / "bench" / "learn_learners", job, str(THREADS), input_path, output_path
        )
        results = np.fromfile(output_path, "f4", offset=8)
    ours = Timing(results[0], results[1], results[2:])
    for name, function in peers.items():
        theirs = time_call(function)
        differences = np.abs(ours.outputs - theirs.outputs) / np.maximum(np.abs(theirs.outputs), 1)
        harness.print_row(
            title,
            f"{ours}, {result.peak_megabytes:,.0f} MB",
            name,
            theirs,
            f"{theirs.wall_seconds / ours.wall_seconds:.1f}x",
            f"{differences.mean():.0e}",
        )


def compare_ward(count: int, columns: int, rng: np.random.Generator) -> None:
    centers = rng.normal(size=(20, columns))
    rows = (centers[rng.integers(20, size=count)] + rng.normal(size=(count, columns))).astype("f4")
    linkages = {"SciPy": hierarchy.linkage, "fastcluster": fastcluster.linkage}
    if columns <= 32:  # With more columns, its vector method is much slower.
        linkages["fastcluster, vector method"] = fastcluster.linkage_vector

    def compute_merge_heights(linkage: Any) -> Any:
        return linkage(rows, "ward")[:, 2]

    compare_with_peers(
        f"Ward, {count:,} rows of {columns}",
        "ward",
        [encode_integer(count), *(VECTOR + encode_array(row, "f4") for row in rows)],
        {name: partial(compute_merge_heights, linkage) for name, linkage in linkages.items()},
    )


def compute_divergence_terms(means: Any, covariances: Any) -> tuple[Any, Any]:
    """Returns matrices A and B such that A @ B.T plus its transpose holds all symmetric divergences."""
    count, size = means.shape
    precisions = np.linalg.inv(covariances)
    natural_means = np.einsum("nij,nj->ni", precisions, means)
    second_moments = covariances + means[:, :, None] * means[:, None, :]
    constants = (natural_means * means).sum(axis=1, keepdims=True) - size
    moments = np.hstack([second_moments.reshape(count, -1), means, np.ones_like(constants)])
    return moments, np.hstack([precisions.reshape(count, -1), -2 * natural_means, constants]) / 2


def generate_gaussians(count: int, rng: np.random.Generator) -> tuple[Any, Any, list[bytes]]:
    size = 12
    frames = rng.standard_normal((count, size, 40), "f4")
    means, covariances = rng.standard_normal((count, size), "f4"), frames @ frames.swapaxes(1, 2) / 40
    rows = (
        GAUSSIAN + encode_array(mean, "f4") + 2 * encode_integer(size) + encode_array(covariance, "f4")
        for mean, covariance in zip(means, covariances, strict=True)
    )
    return means, covariances, [encode_integer(count), *rows]


def compare_all_pairs(count: int, rng: np.random.Generator) -> None:
    means, covariances, data = generate_gaussians(count, rng)

    def compute_first_row() -> Any:
        moments, weights = compute_divergence_terms(means, covariances)
        one_way = moments @ weights.T
        return (one_way + one_way.T)[0]

    compare_with_peers(
        f"KL, all pairs of {count:,}", "all-pairs", data, {"NumPy, float32": compute_first_row}
    )


def compare_query(count: int, rng: np.random.Generator) -> None:
    means, covariances, data = generate_gaussians(count, rng)
    moments, weights = compute_divergence_terms(means, covariances)

    def find_nearest() -> Any:
        return np.sort(np.partition(weights @ moments[0] + moments @ weights[0], 10)[:10])

    compare_with_peers(f"KL, nearest 10 of {count:,}", "query", data, {"NumPy, float32": find_nearest})


def replicate_counts(path: Path, rows: int, columns: int, rng: np.random.Generator) -> tuple[Any, Any]:
    """Replicates a LIBSVM file's rows. Each copy drops 20% of its entries and gets distinct rare columns."""
    counts, label_lists = load_svmlight_file(str(path), multilabel=True)
    labels = MultiLabelBinarizer().fit_transform(label_lists)
    labels = labels[:, np.argsort(-labels.sum(axis=0))[:LABEL_COUNT]]
    source = np.resize(rng.permutation(len(labels)), rows)
    counts = counts[source[: len(labels)]]
    by_frequency = np.argsort(-counts.getnnz(axis=0), kind="stable")[
        : np.count_nonzero(counts.getnnz(axis=0))
    ]
    counts = counts[:, by_frequency[:columns]]
    size, width = counts.shape
    copies = -(-rows // size)
    private_columns = min(width, int((columns - width) / max(rows / size - 1, 1) / 0.8))
    entries = sparse.vstack([counts] * copies, "csr")[:rows].tocoo()
    column_of = (
        entries.col + (entries.col >= width - private_columns) * (entries.row // size) * private_columns
    )
    kept = rng.random(entries.nnz) < 0.8
    counts = sparse.csr_matrix((entries.data[kept], (entries.row[kept], column_of[kept])))
    return counts[:, counts.getnnz(axis=0) > 0], labels[source[: counts.shape[0]]]


def compare_logistic(counts: Any, labels: Any) -> None:
    counts.sort_indices()
    rows, columns = counts.shape
    folds = np.arange(rows) % FOLD_COUNT

    def encode_input() -> Iterable[bytes]:
        yield encode_integer(rows)
        yield from (TOKENS + encode_array(row.indices, "u8") + encode_array(row.data, "f4") for row in counts)
        yield encode_integer(labels.shape[1]) + encode_integer(rows)
        yield from (encode_array(np.flatnonzero(row), "u8") for row in labels)
        yield encode_array(folds, "u8")

    def predict_fold(fold: int) -> Any:
        estimator = LogisticRegression(solver="liblinear", class_weight="balanced")
        with parallel_config("threading"), threadpool_limits(1):  # One label per thread.
            fitted = OneVsRestClassifier(estimator, n_jobs=THREADS).fit(
                counts[folds != fold], labels[folds != fold]
            )
        return fitted.predict_proba(counts[folds == fold]).ravel()

    print_header()
    compare_with_peers(
        f"Logistic, {rows:,} rows, {columns:,} columns, {counts.nnz:,} counts, "
        f"{labels.shape[1]} labels, {FOLD_COUNT} folds",
        "logistic",
        encode_input(),
        {
            "scikit-learn, LIBLINEAR": lambda: np.concatenate(
                [predict_fold(fold) for fold in range(FOLD_COUNT)]
            )
        },
    )


def report_ward(_data: Path) -> None:
    print_header()
    for columns in (12, 104):
        compare_ward(10_000, columns, np.random.default_rng(0))


def report_divergences(_data: Path) -> None:
    print_header()
    compare_all_pairs(10_000, np.random.default_rng(0))
    compare_query(50_000, np.random.default_rng(0))


if __name__ == "__main__":
    harness.run_parts(__doc__, [report_ward, report_divergences])
