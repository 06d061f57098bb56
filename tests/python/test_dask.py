"""Tests with a real scheduler and two worker processes on the loopback interface."""

import os
import pickle
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import distributed
import numpy as np
import pandas as pd
import pytest
from program import omit_keys
from synthetic_music import write_midi

import genrekit


class Cluster:
    def __init__(self, scheduler: Any, directory: Path) -> None:
        self.address: str = scheduler.scheduler_address
        self.client = distributed.Client(scheduler, set_as_default=False)
        self.directory = directory
        self.workers: list[subprocess.Popen[bytes]] = []

    def start_workers(self) -> None:
        """Start workers until there are two."""
        code = (
            "import asyncio, sys, distributed\n"
            "async def work():\n"
            "    options = dict(host='127.0.0.1', nthreads=1, dashboard_address='127.0.0.1:0')\n"
            "    async with distributed.Worker(sys.argv[1], **options) as worker:\n"
            "        await worker.finished()\n"
            "asyncio.run(work())"
        )
        environment = os.environ | {
            "XDG_CACHE_HOME": str(self.directory / "cache"),
            "TMPDIR": str(self.directory),
        }
        while len(self.workers) < 2:
            self.workers.append(subprocess.Popen([sys.executable, "-c", code, self.address], env=environment))
        self.client.wait_for_workers(2, timeout=120)

    def kill_worker(self) -> None:
        worker = self.workers.pop()
        worker.kill()
        worker.wait()

    def kill_worker_at_first_result(self, stage: str, done: int, total: int) -> None:
        if stage in ("Shards", "Testing") and done == 1 < total and len(self.workers) == 2:
            self.kill_worker()


@pytest.fixture(scope="module")
def shared_cluster(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Cluster]:
    options = {
        "host": "127.0.0.1",
        "scheduler_kwargs": {"dashboard": False},
        "dashboard_address": "127.0.0.1:0",
    }
    with distributed.LocalCluster(n_workers=0, **options) as scheduler:
        cluster = Cluster(scheduler, tmp_path_factory.mktemp("workers"))
        try:
            yield cluster
        finally:
            while cluster.workers:
                cluster.kill_worker()
            cluster.client.close()


@pytest.fixture
def cluster(shared_cluster: Cluster) -> Cluster:
    shared_cluster.start_workers()
    return shared_cluster


def test_killed_worker_neither_loses_nor_duplicates_rows(
    cluster: Cluster, audio: Path, midi: Path, tmp_path: Path
) -> None:
    non_utf8_path = os.fsdecode(bytes(tmp_path) + b"/caf\xe9.mid")
    shutil.copy(midi / "March/0.mid", non_utf8_path)
    songs = [audio, non_utf8_path, tmp_path / "gone.mp3", midi, audio]
    with pytest.warns(genrekit.FileWarning, match="1 of 74 files"):
        shards = genrekit.dask.predict(
            songs,
            tmp_path / "out",
            cluster.address,
            shard_size=4,
            progress=cluster.kill_worker_at_first_result,
        )
    assert len(cluster.workers) == 1
    with pytest.warns(genrekit.FileWarning):
        expected = genrekit.predict(songs)
    assert shards.predictions() == expected
    assert list(pd.read_parquet(tmp_path / "out")["status"]) == [record["status"] for record in expected]
    assert sorted(os.listdir(tmp_path / "out")) == ["_shards.json", *map(os.path.basename, shards.files)]
    assert not (cluster.directory / "cache").exists()


def test_distributed_folds_match_local_folds(cluster: Cluster, midi: Path) -> None:
    request: dict[str, Any] = {"method": "auto,patterns,rhythm-network", "folds": 4, "naive": True, "seed": 5}
    expected = genrekit.evaluate(midi.with_suffix(".csv"), **request)
    actual = genrekit.evaluate(
        midi.with_suffix(".csv"),
        scheduler=cluster.address,
        progress=cluster.kill_worker_at_first_result,
        **request,
    )
    assert len(cluster.workers) == 1
    assert omit_keys(actual.details, "seconds") == omit_keys(expected.details, "seconds")


