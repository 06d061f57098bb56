"""The HTTP layer: origin checks, limits, error statuses, startup and shutdown."""

import gzip
import random
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from serving import MIDI, MP3, Serve, run_cli


def test_listens_only_on_loopback(serve: Serve) -> None:
    port = f":{serve().port:04X}"
    rows = [
        line.split() for table in Path("/proc/net").glob("tcp*") for line in table.read_text().splitlines()
    ]
    assert [row[1] for row in rows if row[1].endswith(port) and row[3] == "0A"] == ["0100007F" + port]


def test_rejects_port_in_use_and_rebinds_after_exit(serve: Serve) -> None:
    first = serve()
    first.get("status")
    second = run_cli("serve", "--port", str(first.port))
    assert (second.returncode, second.stdout) == (1, "")
    assert "in use" in second.stderr
    assert first.stop() == 0
    assert serve("--port", str(first.port)).port == first.port


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_exits_promptly_with_open_connections(serve: Serve, library: Path, signal_number: int) -> None:
    server = serve(library, "--no-cache")
    idle, partial_upload = server.connect(), server.connect()
    idle.request("GET", "/")
    idle.getresponse().read()
    partial_upload.request("POST", "/api/predict", b"abc", {"Content-Length": "1000"})
    start_time = time.monotonic()
    assert server.stop(signal_number) == 0
    assert time.monotonic() - start_time < 10


def test_reports_invalid_arguments(tmp_path: Path) -> None:
    for argument, message in [(f"{tmp_path}/none", "is not a directory"), (f"--model={MIDI}", "model")]:
        result = run_cli("serve", "--port", "0", argument)
        assert (result.returncode, result.stdout) == (1, "")
        assert message in result.stderr


