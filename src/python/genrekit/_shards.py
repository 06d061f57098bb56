"""A directory of Parquet shards."""

from __future__ import annotations

import binascii
import json
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from genrekit import _native
from genrekit._errors import Error, UsageError, import_optional
from genrekit._records import Record, Records, format_html_table, to_result_path, to_valid_utf8
from genrekit._sound import Pathname, parse_path
from genrekit._values import Features

if TYPE_CHECKING:
    from genrekit._native import Arrays

# Parquet readers skip file names that start with "_" or ".".
MANIFEST = "_shards.json"
LABELS = "_labels.csv"
FORMAT = 1


def format_shard_name(number: int) -> str:
    return f"part-{number:06}.parquet"


def _import_parquet() -> Any:
    return import_optional("pyarrow.parquet", "dask")


def write_shard(path: str, table: Any, metadata: Record) -> None:
    """Write a Parquet file, with `metadata` as JSON under the key "genrekit"."""
    import pyarrow as pa

    sink = pa.BufferOutputStream()
    texts = [field.name for field in table.schema if field.type == pa.string()]
    table = table.replace_schema_metadata({"genrekit": json.dumps(metadata)})
    _import_parquet().write_table(
        table, sink, use_dictionary=texts, write_statistics=texts, write_page_checksum=True
    )
    _native.write_file(path, sink.getvalue().to_pybytes())


def read_shard_metadata(path: str) -> Record | None:
    """Return a shard's metadata: None if it is missing or truncated, and empty if another tool wrote it."""
    try:
        with open(path, "rb") as file:
            return dict(
                json.loads((_import_parquet().read_metadata(file).metadata or {}).get(b"genrekit", "{}"))
            )
    except (OSError, ValueError):
        return None


