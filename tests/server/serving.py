"""Starts `genrekit serve` and sends requests to it."""

import http.client
import json
import os
import signal
import socket
import subprocess
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("GENREKIT_PROGRAM", ROOT / "build/release/genrekit")).resolve()
MP3 = ROOT / "examples/four-on-the-floor.mp3"
MIDI = ROOT / "examples/walking-bass.mid"


def run_cli(*args: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run([PROGRAM, *args], capture_output=True, text=True, errors="replace", timeout=120)


def run_cli_json(*args: str | Path) -> list[Any]:
    return [json.loads(line) for line in run_cli(*args, "--format", "json").stdout.splitlines()]


@dataclass
class Response:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self) -> Any:
        return json.loads(self.body)


class Server:
    def __init__(self, *args: str | Path) -> None:
        port = [] if "--port" in args else ["--port", "0"]
        self.process = subprocess.Popen([PROGRAM, "serve", *args, *port], stdout=subprocess.PIPE, text=True)
        assert self.process.stdout
        with self.process.stdout as output:
            self.address = output.readline().strip()
        self.port = int(self.address.removeprefix("http://127.0.0.1:").removesuffix("/"))

    def stop(self, signal_number: int = signal.SIGTERM) -> int:
        self.process.send_signal(signal_number)
        try:
            return self.process.wait(30)
        finally:
            self.process.kill()

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)

    def request(
        self,
        method: str,
        path: str,
        body: bytes | Iterable[bytes] | None = None,
        headers: dict[str, str] | None = None,
    ) -> Response:
        connection = self.connect()
        try:
            connection.request(method, path, body, headers or {})
            raw = connection.getresponse()
            return Response(raw.status, raw.headers, raw.read())
        finally:
            connection.close()

    def send_raw(self, message: bytes) -> bytes:
        """Send raw bytes, with HOST replaced by the server's address, and return all received bytes."""
        with socket.create_connection(("127.0.0.1", self.port), timeout=30) as client:
            client.sendall(message.replace(b"HOST", b"127.0.0.1:%d" % self.port))
            client.shutdown(socket.SHUT_WR)
            return b"".join(iter(lambda: client.recv(65536), b""))

    def get(self, route: str) -> Any:
        response = self.request("GET", "/api/" + route)
        assert response.status == 200, response.body
        return response.json

    def post(self, route: str, body: bytes = b"") -> Any:
        response = self.request("POST", "/api/" + route, body)
        assert response.status == 200, response.body
        return response.json

    def get_songs(self) -> dict[str, Any]:
        """Wait until the server is idle, and return its songs by path."""
        self.get("status?wait")
        return {song["path"]: song for song in self.get("songs")["songs"]}

    def set_labels(self, paths: list[str], *genres: str) -> Any:
        songs = self.get_songs()
        return self.post(
            "labels", json.dumps({"ids": [songs[path]["id"] for path in paths], "genres": genres}).encode()
        )

    def run_task(self, route: str) -> Any:
        """Run a task, assert that it succeeds, and return the server status."""
        status = self.post(route + ("&wait" if "?" in route else "?wait"))
        assert (status["library"]["last_task"] or {}).get("error") is None, status
        return status

    def write_tags(self, scope: str = "all") -> dict[str, Any]:
        self.run_task(f"tags/preview?scope={scope}")
        self.run_task(f"tags/write?plan={self.get('tags')['number']}")
        return {song["path"]: song for song in self.get("tags")["songs"]}


Serve = Callable[..., Server]
