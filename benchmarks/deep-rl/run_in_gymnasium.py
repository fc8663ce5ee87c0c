"""Runs the study's exported controllers and SAC models in Gymnasium's own Pendulum-v1.

python3 benchmarks/deep-rl/run_in_gymnasium.py CONTROLLER.py... SAC.zip...

Every controller gets the same starts. A `.py` file is the result of `ctrl export --to python`,
and a `.zip` file that of `sb3.py sac --save`.
"""

import runpy
import sys
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
from stable_baselines3 import SAC

EPISODE_COUNT = 100

type Controller = Callable[[Any], Any]
"""Maps one episode's observations (cos θ, sin θ, ω) to its actions, in order."""


def load_export(path: str, sample_time: float) -> Callable[[], Controller]:
    module = runpy.run_path(path)

    def create_controller() -> Controller:
        memory = None

        def compute_action(observation: Any) -> Any:
            nonlocal memory
            x = np.array([np.arctan2(observation[1], observation[0]), observation[2]], float)
            if "step" not in module:
                return module["control"](x)
            memory = module["start"](x) if memory is None else memory
            action, memory = module["step"](x, memory, sample_time, [])
            return action

        return compute_action

    return create_controller


def load_sac(path: str) -> Callable[[], Controller]:
    model = SAC.load(path, device="cpu")
    return lambda: lambda observation: model.predict(observation, deterministic=True)[0]


def compute_return(env: gymnasium.Env[Any, Any], controller: Controller, seed: int) -> float:
    observation, _ = env.reset(seed=seed)
    total_reward, is_truncated = 0.0, False
    while not is_truncated:
        observation, reward, _, is_truncated, _ = env.step(controller(observation))
        total_reward += float(reward)
    return total_reward


def main() -> None:
    env = gymnasium.make("Pendulum-v1")
    for path in sys.argv[1:]:
        is_export = path.endswith(".py")
        create_controller = (
            load_export(path, env.get_wrapper_attr("dt")) if is_export else load_sac(path)
        )
        returns = [compute_return(env, create_controller(), seed) for seed in range(EPISODE_COUNT)]
        print(f"{path}: mean return {np.mean(returns):.1f}, median {np.median(returns):.1f}")


if __name__ == "__main__":
    main()
