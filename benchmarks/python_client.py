"""Times the Python client beside Gymnasium's Pendulum-v1. It needs Gymnasium and PyTorch.

PYTHONPATH=python python3 benchmarks/python_client.py
"""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

import ctrlbench

ROUND_COUNT = 5
MAKE_SCRIPT = """
import time, ctrlbench
start = time.perf_counter()
ctrlbench.make("pendulum")
print(time.perf_counter() - start)
"""


def time_steps(env: Any, action: Any, step_count: int) -> float:
    """Returns the mean seconds of a step, with the resets that the steps require."""
    env.reset(seed=0)
    is_single = isinstance(env, gymnasium.Env)
    start = time.perf_counter()
    for _ in range(step_count):
        _, _, terminated, truncated, _ = env.step(action)
        if is_single and (terminated or truncated):
            env.reset()
    return (time.perf_counter() - start) / step_count


def print_pair(name: str, ours: Callable[[], float], theirs: Callable[[], float]) -> None:
    """Alternates the two measurements, and prints their medians."""
    rounds = [(ours(), theirs()) for _ in range(ROUND_COUNT)]
    our_time, their_time = map(statistics.median, zip(*rounds, strict=True))
    print(
        f"{name}: {1e6 * our_time:.1f} µs, Gymnasium {1e6 * their_time:.1f} µs,"
        f" {their_time / our_time:.2f} times as fast"
    )


def run_scoring_learner(result_path: str) -> None:
    """Times the scoring of a stabilizing policy that includes a network of SAC's size."""
    import torch

    layers = [torch.nn.Linear(2, 256), torch.nn.Linear(256, 256), torch.nn.Linear(256, 1)]
    network = torch.nn.Sequential(layers[0], torch.nn.ReLU(), layers[1], torch.nn.ReLU(), layers[2])
    network.requires_grad_(False)

    def compute_actions(observations: Any) -> Any:
        x = torch.as_tensor(observations, dtype=torch.float32)
        return (-10 * x[:, :1] - 3 * x[:, 1:] + 0.01 * x[:, :1] * network(x)).numpy()

    with ctrlbench.connect() as trial:
        start = time.perf_counter()
        trial.submit_policy(compute_actions)
        Path(result_path).write_text(f"{time.perf_counter() - start:.2f}")


def main() -> None:
    ctrlbench.make("pendulum")
    command = [sys.executable, "-c", MAKE_SCRIPT]
    seconds = statistics.median(float(subprocess.check_output(command)) for _ in range(5))
    print(f"make, with the start of the JVM: {seconds:.2f} s")

    action = np.array([0.3], np.float32)
    print_pair(
        "one environment",
        partial(time_steps, ctrlbench.make("gym-pendulum"), action, 20_000),
        partial(time_steps, gymnasium.make("Pendulum-v1"), action, 20_000),
    )
    for count in (16, 256, 4096):
        actions = np.full((count, 1), 0.3, np.float32)
        print_pair(
            f"{count} environments",
            partial(
                time_steps, ctrlbench.make_vec("gym-pendulum", count), actions, 250_000 // count
            ),
            partial(
                time_steps,
                gymnasium.make_vec("Pendulum-v1", count, "sync"),
                actions,
                25_000 // count,
            ),
        )

    with tempfile.TemporaryDirectory() as directory:
        result_path = Path(directory, "seconds")
        learners = {"torch": f'"{sys.executable}" "{__file__}" "{result_path}"'}
        ctrlbench.compare("pendulum", ["lqr"], learners=learners, out=Path(directory, "results"))
        print(f"scoring a PyTorch policy from 121 starts: {result_path.read_text()} s")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        run_scoring_learner(sys.argv[1])
    else:
        main()
