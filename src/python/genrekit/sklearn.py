"""A transformer and a classifier for scikit-learn. Needs `genrekit[sklearn]`."""

from __future__ import annotations

import os
from collections.abc import Iterable
from numbers import Number
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, issparse

from genrekit import _native
from genrekit._call import Call, JobOptions, Names, Settings, format_settings, parse_names, warn
from genrekit._errors import FileWarning, UsageError, import_optional
from genrekit._features import warn_about_empty_songs
from genrekit._model import Model, make_train_request
from genrekit._native import Shape
from genrekit._sound import Pathname, Sound, parse_songs, to_inputs
from genrekit._values import format_tokens, to_count_matrix, to_dense_rows

import_optional("sklearn", "sklearn")

from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin  # noqa: E402
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d, validate_data  # noqa: E402

__all__ = ["FeatureExtractor", "GenreClassifier"]


def _parse_rows(X: Any, rate: float | None) -> list[str | Sound]:
    """Return one song per row of X."""
    if rate is not None and getattr(X, "ndim", 0) > 1 and _is_numeric(X):
        X = list(np.asarray(X))
    songs = parse_songs(X, rate)
    for song in songs:
        if isinstance(song, str) and os.path.isdir(song):
            raise UsageError(f"{song}: is a directory, but each row of X must be one song")
    return songs


def _is_numeric(X: Any) -> bool:
    if issparse(X):
        return True
    rows = np.asarray(X[:1], object) if isinstance(X, list | tuple) else np.asarray(X)
    if rows.dtype != object:
        return rows.dtype.kind not in "SU"
    return all(isinstance(value, Number | np.bool_) for value in np.atleast_1d(rows)[:1].flat)


def _encode_labels(labels: Iterable[Any]) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """Return the distinct labels, sorted if possible, and each row's index among them."""
    values = list(labels)
    distinct = list(dict.fromkeys(values))
    try:
        distinct = sorted(distinct)
    except TypeError:
        distinct.sort(key=lambda label: (type(label).__name__, repr(label)))
    is_homogeneous = len(set(map(type, distinct))) == 1 and np.isscalar(distinct[0])
    classes = np.array(distinct) if is_homogeneous else np.fromiter(distinct, object, len(distinct))
    index_of = {label: index for index, label in enumerate(distinct)}
    return classes, np.array([index_of[label] for label in values], np.intp)


def _is_missing(label: Any) -> bool:
    return label is None or str(label) == "<NA>" or label != label


def _validate_labels(y: Any) -> list[Any]:
    if y is None:
        raise UsageError("GenreClassifier requires y to be passed, but the target y is None")
    labels = list(
        y
        if isinstance(y, list | tuple) and not any(isinstance(row, list) for row in y)
        else column_or_1d(y, warn=True)
    )
    if any(map(_is_missing, labels)):
        raise UsageError("y contains None or NaN; exclude the songs that have no genre")
    if any(isinstance(label, float | np.floating) and not float(label).is_integer() for label in labels):
        raise UsageError("Unknown label type: continuous; y must hold genres")
    return labels


def _encode_groups(groups: Iterable[Any]) -> list[int | None]:
    numbers: dict[Any, int] = {}
    return [
        None if _is_missing(group) or group == "" else numbers.setdefault(group, len(numbers))
        for group in groups
    ]


class _Estimator(BaseEstimator):  # type: ignore[misc]
    settings: Settings | None
    threads: int | None
    cache: bool | Pathname

    def set_params(self, **params: Any) -> Self:
        """Set parameters. Single settings are also accepted, as in `settings__balance=1`, for grid search."""
        prefix = "settings__"
        single = {key.removeprefix(prefix): params.pop(key) for key in list(params) if key.startswith(prefix)}
        super().set_params(**params)
        if single:
            self.settings = {**(self.settings or {}), **single}
        return self

    def _get_job_options(self) -> JobOptions:
        return {"threads": self.threads, "cache": self.cache}


