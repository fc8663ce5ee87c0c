import math
import multiprocessing

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import ctrlbench

NOISY_SCENARIO = {
    "measurement_noise": 0.01,
    "input_noise": {"torque": 0.1},
    "input_delay": 0.013,
    "disturbances": [{"input": "torque", "shape": "step", "amplitude": 0.5, "start": 0.1}],
}


def run_episode(env, policy, state):
    observation, _ = env.reset(options={"state": state})
    total_reward, is_finished = 0.0, False
    while not is_finished:
        observation, reward, terminated, truncated, _ = env.step(policy(observation))
        total_reward, is_finished = total_reward + reward, terminated or truncated
    return total_reward


@pytest.mark.filterwarnings("ignore:.*symmetric and normalized")
@pytest.mark.parametrize("name", ctrlbench.BUILT_IN_TASKS)
def test_registered_task_passes_gymnasium_checker(name):
    check_env(gymnasium.make(f"ctrlbench/{name}-v0").unwrapped)


@pytest.mark.filterwarnings("ignore:.*symmetric and normalized")
def test_noisy_environment_passes_gymnasium_checker():
    env = ctrlbench.make("pendulum", scenario={**NOISY_SCENARIO, "measured": ["theta"]})
    check_env(env, skip_render_check=True)
    assert [variable.name for variable in env.description.observations] == ["theta"]


def test_registers_every_built_in_task():
    with pytest.raises(ValueError, match="no-such-task") as error:
        ctrlbench.make("no-such-task")
    assert ", ".join(ctrlbench.BUILT_IN_TASKS) + "." in str(error.value)


def test_step_matches_closed_form(integrator_task):
    env = ctrlbench.make(integrator_task, sample_time=0.5, actual={"b": 2})
    env.reset(options={"state": [1]})
    # The input is limited to -5, so x = 1 - 10 t.
    observation, reward, *_ = env.step([-7.0])
    assert observation == pytest.approx([-4])
    assert -reward == pytest.approx((1 + 4**3) / 30 + 25 * 0.5)


def test_gym_pendulum_follows_gymnasium():
    ours, theirs = ctrlbench.make("gym-pendulum"), gymnasium.make("Pendulum-v1").unwrapped
    theirs.reset(seed=0)
    theirs.state, theirs.dt = np.array([2.0, 0.5]), 0.05 / 200
    ours.reset(options={"state": theirs.state})
    for torque in (2.0, -1.0, 0.5):
        observation, reward, *_ = ours.step([torque])
        expected_reward = np.mean([theirs.step([torque])[1] for _ in range(200)])
        assert observation == pytest.approx(theirs.state, abs=2e-3)
        assert reward == pytest.approx(expected_reward, rel=1e-3)
    assert ours.description.episode_steps == 200