def test_rejects_cross_site_requests(serve: Serve) -> None:
    server = serve()
    host = f"127.0.0.1:{server.port}"
    for headers, status in [
        ({}, 200),
        ({"Host": f"LOCALHOST:{server.port}"}, 200),
        ({"Origin": f"http://{host}", "Sec-Fetch-Site": "same-origin", "Referer": f"http://{host}/"}, 200),
        ({"Host": f"other.example:{server.port}"}, 403),
        ({"Host": f"localhost.other.example:{server.port}"}, 403),
        ({"Host": "localhost:1"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": f"http://{host}.other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Referer": "http://other.example/"}, 403),
    ]:
        assert server.request("GET", "/api/status", None, headers).status == status, headers
        assert server.request("POST", "/api/outline", MIDI.read_bytes(), headers).status == status, headers
    assert server.send_raw(b"GET / HTTP/1.0\r\n\r\n").startswith(b"HTTP/1.1 403")
    for destination, status in [("document", 200), ("iframe", 403)]:
        assert (
            server.request(
                "GET", "/", None, {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": destination}
            ).status
            == status
        )


def test_unread_body_is_not_parsed_as_request(serve: Serve) -> None:
    server = serve()
    inner = b"GET /api/status HTTP/1.1\r\nHost: 127.0.0.1:%d\r\n\r\n" % server.port
    assert server.send_raw(inner * 2).count(b"largest_upload") == 2
    for start in [
        b"POST /api/predict HTTP/1.1\r\nOrigin: null",
        b"POST /api/none HTTP/1.1",
        b"GET /icon.svg HTTP/1.1",
    ]:
        received = server.send_raw(
            start + b"\r\nHost: HOST\r\nContent-Length: %d\r\n\r\n" % len(inner) + inner
        )
        assert received.count(b"HTTP/1.1 ") == 1


def test_content_security_policy_blocks_external_resources(serve: Serve) -> None:
    server = serve()
    for path in ["/", "/api/status", "/none"]:
        headers = server.request("GET", path).headers
        assert "default-src 'none'" in headers["Content-Security-Policy"]
        assert "unsafe" not in headers["Content-Security-Policy"]
        assert headers["X-Content-Type-Options"] == "nosniff"


def test_limits_body_size_for_every_encoding(serve: Serve, library: Path) -> None:
    server = serve(library, "--max-upload", "1")
    limit = 1 << 20
    assert server.request("POST", "/api/predict", bytes(limit)).status == 422
    for route in ["/api/predict", "/api/chords", "/api/labels"]:
        assert server.request("POST", route, bytes(limit + 1)).status == 413
        assert server.request("POST", route, (bytes(limit // 4) for _ in range(5))).status == 413
        assert (
            server.request(
                "POST", route, gzip.compress(bytes(9 * limit)), {"Content-Encoding": "gzip"}
            ).status
            == 415
        )
    start = b"POST /api/predict HTTP/1.1\r\nHost: HOST\r\nExpect: 100-continue\r\nContent-Length: "
    assert server.send_raw(start + b"99999999999\r\n\r\n").startswith(b"HTTP/1.1 413")
    assert server.send_raw(start + b"3\r\n\r\nabc").startswith(b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 422")
    assert server.send_raw(start + b"-3\r\n\r\nabc").startswith(b"HTTP/1.1 400")
    assert server.send_raw(b"GET / HTTP/1.1\r\nHost: HOST\r\n" + b"A: b\r\n" * 50000 + b"\r\n").startswith(
        b"HTTP/1.1 400"
    )


def test_handles_corrupt_uploads(serve: Serve) -> None:
    server = serve()
    rng = random.Random(1)
    midi_bytes = MIDI.read_bytes()
    corrupt = bytes(
        rng.randrange(256) if i > 22 and rng.random() < 0.05 else byte for i, byte in enumerate(midi_bytes)
    )
    for route in ["predict", "timeline", "chords", "sheet", "explain", "outline", "wav"]:
        for body in [b"", b"not music", rng.randbytes(3000), midi_bytes[:10]]:
            response = server.request("POST", f"/api/{route}", body)
            assert response.status == 422, (route, body[:10])
            assert b"/proc" not in response.body
            assert response.json.get("error") or response.json["message"]
        for body in [corrupt, midi_bytes[:300], MP3.read_bytes()[:5000]]:
            assert server.request("POST", f"/api/{route}", body).status in (200, 422)
    assert b" 400 " in server.send_raw(
        b"POST /api/predict HTTP/1.1\r\nHost: HOST\r\nContent-Length: 999\r\n\r\nabc"
    )
    assert b" 400 " in server.send_raw(rng.randbytes(500) + b"\r\n")
    form = {"Content-Type": "multipart/form-data; boundary=x"}
    assert "--data-binary" in server.request("POST", "/api/predict", b"--x--", form).json["error"]
    assert server.post("predict", midi_bytes)["genres"]


@pytest.mark.parametrize("threads", ["1", "3"])
def test_serves_concurrent_clients_despite_idle_connections(serve: Serve, threads: str) -> None:
    server = serve("--threads", threads, "--max-upload", "1")
    expected = server.post("predict", MIDI.read_bytes())
    idle = [socket.create_connection(("127.0.0.1", server.port)) for _ in range(60)]

    def request_prediction(number: int) -> object:
        body = MIDI.read_bytes()
        return server.request(
            "POST", "/api/predict", body if number % 2 else iter([body[:99], body[99:]])
        ).json

    start_time = time.monotonic()
    with ThreadPoolExecutor(50) as pool:
        assert list(pool.map(request_prediction, range(100))) == [expected] * 100
    assert time.monotonic() - start_time < 14  # Idle connections time out after 15 s.
    for connection in idle:
        connection.close()


def test_reports_invalid_routes_and_parameters(serve: Serve) -> None:
    server = serve()
    for method, path, status in [
        ("GET", "/api/predict", 405),
        ("POST", "/api/status", 405),
        ("DELETE", "/api/status", 405),
        ("GET", "/api/none", 404),
        ("POST", "/api/" + "x" * 5000, 404),
        ("GET", "/api/songs", 404),
        ("POST", "/api/predict?top=0", 400),
        ("POST", "/api/explain?genre=none", 400),
    ]:
        response = server.request(method, path, MIDI.read_bytes() if method == "POST" else None)
        assert (response.status, list(response.json)) == (status, ["error"]), path


def test_serves_ranges(serve: Serve, library: Path) -> None:
    server = serve(library)
    content = (library / "new/club0.wav").read_bytes()
    size = len(content)
    route = f"/api/songs/{server.get_songs()['new/club0.wav']['id']}/file"
    assert server.request("GET", route).body == content
    for byte_range, first, end in [
        ("0-", 0, size),
        ("10-19", 10, 20),
        ("-7", size - 7, size),
        ("5-99999999", 5, size),
    ]:
        response = server.request("GET", route, None, {"Range": f"bytes={byte_range}"})
        assert (response.status, response.body) == (206, content[first:end])
        assert response.headers["Content-Range"] == f"bytes {first}-{end - 1}/{size}"
    assert server.request("GET", route, None, {"Range": f"bytes={size}-"}).status == 416
    assert server.request("GET", "/api/status", None, {"Range": "bytes=900000-"}).json["library"]
