"""Behavior inside the user's process: imports, signals, threads, forks and PyTorch."""

import importlib.util
import os
import shutil
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from program import run_cli, run_python

import genrekit

NETWORK = {"epochs": 1, "segments": 2, "held-out": 0, "precision": "float32"}
needs_neural = pytest.mark.skipif(
    not Path(genrekit.__file__).with_name("libgenrekit_neural.so").exists(), reason="built without LibTorch"
)


def test_importing_and_predicting_load_no_heavy_package(midi: Path) -> None:
    code = """
        import sys, genrekit
        genrekit.predict(sys.argv[1])
        print({"numpy", "scipy", "pandas", "sklearn", "pyarrow", "distributed"} & sys.modules.keys())
    """
    assert run_python(code, midi) == "set()"


def test_import_error_names_missing_extra() -> None:
    code = """
        import sys, genrekit
        sys.modules["distributed"] = None
        try:
            genrekit.dask
        except ImportError as error:
            print(error)
    """
    assert "genrekit[dask]" in run_python(code)


def test_import_error_names_missing_library_package(tmp_path: Path) -> None:
    package = shutil.copytree(Path(genrekit.__file__).parent, tmp_path / "genrekit")
    (module,) = package.glob("_native*.so")
    module.write_bytes(module.read_bytes().replace(b"libsqlite3.so.0", b"libsqlite3.so.9"))
    code = """
        import sys
        sys.path.insert(0, sys.argv[1])
        try:
            import genrekit
        except ImportError as error:
            print(error)
    """
    assert run_python(code, tmp_path).endswith("(Debian: libsqlite3-9)")


def measure_interrupt_latency(work: Callable[[], object], delay: float) -> float:
    """Return the CPU time from SIGINT to the exception. The signal is sent only if the GIL is released."""
    signal_times = []

    def send_sigint() -> None:
        signal_times.append(time.process_time())
        os.kill(os.getpid(), signal.SIGINT)

    timer = threading.Timer(delay, send_sigint)
    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            work()
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, previous_handler)
    return time.process_time() - signal_times[0]


def test_sigint_cancels_analysis_and_training(audio: Path, midi: Path) -> None:
    random = np.random.default_rng(0)
    X, y = random.normal(size=(6000, 600)), random.integers(10, size=6000)
    classifier = genrekit.GenreClassifier()
    assert measure_interrupt_latency(lambda: genrekit.predict([audio] * 2000, cache=False), 0.3) < 1
    assert measure_interrupt_latency(lambda: classifier.fit(X, y), 0.7) < 1
    assert genrekit.predict(midi / "March/0.mid")[0]["genres"]


def test_sigint_cancels_nested_parallel_work(midi: Path) -> None:
    sweep = {"balance": np.linspace(0, 1, 200)}
    for delay in np.random.default_rng(1).uniform(0.01, 0.2, 10):
        assert (
            measure_interrupt_latency(
                lambda: genrekit.evaluate(midi, sweep=sweep, naive=True, threads=4), delay
            )
            < 1
        )


def test_exception_in_progress_callback_cancels_job(audio: Path) -> None:
    def raise_error(stage: str, done: int, total: int) -> None:
        raise RuntimeError(stage)

    with pytest.raises(RuntimeError, match="Analysing"):
        genrekit.predict([audio] * 2000, cache=False, progress=raise_error)


def test_concurrent_calls_match_sequential_calls(midi: Path) -> None:
    paths = sorted(midi.glob("*/*.mid"))
    with ThreadPoolExecutor(4) as pool:
        assert [records[0] for records in pool.map(genrekit.predict, paths)] == genrekit.predict(paths)


def test_forked_child_starts_worker_threads(midi: Path) -> None:
    code = """
        import multiprocessing, os, sys, genrekit
        def work(_):
            return genrekit.predict(sys.argv[1], threads=3), len(os.listdir("/proc/self/task"))
        for _ in range(5):
            expected, _ = work(0)
            with multiprocessing.get_context("fork").Pool(2) as pool:
                results = pool.map(work, range(2))
            assert all(found == expected and threads > 1 for found, threads in results), results
    """
    run_python(code, midi)


def test_arrays_use_no_file_descriptors() -> None:
    code = """
        import resource, numpy, genrekit
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
        print({record["status"] for record in genrekit.predict([numpy.ones(10)] * 100, rate=8000)})
    """
    assert run_python(code) == "{'too-short'}"


@needs_neural
def test_network_matches_cli_and_runs_in_host_process(audio: Path, tmp_path: Path) -> None:
    settings = [f"--set={key}={value}" for key, value in NETWORK.items()]
    run_cli(
        "train", audio, "--method", "lenet5", *settings, "--threads", 1, "-o", tmp_path / "expected.model"
    )
    genrekit.train(audio, method="lenet5", settings=NETWORK, threads=1).save(tmp_path / "own.model")
    assert (tmp_path / "own.model").read_bytes() == (tmp_path / "expected.model").read_bytes()
    code = """
        import contextlib, multiprocessing, os, signal, sys, genrekit
        model = genrekit.load(sys.argv[1])
        def work(_):
            return [record["genres"] for record in model.predict(sys.argv[2])]
        expected = work(0)
        assert "libtorch" not in open("/proc/self/maps").read()
        with multiprocessing.get_context("fork").Pool(2) as pool:
            assert pool.map(work, range(2)) == [expected] * 2
        assert work(0) == expected

        def parent_of(process):
            with contextlib.suppress(OSError):
                return int(open(f"/proc/{process}/stat").read().rpartition(")")[2].split()[1])
        (host,) = (int(name) for name in filter(str.isdigit, os.listdir("/proc"))
                   if parent_of(name) == os.getpid())
        os.kill(host, signal.SIGKILL)
        try:
            work(0)
        except genrekit.Unavailable:
            model = genrekit.load(sys.argv[1])
        assert work(0) == expected
        print(expected)
    """
    expected = run_cli("predict", audio / "March", "--model", tmp_path / "own.model")
    assert run_python(code, tmp_path / "own.model", audio / "March") == str(
        [record["genres"] for record in expected]
    )


@needs_neural
@pytest.mark.skipif(importlib.util.find_spec("torch") is None, reason="PyTorch is not installed")
@pytest.mark.parametrize("first", ["import torch", ""])
def test_networks_work_beside_pytorch(audio: Path, first: str) -> None:
    code = f"""
        {first}
        import sys, genrekit
        model = genrekit.train(sys.argv[1], method="lenet5", settings={NETWORK})
        import torch
        weights = torch.ones(3, requires_grad=True)
        (weights @ weights).backward()
        tone = torch.sin(torch.arange(88200) ** 1.1 / 50)
        print(weights.grad.tolist(), model.probabilities(tone, rate=22050).sum().round(3))
    """
    assert run_python(code, audio) == "[2.0, 2.0, 2.0] 1.0"


def test_error_names_missing_neural_module(audio: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("GENREKIT_NEURAL", str(audio / "nothing.so"))
    code = """
        import sys, genrekit
        try:
            genrekit.train(sys.argv[1], method="lenet5")
        except genrekit.Unavailable as error:
            print(error)
    """
    assert "needs the neural module" in run_python(code, audio)
