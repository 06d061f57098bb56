"""Prediction and feature extraction on a Dask cluster, into Parquet shards. Needs `genrekit[dask]`.

The music and the output directory must have the same paths on every machine. For evaluation folds, pass
`genrekit.evaluate` a `scheduler`.
"""

from __future__ import annotations

import json
import os
import re
from contextlib import suppress
from typing import Any, Literal, TypedDict, Unpack

from genrekit import _native
from genrekit._call import (
    Call,
    Names,
    Settings,
    format_settings,
    parse_names,
    validate_choice,
    validate_fraction,
    validate_integer,
    warn,
)
from genrekit._cluster import Progress, connect_client, distributed
from genrekit._data import format_label_table, get_table_columns, make_absolute_paths
from genrekit._errors import Error, FileWarning, UsageError
from genrekit._model import Model, to_native_model
from genrekit._records import Record
from genrekit._shards import (
    FORMAT,
    LABELS,
    MANIFEST,
    Shards,
    format_shard_name,
    read_shard_metadata,
)
from genrekit._sound import PATH_TYPES, Pathname, Songs, parse_files, parse_path
from genrekit._work import ExtractionJob, PredictionJob, Shard, compute_digest, make_shard

__all__ = ["ShardOptions", "features", "predict"]


class ShardOptions(TypedDict, total=False):
    """The keyword arguments of `predict` and `features`.

    shard_size: the number of files per shard, which is one task; 500 by default.
    replace: delete existing shards of other files, another model or another extractor version. By
        default they are an `Error`, and nothing is changed.
    retry_errors: also recompute shards that have unreadable files, for example after a storage outage.
    progress: called with "Shards", the number done and their total.
    """

    shard_size: int
    replace: bool
    retry_errors: bool
    progress: Progress


def _list_song_files(songs: Songs) -> list[str]:
    with Call({"cache": False}) as call:
        paths = [
            song.name for song in _native.expand_inputs(call.runner, make_absolute_paths(parse_files(songs)))
        ]
    if not paths:
        raise Error("no music was found")
    return paths


def _prepare_output_directory(output: Pathname) -> str:
    (directory,) = make_absolute_paths([parse_path(output)])
    os.makedirs(directory, exist_ok=True)
    if not Shards.are_in(directory) and any(
        not name.startswith((".", "_")) for name in os.listdir(directory)
    ):
        raise UsageError(f"{directory}: contains other files; output must be an empty directory")
    return directory


def _plan_shards(directory: str, paths: list[str], job: str, size: int) -> list[Shard]:
    """Split `paths` into shards. A stamp hashes the job and the paths, but not the file contents."""
    shards = []
    for number, first in enumerate(range(0, len(paths), size)):
        songs = os.fsencode("\0".join(paths[first : first + size]))
        shards.append(
            Shard(
                os.path.join(directory, format_shard_name(number)),
                compute_digest(job.encode() + songs),
                songs,
            )
        )
    return shards


def _remove_outdated_shards(directory: str, plan: list[Shard], options: ShardOptions) -> dict[str, int]:
    """Delete the shards that must be recomputed, and return the error count of each remaining shard."""
    stamps = {shard.path: shard.stamp for shard in plan}
    names = [name for name in sorted(os.listdir(directory)) if re.fullmatch(r"part-\d+\.parquet", name)]
    found = {path: read_shard_metadata(path) for path in (os.path.join(directory, name) for name in names)}
    foreign = [
        path
        for path, metadata in found.items()
        if metadata is not None and metadata.get("stamp", "") != stamps.get(path)
    ]
    if foreign and not options.get("replace"):
        raise Error(
            f"{directory}: {len(foreign)} shards are from other files, another model or another version, "
            f"such as {os.path.basename(foreign[0])}; change output, or pass replace=True"
        )
    shards = {shard.path: shard for shard in plan}
    kept = {}
    for path, metadata in found.items():
        if (
            metadata
            and metadata.get("stamp") == stamps.get(path)
            and not (options.get("retry_errors") and metadata["errors"])
            and not shards[path].has_modified_songs(metadata)
        ):
            kept[path] = metadata["errors"]
        else:
            os.remove(path)
    return kept


def _compute_shards(
    client: Any, work: PredictionJob | ExtractionJob, shards: list[Shard], progress: Progress
) -> int:
    """Compute `shards` and return the error count. A shard that kills workers does not stop the rest."""
    version = work.get_version()
    pending = {client.submit(make_shard, work, version, shard, pure=False): shard for shard in shards}
    errors, failed_shards = 0, []
    try:
        for done, future in enumerate(distributed.as_completed(pending, loop=client.loop), 1):
            try:
                errors += future.result()
            except distributed.KilledWorker:
                failed_shards.append(os.path.basename(pending[future].path))
            del pending[future]
            future.release()  # Otherwise the scheduler would recompute it if its worker died.
            if progress is not None:
                progress("Shards", done, len(shards))
    finally:
        client.cancel(list(pending))
    if failed_shards:
        raise Error(
            f"workers died repeatedly on {len(failed_shards)} shards, such as {min(failed_shards)}; "
            "the other shards were written"
        )
    return errors


