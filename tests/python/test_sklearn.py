import enum
import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks
from synthetic_music import RATE, STYLES, synthesize_audio

import genrekit
from genrekit.sklearn import FeatureExtractor, GenreClassifier

Mood = enum.Enum("Mood", "sad glad mad")


@pytest.fixture
def songs(midi: Path) -> Any:
    frame = pd.read_csv(midi.with_suffix(".csv"))
    return frame.assign(path=[str(midi.parent / path) for path in frame["path"]])


@parametrize_with_checks([GenreClassifier(threads=1)])  # type: ignore[untyped-decorator]
def test_passes_estimator_checks(estimator: Any, check: Any) -> None:
    check(estimator)


@pytest.mark.parametrize(
    "labels",
    [
        [30, 4, 100],
        ["b", "B", "a|b > c"],
        [(2, "x"), (1, "y"), (1, "x")],
        list(Mood),
        [1, "1", b"1"],
        ["\xe9", "e\u0301", ""],
    ],
)
def test_labels_of_any_type_round_trip(songs: Any, labels: list[Any]) -> None:
    y = [labels[STYLES.index(genre)] for genre in songs["genre"]]
    classifier = GenreClassifier("custom", settings={"classifier": "knn"})
    for X in (songs["path"], genrekit.features(songs)):
        classifier.fit(X, y)
        assert list(classifier.predict(X)) == y
        assert list(classifier.classes_[classifier.predict_proba(X).argmax(axis=1)]) == y
    if len(set(map(type, labels))) == 1 and labels != list(Mood):
        assert list(classifier.classes_) == sorted(labels)


def test_classifier_matches_train(songs: Any) -> None:
    classifier = GenreClassifier(seed=2).fit(songs[["path"]], songs["genre"], groups=songs["artist"])
    expected = genrekit.train(songs, seed=2).probabilities(songs)
    np.testing.assert_allclose(
        pickle.loads(pickle.dumps(classifier)).predict_proba(songs), expected, atol=1e-6
    )
    with pytest.raises(NotFittedError):
        clone(classifier).predict(songs)


def test_a_grid_search_runs_in_processes_with_groups(songs: Any) -> None:
    pipeline = make_pipeline(FeatureExtractor(threads=1), GenreClassifier(threads=1))
    grid = {
        "genreclassifier__settings__balance": [0, 1],
        "featureextractor__features": ["rhythm-network", "auto"],
    }
    with config_context(enable_metadata_routing=True):
        pipeline[-1].set_fit_request(groups=True)
        search = GridSearchCV(pipeline, grid, cv=GroupKFold(2), n_jobs=2, error_score="raise")
        search.fit(songs["path"], songs["genre"], groups=songs["artist"])
    assert search.best_score_ > 0.9
    assert search.best_estimator_[-1].settings.keys() == {"balance"}
    assert pipeline[-1].settings is None
    assert list(pickle.loads(pickle.dumps(search)).predict(songs["path"])) == list(songs["genre"])


def test_vocabulary_uses_only_training_songs(songs: Any) -> None:
    extractor = FeatureExtractor("patterns").fit(songs["path"][:8])
    counts = pickle.loads(pickle.dumps(extractor)).transform(songs["path"])
    names = extractor.get_feature_names_out()
    assert list(names) == genrekit.extract(songs[:8], "patterns").columns
    np.testing.assert_array_equal(counts.toarray(), genrekit.extract(songs, "patterns").to_pandas()[names])
    pipeline = make_pipeline(FeatureExtractor("patterns"), GenreClassifier("patterns"))
    assert cross_val_score(pipeline, songs["path"], songs["genre"], cv=2).mean() > 0.9


def test_accepts_sample_rows_and_summarizes_frames() -> None:
    y = STYLES * 2
    X = np.stack([synthesize_audio(style, seed, 2) for seed, style in enumerate(y)])
    extractor = FeatureExtractor("mfcc", rate=RATE, settings={"coefficients": 5}).set_output(
        transform="pandas"
    )
    assert extractor.fit_transform(X).shape == (6, 10)
    pipeline = make_pipeline(extractor, StandardScaler(), LogisticRegression()).fit(X, y)
    assert list(pipeline.predict([synthesize_audio("Techno", 9)])) == ["Techno"]
    pairs = [(RATE, samples) for samples in X]
    assert tuple(GenreClassifier("timbre-knn", settings={"k": 1}).fit(pairs, y).predict(pairs)) == y


@pytest.mark.filterwarnings("ignore::genrekit.GenrekitWarning")
def test_keeps_unreadable_row_and_singleton_class(songs: Any, midi: Path) -> None:
    X, y = [*songs["path"], "gone.mid"], ["Alone", *songs["genre"][1:], "March"]
    for classifier in (GenreClassifier(), make_pipeline(FeatureExtractor(), GenreClassifier())):
        with pytest.warns(genrekit.FileWarning, match="1 of 25 songs have no prediction"):
            probabilities = classifier.fit(X, y).predict_proba(X)
        assert probabilities.shape == (25, 4)
        np.testing.assert_allclose(probabilities.sum(axis=1), 1)
        assert classifier.classes_[probabilities[23].argmax()] == "Techno"
        with pytest.raises(ValueError, match="is a directory"):
            classifier.predict([midi])


def test_model_genres_equal_labels(songs: Any) -> None:
    labels = ["Forró", "Música popular", "演歌"]
    y = [labels[STYLES.index(genre)] for genre in songs["genre"]]
    assert GenreClassifier().fit(songs["path"], y).model_.genres == labels
