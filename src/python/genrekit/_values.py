"""Conversion of the native ragged feature arrays to NumPy, SciPy and pandas values."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from genrekit._native import Shape
from genrekit._records import format_html_table, to_result_path

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from genrekit._native import Arrays


class Features:
    """Feature values with their column names and each song's status.

    values: float32, by the `shape` of the features:
        "vector" and "gaussian" (the mean, then the covariance row by row): an array (songs, columns),
        with a row of NaN for a song that has none;
        "frames": a list with an array (frames, columns) for each song, which may have no frames;
        "tokens": a SciPy CSR matrix (songs, columns) of counts.
    columns: the column names. A token is named in hexadecimal, as by `patterns`.
    hop: for frames, the hop length in seconds.
    paths, statuses, messages: one for each song. A message says why the status is not "ok".
    """

    def __init__(self, arrays: Arrays, columns: list[str], paths: list[str]) -> None:
        shape, offsets = arrays["shape"], arrays["offsets"]
        self.values: Any
        if shape == Shape.tokens:
            self.values, columns = _make_token_matrix(arrays, columns)
        elif shape == Shape.frames:
            ends = zip(offsets[:-1], offsets[1:], strict=True)
            self.values = [arrays["values"][first:last].reshape(-1, len(columns)) for first, last in ends]
        else:
            self.values = to_dense_rows(arrays, len(columns))
        self.columns = columns
        self.shape: str = shape.name
        self.hop = arrays["hop"] or None
        self.paths = [to_result_path(path) for path in paths]
        self.statuses = arrays.get("statuses", ["ok"] * len(paths))
        self.messages = arrays.get("messages", [""] * len(paths))

    def to_pandas(self) -> Any:
        """Return a data frame indexed by path, and by seconds for frames. Token columns are sparse."""
        import numpy as np
        import pandas as pd

        paths = pd.Index(self.paths, dtype=object, name="path")
        if self.shape == "tokens":
            frame = pd.DataFrame.sparse.from_spmatrix(self.values, paths, self.columns)
            return frame.fillna(0)
        if self.shape != "frames":
            return pd.DataFrame(self.values, paths, self.columns)
        lengths = [len(frames) for frames in self.values]
        seconds = np.concatenate([np.arange(length) * (self.hop or 0) for length in lengths])
        index = pd.MultiIndex.from_arrays([paths.repeat(lengths), seconds], names=["path", "seconds"])
        return pd.DataFrame(np.concatenate(self.values), index, self.columns)

    def __repr__(self) -> str:
        return f"<genrekit.Features: {self.shape}, {len(self.paths)} songs, {len(self.columns)} columns>"

    def _repr_html_(self) -> str:
        songs = zip(self.paths, self.statuses, self.messages, strict=True)
        rows = [{"path": path, "status": status, "message": text} for path, status, text in songs]
        return f"<p>{repr(self)[1:-1]}</p>{format_html_table(rows)}"


def format_tokens(tokens: NDArray[np.uint64]) -> list[str]:
    return [f"{token:#018x}" for token in tokens.tolist()]


def to_count_matrix(arrays: Arrays, vocabulary: NDArray[np.uint64]) -> Any:
    """Return a CSR matrix with one column per token of the sorted `vocabulary`, dropping other tokens."""
    import numpy as np
    from scipy.sparse import csr_matrix

    columns = np.searchsorted(vocabulary, arrays["tokens"])
    known = columns < len(vocabulary)
    known[known] = vocabulary[columns[known]] == arrays["tokens"][known]
    offsets = np.concatenate([[0], np.cumsum(known)])[arrays["offsets"]]
    return csr_matrix((arrays["values"][known], columns[known], offsets), (len(offsets) - 1, len(vocabulary)))


def _make_token_matrix(arrays: Arrays, columns: list[str]) -> tuple[Any, list[str]]:
    import numpy as np
    from scipy.sparse import csr_matrix

    if columns:  # The tokens are already indices in a model's vocabulary.
        indices, columns = arrays["tokens"].astype(np.int64), [f"0x{name}" for name in columns]
    else:
        vocabulary, indices = np.unique(arrays["tokens"], return_inverse=True)
        columns = format_tokens(vocabulary)
    size = (len(arrays["offsets"]) - 1, len(columns))
    return csr_matrix((arrays["values"], indices, arrays["offsets"]), size), columns


def to_dense_rows(arrays: Arrays, width: int) -> NDArray[np.float32]:
    import numpy as np

    present = np.diff(arrays["offsets"]) > 0
    rows = arrays["values"].reshape(-1, width)
    if present.all():
        return rows
    filled = np.full((len(present), width), np.nan, np.float32)
    filled[present] = rows
    return filled