def test_rerun_computes_only_missing_shards(cluster: Cluster, midi: Path, tmp_path: Path) -> None:
    def run_job() -> genrekit.Shards:
        return genrekit.dask.features(midi, tmp_path, cluster.client, shard_size=5)

    first = run_job()
    untouched = os.stat(first.files[0])
    os.remove(first.files[1])
    os.truncate(first.files[3], 500)
    with pytest.raises(genrekit.Error, match="2 of 5 shards are missing"):
        genrekit.train(first)
    assert (first.written, run_job().written, run_job().written) == (5, 2, 0)
    assert os.stat(first.files[0]).st_mtime_ns == untouched.st_mtime_ns
    np.testing.assert_array_equal(first.features().values, genrekit.features(midi), strict=True)


def test_rerun_recomputes_shard_of_modified_file(cluster: Cluster, midi: Path, tmp_path: Path) -> None:
    paths = sorted(shutil.copytree(midi / "March", tmp_path / "music").iterdir())

    def run_job() -> genrekit.Shards:
        return genrekit.dask.features(paths, tmp_path / "out", cluster.client, shard_size=4, only="midi")

    run_job()
    write_midi(paths[5], "Techno", 0)
    expected = genrekit.features(paths)
    paths[0].unlink()
    shards = run_job()
    assert shards.written == 1
    np.testing.assert_array_equal(shards.features().values, expected, strict=True)


def test_concurrent_job_in_output_raises_error(cluster: Cluster, midi: Path, tmp_path: Path) -> None:
    def run_other_job(stage: str, done: int, total: int) -> None:
        genrekit.dask.predict(midi / "Techno", tmp_path, cluster.client, replace=True)

    with pytest.raises(genrekit.Error, match="another job replaced"):
        genrekit.dask.predict(midi / "March", tmp_path, cluster.client, progress=run_other_job)


def test_shards_of_another_job_are_never_reused(cluster: Cluster, midi: Path, tmp_path: Path) -> None:
    paths = sorted(midi.glob("*/*.mid"))
    one, other = (genrekit.train(midi, method=method) for method in ("auto", "rhythm-network"))

    def run_job(songs: list[Path], model: genrekit.Model, replace: bool = False) -> genrekit.Shards:
        return genrekit.dask.predict(
            songs, tmp_path, cluster.client, model=model, shard_size=4, replace=replace
        )

    first = run_job(paths[:12], one)
    for songs, model in ((paths[:12], other), (paths[1:13], one), (paths[:8], one)):
        with pytest.raises(genrekit.Error, match="replace=True"):
            run_job(songs, model)
    with pytest.raises(genrekit.Error, match="replace=True"):
        genrekit.dask.features(paths[:12], tmp_path, cluster.client, shard_size=4)
    assert genrekit.Shards(tmp_path).predictions() == first.predictions() == one.predict(paths[:12])
    assert run_job(paths, one).written == 3
    assert run_job(paths[:8], other, replace=True).predictions() == other.predict(paths[:8])
    assert len(pd.read_parquet(tmp_path)) == 8
    with pytest.raises(genrekit.UsageError, match="contains other files"):
        genrekit.dask.predict(paths, midi, cluster.client)


def test_sections_round_trip_through_parquet(cluster: Cluster, audio: Path, tmp_path: Path) -> None:
    shards = genrekit.dask.predict(audio / "March", tmp_path, cluster.client, timeline=True, top=2)
    assert shards.predictions() == genrekit.predict(audio / "March", timeline=True, top=2)


def test_retry_errors_recomputes_shards_with_errors(cluster: Cluster, midi: Path, tmp_path: Path) -> None:
    songs = [midi / "March", tmp_path / "late.mid"]
    with pytest.warns(genrekit.FileWarning):
        genrekit.dask.predict(songs, tmp_path / "out", cluster.client, shard_size=4)
    write_midi(tmp_path / "late.mid", "March", 9)
    shards = genrekit.dask.predict(songs, tmp_path / "out", cluster.client, shard_size=4, retry_errors=True)
    assert (shards.written, shards.predictions()) == (1, genrekit.predict(songs))


