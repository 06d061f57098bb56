"""Full-size library jobs: the first scan, a rescan, training, and the cost of decoding alone."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import harness
from harness import (
    PROGRAM,
    Argument,
    RunResult,
    print_header,
    print_row,
    read_table,
    run_command,
    write_table,
)

# The fraction of each job to run; lower it for a quick check.
SCALE = float(os.environ.get("BENCH_SCALE", "1"))
PEER_TRACKS = 2
DECODER = harness.BUILD / "bench" / "audio_decoding"
ESSENTIA_SCRIPT = """
import sys, time, essentia.standard
start = time.process_time()
for path in sys.argv[1:]:
    essentia.standard.MusicExtractor()(path)
print((time.process_time() - start) / len(sys.argv[1:]))
"""


def scale_count(count: int) -> int:
    return max(round(count * SCALE), 1)


def read_mp3_frames(song: Path) -> tuple[list[bytes], float]:
    """Returns an MP3's frames, without tags and length header, and its frame rate."""
    entries = "packet=duration_time,size,pos"
    listing = run_command(
        "ffprobe", "-v", "error", "-select_streams", "a", "-show_entries", entries, "-of", "csv=p=0", song
    )
    packets = [line.split(",")[:3] for line in listing.output.split()]
    data = song.read_bytes()
    frames = [data[int(offset) : int(offset) + int(size)] for _, size, offset in packets[1:-1]]
    return frames, 1 / float(packets[1][0])


def write_excerpts(songs: list[Path], directory: Path, count: int, seconds: float) -> list[Path]:
    """Writes distinct files without encoding: each loops one song's frames from a different offset."""
    directory.mkdir()
    songs = songs[:count]
    paths = [directory / f"{index:05}.mp3" for index in range(count)]
    for song_index, song in enumerate(songs):
        frames, frame_rate = read_mp3_frames(song)
        song_paths = paths[song_index :: len(songs)]
        for copy_index, path in enumerate(song_paths):
            first = copy_index * len(frames) // len(song_paths)
            path.write_bytes(b"".join(islice(cycle(frames), first, first + round(seconds * frame_rate))))
    return paths


def list_whole_songs(data: Path) -> list[Path]:
    return sorted((data / "chord-songs").glob("*.mp3"))


def make_temporary_directory() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="collector")


def run_with_cache(temporary_directory: str, *arguments: Argument) -> RunResult:
    return run_command(
        PROGRAM,
        *arguments,
        environment={"XDG_CACHE_HOME": temporary_directory, "XDG_DATA_HOME": temporary_directory},
    )


def print_result(job: str, result: RunResult) -> None:
    print_row(
        job, f"{result.wall_seconds:.2f} s", f"{result.cpu_seconds:.2f} s", f"{result.peak_megabytes:.0f} MB"
    )


def report_first_scan(data: Path) -> None:
    """Four-minute stereo MP3s without length headers, with a warm page cache and an empty feature cache."""
    with make_temporary_directory() as temporary_directory:
        tracks = write_excerpts(
            list_whole_songs(data), directory := Path(temporary_directory, "tracks"), scale_count(300), 240
        )
        os.sync()
        result = run_with_cache(temporary_directory, "predict", directory, "--format", "json")
        ours = result.cpu_seconds / len(tracks)
        theirs = float(
            run_command(sys.executable, "-c", ESSENTIA_SCRIPT, *tracks[: scale_count(PEER_TRACKS)]).output
        )
    print_header(
        "first scan",
        "tracks per second",
        "CPU per track",
        "peak memory",
        "Essentia's MusicExtractor",
        "ratio",
    )
    print_row(
        f"{len(tracks)} four-minute MP3s",
        f"{len(tracks) / result.wall_seconds:.1f}",
        f"{1000 * ours:.1f} ms",
        f"{result.peak_megabytes:.0f} MB",
        f"{theirs:.1f} s",
        f"{theirs / ours:.0f}x",
    )


