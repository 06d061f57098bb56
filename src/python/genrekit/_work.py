"""The worker side of a shard job. It uses one thread and no cache, so workers share no SQLite file."""

from __future__ import annotations

import hashlib
import os
import sys
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

from genrekit import _native
from genrekit._call import Call
from genrekit._cluster import raise_trim_threshold, require_same_version
from genrekit._errors import Error, import_optional
from genrekit._model import Model, bundled_model, load, run_prediction
from genrekit._records import Record, to_valid_utf8
from genrekit._shards import MANIFEST, get_file_version, make_path_columns, read_shard_metadata, write_shard

pa = import_optional("pyarrow", "dask")

_GENRES = pa.list_(pa.struct({"label": pa.string(), "probability": pa.float64(), "chosen": pa.bool_()}))
_PREDICTION_FIELDS = {
    "status": pa.string(),
    "genres": _GENRES,
    "subgenres": _GENRES,
    "message": pa.string(),
    "notes": pa.list_(pa.string()),
}
PREDICTION_COLUMNS = {
    "genre": pa.string(),
    "probability": pa.float64(),
    **_PREDICTION_FIELDS,
    "sections": pa.list_(pa.struct({"start": pa.float64(), "end": pa.float64(), **_PREDICTION_FIELDS})),
}


def compute_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def _make_silent_call() -> Call:
    """Return a call that is never entered, and so issues no warnings: the rows record each file's status."""
    return Call({"threads": 1, "cache": False})


@lru_cache(maxsize=2)
def _load_shared_model(path: str) -> Model:
    """Load and cache a model. Its file name contains its digest, so the cached value cannot be stale."""
    return load(path)


@lru_cache
def _get_bundled_version(name: Literal["audio", "midi", "embedding"]) -> str:
    native = bundled_model(name)._native
    return f"{compute_digest(native.encode())} {_native.FeatureSource(native).version}"


@dataclass(frozen=True)
class PredictionJob:
    model: str | None
    method: str
    precision: float
    top: int | None
    timeline: bool

    def get_version(self) -> str:
        if self.model is not None:
            extractor = _native.FeatureSource(_load_shared_model(self.model)._native).version
            models = f"{os.path.basename(self.model)} {extractor}"
        elif self.method == "embedding":
            models = _get_bundled_version("embedding")
        else:
            models = f"{_get_bundled_version('audio')}; {_get_bundled_version('midi')}"
        choices = f"precision={self.precision} top={self.top} timeline={self.timeline}"
        return f"genrekit {_native.version}; {models}; {choices}"

    def compute_rows(self, paths: list[str]) -> tuple[dict[str, Any], Record]:
        model = None if self.model is None else _load_shared_model(self.model)._native
        records = run_prediction(
            _make_silent_call(),
            paths,
            model,
            self.method,
            self.precision,
            self.top or sys.maxsize,
            self.timeline,
        )
        return {
            name: pa.array([row.get(name) for row in records], kind)
            for name, kind in PREDICTION_COLUMNS.items()
        }, {}


@lru_cache(maxsize=2)
def _get_feature_source(work: ExtractionJob) -> _native.FeatureSource:
    """Create and cache the feature source, because an encoder takes seconds to load."""
    kind, settings = _native.Kind[work.kind], dict(work.settings)
    if work.method is None:
        return _native.FeatureSource(work.names, kind, settings)
    return _native.make_method_source(work.method, kind, settings)


@dataclass(frozen=True)
class ExtractionJob:
    names: tuple[str, ...]
    method: str | None
    kind: str
    settings: tuple[tuple[str, str], ...]
    fingerprints: str | None  # The fingerprint version, or None to omit them.

    @property
    def source(self) -> _native.FeatureSource:
        return _get_feature_source(self)

    def get_version(self) -> str:
        return self.source.version

    def compute_rows(self, paths: list[str]) -> tuple[dict[str, Any], Record]:
        runner = _make_silent_call().runner
        arrays = self.source.extract(runner, paths)
        columns = {
            "status": pa.array(arrays["statuses"], pa.string()),
            "message": pa.array(map(to_valid_utf8, arrays["messages"]), pa.string()),
            "features": pa.LargeListArray.from_arrays(arrays["offsets"], arrays["values"]),
        }
        if arrays["shape"] == _native.Shape.tokens:
            columns["tokens"] = pa.LargeListArray.from_arrays(arrays["offsets"], arrays["tokens"])
        if self.fingerprints:
            require_same_version(_native.fingerprint_version, self.fingerprints)
            columns["fingerprint"] = pa.array(_native.compute_fingerprints(runner, paths), pa.binary())
        return columns, {"hop": arrays["hop"]}


@dataclass(frozen=True)
class Shard:
    """One task. `songs` is one NUL-separated value, because Dask would traverse a list."""

    path: str
    stamp: str
    songs: bytes

    def list_song_paths(self) -> list[str]:
        return os.fsdecode(self.songs).split("\0")

    def has_modified_songs(self, metadata: Record) -> bool:
        """Compare with the recorded versions. A missing song is unmodified: its storage may be offline."""
        paths = self.list_song_paths()
        recorded = metadata.get("file_versions", [""] * len(paths))
        return any(
            version is not None and get_file_version(path) not in (None, version)
            for path, version in zip(paths, recorded, strict=True)
        )


def make_shard(work: PredictionJob | ExtractionJob, version: str, shard: Shard) -> int:
    """Write one shard and return the number of unreadable files. The call is idempotent."""
    directory = os.path.dirname(shard.path)
    if not os.path.exists(os.path.join(directory, MANIFEST)):
        raise Error(f"{directory}: a worker cannot see this directory; it must be on shared storage")
    if (metadata := read_shard_metadata(shard.path)) and metadata["stamp"] == shard.stamp:
        return int(metadata["errors"])
    require_same_version(work.get_version(), version)
    raise_trim_threshold()
    paths = shard.list_song_paths()
    file_versions = list(map(get_file_version, paths))  # Before reading, so that no write is missed.
    columns, metadata = work.compute_rows(paths)
    errors: int = columns["status"].to_pylist().count("error")
    metadata |= {"stamp": shard.stamp, "version": version, "errors": errors, "file_versions": file_versions}
    write_shard(shard.path, pa.table(make_path_columns(paths) | columns), metadata)
    return errors