def get_file_version(path: str) -> str | None:
    """Return a short hash that changes with every write to the file, or None if the file is missing."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return f"{binascii.crc32(f'{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}'.encode()):x}"


def make_path_columns(paths: list[str]) -> dict[str, Any]:
    """Return the path columns. Parquet text is UTF-8, so any other path is also stored as bytes."""
    import pyarrow as pa

    texts = [to_valid_utf8(path) for path in paths]
    raw = [None if text == path else os.fsencode(path) for text, path in zip(texts, paths, strict=True)]
    return {"path": pa.array(texts, pa.string()), "path_bytes": pa.array(raw, pa.binary())}


def _read_paths(table: Any) -> list[str]:
    names = zip(table["path"].to_pylist(), table["path_bytes"].to_pylist(), strict=True)
    return [text if raw is None else os.fsdecode(raw) for text, raw in names]


def _drop_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _drop_nulls(item) for key, item in value.items() if item is not None}
    return [_drop_nulls(item) for item in value] if isinstance(value, list) else value


class Shards:
    """The output of `genrekit.dask`: one row per file, in input order.

    Every reading method raises `Error` while a shard is missing, corrupt or from another job.
    `pandas.read_parquet(folder)` and `dask.dataframe.read_parquet(folder)` read them without that check.

    version: the extractor version, and for predictions also the model version.
    written: the number of shards that the call which returned this object computed.
    """

    def __init__(self, folder: Pathname, written: int = 0) -> None:
        self.folder = parse_path(folder)
        self.written = written
        try:
            with open(os.path.join(self.folder, MANIFEST), "rb") as file:
                self._manifest = json.load(file)
        except (OSError, ValueError) as error:
            raise Error(f"{self.folder}: contains no shards of genrekit.dask ({error})") from None
        if self._manifest["format"] > FORMAT:
            raise Error(f"{self.folder}: shard format {self._manifest['format']} needs a newer genrekit")
        self.version: str = self._manifest["version"]

    @staticmethod
    def are_in(folder: Pathname) -> bool:
        return os.path.exists(os.path.join(parse_path(folder), MANIFEST))

    @property
    def files(self) -> list[str]:
        """The Parquet files, in order."""
        return [
            os.path.join(self.folder, format_shard_name(number))
            for number in range(len(self._manifest["stamps"]))
        ]

    @property
    def source(self) -> str:
        """The label table or the directory that listed the songs."""
        if self._manifest["source"] is None:
            raise UsageError(
                "these shards came from a list without genres; pass genres=, or a table and shards="
            )
        return os.path.join(self.folder, str(self._manifest["source"]))

    def missing(self) -> list[str]:
        """Return the shard files that are missing, truncated or from another job."""
        stamps = zip(self.files, self._manifest["stamps"], strict=True)
        return [path for path, stamp in stamps if (read_shard_metadata(path) or {}).get("stamp") != stamp]

    def _read_tables(self, columns: list[str] | None = None) -> Iterator[Any]:
        if missing := self.missing():
            raise Error(
                f"{len(missing)} of {len(self.files)} shards are missing, such as {missing[0]}; run it again"
            )
        for path in self.files:
            try:
                with open(path, "rb") as file:
                    table = _import_parquet().ParquetFile(file, page_checksum_verification=True).read(columns)
            except (OSError, ValueError) as error:
                raise Error(f"{path}: is corrupt ({error}); remove it and run the job again") from None
            yield table

    def _require_content(self, content: str) -> None:
        if self._manifest["content"] != content:
            raise UsageError(f"{self.folder}: contains {self._manifest['content']}, not {content}")

    def to_arrow(self, columns: list[str] | None = None) -> Any:
        """Return all rows as one PyArrow table."""
        return import_optional("pyarrow", "dask").concat_tables(self._read_tables(columns))

    def to_pandas(self, columns: list[str] | None = None) -> Any:
        """Return all rows as one data frame."""
        return self.to_arrow(columns).to_pandas()

    def paths(self) -> list[str]:
        return _read_paths(self.to_arrow(["path", "path_bytes"]))

    def columns(self) -> dict[str, list[str]]:
        """Return the paths, with any genres, artists, splits and folds of the source table."""
        table = self._manifest.get("table") and _native.read_table_columns(os.path.join(self.folder, LABELS))
        return table or {"path": self.paths()}

    def predictions(self) -> Records:
        """Return the records in the format of `genrekit.predict`."""
        self._require_content("predictions")
        records = Records()
        for table in self._read_tables():
            for path, row in zip(
                _read_paths(table), table.drop_columns("path_bytes").to_pylist(), strict=True
            ):
                leading_fields = {key: row[key] for key in ("path", "status", "genre", "probability")}
                records.append(leading_fields | _drop_nulls(row) | {"path": to_result_path(path)})
        return records

    def _concatenate_arrays(self, tables: list[Any]) -> Arrays:
        import numpy as np

        def concatenate_column(name: str, dtype: Any) -> Any:
            chunks = [chunk for table in tables if name in table.column_names for chunk in table[name].chunks]
            return np.concatenate([np.empty(0, dtype), *(chunk.flatten().to_numpy() for chunk in chunks)])

        lengths = [chunk.value_lengths().to_numpy() for table in tables for chunk in table["features"].chunks]
        return {
            "shape": _native.Shape[self._manifest["shape"]],
            "hop": max(json.loads(table.schema.metadata[b"genrekit"])["hop"] for table in tables),
            "values": concatenate_column("features", np.float32),
            "tokens": concatenate_column("tokens", np.uint64),
            "offsets": np.cumsum(np.concatenate([[0], *lengths]), dtype=np.int64),
            "statuses": [status for table in tables for status in table["status"].to_pylist()],
            "messages": [message for table in tables for message in table["message"].to_pylist()],
        }

    def features(self) -> Features:
        """Return the features in the format of `genrekit.extract`."""
        self._require_content("features")
        tables = list(self._read_tables())
        paths = [path for table in tables for path in _read_paths(table)]
        return Features(self._concatenate_arrays(tables), self._manifest["columns"], paths)

    def store(self) -> _native.FeatureStore:
        """Return a feature store for training. It is filled one shard at a time, to avoid a second copy."""
        self._require_content("features")
        if not self._manifest["fingerprints"]:
            raise UsageError(
                f"{self.folder}: was made with fingerprints=False, so duplicates could leak; extract again"
            )
        if self._manifest["fingerprints"] != _native.fingerprint_version:
            raise Error(f"{self.folder}: the fingerprints have another version; extract again")
        store = _native.FeatureStore(self.version, _native.Kind[self._manifest["kind"]])
        for table in self._read_tables():
            arrays = self._concatenate_arrays([table])
            features = _native.Ragged(
                arrays["shape"],
                self._manifest["width"],
                arrays["hop"],
                arrays["values"],
                arrays["tokens"],
                arrays["offsets"],
            )
            store.add(
                _read_paths(table),
                features,
                arrays["statuses"],
                arrays["messages"],
                table["fingerprint"].to_pylist(),
            )
        return store

    def __len__(self) -> int:
        return int(self._manifest["rows"])

    def __repr__(self) -> str:
        content = self._manifest["content"]
        return f"<genrekit.Shards: {content} of {len(self):,} files, in {self.folder!r}>"

    def _repr_html_(self) -> str:
        metadata = {"folder": self.folder, "content": self._manifest["content"], "files": len(self)}
        return format_html_table([metadata | {"shards": len(self.files), "version": self.version}])
