"""Registers the built-in tasks with Gymnasium."""

import gymnasium

BUILT_IN_TASKS = (
    "pendulum",
    "sos",
    "hsv",
    "vrabie",
    "cart-pendulum",
    "swingup",
    "cartpole",
    "jet",
    "robot",
    "gym-pendulum",
)
"""Listed here so that importing the package starts no process."""


def register_tasks() -> None:
    """Registers each built-in task as `ctrlbench/NAME-v0`."""
    for name in BUILT_IN_TASKS:
        gymnasium.register(
            f"ctrlbench/{name}-v0",
            entry_point="ctrlbench:make",
            vector_entry_point="ctrlbench:make_vec",
            kwargs={"task": name},
        )
