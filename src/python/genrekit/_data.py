"""Conversion of labeled songs, in any supported form, to a native dataset request."""

from __future__ import annotations

import csv
import io
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypeGuard, cast

from genrekit import _native
from genrekit._call import JobOptions, validate_choice, validate_integer
from genrekit._errors import UsageError
from genrekit._shards import Shards
from genrekit._sound import (
    PATH_TYPES,
    Pathname,
    Sound,
    get_normalized_columns,
    parse_path,
    parse_songs,
    to_inputs,
)

LabeledData: TypeAlias = Pathname | Shards | Iterable[Any]
Columns: TypeAlias = dict[str, list[Any]]


class DataOptions(JobOptions, total=False):
    """The keyword arguments of `train` and `evaluate`, in addition to those of `JobOptions`.

    artists: one for each song of a list. An artist's songs stay on one side of every split.
    rate: the sample rate of plain arrays, in Hz.
    labels: the source of the labels of a directory's songs.
    subgenres: read the subdirectories of a genre directory as sub-genres.
    aliases: a file of alternative spellings and parents of genres.
    min_songs: exclude genres with fewer songs; by default 5 for tags, and otherwise 2.
    only: the modality to use from a collection that has both audio and MIDI.
    shards: read the features from these shards instead of decoding the songs.
    """

    artists: Iterable[Any] | None
    rate: float | None
    labels: Literal["auto", "folders", "tags", "playlists"]
    subgenres: bool
    aliases: Pathname | None
    min_songs: int | None
    only: Literal["audio", "midi"] | None
    shards: Shards | Pathname | None


def get_job_options(options: DataOptions) -> JobOptions:
    data_keys = DataOptions.__annotations__.keys() - JobOptions.__annotations__.keys()
    return cast(JobOptions, {key: value for key, value in options.items() if key not in data_keys})


def make_absolute_paths(paths: Iterable[str]) -> list[str]:
    """Make paths absolute. Unlike `os.path.abspath`, keep "..", which may follow a symbolic link."""
    working_directory = os.getcwd()
    return [path if path.startswith("/") else f"{working_directory}/{path}" for path in paths]


def _format_cell(value: Any) -> str:
    if isinstance(value, bytes):
        return os.fsdecode(value)
    if isinstance(value, Iterable) and not isinstance(value, str):
        return "|".join(
            sorted(map(_format_cell, value)) if isinstance(value, set) else map(_format_cell, value)
        )
    return "" if value is None or str(value) in ("<NA>", "NaT") else str(value)


def _format_label_columns(columns: Columns, song_count: int) -> dict[str, list[str]]:
    names = [name for name in _native.label_columns if name in columns and name != "path"]
    for name in names:
        if len(columns[name]) != song_count:
            raise UsageError(f"there are {song_count} songs and {len(columns[name])} values of {name}")
    return {name: list(map(_format_cell, columns[name])) for name in names}


def format_label_table(paths: list[str], columns: Columns) -> bytes:
    """Serialize the columns as a label table in CSV format."""
    cells = _format_label_columns(columns, len(paths))
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL, lineterminator="\n")
    writer.writerow(["path", *cells])
    writer.writerows(zip(make_absolute_paths(paths), *cells.values(), strict=True))
    return text.getvalue().encode(errors="surrogateescape")


def get_table_columns(data: Any) -> Columns | None:
    """Return the columns of a data frame, a mapping or a list of records, or else None."""
    if isinstance(data, list | tuple) and data and isinstance(data[0], Mapping):
        data = {key: [row.get(key) for row in data] for key in {key for row in data for key in row}}
    return get_normalized_columns(data)


def _set_song_table(
    source: _native.DataSource, data: Any, genres: Iterable[Any] | None, options: DataOptions
) -> None:
    columns = get_table_columns(data) or {}
    songs = parse_songs(data, options.get("rate"))
    for name, values in (("genre", genres), ("artist", options.get("artists"))):
        if isinstance(values, str):
            raise UsageError(f"{name}s must have one value per song, not the string {values!r}")
        if values is not None:
            columns[name] = list(values)
    if "genre" not in columns:
        raise UsageError("the songs have no genres; pass genres=, or a table with the column 'genre'")
    cells = _format_label_columns(columns, len(songs))
    source.path = "the given songs"
    source.set_table(
        to_inputs(song if isinstance(song, Sound) else make_absolute_paths([song])[0] for song in songs),
        {name: [cell.encode(errors="surrogateescape") for cell in column] for name, column in cells.items()},
    )


def _are_playlists(data: object) -> TypeGuard[Sequence[Pathname]]:
    paths = data if isinstance(data, list | tuple) and data else [None]
    return all(isinstance(path, PATH_TYPES) and _native.is_playlist(parse_path(path)) for path in paths)


def make_dataset_request(
    data: LabeledData, genres: Iterable[Any] | None, options: DataOptions
) -> tuple[_native.Data, _native.FeatureStore | None]:
    shards_option = options.get("shards")
    shards = (
        shards_option if shards_option is None or isinstance(shards_option, Shards) else Shards(shards_option)
    )
    if isinstance(data, PATH_TYPES) and Shards.are_in(data):
        data = Shards(data)
    if isinstance(data, Shards):
        shards, data = data, data.source if genres is None else data.columns()
    native = _native.Data()
    if genres is None and _are_playlists(data):
        data, *native.source.more_playlists = map(parse_path, data)
    if not isinstance(data, PATH_TYPES):
        _set_song_table(native.source, data, genres, options)
    elif genres is None and options.get("artists") is None:
        native.source.path = parse_path(data)
    else:
        raise UsageError("genres and artists apply to a list of songs, not to a directory or a table file")
    native.source.subgenres = bool(options.get("subgenres"))
    native.source.labels = validate_choice(
        "labels", options.get("labels", "auto"), _native.LabelsFrom.__members__
    )
    if (aliases := options.get("aliases")) is not None:
        native.source.aliases = parse_path(aliases)
    if (only := options.get("only")) is not None:
        native.only = validate_choice("only", only, _native.Kind.__members__)
    if (min_songs := options.get("min_songs")) is not None:
        native.min_songs = validate_integer("min_songs", min_songs, 2, 10**6)
    return native, None if shards is None else shards.store()
