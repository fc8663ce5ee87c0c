"""No process outlives its parent, and an interrupt does not corrupt the protocol."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import ctrlbench
from ctrlbench.launcher import find_launcher

SLEEPING_LEARNER = """
    import subprocess
    child = subprocess.Popen(["sleep", "600"])
    with open("pids.tmp", "w") as file:
        print(os.getpid(), child.pid, file=file)
    os.rename("pids.tmp", "pids")
    time.sleep(600)
"""


def wait_until(condition, timeout_seconds=120):
    deadline = time.monotonic() + timeout_seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def stop_parent_and_wait_for_children(arguments, signal_number):
    parent = subprocess.Popen(arguments, start_new_session=True)
    wait_until(Path("pids").exists)
    pids = Path("pids").read_text().split()
    assert all(map(is_running, pids))
    # A terminal sends Ctrl-C to the whole process group.
    (os.killpg if signal_number == signal.SIGINT else os.kill)(parent.pid, signal_number)
    parent.wait(60)
    wait_until(lambda: not any(map(is_running, pids)))


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGKILL])
def test_learner_ends_with_ctrl(signal_number, write_script):
    learner = "--learner=a=" + write_script("learner", SLEEPING_LEARNER)
    stop_parent_and_wait_for_children([find_launcher(), "train", "sos", learner], signal_number)


def test_server_command_and_learner_end_with_killed_python(write_script):
    learner = write_script(
        "learner", SLEEPING_LEARNER.replace("child.pid,", "child.pid, sys.argv[1],")
    )
    write_script(
        "parent",
        f"""
        env = ctrlbench.make("sos")
        server_pid = ctrlbench.server._servers[0][0].pid
        ctrlbench.compare("sos", ["lqr"], learners={{"a": f"{learner} {{server_pid}}"}})
        """,
    )
    stop_parent_and_wait_for_children([sys.executable, "parent.py"], signal.SIGKILL)


def test_environment_survives_interrupt_during_step():
    envs = ctrlbench.make_vec("pendulum", 2)
    envs.reset(options={"state": [0, 0]})
    server_pid = ctrlbench.server._servers[0][0].pid
    previous_handler = signal.signal(signal.SIGALRM, signal.default_int_handler)
    os.kill(server_pid, signal.SIGSTOP)
    try:
        wait_until(lambda: "T" in subprocess.getoutput(f"ps -o stat= -p {server_pid}"))
        signal.setitimer(signal.ITIMER_REAL, 0.5)
        with pytest.raises(KeyboardInterrupt):
            envs.step(np.ones((2, 1)))
    finally:
        os.kill(server_pid, signal.SIGCONT)
        signal.signal(signal.SIGALRM, previous_handler)
    assert envs.reset(options={"state": [1, 2]})[0].tolist() == [[1, 2], [1, 2]]


def test_new_environment_restarts_killed_server():
    env = ctrlbench.make("sos")
    ctrlbench.server._servers[0][0].kill()
    with pytest.raises(ctrlbench.CtrlBenchError, match="exited"):
        env.reset()
    assert ctrlbench.make("sos").reset(options={"state": [1, 0]})[0].tolist() == [1, 0]


def test_invalid_home_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("CTRL_HOME", str(tmp_path))
    with pytest.raises(ctrlbench.CtrlBenchError, match="CTRL_HOME"):
        ctrlbench.train("sos", "lqr")
