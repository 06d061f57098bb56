"""The exceptions and warnings."""

import importlib
from types import ModuleType


class Error(Exception):
    """Invalid input or a failed operation. The message is one line that states the cause."""


class UsageError(Error, ValueError):
    """An invalid argument, such as an unknown method or an out-of-range setting."""


class Unavailable(Error):
    """A library, device or weights file that the method requires is missing."""


class GenrekitWarning(UserWarning):
    """A condition that did not stop the job. It is the base class of the other warnings."""


class FileWarning(GenrekitWarning):
    """Some files were unreadable or produced no features, and were skipped."""


class RepairWarning(GenrekitWarning):
    """Some files were corrupt, but could be read after repair."""


def import_optional(name: str, extra: str) -> ModuleType:
    """Import a module. If it is missing, the error names the package extra that provides it."""
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        message = f"this needs {error.name}; install it with `pip install 'genrekit[{extra}]'`"
        raise ModuleNotFoundError(message, name=error.name) from None
