"""Import the compiled module. If a system library is missing, the error names its Debian package."""

import importlib
import re

try:
    importlib.import_module("genrekit._native")
except ImportError as error:
    if not (missing := re.match(r"(lib[\w-]+)\.so\.(\d+)\S*: cannot open", str(error))):
        raise
    name, number = missing.groups()
    package = f"{name}{'-' * name[-1].isdigit()}{number}"  # Debian's naming rule; TagLib adds "v5".
    package = {"libtag1": "libtag1v5"}.get(package, package)
    raise ImportError(f"{error}; genrekit needs this library (Debian: {package})") from None
