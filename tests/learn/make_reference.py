"""Regenerates reference.json: synthetic inputs and the results of scikit-learn and SciPy on them."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from scipy import integrate, linalg, stats
from scipy.cluster import hierarchy
from sklearn import metrics
from sklearn.covariance import ledoit_wolf
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

Tables = dict[str, Any]


def make_logistic(class_weight: str | None = "balanced", cost: float = 1) -> Any:
    return OneVsRestClassifier(
        LogisticRegression(solver="liblinear", C=cost, class_weight=class_weight, tol=1e-10, max_iter=1000)
    )


def compute_transform_tables(rows: Any, classes: Any, queries: Any) -> Tables:
    means = np.array([rows[classes == label].mean(axis=0) for label in range(3)])
    offsets = means[classes] - rows.mean(axis=0)
    within, _ = ledoit_wolf(rows - means[classes], assume_centered=True)
    between = offsets.T @ offsets / len(rows)
    values, vectors = linalg.eigh(between, within)
    axes = vectors[:, :-3:-1]
    axes *= np.sign(axes[np.abs(axes).argmax(axis=0), [0, 1]])
    return {
        "standardised": StandardScaler().fit(rows).transform(queries),
        "pca": PCA(0.75).fit(rows).transform(queries),
        "pca of four rows": PCA(3).fit(rows[:4]).transform(queries),
        "lda": (queries - rows.mean(axis=0)) @ axes,
        "lda traces": [np.trace(within), np.trace(between), values.sum()],
    }


def compute_classifier_tables(rows: Any, classes: Any, queries: Any) -> Tables:
    estimators = {
        "linear bayes": LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.2),
        "quadratic bayes": QuadraticDiscriminantAnalysis(solver="eigen", shrinkage=0.2),
        "neighbours": KNeighborsClassifier(5),
        "net": MLPClassifier((10,), "tanh", solver="lbfgs", alpha=6, tol=1e-9, max_iter=9999, random_state=0),
        "logistic": make_logistic(),
        "plain logistic": make_logistic(None, 0.1),
        "tree": DecisionTreeClassifier(criterion="entropy", min_samples_leaf=6, max_depth=3, random_state=0),
    }
    return {
        name: estimator.fit(rows, classes).predict_proba(queries) for name, estimator in estimators.items()
    }


def compute_sparse_tables(random: np.random.Generator) -> Tables:
    counts = random.poisson(6 / np.arange(1, 61) ** 1.3, (36, 60))
    labels = random.random((30, 10)) < 0.3
    return {
        "counts": counts,
        "count labels": labels,
        "sparse logistic": make_logistic().fit(counts[:30], labels).predict_proba(counts[30:]),
    }


def compute_linkage_tables(rows: Any) -> Tables:
    tables: Tables = {}
    for method in ("ward", "single", "complete", "average", "weighted", "centroid", "median"):
        tables[method] = hierarchy.linkage(rows, method)
    tables["ward leaves"] = hierarchy.leaves_list(tables["ward"])
    tables["ward cut"] = hierarchy.fcluster(tables["ward"], 4, "maxclust") - 1
    return tables


def compute_distribution_tables(random: np.random.Generator) -> Tables:
    def compute_min_density(x: float) -> float:
        return float(min(stats.expon.pdf(x, scale=2), stats.expon.pdf(x, scale=5)))

    sample = random.exponential(3, 48).round(3)
    edges = stats.expon.ppf(np.linspace(0, 1, 21), scale=sample.mean())
    return {
        "overlap of 2 and 5": integrate.quad(compute_min_density, 0, 200, limit=200)[0],
        "exponential sample": sample,
        "exponential fit": tuple(stats.chisquare(np.histogram(sample, edges)[0])),
        "chi-squared tails": [
            [x, n, stats.chi2.sf(x, n)] for x, n in [(3.24, 19), (30.144, 19), (5, 4), (1, 1)]
        ],
        "error rates": [
            [e, n, stats.beta.ppf(0.75, e + 1, n - e)] for e, n in [(0, 6), (1, 16), (900, 4000)]
        ],
    }


def compute_metric_tables(random: Any) -> Tables:
    classes = random.choice(4, 50, p=[0.4, 0.3, 0.2, 0.1])
    indicators = np.eye(4, dtype=bool)[classes] | (random.random((50, 4)) < 0.15)
    probabilities = (0.3 * indicators + 0.7 * random.random((50, 4))).round(1)  # Rounded to have ties.
    best = probabilities.argmax(axis=1)

    def compute_common_metrics(truth: Any, predicted: Any) -> list[float]:
        f1 = [
            metrics.f1_score(truth, predicted, average=average) for average in ("micro", "macro", "weighted")
        ]
        return [metrics.accuracy_score(truth, predicted), *f1, metrics.roc_auc_score(truth, probabilities)]

    one_hot = np.eye(4, dtype=bool)
    agreement = [metrics.cohen_kappa_score(classes, best), metrics.matthews_corrcoef(classes, best)]
    return {
        "metric_classes": classes,
        "metric_indicators": indicators,
        "metric_probabilities": probabilities,
        "metrics_single": compute_common_metrics(one_hot[classes], one_hot[best]) + agreement,
        "metrics_several": compute_common_metrics(indicators, one_hot[best] | (probabilities > 0.5)),
    }


def main() -> None:
    random = np.random.default_rng(1)
    classes = random.choice(3, 72, p=[0.5, 0.3, 0.2])
    points = random.normal(size=(72, 6)) + 0.8 * random.normal(size=(3, 6))[classes]
    points = (points @ (np.eye(6) + 0.3 * random.normal(size=(6, 6)))).round(3)
    data = points[:60], classes[:60], points[60:]
    tables = dict(zip(("rows", "classes", "queries"), data, strict=True))
    tables |= (
        compute_transform_tables(*data) | compute_classifier_tables(*data) | compute_sparse_tables(random)
    )
    tables |= (
        compute_linkage_tables(points[60:])
        | compute_distribution_tables(random)
        | compute_metric_tables(random)
    )
    lines = [
        f'"{name}":' + json.dumps(np.atleast_2d(table).astype(float).round(6).tolist(), separators=(",", ":"))
        for name, table in tables.items()
    ]
    text = "{\n" + ",\n".join(lines) + "\n}\n"
    Path(__file__).with_name("reference.json").write_text(text.replace(".0,", ","))


if __name__ == "__main__":
    main()
