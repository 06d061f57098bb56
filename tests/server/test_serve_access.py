"""Only the account that started the server can use it or read the files that it saves."""

import json
import os
import signal
import socket
import stat
from pathlib import Path

import pytest
from serving import Serve, Server

OTHER_UID = 54321
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can create another account's socket")


def connect_as(uid: int, server: Server, family: int = socket.AF_INET) -> socket.socket:
    """A socket belongs to the effective user ID that created it."""
    original_uid = os.geteuid()
    os.seteuid(uid)
    try:
        client = socket.socket(family)
    finally:
        os.seteuid(original_uid)
    client.settimeout(30)
    client.connect(("127.0.0.1" if family == socket.AF_INET else "::ffff:127.0.0.1", server.port))
    return client


def format_request(server: Server, method: str, path: str, body: str = "") -> bytes:
    headers = f"Host: 127.0.0.1:{server.port}\r\nContent-Length: {len(body)}\r\nConnection: close"
    return f"{method} {path} HTTP/1.1\r\n{headers}\r\n\r\n{body}".encode()


def send_as(uid: int, server: Server, family: int, request: bytes) -> bytes:
    with connect_as(uid, server, family) as client, client.makefile("rb") as response:
        client.sendall(request)
        return response.read()


@needs_root
@pytest.mark.parametrize("family", [socket.AF_INET, socket.AF_INET6])
def test_other_account_gets_403_on_every_route(serve: Serve, library: Path, family: int) -> None:
    server = serve(library)
    songs = server.get_songs()
    song_id = songs["new/club0.wav"]["id"]
    get_routes = ["status", "songs", "map", "tags", f"songs/{song_id}", f"songs/{song_id}/file", "unknown"]
    post_routes = ["labels", "scan", "retrain", "tags/preview", "tags/write?plan=1", "tags/undo", "predict"]
    body = json.dumps({"ids": [song_id], "genres": ["Jazz"]})
    for request in [
        *(format_request(server, "GET", path) for path in ["/", "/main.js"]),
        *(format_request(server, "GET", f"/api/{route}") for route in get_routes),
        *(format_request(server, "POST", f"/api/{route}", body) for route in post_routes),
    ]:
        response = send_as(OTHER_UID, server, family, request)
        assert response.startswith(b"HTTP/1.1 403"), request
        assert b"uid 54321 is not the account that started this server" in response
    assert server.get_songs() == songs
    assert b"club0.wav" in send_as(0, server, family, format_request(server, "GET", "/api/songs"))


@needs_root
def test_closed_client_socket_is_not_attributed_to_root(serve: Serve, library: Path) -> None:
    server = serve(library)
    songs = server.get_songs()
    server.process.send_signal(signal.SIGSTOP)
    os.waitpid(server.process.pid, os.WUNTRACED)
    with connect_as(OTHER_UID, server) as client:
        client.sendall(format_request(server, "POST", "/api/scan"))
    server.process.send_signal(signal.SIGCONT)
    assert server.get_songs() == songs
    assert server.get("status?wait")["library"]["last_scan"]["number"] == 1


def test_corrections_and_saved_models_are_private(serve: Serve, library: Path, tmp_path: Path) -> None:
    data_directory = tmp_path / "data/genrekit"
    data_directory.mkdir(parents=True)
    data_directory.chmod(0o755)
    server = serve(library)
    server.set_labels(["new/club0.wav"], "Club")
    model = Path(server.run_task("retrain")["models"]["audio"]["file"])
    paths = [data_directory, data_directory / "library.sqlite", model]
    assert [stat.S_IMODE(path.stat().st_mode) for path in paths] == [0o700, 0o600, 0o600]
