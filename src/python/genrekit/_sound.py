"""Audio arrays, and the conversion of user arguments to lists of songs."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeAlias

from genrekit import _native
from genrekit._errors import UsageError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

MAX_CHANNELS = 8
PATH_TYPES = (str, bytes, os.PathLike)


class Sound:
    """An audio array with its sample rate.

    `samples` has the shape (samples,), (samples, channels) or (channels, samples), with up to 8 channels.
    Floats have a full scale of 1, and 8-, 16- and 32-bit integers that of their type. NaN and infinity are
    read as 0, as in a file. `rate` is in Hz, from 1,000 to 768,000. The array is not copied.
    """

    def __init__(self, samples: ArrayLike, rate: float) -> None:
        import numpy as np

        array = np.asarray(samples)
        if array.dtype.kind != "f" and not (array.dtype.kind in "iu" and array.dtype.itemsize <= 4):
            raise UsageError(f"samples must be floats or integers of up to 32 bits, not {array.dtype}")
        if array.ndim == 2 and 0 < array.shape[0] < array.shape[1]:
            array = array.T
        if array.ndim not in (1, 2) or (array.ndim == 2 and not 0 < array.shape[1] <= MAX_CHANNELS):
            raise UsageError(
                f"samples has shape {np.shape(samples)}, expected at most {MAX_CHANNELS} channels; "
                "pass multiple sounds as a list"
            )
        if not 1000 <= rate <= 768000:
            raise UsageError(f"the sample rate must be 1,000 to 768,000 Hz, not {rate}")
        self.samples: NDArray[Any] = array
        self.rate = round(rate)

    @property
    def channels(self) -> int:
        return 1 if self.samples.ndim == 1 else int(self.samples.shape[1])

    def interleaved(self) -> NDArray[np.float32]:
        """Return float32 samples with shape (samples * channels,) and a full scale of 1."""
        import numpy as np

        with np.errstate(over="ignore"):
            values = np.require(self.samples, np.float32, ["C", "A"]).reshape(-1)
        if self.samples.dtype.kind == "f":
            return values
        values /= 2 ** (8 * self.samples.dtype.itemsize - 1)
        if self.samples.dtype.kind == "u":
            values -= 1
        return values

    def __repr__(self) -> str:
        return f"<Sound: {len(self.samples) / self.rate:.1f} s, {self.channels} x {self.rate} Hz>"


Pathname: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]
Song: TypeAlias = "Pathname | Sound | NDArray[Any] | tuple[NDArray[Any], float] | tuple[float, NDArray[Any]]"
Songs: TypeAlias = "Song | Iterable[Any]"


def parse_path(path: Pathname) -> str:
    text = os.fsdecode(path)
    if not text or "\0" in text:
        raise UsageError(f"{text!r} is not a path")
    return text


def is_numeric_array(value: object) -> bool:
    """Return whether `value` is a numeric array or tensor."""
    if not hasattr(value, "__array__") or not hasattr(value, "dtype"):
        return False
    import numpy as np

    return np.asarray(value).dtype.kind in "fiucb"


def get_normalized_columns(table: Any) -> dict[str, list[Any]] | None:
    """Return a data frame's or mapping's columns under normalized label-table names, or else None."""
    if hasattr(table, "to_pydict"):
        table = table.to_pydict()
    names = table if isinstance(table, Mapping) else getattr(table, "columns", None)
    if names is None:
        return None
    columns = {str(name).strip().lower(): list(table[name]) for name in names}
    for name, headers in _native.label_columns.items():
        if found := next((header for header in headers if header in columns), None):
            columns[name] = columns.pop(found)
    return columns


def _get_record_path(record: Mapping[Any, Any]) -> Any:
    if "path" in record:
        return record["path"]
    columns = get_normalized_columns({key: [value] for key, value in record.items()}) or {}
    if "path" not in columns:
        raise UsageError(f"a song record requires the key 'path', but has {list(record)}")
    return columns["path"][0]


def parse_song(song: Any, rate: float | None) -> str | Sound | None:
    """Return a path or a `Sound`, or None if `song` is not a single song."""
    if isinstance(song, PATH_TYPES):
        return parse_path(song)
    if isinstance(song, Sound):
        return song
    if isinstance(song, tuple) and len(song) == 2:
        for samples, pair_rate in (song, song[::-1]):  # librosa's order, then SciPy's.
            if isinstance(pair_rate, Real) and is_numeric_array(samples):
                return Sound(samples, float(pair_rate))
    if not is_numeric_array(song):
        return None
    if rate is None:
        raise UsageError("an array requires a sample rate: pass rate=, or Sound(samples, rate)")
    return Sound(song, rate)


def parse_songs(songs: Any, rate: float | None) -> list[str | Sound]:
    """Convert one song, an iterable of songs, or a table with the column `path` to a list."""
    if (song := parse_song(songs, rate)) is not None:
        return [song]
    if (columns := get_normalized_columns(songs)) is not None:
        if "path" not in columns and len(columns) != 1:
            raise UsageError(f"a table of songs requires the column 'path', but has {list(columns)}")
        songs = columns["path"] if "path" in columns else next(iter(columns.values()))
    elif getattr(songs, "shape", ())[1:] == (1,):
        songs = songs[:, 0]
    if not isinstance(songs, Iterable):
        raise TypeError(f"a song must be a path, a Sound or an array, not {songs!r:.80}")
    parsed_songs = []
    for index, item in enumerate(songs):
        if (song := parse_song(_get_record_path(item) if isinstance(item, Mapping) else item, rate)) is None:
            raise TypeError(f"a song must be a path, a Sound or an array; item {index} is {item!r:.80}")
        parsed_songs.append(song)
    return parsed_songs


def parse_files(songs: Songs) -> list[str]:
    """Like `parse_songs`, for functions that accept only paths."""
    parsed_songs = parse_songs(songs, None)
    for index, song in enumerate(parsed_songs):
        if isinstance(song, Sound):
            raise UsageError(f"songs must be files, not arrays; item {index} is {song!r}")
    return list(map(str, parsed_songs))


def to_inputs(songs: Iterable[str | Sound], prefix: str = "sound") -> list[_native.Input]:
    """Convert songs to native inputs. A `Sound` is named by its index, as in "sound 0"."""
    return [
        _native.Input(f"{prefix} {index}", song.interleaved(), song.channels, song.rate)
        if isinstance(song, Sound)
        else _native.Input(song)
        for index, song in enumerate(songs)
    ]
