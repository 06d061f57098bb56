"""Chords, patterns and similar songs."""

from __future__ import annotations

import re
from typing import Any, Unpack

from genrekit import _native
from genrekit._call import (
    Call,
    JobOptions,
    Names,
    Settings,
    format_settings,
    make_output_file,
    parse_names,
    validate_fraction,
    validate_integer,
)
from genrekit._errors import UsageError
from genrekit._model import Model, to_native_model
from genrekit._records import Records, parse_records
from genrekit._sound import Pathname, Songs, parse_files, parse_path, parse_songs, to_inputs


def chords(songs: Songs, *, rate: float | None = None, **options: Unpack[JobOptions]) -> Records:
    """Recognize the chords of `songs`, which are given as for `predict`. Return one record per song.

    A record has `path`, `status`, `key`, `tuning_hz` (of A4), `tuning_cents`, and `chords`: records of
    `start` and `end` in seconds and `chord` in Harte's syntax, such as "A:min7", or "N" for none.
    """
    with Call(options) as call:
        json, sheets = _native.chords(call.runner, to_inputs(parse_songs(songs, rate)))
    records = parse_records(json)
    for record, sheet in zip(records, sheets, strict=True):
        record["chords"] = sheet
    return records


def _make_pattern_source(
    songs: Songs, settings: Settings | None, model: Model | Pathname | None
) -> _native.PatternSource:
    source = _native.PatternSource()
    source.paths = parse_files(songs)
    source.settings = format_settings(settings)
    if model is not None:
        source.model = "the model" if isinstance(model, Model) else parse_path(model)
        source.fitted = to_native_model(model)
    return source


def _split_occurrences(columns: dict[str, Any]) -> list[Any]:
    """Return one structured array per pattern. As dictionaries, a song's occurrences would take 2 MB."""
    import numpy as np

    ends = columns.pop("ends")
    columns["tracks"] = np.fromiter(map(tuple, columns.pop("track_sets")), object)[columns["tracks"]]
    rows = np.zeros(len(columns["bar"]), [(name, values.dtype) for name, values in columns.items()])
    for name, values in columns.items():
        rows[name] = values
    return np.split(rows, ends)[:-1]


def patterns(
    songs: Songs,
    *,
    top: int | None = None,
    token: str | None = None,
    find: Pathname | None = None,
    similarity: float | None = None,
    settings: Settings | None = None,
    model: Model | Pathname | None = None,
    **options: Unpack[JobOptions],
) -> Records:
    """Find repeating patterns in MIDI files, directories and label tables. Return one record per file.

    top: how many of a file's most distinctive patterns to list; 10 by default.
    token: instead, list the pattern with this token, such as "0x00000000c3061803".
    find: instead, search for this MIDI snippet in any transposition, matching `similarity` (0.8) of it.
    settings: of the features "patterns", or those of `model`.

    A record has `path`, `status` and `patterns`. A pattern has `token`, `key`, `names`, `notes` (`offset` in
    quarter notes, MIDI `pitch`) and `occurrences`, a structured array of shape (occurrences,) with `bar`,
    `beat` and `tracks`, all from 1, `transposition` in semitones, and `similarity`.
    `features(songs, "patterns")` counts them all.
    """
    if sum(given is not None for given in (top, token, find)) > 1:
        raise UsageError("top, token and find are mutually exclusive")
    if similarity is not None and find is None:
        raise UsageError("similarity requires find; the threshold of the P2 algorithm is a setting")
    if token is not None and not re.fullmatch("(0x)?[0-9a-fA-F]{1,16}", token):
        raise UsageError(f"token must be up to 16 hexadecimal digits, not {token!r}")
    with Call(options) as call:
        source = _make_pattern_source(songs, settings, model)
        if find is not None:
            min_similarity = validate_fraction("similarity", similarity, 0.3) or 0.8
            json, occurrence_columns = _native.find_snippet(
                call.runner, source, parse_path(find), min_similarity
            )
        elif token is not None:
            json, occurrence_columns = _native.trace_token(call.runner, source, int(token, 16))
        else:
            max_patterns = validate_integer("top", 10 if top is None else top, 1, 1000)
            json, occurrence_columns = _native.list_patterns(call.runner, source, max_patterns)
    records = parse_records(json)
    found = (pattern for record in records for pattern in record["patterns"])
    for pattern, occurrences in zip(found, _split_occurrences(occurrence_columns), strict=True):
        pattern["occurrences"] = occurrences
    return records


def genre_patterns(
    model: Model | Pathname, songs: Songs = (), *, top: int = 10, **options: Unpack[JobOptions]
) -> Records:
    """Return each genre's `top` highest-weighted patterns in a model of the method "patterns".

    A record has `genre`, `weight` (what one count adds to the log-odds), `column` (from 0, in
    `features(songs, model=model)`), `token` and `key`. The key of a long pattern is empty unless one of
    `songs` contains it.
    """
    with Call(options) as call:
        source = _make_pattern_source(songs, None, model)
        return parse_records(
            _native.genre_patterns(call.runner, source, validate_integer("top", top, 1, 1000))
        )


def similar(
    song: Songs,
    among: Songs,
    *,
    rate: float | None = None,
    top: int = 10,
    features: Names | None = None,
    settings: Settings | None = None,
    playlist: Pathname | None = None,
    force: bool = False,
    **options: Unpack[JobOptions],
) -> Records:
    """Return the `top` songs of `among` that are nearest to `song`, nearest first.

    A record has `path`, `rank` (from 1) and `distance`. For vectors, such as the default features, that is
    0 for the same features, about 1 for unrelated songs, and at most 2. `playlist` names a .m3u8 to write.
    `force` allows it to replace a file that genrekit did not write, or that was edited since.
    """
    queries, candidates = parse_songs(song, rate), parse_songs(among, rate)
    if len(queries) != 1 or not candidates:
        raise UsageError(
            f"song must have 1 item and among at least 1, not {len(queries)} and {len(candidates)}"
        )
    request = _native.SimilarRequest()
    request.top = validate_integer("top", top, 1, 10**9)
    request.features = parse_names(features)
    request.settings = format_settings(settings)
    if playlist is not None and not all(isinstance(candidate, str) for candidate in candidates):
        raise UsageError("playlist requires that among contains only files, not arrays")
    with Call(options) as call:
        (request.query,) = to_inputs(queries, "query")
        request.set_candidates(to_inputs(candidates))
        return parse_records(_native.similar(call.runner, request, make_output_file(playlist, force)))