class FeatureExtractor(TransformerMixin, _Estimator):  # type: ignore[misc]
    """Transform songs to a float32 matrix with shape (songs, columns).

    X has a path, a `Sound`, or with `rate` in Hz an array, for each row. Vectors and Gaussians give an
    array, with a row of NaN for a song that has none. Tokens give a CSR matrix whose columns are the tokens
    of the songs that `fit` saw. Frames, such as "mfcc", give their means and deviations.

    features, settings: as for `genrekit.features`. threads, cache: as in `JobOptions`.
    """

    def __init__(
        self,
        features: Names = "auto",
        *,
        settings: Settings | None = None,
        rate: float | None = None,
        threads: int | None = None,
        cache: bool | Pathname = True,
    ) -> None:
        self.features = features
        self.settings = settings
        self.rate = rate
        self.threads = threads
        self.cache = cache

    def _make_source(self, kind: str) -> _native.FeatureSource:
        names, texts = parse_names(self.features), format_settings(self.settings)
        source = _native.FeatureSource(names, _native.Kind[kind], texts)
        if source.shape == Shape.frames:
            return _native.FeatureSource(["summary"], source.kind, texts | {"of": ",".join(names)})
        return source

    def _extract(self, source: _native.FeatureSource, X: Any) -> _native.Arrays:
        with Call(self._get_job_options()) as call:
            inputs = to_inputs(_parse_rows(X, self.rate))
            arrays = source.extract(call.runner, inputs)
        warn_about_empty_songs(arrays, [song.name for song in inputs])
        return arrays

    def _fit(self, X: Any) -> _native.Arrays | None:
        """Fit the columns. Return the features if fitting had to extract them."""
        songs = _parse_rows(X, self.rate)
        files = [song for song in songs if isinstance(song, str)]
        self.kind_ = _native.infer_modality(parse_names(self.features), files if files == songs else []).name
        source = self._make_source(self.kind_)
        self.columns_ = source.columns(source.shape)
        if source.shape != Shape.tokens:
            return None
        arrays = self._extract(source, songs)
        self.tokens_ = np.unique(arrays["tokens"])
        return arrays

    def fit(self, X: Any, y: Any = None) -> Self:
        """Determine the songs' modality and the output columns."""
        self._fit(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Fit and transform, extracting the features only once."""
        arrays = self._fit(X)
        return self.transform(X) if arrays is None else to_count_matrix(arrays, self.tokens_)

    def transform(self, X: Any) -> Any:
        """Return a matrix with shape (songs, columns)."""
        check_is_fitted(self)
        source = self._make_source(self.kind_)
        arrays = self._extract(source, X)
        if source.shape == Shape.tokens:
            return to_count_matrix(arrays, self.tokens_)
        columns = source.columns(source.shape)
        rows = to_dense_rows(arrays, len(columns))
        if columns == self.columns_:
            return rows
        index_of = {name: index for index, name in enumerate(columns)}  # A newer version added columns.
        if not index_of.keys() >= set(self.columns_):
            raise UsageError("the features have changed since fit; fit again")
        return rows[:, [index_of[name] for name in self.columns_]]

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        return np.array(self.columns_ or format_tokens(self.tokens_), object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        tags.transformer_tags.preserves_dtype = []
        return tags


class GenreClassifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """Any method of `genrekit methods` as a classifier with one label for each song.

    X has a song for each row, as for `FeatureExtractor`; then `model_` is the fitted `Model`. Or X is a
    matrix (songs, columns), dense or sparse, on which the method's transforms and classifier are fitted.
    A song that has no features, or a row that is all NaN, is excluded from `fit`, and gets the class
    priors as its probabilities, with a warning.

    method, settings: as for `genrekit.train`. seed, threads, cache: as in `JobOptions`.
    """

    def __init__(
        self,
        method: str = "auto",
        *,
        settings: Settings | None = None,
        rate: float | None = None,
        seed: int = 0,
        threads: int | None = None,
        cache: bool | Pathname = True,
    ) -> None:
        self.method = method
        self.settings = settings
        self.rate = rate
        self.seed = seed
        self.threads = threads
        self.cache = cache

    def _make_ragged_rows(self, X: Any, reset: bool) -> tuple[_native.Ragged, NDArray[np.bool_]]:
        """Return the rows of X that have features, and their boolean mask."""
        X = validate_data(
            self, X, reset=reset, accept_sparse="csr", dtype=np.float32, ensure_all_finite="allow-nan"
        )
        if self.takes_ == "vector" and issparse(X):
            X = X.toarray()
        present = np.ones(X.shape[0], bool) if issparse(X) else ~np.isnan(X).all(axis=1)
        X = X if present.all() else X[present]
        if np.isnan(X.data if issparse(X) else X).any():
            raise UsageError("X contains NaN in some columns of a row; impute them first")
        rows, width = X.shape
        if self.takes_ == "vector":
            values, offsets = np.ascontiguousarray(X).reshape(-1), np.arange(rows + 1) * width
            return _native.Ragged(Shape.vector, width, 0, values, np.empty(0, np.uint64), offsets), present
        X = csr_matrix(X, copy=True)
        X.sum_duplicates()
        return _native.Ragged(
            Shape.tokens, 0, 0, X.data, X.indices.astype(np.uint64), X.indptr.astype(np.int64)
        ), present

    def _make_genre_names(self) -> list[str]:
        """Return a unique genre name per class: the label itself, unless labels would collide."""
        names = [str(label) for label in self.classes_]
        keys = {_native.make_name_key(name) for name in names if name.isprintable()} - {""}
        if len(keys) == len(names):
            return names
        return [f"{index}: {name.encode(errors='replace').decode()}" for index, name in enumerate(names)]

    def fit(self, X: Any, y: Any, groups: Iterable[Any] | None = None) -> Self:
        """Fit the classifier. Labels may have any hashable type.

        groups: each song's artist, so that hyperparameter tuning never validates on a training artist.
            For files, the artist tags are the default.
        """
        labels = _validate_labels(y)
        artists = [] if groups is None else _encode_groups(groups)
        request = make_train_request(self.method, self.settings)
        self.model_: Model | None = None
        with Call({**self._get_job_options(), "seed": self.seed}) as call:
            if self.rate is None and _is_numeric(X):
                self.takes_ = _native.get_input_feature_type(request.method, request.settings).name
                if self.takes_ not in ("vector", "tokens"):
                    raise UsageError(
                        f"the method '{self.method}' takes {self.takes_} features; X must contain songs"
                    )
                rows, present = self._make_ragged_rows(X, reset=True)
                classes = self._fit_classes(labels, present, artists)
                group_ids = [
                    -index - 1 if artist is None else artist
                    for index, artist in enumerate(artists or [None] * len(labels))
                ]
                numbers = np.unique(np.array(group_ids)[present], return_inverse=True)[1]
                self.learned_ = _native.fit_rows(
                    call.runner, request, rows, classes[present].tolist(), numbers.tolist()
                )
            else:
                inputs = to_inputs(_parse_rows(X, self.rate))
                classes = self._fit_classes(labels, np.ones(len(inputs), bool), artists)
                names = self._make_genre_names()
                texts = ["" if artist is None else f"artist {artist}" for artist in artists]
                self.model_ = Model(
                    _native.train_from_songs(
                        call.runner, request, inputs, [names[index] for index in classes], texts
                    )
                )
        return self

    def _fit_classes(
        self, labels: list[Any], present: NDArray[np.bool_], artists: list[Any]
    ) -> NDArray[np.intp]:
        check_consistent_length(present, labels, artists or None)
        self.classes_, classes = _encode_labels(labels)
        sizes = np.bincount(classes[present], minlength=len(self.classes_))
        if np.count_nonzero(sizes) < 2:
            raise UsageError("y must have at least two genres with features, but has one class or none")
        self.class_prior_ = sizes / sizes.sum()
        return classes

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Return probabilities with shape (songs, classes), in the order of `classes_`."""
        check_is_fitted(self, "classes_")
        if self.model_ is None:
            rows, present = self._make_ragged_rows(X, reset=False)
            with Call(self._get_job_options()) as call:
                values = self.learned_.probabilities(call.runner, rows)
            predicted = values.reshape(present.sum(), -1) if values.size else np.empty((0, 0), np.float32)
            columns = list(range(predicted.shape[1]))
        else:
            predicted = self.model_.probabilities(_parse_rows(X, self.rate), **self._get_job_options())
            present = ~np.isnan(predicted[:, 0])
            predicted = predicted[present]
            columns = list(map(self._make_genre_names().index, self.model_.genres))
        probabilities = np.zeros((len(present), len(self.classes_)))
        probabilities[np.ix_(np.flatnonzero(present), np.array(columns, np.intp))] = predicted
        probabilities[~present] = self.class_prior_
        if not present.all():
            warn(
                f"{np.sum(~present)} of {len(present)} songs have no prediction, and get the class priors",
                FileWarning,
            )
        return np.asarray(probabilities / probabilities.sum(axis=1, keepdims=True))

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the most probable class of each song."""
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.string = True
        return tags
