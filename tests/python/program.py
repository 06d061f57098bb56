"""Helpers that run the command-line program and separate Python processes."""

import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("GENREKIT_PROGRAM", ROOT / "build/release/genrekit")).absolute()


def run_cli(*args: object) -> list[Any]:
    """Run the program and return its JSON output, one value per line."""
    result = subprocess.run([PROGRAM, *map(str, args), "--format", "json"], capture_output=True, timeout=120)
    assert result.stdout, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def run_python(code: str, *args: object) -> str:
    """Run `code`, assert that it exits with status 0, and return its output."""
    result = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(code), *map(str, args)],
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


def omit_keys(record: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value for key, value in record.items() if key not in keys}