@pytest.mark.parametrize(
    ("kind", "method"), [("midi", "auto"), ("midi", "patterns"), ("audio", "timbre-knn")]
)
def test_training_on_shards_matches_training_on_files(
    cluster: Cluster, request: pytest.FixtureRequest, tmp_path: Path, kind: str, method: str
) -> None:
    music = shutil.copytree(request.getfixturevalue(kind), tmp_path / "music")
    if kind == "midi":
        write_midi(music / "March/copy.mid", "March", 0, key=1)
    frame = pd.DataFrame(
        {"path": path, "genre": path.parent.name} for path in sorted(music.glob("*/*"), reverse=True)
    )
    expected = genrekit.train(frame, method=method), genrekit.evaluate(frame, method=method, folds=3)
    assert expected[1].details["groups"] < len(frame)  # By a near duplicate, or by artist tags.
    shards = genrekit.dask.features(frame, tmp_path / "out", cluster.client, method=method, shard_size=7)
    shutil.rmtree(music)
    for model in (
        genrekit.train(shards, method=method),
        genrekit.train(tmp_path / "out", method=method),
        genrekit.train(shards, frame["genre"], method=method),
        genrekit.train(frame, shards=shards, method=method),
    ):
        assert pickle.dumps(model) == pickle.dumps(expected[0])
    actual = genrekit.evaluate(shards, method=method, folds=3, scheduler=cluster.client)
    assert omit_keys(actual.details, "seconds", "run") == omit_keys(expected[1].details, "seconds", "run")


def test_shards_record_extractor_version(cluster: Cluster, audio: Path, tmp_path: Path) -> None:
    shards = genrekit.dask.features(audio, tmp_path, cluster.client, features="mfcc", shard_size=10)
    actual, expected = shards.features(), genrekit.extract(audio, "mfcc")
    assert actual.to_pandas().equals(expected.to_pandas())
    assert shards.version.encode() in shards.to_arrow().schema.metadata[b"genrekit"]
    with pytest.raises(
        genrekit.Error, match=r"contain the features 'audio mfcc \d+ .* needs 'audio auto \d+"
    ):
        genrekit.train(shards)
    with pytest.raises(genrekit.Error, match="another version"):
        genrekit.dask.features(
            audio, tmp_path, cluster.client, features="mfcc", settings={"hop": 256}, shard_size=10
        )


def test_table_keeps_unlabeled_rows(cluster: Cluster, midi: Path, tmp_path: Path) -> None:
    paths = sorted(map(str, midi.glob("*/*.mid")))[:4]
    pd.DataFrame({"path": paths, "genre": ["a", None, None, "b"]}).to_csv(tmp_path / "some.csv", sep=";")
    pd.DataFrame({"Filename": paths}).to_csv(tmp_path / "none.csv", index=False)
    for name in ("some", "none"):
        table = tmp_path / f"{name}.csv"
        assert genrekit.dask.predict(table, tmp_path / name, cluster.client).paths() == paths
        np.testing.assert_array_equal(genrekit.features(table), genrekit.features(paths))


def test_shards_store_artist_and_split_columns(cluster: Cluster, midi: Path, tmp_path: Path) -> None:
    frame = pd.read_csv(midi.with_suffix(".csv"))
    frame = frame.assign(
        path=[midi.parent / path for path in frame["path"]], split=["train"] * 21 + ["test"] * 3
    )
    frame.to_csv(table := tmp_path / "table.csv")
    expected = pickle.dumps(genrekit.train(table))
    shards = genrekit.dask.features(table, tmp_path / "out", cluster.client)
    bare = genrekit.dask.features(frame.drop(columns="genre"), tmp_path / "bare", cluster.client)
    table.unlink()
    assert pickle.dumps(genrekit.train(shards)) == expected
    assert pickle.dumps(genrekit.train(bare, frame["genre"])) == expected

    manifest = tmp_path / "out/_shards.json"
    manifest.write_text(manifest.read_text().replace("identity ", "identity 1"))
    with pytest.raises(genrekit.Error, match="fingerprints have another version"):
        genrekit.train(tmp_path / "out")
