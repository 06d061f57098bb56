"""Training, saving and predicting."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Literal, Unpack

from genrekit import _native
from genrekit._call import (
    Call,
    JobOptions,
    Settings,
    format_settings,
    make_output_file,
    validate_choice,
    validate_fraction,
    validate_integer,
)
from genrekit._data import DataOptions, LabeledData, get_job_options, make_dataset_request
from genrekit._errors import UsageError
from genrekit._records import Records, escape_html, format_html_table, parse_records
from genrekit._sound import Pathname, Songs, parse_path, parse_songs, to_inputs

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Model:
    """An immutable, picklable fitted method, from `train`, `load` or `bundled_model`."""

    def __init__(self, native: _native.Model) -> None:
        self._native = native

    @property
    def method(self) -> str:
        return self._native.method

    @property
    def kind(self) -> str:
        """The input modality: "audio" or "midi"."""
        return self._native.kind.name

    @property
    def genres(self) -> list[str]:
        """The class labels, in the column order of `probabilities`."""
        return self._native.genres

    @property
    def settings(self) -> dict[str, str]:
        """Every setting of the method and its features."""
        return self._native.settings

    @property
    def precision(self) -> float | None:
        """The target fraction of `ok` predictions that are correct, or None if it was not measured."""
        return self._native.precision or None

    @property
    def coverage(self) -> float | None:
        """The fraction of songs by unseen artists that are `ok` at that precision."""
        return self._native.coverage

    def at_precision(self, precision: float) -> Model:
        """Return a copy whose `unsure` threshold targets `precision`."""
        return Model(self._native.at_precision(validate_fraction("precision", precision)))

    def info(self) -> dict[str, Any]:
        """Return the output of `genrekit info`, with the number of training songs per genre."""
        genres = zip(self.genres, self._native.genre_songs, strict=True)
        return {
            **json.loads(self._native.serialize_info()),
            "settings": self.settings,
            "genres": [{"label": label, "songs": songs} for label, songs in genres],
            "steps": self._native.describe(),
        }

    def predict(
        self,
        songs: Songs,
        *,
        rate: float | None = None,
        top: int | None = None,
        timeline: bool = False,
        **options: Unpack[JobOptions],
    ) -> Records:
        """Call `genrekit.predict` with this model."""
        return predict(songs, self, rate=rate, top=top, timeline=timeline, **options)

    def probabilities(
        self, songs: Songs, *, rate: float | None = None, **options: Unpack[JobOptions]
    ) -> NDArray[np.float32]:
        """Return an array with shape (songs, genres). A song without a prediction has a row of NaN."""
        with Call(options) as call:
            values = self._native.probabilities(call.runner, to_inputs(parse_songs(songs, rate)))
        return values.reshape(-1, len(self.genres))

    def save(self, path: Pathname, *, force: bool = False) -> None:
        """Write the model file atomically. Only a model file is replaced, unless `force` is set."""
        self._native.save(make_output_file(path, force))

    def __getstate__(self) -> bytes:
        return self._native.encode()

    def __setstate__(self, state: bytes) -> None:
        self._native = _native.decode_model(state)

    def __repr__(self) -> str:
        return f"<genrekit.Model: {self.method} for {self.kind}, {len(self.genres)} genres>"

    def _repr_html_(self) -> str:
        return f"<p>{escape_html(repr(self)[1:-1])}</p>{format_html_table(self.info()['genres'])}"


def load(path: Pathname) -> Model:
    """Load a model file. Raise `Error` if it is missing, corrupt or modified."""
    return Model(_native.load_model(parse_path(path)))


def bundled_model(name: Literal["audio", "midi", "embedding"]) -> Model:
    """Return one of the built-in models."""
    kind = validate_choice("name", name, {**_native.Kind.__members__, "embedding": None})
    return Model(_native.bundled_embedding_model() if kind is None else _native.bundled_model(kind))


def to_native_model(model: Model | Pathname) -> _native.Model:
    return (model if isinstance(model, Model) else load(model))._native


def predict(
    songs: Songs,
    model: Model | Pathname | None = None,
    *,
    rate: float | None = None,
    method: Literal["auto", "embedding"] = "auto",
    precision: float | None = None,
    top: int | None = None,
    timeline: bool = False,
    **options: Unpack[JobOptions],
) -> Records:
    """Predict genres. Return one record per file or sound, in order.

    songs: files, directories, `Sound`s, (samples, rate) pairs, or arrays with `rate` in Hz; one or more.
    model: by default the bundled model of `method` for each song's modality.
    precision: the target fraction of `ok` predictions that are correct, such as 0.9.
    top: how many genres to list; all by default.
    timeline: add `sections`, each with its `start` and `end` in seconds.

    A record is what `genrekit predict --format json` prints (`path`, `status`, and `genres` as records of
    `label` and `probability`, best first), with the best also as `genre` and `probability`, or None.
    A file that cannot be read gets the status "error" and a `message`, and a `FileWarning` is given.
    """
    if model is not None and method != "auto":
        raise UsageError(f"model cannot be combined with method={method!r}")
    target_precision = validate_fraction("precision", precision)
    max_genres = sys.maxsize if top is None else validate_integer("top", top, 1, 10000)
    native = None if model is None else to_native_model(model)
    with Call(options) as call:
        return run_prediction(
            call,
            to_inputs(parse_songs(songs, rate)),
            native,
            method,
            target_precision,
            max_genres,
            bool(timeline),
        )


def run_prediction(
    call: Call,
    inputs: Sequence[_native.Input | str],
    model: _native.Model | None,
    method: str,
    precision: float,
    top: int,
    timeline: bool,
) -> Records:
    """Run `predict` with arguments that are already validated."""
    if model is not None and precision:
        model = model.at_precision(precision)
    extent = _native.Extent.sections if timeline else _native.Extent.whole
    records = parse_records(_native.predict(call.runner, inputs, model, method, precision, top, extent))
    for index, record in enumerate(records):
        best = record["genres"][0] if record["genres"] else {}
        leading_fields = {
            "path": None,
            "status": None,
            "genre": best.get("label"),
            "probability": best.get("probability"),
        }
        records[index] = leading_fields | record
    return records


def make_train_request(method: str, settings: Settings | None) -> _native.TrainRequest:
    request = _native.TrainRequest()
    request.method = method
    request.settings = format_settings(settings)
    return request


def train(
    data: LabeledData,
    genres: Iterable[Any] | None = None,
    *,
    method: str = "auto",
    settings: Settings | None = None,
    precision: float | None = None,
    names: bool = True,
    **options: Unpack[DataOptions],
) -> Model:
    """Train a model on every labeled song whose split is not "test".

    data: a directory of genre directories or tagged files; playlists; a label table (a file, data frame or
        list of records with `path`, `genre` and optionally `artist`, `split` and `fold`); `Shards`; or a
        list of songs, with `genres`.
    genres: one entry per song. Multiple genres are a list or "rock|pop", and a sub-genre is "Rock > Punk".
    method, settings: as `genrekit methods` lists them, such as "two-step" and {"classifier": "knn"}.
    precision: the target precision of `ok` predictions. Passing it measures the precision of any method.
    names: store the songs' file names, which `genrekit explain` uses to list the nearest songs.
    """
    request = make_train_request(method, settings)
    request.precision = validate_fraction("precision", precision)
    request.no_names = not names
    with Call(get_job_options(options)) as call:
        request.data, store = make_dataset_request(data, genres, options)
        return Model(_native.train(call.runner, request, store))
