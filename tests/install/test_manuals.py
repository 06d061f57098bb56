"""The installed man page and completion, through man and the real shells."""

import os
import pty
import re
import select
import subprocess
from pathlib import Path

import pytest
from installs import PROGRAM, run_command

EXPECTED_COMPLETIONS = {
    "pred": "predict",
    "--threads 2 eval": "--threads 2 evaluate",
    "predict --form": "predict --format",
    "predict --format js": "predict --format json",
    "predict tun": "predict tune.mid",
    "predict low.wav --model hig": "predict low.wav --model high.wav",
    "train songs --method rhy": "train songs --method rhythm-network",
    "evaluate --protocol hol": "evaluate --protocol hold-out",
    "predict --top tun": "predict --top tun",
    "predict --proto": "predict --proto",
}


def complete_lines(shell: list[str], setup: str, directory: Path) -> list[str]:
    """The arguments that a shell on a terminal passes on when each line is typed, then Tab and Enter."""
    terminal, child_terminal = pty.openpty()

    def submit_line(keys: str) -> str:
        os.write(terminal, keys.encode() + b"\n")
        output = ""
        while not (match := re.search(r"<<(.*)>>[\s\S]*ready:", output)):
            assert select.select([terminal], [], [], 60)[0], output
            output += os.read(terminal, 4096).decode(errors="replace")
        return match[1].rstrip("=")

    environment = {"PATH": os.environ["PATH"], "HOME": str(directory), "TERM": "vt100"}
    streams = {"stdin": child_terminal, "stdout": child_terminal, "stderr": child_terminal}
    with subprocess.Popen(["setsid", "--ctty", *shell], cwd=directory, env=environment, **streams) as process:  # type: ignore[call-overload]
        try:
            submit_line(setup + """; PS1=ready':'; genrekit() { echo "<""<$*>"">"; }; genrekit""")
            return [submit_line(f"genrekit {typed}\t") for typed in EXPECTED_COMPLETIONS]
        finally:
            process.kill()
            os.close(terminal)
            os.close(child_terminal)


@pytest.mark.parametrize(
    ("shell", "setup"),
    [
        (["bash", "--norc"], "source '{}/share/bash-completion/completions/genrekit'"),
        (["zsh", "-f"], "fpath+=('{}/share/zsh/site-functions'); autoload compinit; compinit -u -D"),
    ],
)
def test_tab_completes(shell: list[str], setup: str, prefix: Path, work_directory: Path) -> None:
    assert complete_lines(shell, setup.format(prefix), work_directory) == list(EXPECTED_COMPLETIONS.values())


def test_fish_completes(prefix: Path, work_directory: Path) -> None:
    script = prefix / "share/fish/vendor_completions.d/genrekit.fish"
    environment = {"PATH": f"{prefix}/bin:{os.environ['PATH']}", "HOME": str(work_directory)}
    for typed, completed in EXPECTED_COMPLETIONS.items():
        code = f"source '{script}'; complete -C 'genrekit {typed}'"
        candidates = run_command(
            "fish", "--no-config", "-c", code, cwd=work_directory, environment=environment
        ).splitlines()
        assert [candidate.split("\t")[0] for candidate in candidates][:1] == (
            [] if typed == completed else completed.split()[-1:]
        )


def test_the_man_page_has_every_command_option_and_example(prefix: Path) -> None:
    page = subprocess.run(
        ["man", "--warnings", "--local-file", prefix / "share/man/man1/genrekit.1.gz"],
        env=os.environ | {"MANWIDTH": "200", "LC_ALL": "C.UTF-8"},
        capture_output=True,
        text=True,
    )
    assert (page.returncode, page.stderr) == (0, "")
    commands = re.findall(r"^  ([a-z]+) ", run_command(PROGRAM, "--help").split("Commands:")[1], re.MULTILINE)
    assert "predict" in commands
    for command in commands:
        for arguments in re.findall(
            r"--[a-z-]+|^  genrekit .*", run_command(PROGRAM, command, "--help"), re.MULTILINE
        ):
            assert arguments.strip() in page.stdout
