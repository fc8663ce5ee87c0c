"""Finds and starts `ctrl`."""

import os
import shutil
import subprocess
from pathlib import Path

from ctrlbench.errors import CtrlBenchError

_LAUNCHER_PATHS = ("bin/ctrl.cmd",) if os.name == "nt" else ("bin/ctrl", "ctrl")


def find_launcher() -> Path:
    """Returns `ctrl` in `CTRL_HOME` if that is set; else beside this package, or on `PATH`."""
    home = os.environ.get("CTRL_HOME")
    root = Path(home) if home else Path(__file__).resolve().parents[2]
    for relative_path in _LAUNCHER_PATHS:
        if (root / relative_path).is_file():
            return root / relative_path
    if home:
        raise CtrlBenchError(f"CTRL_HOME is {home}, which has no {' or '.join(_LAUNCHER_PATHS)}.")
    launcher = shutil.which("ctrl")
    if launcher is None:
        raise CtrlBenchError(
            "ctrl was not found. Put it on PATH, or set CTRL_HOME to a checkout of CtrlBench or"
            " an unpacked archive."
        )
    return Path(launcher)


def start_ctrl(command: str, *arguments: str) -> subprocess.Popen[bytes]:
    """Starts `ctrl` with pipes for its standard input and output.

    It exits when its standard input is closed, which also happens if this process is killed. It has
    its own session, so that Ctrl-C in an interactive interpreter leaves the environments usable.
    """
    return subprocess.Popen(
        [find_launcher(), command, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        bufsize=0,
        # `serve` reads its standard input itself.
        env=None if command == "serve" else {**os.environ, "CTRL_EXIT_ON_EOF": "1"},
        start_new_session=True,
    )


def stop_ctrl(process: subprocess.Popen[bytes]) -> None:
    """Closes the pipes of `process`, and waits until it has exited."""
    for pipe in (process.stdin, process.stdout):
        if pipe is not None:
            pipe.close()
    try:
        process.wait(timeout=5)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
