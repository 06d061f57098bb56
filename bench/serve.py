"""Times each HTTP API call against the same work through the command line, both with a warm cache."""

import http.client
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from harness import (
    PROGRAM,
    Argument,
    measure_fastest_run,
    print_header,
    print_row,
    read_table,
    run_command,
    run_parts,
)

TYPICAL_SONG_COUNT = 5000


@dataclass
class Server:
    pid: int
    port: int

    def send_request(self, route: str, body: bytes | None = None) -> bytes:
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        connection.request("GET" if body is None else "POST", "/api/" + route, body)
        response = connection.getresponse()
        content = response.read()
        connection.close()
        if response.status != 200:
            raise RuntimeError(f"{route}: HTTP {response.status}, {content!r}")
        return content

    def run_task(self, route: str) -> Any:
        report = json.loads(self.send_request(route + ("&wait" if "?" in route else "?wait"), b""))[
            "library"
        ]["last_task"]
        if report and report["error"]:
            raise RuntimeError(f"{route}: {report['error']}")
        return report

    def get_cpu_seconds(self) -> float:
        return time.clock_gettime(
            ~self.pid << 3 | 2
        )  # The clock id that clock_getcpuclockid returns on Linux.

    def get_peak_megabytes(self) -> int:
        return int(Path(f"/proc/{self.pid}/status").read_text().split("VmHWM:")[1].split()[0]) // 1024


@contextmanager
def start_server(*arguments: Argument) -> Iterator[Server]:
    command: list[Argument] = [PROGRAM, "serve", "--port", "0", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        assert process.stdout
        try:
            yield Server(process.pid, int(process.stdout.readline().strip("/\n").rpartition(":")[2]))
        finally:
            process.terminate()


@contextmanager
def isolate_user_directories() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as directory:
        os.environ.update(XDG_CACHE_HOME=f"{directory}/cache", XDG_DATA_HOME=f"{directory}/data")
        yield Path(directory)


def compare_with_command(
    name: str, server: Server, function: Callable[[], object], arguments: list[Argument], repeats: int = 3
) -> None:
    times = []
    for _ in range(repeats):
        wall_seconds, cpu_seconds = time.perf_counter(), server.get_cpu_seconds()
        function()
        times.append((time.perf_counter() - wall_seconds, server.get_cpu_seconds() - cpu_seconds))
    command = (
        measure_fastest_run(PROGRAM, *arguments, "--format", "json", repeats=repeats) if arguments else None
    )
    seconds = [*min(times), *((command.wall_seconds, command.cpu_seconds) if command else ())]
    print_row(name, *[f"{1000 * value:,.0f}" for value in seconds], *([] if command else ["", ""]))


def print_timing_header(subject: str) -> None:
    print_header(subject, "API, ms", "its CPU ms", "command, ms", "its CPU ms")


def report_one_file(data: Path) -> None:
    """Uploads are never cached, so the command runs with `--no-cache`."""
    files = [
        min((data / "chord-songs").glob("*.mp3")),
        Path(read_table(data / "bodhidharma/labels.csv")[0]["path"]),
    ]
    endpoints = {
        "predict": ["predict"],
        "timeline": ["predict", "--timeline"],
        "chords": ["chords"],
        "explain": ["explain"],
    }
    print_timing_header("one file")
    with isolate_user_directories(), start_server() as server:
        for file in files:
            for route, arguments in endpoints.items():
                function = partial(server.send_request, route, file.read_bytes())
                compare_with_command(
                    f"{route}, {file.suffix}", server, function, [*arguments, file, "--no-cache"]
                )
        with ThreadPoolExecutor(50) as pool:
            send_concurrently = partial(
                pool.map, server.send_request, ["predict"] * 50, [files[0].read_bytes()] * 50
            )
            compare_with_command(
                "50 clients, .mp3",
                server,
                lambda: list(send_concurrently()),
                ["predict", *[files[0]] * 50, "--no-cache"],
                1,
            )


def measure_library(data: Path, directory: Path, count: int) -> None:
    """Uses GTZAN clips truncated to 3 s and repeated under new names, so each is analyzed only once."""
    rows = read_table(data / "gtzan/labels.csv")
    clips = [Path(row["path"]).read_bytes()[:14000] for row in rows]
    music = directory / f"music{count}"
    paths = [music / f"{index // 100:03}/{index:05}.mp3" for index in range(count)]
    for index, path in enumerate(paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(clips[index % len(clips)])
    run_command(PROGRAM, "predict", music)
    run_command(PROGRAM, "tag", music)

    print_timing_header(f"{count:,} songs")
    with start_server(music) as server:
        server.send_request("status?wait")
        compare_with_command(
            "scan and map; `predict`", server, partial(server.run_task, "scan"), ["predict", music], 1
        )
        print_row("peak memory of the scans, MB", server.get_peak_megabytes(), "", "", "")
        compare_with_command("all songs", server, partial(server.send_request, "songs"), [], 1)
        compare_with_command("map", server, partial(server.send_request, "map"), [])
        ids = {song["path"]: song["id"] for song in json.loads(server.send_request("songs"))["songs"]}
        first_id = ids[str(paths[0].relative_to(music))]
        compare_with_command(
            "similar",
            server,
            partial(server.send_request, f"songs/{first_id}/similar"),
            ["similar", paths[0], "--in", music],
            1,
        )
        compare_with_command(
            "preview tags", server, partial(server.run_task, "tags/preview"), ["tag", music], 1
        )
        body = json.dumps({"ids": [first_id], "genres": ["blues"]}).encode()
        compare_with_command("correct a label", server, partial(server.send_request, "labels", body), [])
        print_row("peak memory of all this, MB", server.get_peak_megabytes(), "", "", "")


def report_libraries(data: Path) -> None:
    with isolate_user_directories() as directory:
        for count in (TYPICAL_SONG_COUNT, 10 * TYPICAL_SONG_COUNT):
            measure_library(data, directory, count)


def report_retraining(data: Path) -> None:
    """The API's time includes predicting every song with the new model, and recomputing the map."""
    print_timing_header("400 labelled songs")
    with (
        isolate_user_directories() as directory,
        start_server(data / "emotify", "--labels", "folders") as server,
    ):
        server.send_request("status?wait")
        arguments: list[Argument] = [
            "train",
            data / "emotify",
            "--labels",
            "folders",
            "-o",
            directory / "a.model",
        ]
        run_command(PROGRAM, *arguments)  # The first run also decodes the songs, to find duplicates.
        compare_with_command("retrain", server, partial(server.run_task, "retrain"), arguments, 1)


if __name__ == "__main__":
    run_parts(__doc__, [report_one_file, report_retraining, report_libraries])
