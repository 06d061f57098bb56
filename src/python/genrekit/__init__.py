"""Genre classification for audio and MIDI, with bundled models or models trained on your own labels.

    >>> import genrekit
    >>> genrekit.predict("song.mp3")[0]["genre"]

A song is a path, or a `Sound`. Every function takes the keywords of `JobOptions`. `genrekit.sklearn` has
the estimators, and `genrekit.dask` works on clusters. NumPy and the rest are imported when first needed.
"""

import importlib
from typing import TYPE_CHECKING, Any

from genrekit import _libraries as _libraries
from genrekit._call import JobOptions, use_device
from genrekit._data import DataOptions
from genrekit._errors import Error, FileWarning, GenrekitWarning, RepairWarning, Unavailable, UsageError
from genrekit._evaluation import Evaluation, evaluate
from genrekit._features import extract, features
from genrekit._model import Model, bundled_model, load, predict, train
from genrekit._music import chords, genre_patterns, patterns, similar
from genrekit._native import version as __version__
from genrekit._records import Records
from genrekit._shards import Shards
from genrekit._sound import Sound
from genrekit._values import Features

if TYPE_CHECKING:
    from genrekit import dask as dask
    from genrekit import sklearn as sklearn
    from genrekit.sklearn import FeatureExtractor as FeatureExtractor
    from genrekit.sklearn import GenreClassifier as GenreClassifier

__all__ = [
    "DataOptions",
    "Error",
    "Evaluation",
    "Features",
    "FileWarning",
    "GenrekitWarning",
    "JobOptions",
    "Model",
    "Records",
    "RepairWarning",
    "Shards",
    "Sound",
    "Unavailable",
    "UsageError",
    "__version__",
    "bundled_model",
    "chords",
    "evaluate",
    "extract",
    "features",
    "genre_patterns",
    "load",
    "patterns",
    "predict",
    "similar",
    "train",
    "use_device",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name in ("dask", "sklearn"):
            return importlib.import_module(f"genrekit.{name}")
        if name in ("FeatureExtractor", "GenreClassifier"):
            return getattr(importlib.import_module("genrekit.sklearn"), name)
        raise AttributeError(f"module 'genrekit' has no attribute {name!r}")
