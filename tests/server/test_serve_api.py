"""Compares the API's responses with the command line's output and the files on disk."""

import array
import base64
import json
import math
import os
import random
import shutil
import signal
from pathlib import Path

import pytest
from serving import MIDI, MP3, Serve, run_cli, run_cli_json
from synthetic_music import RATE, read_genre_tag, synthesize_samples, write_sun_audio, write_wave


def read_files(directory: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


@pytest.mark.parametrize("file", [MP3, MIDI])
def test_upload_response_matches_cli(serve: Serve, file: Path) -> None:
    server = serve()
    for endpoint in ["predict", "chords", "explain"]:
        [cli_output] = run_cli_json(endpoint, file)
        assert server.post(f"{endpoint}?name=song", file.read_bytes()) == cli_output | {"path": "song"}
    [cli_output] = run_cli_json("predict", "--timeline", file)
    assert server.post("timeline", file.read_bytes())["sections"] == cli_output["sections"]
    assert len(server.post("predict?top=2", file.read_bytes())["genres"]) == 2


def test_outline_wav_and_sheet_endpoints(serve: Serve, tmp_path: Path) -> None:
    server = serve()
    tone = array.array("h", [int(16384 * math.sin(0.3 * i)) for i in range(RATE)])
    body = write_sun_audio(tmp_path / "a.au", tone * 30 + array.array("h", [0]) * (30 * RATE)).read_bytes()
    outline = server.post("outline", body)
    levels = outline["levels"]
    assert outline["duration"] == pytest.approx(60)
    assert 1024 <= len(levels) <= 2048
    assert levels[: len(levels) // 2 - 1] == pytest.approx(
        [0.5 / math.sqrt(2)] * (len(levels) // 2 - 1), abs=0.01
    )
    assert not any(levels[len(levels) // 2 + 1 :])

    converted = server.request("POST", "/api/wav", body).body
    assert len(converted) == pytest.approx(60 * 44100 * 4, abs=1000)
    assert server.post("outline", converted)["levels"][100] > 0.2

    midi_outline = server.post("outline", MIDI.read_bytes())
    assert max(start + length for start, length, *_ in midi_outline["notes"]) == pytest.approx(
        midi_outline["duration"], abs=0.001
    )
    sheet = server.post("sheet", write_wave(tmp_path / "a.wav", synthesize_samples("harp", 0)).read_bytes())
    assert [chord["chord"] for chord in sheet["chords"]][:4] == ["C", "Am", "F", "G"]


def test_scans_a_library(serve: Serve, library: Path) -> None:
    (library / "broken.mp3").write_text("not music")
    server = serve(library)
    songs = server.get_songs()
    for cli_output in run_cli_json("predict", library):
        song = songs.pop(os.path.relpath(cli_output["path"], library))
        assert song["status"] == cli_output["status"]
        assert [genre["label"] for genre in song["genres"]] == [
            genre["label"] for genre in cli_output["genres"]
        ][:5]
    assert not songs
    song = server.get_songs()["tagged/harp03.wav"]
    assert (song["label"], song["artist"], song["kind"]) == (["Harp"], "harp act 3", "audio")

    similar = server.get(f"songs/{song['id']}/similar?top=5")["songs"]
    cli_output = run_cli_json("similar", library / song["path"], "--in", library, "--top", "5")
    assert [str(library / other["path"]) for other in similar] == [other["path"] for other in cli_output]

    audio_map = server.get("map")["maps"]["audio"]
    style = {song["id"]: "club" in path for path, song in server.get_songs().items()}
    coordinates = dict(zip(audio_map["ids"], zip(audio_map["x"], audio_map["y"], strict=True), strict=True))
    assert len(coordinates) == 28
    for one, point in coordinates.items():
        nearest = min(coordinates.keys() - {one}, key=lambda other: math.dist(point, coordinates[other]))  # noqa: B023
        assert style[nearest] == style[one]


def test_map_excludes_songs_without_prediction(serve: Serve, library: Path) -> None:
    rng = random.Random(0)
    write_wave(library / "hiss.wav", array.array("h", [rng.randint(-9000, 9000) for _ in range(8 * RATE)]))
    write_wave(library / "quiet.wav", array.array("h", [0]) * (8 * RATE))
    server = serve(library)
    status = server.run_task("retrain")
    songs = server.get_songs()
    assert [songs[name]["status"] for name in ("hiss.wav", "quiet.wav")] == ["not-music", "silent"]
    assert status["library"]["last_scan"]["error"] is None
    assert len(server.get("map")["maps"]["audio"]["ids"]) == 28
    assert server.request("GET", f"/api/songs/{songs['hiss.wav']['id']}/similar").status == 422


def test_rescan_analyzes_replaced_file(serve: Serve, library: Path) -> None:
    server = serve(library)
    before = server.get_songs()
    server.set_labels(["new/club0.wav"], "Mine")
    shutil.copy(library / "new/harp0.wav", library / "new/club0.wav")
    server.run_task("scan")
    after = server.get_songs()
    assert after["new/club0.wav"]["genres"] == before["new/harp0.wav"]["genres"]
    assert "label" not in after["new/club0.wav"]
    assert after["new/club1.wav"]["genres"] == before["new/club1.wav"]["genres"]
    assert len(server.get("map")["maps"]["audio"]["ids"]) == 28


def test_paginates_changes(serve: Serve, library: Path) -> None:
    server = serve(library)
    songs = server.get_songs()
    first = server.get("songs?limit=20")
    rest = server.get(f"songs?limit=20&since={first['revision']}")
    assert (first["more"], rest["more"]) == (True, False)
    assert {song["path"]: song for song in first["songs"] + rest["songs"]} == songs
    server.set_labels(["tune.mid"], "Swing")
    assert [song["path"] for song in server.get(f"songs?since={rest['revision']}")["songs"]] == ["tune.mid"]
    (library / "tune.mid").unlink()
    assert server.run_task("scan")["library"]["generation"] != first["generation"]
    assert "tune.mid" not in server.get_songs()


def test_files_outside_root_are_not_served_or_tagged(serve: Serve, library: Path, tmp_path: Path) -> None:
    outside = write_wave(tmp_path / "Music too/outside.wav", synthesize_samples("club", 7))
    before = outside.read_bytes()
    (library / "link.wav").symlink_to(outside)
    (library / "linked").symlink_to(outside.parent)
    (library / "inner.wav").symlink_to("new/club0.wav")
    server = serve(library)
    songs = server.get_songs()
    assert len(songs) == 29
    assert "2 files" in server.get("status")["library"]["last_scan"]["notes"][0]
    for path in [
        "/../Music%20too/outside.wav",
        "/%2e%2e/outside.wav",
        "/link.wav",
        "/api/songs/../link.wav",
        "/api/songs/",
    ]:
        assert server.request("GET", path).status == 404

    server.set_labels(["new/club0.wav"], "Mine")
    server.run_task("tags/preview?scope=corrections")
    (library / "new/club0.wav").unlink()
    (library / "new/club0.wav").symlink_to(outside)
    for endpoint in ["file", "wav", "predict", "outline"]:
        assert server.request("GET", f"/api/songs/{songs['new/club0.wav']['id']}/{endpoint}").status == 404
    server.run_task(f"tags/write?plan={server.get('tags')['number']}")
    assert [song["outcome"] for song in server.get("tags")["songs"]] == ["left-alone"]
    assert outside.read_bytes() == before


def test_corrections_persist_after_kill_and_move_without_modifying_files(
    serve: Serve, library: Path, tmp_path: Path
) -> None:
    before = read_files(library)
    server = serve(library)
    server.set_labels(["new/club0.wav", "tagged/harp00.wav"], "Rock>Punk", " club ")
    server.set_labels(["tagged/harp00.wav"])
    server.stop(signal.SIGKILL)
    assert read_files(library) == before

    moved = library.rename(tmp_path / "Elsewhere")
    (moved / "new/club0.wav").rename(moved / "renamed.wav")
    songs = serve(moved, "--no-cache").get_songs()
    assert {path: song["label"] for path, song in songs.items() if song.get("corrected")} == {
        "renamed.wav": ["Rock > Punk", "Club"]
    }
    assert songs["tagged/harp00.wav"]["label"] == ["Harp"]


def test_stored_corrections_still_open(serve: Serve, tmp_path: Path) -> None:
    (tmp_path / "data/genrekit").mkdir(parents=True)
    shutil.copy(
        Path(__file__).with_name("stored") / "library-1.sqlite", tmp_path / "data/genrekit/library.sqlite"
    )
    songs = serve(MP3.parent).get_songs()
    assert (songs[MP3.name]["label"], songs[MIDI.name]["label"]) == (["Dance > House"], ["Jazz", "Swing"])


def test_invalid_correction_changes_nothing(serve: Serve, library: Path) -> None:
    server = serve(library)
    songs = server.get_songs()
    good = songs["tune.mid"]["id"]
    for body, status in [
        ("[" * 100000, 400),
        (json.dumps({"ids": good, "genres": ["a"]}), 400),
        (json.dumps({"ids": [good], "genres": [" "]}), 400),
        (json.dumps({"ids": [good], "genres": ["a" * 201]}), 400),
        (json.dumps({"ids": [good, "0" * 16], "genres": ["a"]}), 404),
    ]:
        assert server.request("POST", "/api/labels", body.encode()).status == status
    assert server.get_songs() == songs


def test_supports_non_utf8_paths(serve: Serve, tmp_path: Path) -> None:
    name = b"caf\xe9 <b>.wav"
    file = write_wave(tmp_path / "odd" / os.fsdecode(name), synthesize_samples("harp", 1))
    server = serve(file.parent)
    [song] = server.get_songs().values()
    assert base64.b64decode(song["path_base64"]) == name
    assert server.request("GET", f"/api/songs/{song['id']}/file").body == file.read_bytes()
    server.set_labels([song["path"]], "<script>é")
    server.write_tags()
    assert read_genre_tag(file) == ["<script>é"]


def test_retraining_saves_a_new_model_each_time_and_keeps_using_it(
    serve: Serve, library: Path, tmp_path: Path
) -> None:
    given = tmp_path / "given.model"
    assert run_cli("train", library / "tagged", "-o", given).returncode == 0
    before = given.read_bytes()
    server = serve(library, "--model", given)
    server.set_labels([f"tagged/harp{seed:02}.wav" for seed in range(12)], "Strings")
    first, second = (server.run_task("retrain")["models"]["audio"] for _ in range(2))
    assert (second["genres"], second["songs"]) == (["Club", "Strings"], 24)
    assert len({first["file"], second["file"], str(given)}) == 3
    assert given.read_bytes() == before
    assert server.get_songs()["new/harp0.wav"]["genres"][0]["label"] == "Strings"
    assert server.post("explain", (library / "new/harp0.wav").read_bytes())["genre"] == "Strings"
    assert (
        run_cli_json("predict", library / "new/harp0.wav", "-m", second["file"])[0]["genres"][0]["label"]
        == "Strings"
    )
    assert serve(library).get("status")["models"]["audio"] == second


def test_retraining_does_not_overwrite_non_model_output(serve: Serve, library: Path, tmp_path: Path) -> None:
    output = tmp_path / "mine.model"
    output.write_text("my notes")
    server = serve(library, "--output", output)
    assert "genrekit did not write it" in server.post("retrain?wait")["library"]["last_task"]["error"]
    assert output.read_text() == "my notes"
    assert (
        "no MIDI file has a label" in server.post("retrain?kind=midi&wait")["library"]["last_task"]["error"]
    )
    output.unlink()
    assert server.run_task("retrain")["models"]["audio"]["file"] == str(output)


@pytest.mark.parametrize("name", ["Music", "Moved"])
def test_retraining_during_scan_uses_all_labels(serve: Serve, library: Path, name: str) -> None:
    first = serve(library)
    first.set_labels(["new/harp0.wav", "new/harp1.wav"], "Harp")
    first.stop()
    server = serve(library.rename(library.with_name(name)), "--no-cache", "--threads", "1")
    assert server.run_task("retrain")["models"]["audio"]["songs"] == 26
    assert all(song["genres"] for song in server.get_songs().values())


def test_marks_disputed_label(serve: Serve, library: Path) -> None:
    server = serve(library)
    server.run_task("retrain")
    assert server.set_labels(["new/harp0.wav"], "Club")["songs"][0]["disputed"]
    assert "disputed" not in server.set_labels(["new/harp0.wav"], "Harp")["songs"][0]


def test_reads_labels_from_directories(serve: Serve, library: Path) -> None:
    (library / "tune.mid").unlink()
    assert serve(library, "--labels", "folders").get_songs()["new/club0.wav"]["label"] == ["new"]


def test_tags_are_previewed_written_and_undone(serve: Serve, library: Path) -> None:
    shutil.copy(library / "new/harp1.wav", library / "copy.wav")
    os.link(library / "copy.wav", library / "hard.wav")
    before = read_files(library)
    server = serve(library)
    server.run_task("retrain")
    server.set_labels(["tagged/club00.wav"], "Techno")
    server.run_task("tags/preview")
    preview = server.get("tags")
    expected = {f"new/{style}{seed}.wav": [style.title()] for style in ("club", "harp") for seed in (0, 1)}
    expected["tagged/club00.wav"] = ["Techno"]
    assert {
        song["path"]: song["after"] for song in preview["songs"] if song["outcome"] == "would-write"
    } == expected
    assert {song["path"] for song in preview["songs"] if song["outcome"] == "left-alone"} == {
        "copy.wav",
        "hard.wav",
    }

    server.set_labels(["tune.mid"], "Swing")
    assert server.request("POST", f"/api/tags/write?plan={preview['number']}").status == 409
    assert read_files(library) == before

    assert server.write_tags().keys() == expected.keys()
    assert {path: read_genre_tag(library / path) for path in expected} == expected
    assert sum(before[path] != now for path, now in read_files(library).items()) == len(expected)
    song = server.get_songs()["new/club0.wav"]
    assert song["tag_is_ours"] and "label" not in song
    assert (
        server.run_task("retrain")["models"]["audio"]["songs"] == 23
    )  # Excludes model tags and the single Techno.

    server.run_task("tags/undo")
    assert [song["outcome"] for song in server.get("tags")["songs"]] == ["restored"] * len(expected)
    assert (read_genre_tag(library / "new/club0.wav"), read_genre_tag(library / "tagged/club00.wav")) == (
        [],
        ["Club"],
    )
    assert "tag" not in server.get_songs()["new/club0.wav"]


def test_matching_correction_confirms_model_tag(serve: Serve, library: Path) -> None:
    server = serve(library)
    server.run_task("retrain")
    server.write_tags()
    server.set_labels(["new/club0.wav"], "Club")
    assert server.write_tags()["new/club0.wav"]["outcome"] == "confirmed"
    assert server.write_tags() == {}
    server.run_task("tags/undo")
    assert (read_genre_tag(library / "new/club0.wav"), read_genre_tag(library / "new/club1.wav")) == (
        ["Club"],
        [],
    )


def test_keeps_genre_written_after_correction_or_preview(serve: Serve, library: Path) -> None:
    name = "tagged/club00.wav"
    write_wave(library / name, synthesize_samples("club", 0), "Unknown")
    server = serve(library)
    server.set_labels([name], "Techno")
    server.run_task("tags/preview?scope=corrections")
    assert [song["outcome"] for song in server.get("tags")["songs"]] == ["would-write"]
    write_wave(library / name, synthesize_samples("club", 0), "Later")
    server.run_task(f"tags/write?plan={server.get('tags')['number']}")
    assert [song["outcome"] for song in server.get("tags")["songs"]] == ["left-alone"]
    server.run_task("scan")
    assert server.write_tags("corrections") == {}
    assert read_genre_tag(library / name) == ["Later"]
    server.set_labels([name], "Techno")
    assert server.write_tags("corrections")[name]["outcome"] == "written"


def test_undo_finds_a_file_that_was_moved_since_the_scan(serve: Serve, library: Path) -> None:
    server = serve(library)
    server.set_labels(["new/club0.wav"], "Mine")
    server.write_tags("corrections")
    moved = (library / "new/club0.wav").rename(library / "moved.wav")
    server.run_task("tags/undo")
    assert read_genre_tag(moved) == []
    assert server.get_songs()["moved.wav"]["genres"]


def test_retraining_keeps_method_and_settings(serve: Serve, library: Path, tmp_path: Path) -> None:
    model = tmp_path / "mine.model"
    options = ["--method", "timbre-knn", "--precision", "0.8", "--no-names"]
    assert run_cli("train", library / "tagged", "-o", model, *options).returncode == 0
    serve(library, "--model", model, "--output", model).run_task("retrain")
    assert run_cli_json("info", model)[0]["precision"] == pytest.approx(0.8)
    assert run_cli_json("explain", library / "new/harp0.wav", "-m", model)[0]["nearest"][0]["name"] is None


def test_explanations_use_server_precision(serve: Serve) -> None:
    body = MIDI.with_name("waltz.mid").read_bytes()
    statuses = [
        serve("--precision", precision).post("explain", body)["status"] for precision in ("0.3", "0.99")
    ]
    assert statuses == ["ok", "unsure"]
