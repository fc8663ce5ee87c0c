"""SAC, TD3 or PPO of Stable-Baselines3 as a learner, with the RL Zoo's settings for Pendulum-v1.

ctrl compare gym-pendulum --methods cfvi-id --budget seconds=1000 \
    --learner "sac=python3 examples/python/sb3.py sac"

The settings are those of DLR-RM/rl-baselines3-zoo. A budget of seconds or measurements replaces
its number of steps. Angles are observed as cosine and sine, as in Pendulum-v1, and the reward is
minus the mean cost rate times 0.05 s whatever the sample time.
"""

import argparse
import contextlib
import math
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import numpy.typing as npt
from stable_baselines3 import PPO, SAC, TD3
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.noise import NormalActionNoise
from stable_baselines3.common.vec_env import DummyVecEnv

import ctrlbench

ZOO_STEP_COUNTS = {"sac": 20_000, "td3": 20_000, "ppo": 100_000}
ZOO_SAMPLE_TIME = 0.05
PPO_ENV_COUNT = 4


def compute_features(
    task: ctrlbench.TaskDescription, observations: npt.NDArray[np.float64]
) -> npt.NDArray[np.float32]:
    """Returns each entry's deviation from its trim; for an angle, the cosine and sine of that."""
    columns: list[npt.NDArray[np.float64]] = []
    for index, variable in enumerate(task.observations):
        deviation = observations[..., index] - variable.trim
        columns += [np.cos(deviation), np.sin(deviation)] if variable.is_angle else [deviation]
    return np.stack(columns, axis=-1).astype(np.float32)


def create_env(trial: ctrlbench.Trial) -> gymnasium.Env[Any, Any]:
    feature_count = sum(1 + variable.is_angle for variable in trial.task.observations)
    space = gymnasium.spaces.Box(-np.inf, np.inf, (feature_count,))
    env = gymnasium.wrappers.TransformObservation[Any, Any, Any](
        trial.make_env(), lambda observation: compute_features(trial.task, observation), space
    )
    scale = ZOO_SAMPLE_TIME / trial.task.sample_time
    return gymnasium.wrappers.TransformReward(env, lambda reward: scale * float(reward))


def create_model(algorithm: str, trial: ctrlbench.Trial) -> BaseAlgorithm:
    env = DummyVecEnv([lambda: create_env(trial)] * (PPO_ENV_COUNT if algorithm == "ppo" else 1))
    common: dict[str, Any] = {"learning_rate": 1e-3, "seed": trial.seed % 2**32, "device": "cpu"}
    if algorithm == "sac":
        return SAC("MlpPolicy", env, **common)
    if algorithm == "td3":
        input_count = len(trial.task.actions)
        return TD3(
            "MlpPolicy",
            env,
            gamma=0.98,
            buffer_size=200_000,
            learning_starts=10_000,
            action_noise=NormalActionNoise(np.zeros(input_count), np.full(input_count, 0.1)),
            policy_kwargs={"net_arch": [400, 300]},
            **common,
        )
    return PPO("MlpPolicy", env, n_steps=1024, gamma=0.9, use_sde=True, sde_sample_freq=4, **common)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("algorithm", choices=ZOO_STEP_COUNTS)
    parser.add_argument("--submissions", type=int, default=1, help="points on the learning curve")
    parser.add_argument("--save", type=Path, help="a directory for the trained models")
    arguments = parser.parse_args()
    with ctrlbench.connect() as trial:
        model = create_model(arguments.algorithm, trial)
        step_limit = min(trial.budget.seconds / trial.task.sample_time, trial.budget.measurements)
        step_count = (
            step_limit if math.isfinite(step_limit) else ZOO_STEP_COUNTS[arguments.algorithm]
        )

        def compute_actions(observations: npt.NDArray[np.float64]) -> npt.ArrayLike:
            return model.predict(compute_features(trial.task, observations), deterministic=True)[0]

        for index in range(1, arguments.submissions + 1):
            is_exhausted = True
            with contextlib.suppress(ctrlbench.BudgetExhaustedError):
                last_step = round(step_count * index / arguments.submissions)
                model.learn(last_step - model.num_timesteps, reset_num_timesteps=index == 1)
                is_exhausted = False
            trial.submit_policy(compute_actions)
            if is_exhausted:
                break
        if arguments.save:
            name = f"{arguments.algorithm}-{trial.task.name}-{model.num_timesteps}-{trial.seed}.zip"
            model.save(arguments.save / name)


if __name__ == "__main__":
    main()
