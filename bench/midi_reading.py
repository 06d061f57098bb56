"""MIDI parsing speed, against symusic."""

from pathlib import Path

import symusic
from harness import measure_cpu_seconds, measure_kernel_seconds, print_header, print_row, run_parts

MAX_FILES = 1000


def is_readable(path: Path) -> bool:
    try:
        symusic.Score.from_midi(path.read_bytes())
    except (RuntimeError, ValueError):
        return False
    return True


def report_reading_speed(data: Path) -> None:
    """CPU time from bytes in memory, on one thread, over the files that symusic accepts."""
    print_header(
        "set", "files", "rejected by symusic", "genrekit, µs per file", "symusic, µs per file", "ratio"
    )
    for name in ("lakh", "bodhidharma", "groove"):
        all_paths = sorted(
            path for path in (data / name).rglob("*") if path.suffix.lower() in (".mid", ".midi")
        )
        sampled = all_paths[:: -(-len(all_paths) // MAX_FILES)]
        paths = [path for path in sampled if is_readable(path)]
        files = [path.read_bytes() for path in paths]

        def parse_all(files: list[bytes] = files) -> None:
            for contents in files:
                symusic.Score.from_midi(contents)

        peer_seconds = measure_cpu_seconds(parse_all) / len(files)
        cases = measure_kernel_seconds(
            "midi_features", "--benchmark_filter=^read/", "--benchmark_repetitions=3", *paths
        )
        our_seconds = min(seconds for case, seconds in cases.items() if not case.endswith(("_stddev", "_cv")))
        print_row(
            name,
            len(sampled),
            len(sampled) - len(paths),
            f"{our_seconds * 1e6:.0f}",
            f"{peer_seconds * 1e6:.0f}",
            f"{peer_seconds / our_seconds:.2f}x",
        )


if __name__ == "__main__":
    run_parts(__doc__, [report_reading_speed])
