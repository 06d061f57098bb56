"""Features as arrays."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Unpack

from genrekit import _native
from genrekit._call import Call, JobOptions, Names, Settings, format_settings, parse_names, warn_about_files
from genrekit._errors import FileWarning, UsageError
from genrekit._model import Model, to_native_model
from genrekit._sound import Pathname, Songs, parse_songs, to_inputs
from genrekit._values import Features

if TYPE_CHECKING:
    from genrekit._native import Arrays


def warn_about_empty_songs(arrays: Arrays, paths: list[str]) -> None:
    """Warn about songs without features, except unreadable files, which already have a warning."""
    songs = zip(paths, arrays["statuses"], arrays["messages"], strict=True)
    lines = [f"{path}: {message}" for path, status, message in songs if status not in ("ok", "error")]
    warn_about_files(lines, "gave no features", FileWarning)


def extract(
    songs: Songs,
    features: Names | None = None,
    *,
    rate: float | None = None,
    settings: Settings | None = None,
    model: Model | Pathname | None = None,
    **options: Unpack[JobOptions],
) -> Features:
    """Like `features`, but also return the column names, the paths and each song's status."""
    names, formatted_settings = parse_names(features), format_settings(settings)
    if model is not None and (names or formatted_settings):
        raise UsageError("model cannot be combined with features or settings")
    song_inputs = parse_songs(songs, rate)
    with Call(options) as call:
        inputs = _native.expand_inputs(call.runner, to_inputs(song_inputs))
        if model is None:
            source = _native.FeatureSource(names, _native.infer_modality(names, inputs), formatted_settings)
        else:
            source = _native.FeatureSource(to_native_model(model))
        arrays = source.extract(call.runner, inputs)
    paths = [song.name for song in inputs]
    warn_about_empty_songs(arrays, paths)
    return Features(arrays, source.columns(arrays["shape"]), paths)


def features(
    songs: Songs,
    features: Names | None = None,
    *,
    rate: float | None = None,
    settings: Settings | None = None,
    model: Model | Pathname | None = None,
    **options: Unpack[JobOptions],
) -> Any:
    """Return the float32 features of each song, in order.

    songs: as for `predict`, or label tables.
    features, settings: as `genrekit methods` lists them, such as "mfcc" and {"coefficients": 20};
        "auto" by default, for the modality of the first song.
    model: instead of `features`, return the input columns of this model's classifier.

    Vectors come as an array (songs, columns), with a row of NaN for a song that has none; frames as a list
    with an array (frames, columns) for each song; and counts of tokens as a SciPy CSR matrix (songs, tokens),
    whose columns are the tokens of these songs unless a model fixes them. `extract` also gives the names.
    """
    return extract(songs, features, rate=rate, settings=settings, model=model, **options).values
