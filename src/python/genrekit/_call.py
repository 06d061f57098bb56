"""State shared by every call: job options, argument validation and warnings."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any, Literal, Self, TypeAlias, TypedDict, TypeVar

from genrekit import _native
from genrekit._errors import Error, FileWarning, GenrekitWarning, RepairWarning, UsageError
from genrekit._sound import Pathname, parse_path

Settings: TypeAlias = Mapping[str, Any]
Names: TypeAlias = str | Sequence[str]
Choice = TypeVar("Choice")
MAX_LISTED_FILES = 5

os.register_at_fork(before=_native.join_idle_threads)


class JobOptions(TypedDict, total=False):
    """The keyword arguments that every function accepts.

    threads: the number of threads; all cores by default. Results do not depend on it.
    seed: the random seed for folds and training; 0 by default.
    cache: True for the command line's feature cache (the default), False for none, or a directory.
    progress: called with (stage, done, total), at most 20 times per second.
    """

    threads: int | None
    seed: int
    cache: bool | Pathname
    progress: Callable[[str, int, int], object] | None


def validate_integer(name: str, value: object, min_value: int, max_value: int) -> int:
    if not isinstance(value, Integral) or not min_value <= int(value) <= max_value:
        raise UsageError(f"{name} must be an integer from {min_value} to {max_value:,}, not {value!r}")
    return int(value)


def validate_fraction(name: str, value: object, min_value: float = 0.01, max_value: float = 1) -> float:
    """Validate a fraction from `min_value` to `max_value`. Return 0 for None."""
    if value is None:
        return 0
    if not isinstance(value, Real) or not min_value <= float(value) <= max_value:
        raise UsageError(f"{name} must be a number from {min_value} to {max_value}, not {value!r}")
    return float(value)


def validate_choice(name: str, value: str, choices: Mapping[str, Choice]) -> Choice:
    if str(value).lower() not in choices:
        raise UsageError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
    return choices[value.lower()]


def parse_names(names: Names | None) -> list[str]:
    items = names.split(",") if isinstance(names, str) else names or []
    return [item.strip().lower() for item in items]


def format_setting(value: Any) -> str:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple | range):
        return ",".join(map(format_setting, value))
    if isinstance(value, os.PathLike):
        return parse_path(value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def format_settings(settings: Settings | None) -> dict[str, str]:
    """Format settings as `--set` does. Underscores in keys are converted to hyphens."""
    return {key.lower().replace("_", "-"): format_setting(value) for key, value in (settings or {}).items()}


def make_output_file(path: Pathname | None, force: bool) -> _native.OutputFile:
    return _native.OutputFile("" if path is None else parse_path(path), bool(force))


def use_device(device: Literal["auto", "cpu", "cuda"]) -> None:
    """Select the device on which this process runs the neural methods."""
    _native.select_device(validate_choice("device", device, _native.Device.__members__))


def warn(message: str, category: type[Warning]) -> None:
    """Issue a warning that is attributed to the first stack frame outside this package."""
    level, frame = 1, sys._getframe()
    while frame.f_back is not None and frame.f_globals.get("__package__") == "genrekit":
        level, frame = level + 1, frame.f_back
    warnings.warn(message, category, stacklevel=level)


def report_message(note: str) -> None:
    """Log a network's per-epoch loss, and issue any other message as a warning."""
    if note.startswith("epoch "):
        import logging

        logging.getLogger("genrekit").info("%s", note)
    else:
        warn(note, GenrekitWarning)


def warn_about_files(lines: Sequence[str], summary: str, category: type[Warning]) -> None:
    """Issue one warning that summarizes all of `lines`."""
    if lines:
        overflow = [f"and {len(lines) - MAX_LISTED_FILES:,} more"] if len(lines) > MAX_LISTED_FILES else []
        heading = [f"{len(lines):,} files {summary}:"] if len(lines) > 1 else []
        warn("\n  ".join([*heading, *lines[:MAX_LISTED_FILES], *overflow]), category)


class Call:
    """The context manager for the native jobs of one call. It issues their warnings on exit."""

    def __init__(self, options: JobOptions) -> None:
        if unknown := options.keys() - JobOptions.__annotations__.keys():
            raise TypeError(f"got an unexpected keyword argument {min(unknown)!r}")
        threads, cache = options.get("threads"), options.get("cache", True)
        if isinstance(cache, bool):
            cache_directory = _native.get_default_cache_directory() if cache else None
        else:
            cache_directory = parse_path(cache)
        self.runner = _native.Runner(
            0 if threads is None else validate_integer("threads", threads, 1, 1024),
            validate_integer("seed", options.get("seed", 0), 0, 10**15),
            cache_directory,
            options.get("progress"),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if error is not None and not isinstance(error, Error):
            return
        lines: dict[str, list[str]] = {"note": [], "repaired": [], "failed": []}
        for topic, text in dict.fromkeys(self.runner.messages()):
            lines[topic].append(text)
        for note in lines["note"]:
            report_message(note)
        warn_about_files(lines["repaired"], "were corrupt and read after repair", RepairWarning)
        warn_about_files(lines["failed"], "could not be read", FileWarning)
