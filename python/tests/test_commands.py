import tomllib

import numpy as np
import pandas as pd
import pytest

import ctrlbench
from ctrlbench.options import format_value


def test_rows_load_into_pandas(integrator_task):
    rows = ctrlbench.compare(
        integrator_task, ["lqr", "ipa"], actual={"b": 2}, budget={"seconds": [20, 40]}
    )
    costs = pd.DataFrame(rows).groupby("label")["mean_cost"].max()
    # For dx/dt = 2 u, the gain k costs (1 + k²) x² / (4 k), and the optimum is the nominal k = 1.
    assert costs.to_dict() == pytest.approx({"lqr": 1.25, "ipa": 1.25}, rel=1e-4)
    assert len(rows) == 4


def test_trained_model_is_callable(integrator_task, tmp_path):
    record = ctrlbench.train(
        integrator_task, "ipa", settings={"iterations": 3}, out=tmp_path / "m.ctrl"
    )
    policy = ctrlbench.load_policy(record["model"])
    assert policy([0.5]) == pytest.approx([-0.5], rel=1e-4)
    assert policy(np.array([[1], [-9]])) == pytest.approx(np.array([[-1], [5]]), rel=1e-4)
    with pytest.raises(ValueError, match="shape"):
        policy([1, 2])


def test_pretrained_network_stabilizes_pendulum():
    policy, env = ctrlbench.load_policy("pendulum-cfvi"), ctrlbench.make("pendulum")
    observation, _ = env.reset(options={"state": [2, 0]})
    for _ in range(env.description.episode_steps):
        observation, *_ = env.step(policy(observation))
    assert observation == pytest.approx([0, 0], abs=1e-3)


def test_bad_arguments_raise_message_of_product():
    with pytest.raises(ValueError, match="Did you mean 'ipa'"):
        ctrlbench.train("pendulum", "ipaa")
    with pytest.raises(ValueError, match=r"missing\.ctrl"):
        ctrlbench.load_policy("missing.ctrl")
    with pytest.raises(TypeError, match="seedz"):
        ctrlbench.compare("pendulum", seedz=3)


def test_formatted_values_parse_as_toml():
    value = {"a b": [1, 2.5e-9, True, 'θ "\\\n'], "c": {"d": []}}
    assert tomllib.loads(f"v = {format_value(value)}")["v"] == value
    assert format_value(np.array([1.5, 2])) == "[1.5, 2.0]"