@pytest.mark.parametrize(
    ("task", "options"),
    [
        ("hsv", {"sample_time": 0.1, "actual": {"nu": 0.9}}),
        ("jet", {"sample_time": 0.05}),
        (
            "pendulum",
            {"sample_time": 0.02, "scenario": {"measured": ["theta"], "input_delay": 0.01}},
        ),
    ],
)
def test_return_of_saved_policy_is_minus_cost_of_evaluator(task, options):
    record = ctrlbench.train(task, "lqr", **options)
    policy = ctrlbench.load_policy(record["model"])
    env = ctrlbench.make(task, **options)
    evaluation = ctrlbench.commands._run_command("eval", record["model"], [])
    for index in (0, len(evaluation["starts"]) // 3):
        policy.reset()
        total_reward = run_episode(env, policy, evaluation["starts"][index])
        assert -total_reward == pytest.approx(evaluation["costs"][index], rel=1e-4)


def test_diverging_early_does_not_raise_return():
    env = ctrlbench.make("cart-pendulum", sample_time=0.05)
    env.reset(seed=0)
    rewards, terminated, truncated = [], False, False
    while not (terminated or truncated):
        _, reward, terminated, truncated, _ = env.step([1e4])
        rewards.append(reward)
    assert terminated
    assert rewards[-1] < rewards[-2] * (env.description.episode_steps - len(rewards))


def test_budget_covers_exact_number_of_steps(integrator_task):
    env = ctrlbench.make(integrator_task, sample_time=0.1, budget={"seconds": 0.3, "episodes": 1})
    env.reset()
    for _ in range(3):
        env.step([0.0])
    with pytest.raises(ctrlbench.BudgetExhaustedError):
        env.step([0.0])
    with pytest.raises(ctrlbench.BudgetExhaustedError):
        env.reset()
    assert env.get_usage() == ctrlbench.Counts(1, 0.3, 4)
    assert env.get_remaining_budget().measurements == math.inf


def test_vector_environment_equals_single_environments():
    envs = ctrlbench.make_vec("pendulum", 3, sample_time=0.02, scenario=NOISY_SCENARIO)
    actions = np.random.default_rng(0).normal(size=(5, 3, 1))
    expected = [envs.reset(seed=7)[0], *(envs.step(action)[0] for action in actions)]
    for index in range(3):
        env = ctrlbench.make("pendulum", sample_time=0.02, scenario=NOISY_SCENARIO)
        actual = [env.reset(seed=7 + index)[0], *(env.step(a[index])[0] for a in actions)]
        np.testing.assert_array_equal(actual, np.array(expected)[:, index])


def test_vector_environment_resets_on_next_step_within_budget(integrator_task):
    envs = ctrlbench.make_vec(integrator_task, 2, sample_time=4, budget={"episodes": 5})
    envs = gymnasium.wrappers.vector.RecordEpisodeStatistics(envs)
    envs.reset(options={"state": [[1], [2]]})
    zeros = np.zeros((2, 1))
    assert not envs.step(zeros)[3].any()
    _, _, terminated, truncated, info = envs.step(zeros)
    assert truncated.all()
    assert not terminated.any()
    assert info["episode"]["r"] == pytest.approx([-8, -32])
    assert envs.step(zeros)[1].tolist() == [0, 0]
    envs.step(zeros)
    envs.step(zeros)
    with pytest.raises(ctrlbench.BudgetExhaustedError):
        envs.step(zeros)
    assert envs.unwrapped.get_usage().episodes == 4


def test_reset_rule_allows_only_starts(integrator_task):
    env = ctrlbench.make(integrator_task, scenario={"reset": "starts"})
    assert {env.reset(seed=seed)[0][0] for seed in range(20)} == {1, -2}
    with pytest.raises(ValueError, match=r"0\.5"):
        env.reset(options={"state": [0.5]})


@pytest.mark.parametrize(
    ("options", "error_type", "message"),
    [
        ({"actual": {"masss": 2}}, ValueError, "mass"),
        ({"actual": {"mass": math.nan}}, ValueError, "mass"),
        ({"actual": [1]}, TypeError, "actual must be a dict"),
        ({"sample_time": -1}, ValueError, "-1"),
        ({"scenario": {"input_dealy": 0.1}}, ValueError, "input_delay"),
        ({"scenario": {"input_delay": None}}, TypeError, "None"),
        ({"scenario": "missing.toml"}, ValueError, "missing.toml"),
        ({"budget": {"steps": 5}}, ValueError, "steps"),
        ({"num_envs": 0}, ValueError, "num_envs"),
        ({"num_envs": 10**12}, ValueError, "num_envs"),
    ],
)
def test_rejects_bad_argument(options, error_type, message):
    with pytest.raises(error_type, match=message):
        ctrlbench.make_vec("pendulum", **options)


def test_bad_call_is_not_charged_and_leaves_environment_usable():
    env = ctrlbench.make("pendulum")
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step([0.0])
    for options in ({"state": [1]}, {"state": [1, math.inf]}, {"state": []}, {"start": [1, 0]}):
        with pytest.raises(ValueError, match="stat"):
            env.reset(options=options)
    env.reset(options={"state": [0, 0]})
    for action in ([math.nan], [1, 2], [[1]]):
        with pytest.raises(ValueError, match="action"):
            env.step(action)
    assert env.step(0.0)[1] == 0
    assert env.get_usage().measurements == 2
    env.close()
    with pytest.raises(gymnasium.error.ClosedEnvironmentError):
        env.reset()


def compute_first_observation(seed):
    return ctrlbench.make("sos").reset(seed=seed)[0].tolist()


@pytest.mark.filterwarnings("ignore:.*fork")
def test_forked_process_starts_its_own_server():
    env = ctrlbench.make("sos")
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(compute_first_observation, [3]) == env.reset(seed=3)[0].tolist()