def generate_track_paths(directory: Path, count: int) -> Iterator[Path]:
    for index in range(count):
        album = directory / f"Artist {index // 50}" / f"Album {index // 10}"
        album.mkdir(parents=True, exist_ok=True)
        yield album / f"{index % 10 + 1:02} The name of track {index}.mp3"


def report_library(data: Path) -> None:
    """Tracks are distinct 2.5 s excerpts, because a cached track's duration does not affect the cost."""
    rows = read_table(data / "gtzan" / "labels.csv")[::8]
    with make_temporary_directory() as temporary_directory:
        sources = [Path(row["path"]) for row in rows[: scale_count(len(rows))]]
        excerpts = write_excerpts(sources, Path(temporary_directory, "cuts"), scale_count(50_000), 2.5)
        directory, model = Path(temporary_directory, "library"), Path(temporary_directory, "model")
        tracks = [
            shutil.move(excerpt, path)
            for excerpt, path in zip(excerpts, generate_track_paths(directory, len(excerpts)), strict=True)
        ]
        # Each source clip acts as an artist, and each genre is split into four.
        source_indices = [index % len(sources) for index in range(len(tracks))]
        labeled_rows = [
            {
                "path": str(track),
                "genre": f"{rows[source_index]['genre']} {source_index % 4}",
                "artist": str(source_index),
            }
            for track, source_index in zip(tracks[:3000], source_indices, strict=False)
        ]
        train: list[Argument] = [
            "train",
            write_table(Path(temporary_directory, "labels.csv"), labeled_rows),
            "-o",
            model,
        ]
        predict: list[Argument] = ["predict", directory, "--model", model]
        print_header("job", "time", "CPU", "peak memory")
        run_with_cache(temporary_directory, *train)
        genres = len({row["genre"] for row in labeled_rows})
        print_result(
            f"`train`, {len(labeled_rows):,} cached tracks, {genres} genres",
            run_with_cache(temporary_directory, *train),
        )
        print_result(
            f"first scan of {len(tracks):,} short files", run_with_cache(temporary_directory, *predict)
        )
        for output_format in ("table", "json"):
            print_result(
                f"rescan, as {output_format}",
                run_with_cache(temporary_directory, *predict, "--format", output_format),
            )
        with_playlists: list[Argument] = [*predict, "--playlists", Path(temporary_directory, "playlists")]
        run_with_cache(temporary_directory, *with_playlists)
        print_result("rescan, with `--playlists`", run_with_cache(temporary_directory, *with_playlists))
        size = Path(temporary_directory, "genrekit", "features.sqlite").stat().st_size
        print(f"\nThe cache then holds {size / 2**20:.0f} MB.")


def report_decoding(data: Path) -> None:
    """CPU time of uncached `predict`, against FFmpeg's libraries decoding each whole file."""
    print_header("files", "genrekit, each", "decoding alone", "ratio")
    sets = {
        "30 s clips, 32 kb/s mono MP3": sorted((data / "gtzan").rglob("*.mp3"))[::9],
        "30 s clips, AllMusic's MP3": sorted((data / "allmusic").rglob("*.mp3"))[::6],
        "30 s clips, Opus": sorted((data / "emotify").rglob("*.opus"))[::8],
        "whole songs, stereo MP3": list_whole_songs(data),
    }
    for name, paths in sets.items():
        paths = paths[: scale_count(len(paths))]
        predict = (PROGRAM, "predict", "--no-cache", "--threads", "1")
        ours = (
            run_command(*predict, *paths, paths[0]).cpu_seconds - run_command(*predict, paths[0]).cpu_seconds
        )
        theirs = (
            run_command(DECODER, *paths, paths[0]).cpu_seconds - run_command(DECODER, paths[0]).cpu_seconds
        )
        print_row(
            name, *(f"{1000 * time / len(paths):.1f} ms" for time in (ours, theirs)), f"{ours / theirs:.2f}x"
        )


if __name__ == "__main__":
    harness.run_parts(__doc__, [report_first_scan, report_library, report_decoding])
