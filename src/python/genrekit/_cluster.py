"""Connecting to a Dask cluster, and running evaluation folds on it."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any, TypeAlias

from genrekit import _native
from genrekit._call import Call, report_message
from genrekit._errors import Error, import_optional

distributed = import_optional("distributed", "dask")

Progress: TypeAlias = Callable[[str, int, int], object] | None
MAX_ATTEMPTS = 4


@contextmanager
def connect_client(scheduler: Any) -> Iterator[Any]:
    """Yield a client for an address or a cluster. An existing client is yielded as is, and stays open."""
    if isinstance(scheduler, distributed.Client):
        yield scheduler
        return
    if scheduler is None:  # Dask would start a local cluster.
        raise TypeError("scheduler must be an address, a cluster or a client, not None")
    try:
        client = distributed.Client(scheduler, set_as_default=False)
    except OSError as error:
        raise Error(f"{scheduler}: cannot connect to the Dask scheduler: {error}") from None
    with client:
        yield client


def require_same_version(worker_version: str, caller_version: str) -> None:
    if worker_version != caller_version:
        raise Error(
            f"a worker has version '{worker_version}', expected '{caller_version}'; "
            "install the same genrekit on every machine"
        )


def raise_trim_threshold() -> None:
    """Raise glibc's trim threshold: at Dask's 64 kB, page faults add 50% to the run time."""
    if os.environ.get("MALLOC_TRIM_THRESHOLD_") == "65536":
        trim_threshold, mmap_threshold = -1, -3
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(trim_threshold, 64 << 20)  # The upper limit of glibc's dynamic threshold.
        mallopt(mmap_threshold, 32 << 20)


def _run_fold(version: str, training_set: bytes, fold: bytes) -> tuple[bytes, list[str]]:
    """Run one fold on a worker. Return its result and the messages for the caller to report."""
    require_same_version(_native.version, version)
    raise_trim_threshold()
    runner = Call({"threads": distributed.get_worker().state.nthreads, "cache": False}).runner
    return _native.run_fold(runner, training_set, fold), [text for _, text in runner.messages()]


def _distribute_folds(
    client: Any, training_set: bytes, folds: list[bytes], progress: Progress
) -> list[bytes]:
    results: dict[int, bytes] = {}
    # Scattered data is lost with the workers that hold it, and the scheduler cannot recreate it.
    for _ in range(MAX_ATTEMPTS):
        client.wait_for_workers(1)
        (shared,) = client.scatter([training_set], broadcast=True, hash=False)
        pending = {
            client.submit(_run_fold, _native.version, shared, fold, pure=False): index
            for index, fold in enumerate(folds)
            if index not in results
        }
        try:
            for future in distributed.as_completed(pending, loop=client.loop):
                try:
                    results[pending[future]], notes = future.result()
                except (CancelledError, distributed.KilledWorker):
                    continue
                for note in notes:
                    report_message(note)
                if progress is not None:
                    progress("Testing", len(results), len(folds))
        finally:
            client.cancel([shared, *pending])
        if len(results) == len(folds):
            return [results[index] for index in range(len(folds))]
    raise Error(
        f"the workers died {MAX_ATTEMPTS} times on {len(folds) - len(results)} folds; increase their memory"
    )


@contextmanager
def open_fold_executor(
    scheduler: Any, progress: Progress
) -> Iterator[Callable[[bytes, list[bytes]], list[bytes]]]:
    """Yield the function that the native library calls to run its folds."""
    with connect_client(scheduler) as client:
        yield lambda training_set, folds: _distribute_folds(client, training_set, folds, progress)
