"""Evaluation on held-out songs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, Literal, Unpack

from genrekit import _native
from genrekit._call import (
    Call,
    Names,
    Settings,
    format_settings,
    make_output_file,
    parse_names,
    validate_choice,
    validate_fraction,
    validate_integer,
)
from genrekit._data import DataOptions, LabeledData, get_job_options, make_dataset_request
from genrekit._errors import UsageError
from genrekit._model import Model, to_native_model
from genrekit._records import Record, Records, escape_html, parse_json
from genrekit._sound import Pathname, parse_path

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Evaluation:
    """The picklable result of `evaluate`. It prints as the command's text; notebooks display its report.

    scores: a record for each method and then each baseline, with `name`, `accuracy`, `macro_f1`, their
        intervals and the other columns of `genrekit evaluate --format csv`.
    """

    def __init__(self, native: _native.Evaluation) -> None:
        self.scores = Records(map(parse_json, native.scores().decode().splitlines()))
        self._writers: dict[str, Callable[[], str]] = {
            "json": lambda: native.json().decode(),
            "text": native.text,
            "page": native.page,
        }
        self._forms: dict[str, Any] = {}

    def _render(self, name: str) -> Any:
        if name not in self._forms:
            text = self._writers[name]()
            self._forms[name] = parse_json(text) if name == "json" else text
        return self._forms[name]

    @property
    def details(self) -> Record:
        """The output of `genrekit evaluate --format json`."""
        return dict(self._render("json"))

    @property
    def genres(self) -> list[str]:
        return list(self.details["genres"])

    @property
    def comparisons(self) -> Records:
        """The paired tests between methods."""
        return Records(self.details["comparisons"])

    def _get_method_result(self, method: str | int) -> Any:
        results = self.details["methods"]
        if isinstance(method, str):
            return validate_choice("method", method, {result["title"].lower(): result for result in results})
        return results[method]

    def predictions(self, method: str | int = 0) -> Records:
        """Return each test song's `path`, `fold`, `truth`, `answer`, and `probabilities` by `genres`."""
        return Records(self._get_method_result(method)["predictions"])

    def confusion(self, method: str | int = 0) -> NDArray[np.int64]:
        """Return the confusion matrix of song counts, with shape (true genres, predicted genres)."""
        import numpy as np

        return np.array(self._get_method_result(method)["confusion"], np.int64)

    def html(self) -> str:
        """Return the report as a self-contained HTML page."""
        return str(self._render("page"))

    def __getstate__(self) -> dict[str, Any]:
        forms = {name: self._render(name) for name in ("json", "text", "page")}
        return {"scores": self.scores, "_forms": forms}

    def __str__(self) -> str:
        return str(self._render("text"))

    __repr__ = __str__

    def _repr_html_(self) -> str:
        # An iframe isolates the report's styles and scripts from the notebook's.
        return (
            f'<iframe title="Evaluation" srcdoc="{escape_html(self.html())}" '
            'sandbox="allow-scripts allow-downloads" '
            'style="width: 100%; height: 40em; border: 0; resize: vertical"></iframe>'
        )


def evaluate(
    data: LabeledData,
    genres: Iterable[Any] | None = None,
    *,
    method: Names | None = None,
    settings: Settings | None = None,
    sweep: Mapping[str, Iterable[Any]] | None = None,
    model: Model | Pathname | None = None,
    protocol: Literal["auto", "folds", "hold-out", "leave-one-out", "re-substitution"] = "auto",
    folds: int | None = None,
    test_share: float | None = None,
    ignore_artists: bool = False,
    naive: bool = False,
    report: Pathname | None = None,
    force: bool = False,
    scheduler: Any = None,
    **options: Unpack[DataOptions],
) -> Evaluation:
    """Score methods, or a fitted model, on songs that were not used for training.

    data, genres: as for `train`.
    method: one or more methods, compared on the same splits; "auto" by default.
    sweep: one setting with the values to try, such as {"components": [2, 4, 8]}.
    model: score this fitted model instead.
    protocol: by default the table's split, or else its folds, or else 5 folds that keep artists together.
        `folds` or `test_share` alone selects the corresponding protocol.
    ignore_artists: allow an artist's songs on both sides of a split, which inflates the scores.
    naive: also score on random folds, to measure how much they inflate the scores.
    report: an HTML file to write. The report then also has maps of the songs.
    force: allow `report` to replace a file that genrekit did not write.
    scheduler: run the folds on a Dask cluster, given as an address, a cluster or a client.
    """
    request = _native.EvaluateRequest()
    request.methods = parse_names(method)
    request.settings = format_settings(settings)
    request.protocol = _native.ProtocolOptions(
        validate_choice("protocol", protocol, _native.Protocol.__members__),
        0 if folds is None else validate_integer("folds", folds, 2, 1000),
        validate_fraction("test_share", test_share, max_value=0.99),
        bool(ignore_artists),
        bool(naive),
    )
    if sweep is not None:
        if len(sweep) != 1:
            raise UsageError(f"sweep must have exactly one setting, not {list(sweep)}")
        request.sweep = "=".join(format_settings(sweep).popitem())
    if model is not None:
        request.model = "the model" if isinstance(model, Model) else parse_path(model)
        request.fitted = to_native_model(model)
    with ExitStack() as stack:
        call = stack.enter_context(Call(get_job_options(options)))
        request.data, store = make_dataset_request(data, genres, options)
        if model is not None and (store is not None or scheduler is not None):
            raise UsageError(
                "model cannot be combined with shards or scheduler: it is scored on files, without folds"
            )
        if store is not None:
            request.store = store
        distribute = None
        if scheduler is not None:
            from genrekit._cluster import open_fold_executor

            distribute = stack.enter_context(open_fold_executor(scheduler, options.get("progress")))
        return Evaluation(_native.evaluate(call.runner, request, make_output_file(report, force), distribute))