def _run_job(
    work: PredictionJob | ExtractionJob,
    paths: list[str],
    directory: str,
    scheduler: Any,
    metadata: Record,
    options: ShardOptions,
    labels: bytes | None = None,
) -> Shards:
    if unknown := options.keys() - ShardOptions.__annotations__.keys():
        raise TypeError(f"got an unexpected keyword argument {min(unknown)!r}")
    version = work.get_version()
    job = json.dumps([FORMAT, version, metadata.get("fingerprints")])
    plan = _plan_shards(
        directory, paths, job, validate_integer("shard_size", options.get("shard_size", 500), 1, 10**6)
    )
    with connect_client(scheduler) as client:
        kept = _remove_outdated_shards(directory, plan, options)
        if labels is not None:
            _native.write_file(os.path.join(directory, LABELS), labels)
        metadata |= {
            "format": FORMAT,
            "version": version,
            "rows": len(paths),
            "stamps": [shard.stamp for shard in plan],
        }
        _native.write_file(os.path.join(directory, MANIFEST), json.dumps(metadata).encode())
        missing = [shard for shard in plan if shard.path not in kept]
        errors = sum(kept.values()) + _compute_shards(client, work, missing, options.get("progress"))
    for name in os.listdir(directory):
        # Remove temporary files of killed workers, and the models of other jobs.
        if re.fullmatch(r"\.genrekit-\w+\.part|_[0-9a-f]{32}\.model", name) and name not in version:
            with suppress(FileNotFoundError):
                os.remove(os.path.join(directory, name))
    if errors:
        warn(
            f"{errors:,} of {len(paths):,} files could not be read; their rows have the status 'error'",
            FileWarning,
        )
    result = Shards(directory, len(missing))
    if result._manifest["stamps"] != metadata["stamps"]:
        raise Error(f"{directory}: another job replaced this job's shards; use one output directory per job")
    return result


def predict(
    songs: Songs,
    output: Pathname,
    scheduler: Any,
    *,
    model: Model | Pathname | None = None,
    method: Literal["auto", "embedding"] = "auto",
    precision: float | None = None,
    top: int | None = None,
    timeline: bool = False,
    **options: Unpack[ShardOptions],
) -> Shards:
    """Run `genrekit.predict` on a cluster. A rerun computes only missing and outdated shards.

    songs: files, directories, label tables, or a data frame with the column `path`.
    output: the directory for the shards, which have one row per file and one column per record key.
    scheduler: an address such as "tcp://host:8786", a cluster such as dask-jobqueue's, or a client.
    """
    validate_choice("method", method, dict.fromkeys(["auto", "embedding"] if model is None else ["auto"]))
    max_genres = None if top is None else validate_integer("top", top, 1, 10000)
    paths, directory, model_path = _list_song_files(songs), _prepare_output_directory(output), None
    if model is not None:
        content = to_native_model(model).encode()
        _native.write_file(
            model_path := os.path.join(directory, f"_{compute_digest(content)}.model"), content
        )
    work = PredictionJob(
        model_path, method, validate_fraction("precision", precision), max_genres, bool(timeline)
    )
    return _run_job(work, paths, directory, scheduler, {"content": "predictions", "source": None}, options)


def features(
    songs: Songs,
    output: Pathname,
    scheduler: Any,
    *,
    features: Names | None = None,
    method: str | None = None,
    settings: Settings | None = None,
    only: Literal["audio", "midi"] | None = None,
    fingerprints: bool = True,
    **options: Unpack[ShardOptions],
) -> Shards:
    """Run `genrekit.extract` on a cluster, for `train`, `evaluate` or any other tool. See `predict`.

    songs: if they have genres, as a directory or a table, `train(shards)` uses those labels.
    features: by name; "auto" by default.
    method: instead of `features`, extract the features that this method uses.
    only: the modality to read; by default that of the first file.
    fingerprints: store artist tags and duplicate signatures, which `train` and `evaluate` require.
    """
    names, formatted_settings = parse_names(features), format_settings(settings)
    if names and method is not None:
        raise UsageError(f"features cannot be combined with method={method!r}")
    source_path = make_absolute_paths([parse_path(songs)])[0] if isinstance(songs, PATH_TYPES) else None
    table = get_table_columns(songs) if source_path is None else _native.read_table_columns(source_path)
    paths, directory = _list_song_files(songs), _prepare_output_directory(output)
    if only is None:
        kind = _native.infer_modality(
            names if method is None else _native.get_method_features(method, formatted_settings), paths
        )
    else:
        kind = validate_choice("only", only, _native.Kind.__members__)
    fingerprint_version = _native.fingerprint_version if fingerprints else None
    work = ExtractionJob(
        tuple(names), method, kind.name, tuple(sorted(formatted_settings.items())), fingerprint_version
    )
    is_labeled = table is not None and any(name in table for name in _native.label_columns.keys() - {"path"})
    labels = format_label_table(paths, table) if table and is_labeled else None
    source = source_path if table is None else LABELS if "genre" in table else None
    metadata = {
        "content": "features",
        "source": source,
        "table": is_labeled,
        "kind": kind.name,
        "shape": work.source.shape.name,
        "width": work.source.width,
        "columns": work.source.columns(work.source.shape),
        "fingerprints": work.fingerprints,
    }
    return _run_job(work, paths, directory, scheduler, metadata, options, labels)
