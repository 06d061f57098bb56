"""Results as plain dictionaries."""

from __future__ import annotations

import binascii
import gc
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

Record = dict[str, Any]
MAX_DISPLAYED_ROWS = 30


def _decode_path(record: Record) -> Record:
    if "path_base64" in record:
        record["path"] = binascii.a2b_base64(record.pop("path_base64"))
    return record


def parse_json(text: str) -> Any:
    """Parse JSON, decoding each path that is not UTF-8 to bytes."""
    # JSON has no reference cycles, and scanning a growing result for them takes longer than parsing.
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        return json.loads(text, object_hook=_decode_path if '"path_base64"' in text else None)
    finally:
        if was_enabled:
            gc.enable()


def to_valid_utf8(text: str) -> str:
    """Replace each invalid byte of a file name with U+FFFD."""
    return text if text.isascii() else os.fsencode(text).decode(errors="replace")


def to_result_path(path: str) -> str | bytes:
    """Return a path that is not UTF-8 as bytes, because pandas and Arrow reject it as text."""
    return path if to_valid_utf8(path) == path else os.fsencode(path)


def escape_html(text: str) -> str:
    import html

    return html.escape(to_valid_utf8(text))


def _format_cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        return f"[{len(value)} records]"
    return (
        ""
        if value is None
        else escape_html(", ".join(map(str, value)) if isinstance(value, list) else str(value))
    )


def format_html_table(rows: Sequence[Mapping[str, Any]]) -> str:
    """Render the first rows as an HTML table, with all text escaped."""

    def format_row(tag: str, cells: Iterable[object]) -> str:
        return "<tr>" + "".join(f"<{tag}>{_format_cell(cell)}</{tag}>" for cell in cells) + "</tr>"

    shown = rows[:MAX_DISPLAYED_ROWS]
    keys = list(dict.fromkeys(key for row in shown for key in row))
    body = "".join(format_row("td", map(row.get, keys)) for row in shown)
    footer = f"<p>and {len(rows) - len(shown):,} more</p>" if len(rows) > len(shown) else ""
    return f"<table><thead>{format_row('th', keys)}</thead><tbody>{body}</tbody></table>{footer}"


def parse_records(content: bytes) -> Records:
    return Records(parse_json(content.decode()))


class Records(list[Record]):
    """A list of dictionaries that `pandas.DataFrame` accepts and notebooks display as a table."""

    def _repr_html_(self) -> str:
        return format_html_table(self)
