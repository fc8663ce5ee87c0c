import json
import sys
from pathlib import Path

import pytest
from conftest import ROOT

import ctrlbench

PROPORTIONAL_LEARNER = """
    print("before connecting", end="")
    with ctrlbench.connect() as trial:
        os.write(1, b"after connecting\\n")
        with open("runs.txt", "a") as runs:
            print(trial.seed, file=runs)
        env = trial.make_env()
        env.reset()
        trial.submit_policy(lambda x: -0.1 * x)
        trial.submit_policy(lambda x: -(1 + trial.seed) * x)
        while True:
            env.step([0.0])
"""

FAULTY_LEARNERS = {
    "exits": ("os._exit(3)", "status 3"),
    "raises": ("1 / 0", "ZeroDivisionError: division by zero (", "raises.py:6"),
    "hangs": ("time.sleep(600)", "no request for 4 s"),
    "nan": ("trial.submit_policy(lambda x: x * np.nan)", "must be finite"),
    "shape": ("trial.submit_policy(lambda x: np.zeros(7))", "shape (7,)"),
    "policy": ("trial.submit_policy(lambda x: x.missing)", "policy raised AttributeError"),
    "action": ("env = trial.make_env(); env.reset(); env.step([np.inf])", "must be finite"),
    "late": ("trial.submit_policy(lambda x: -x); os.abort()", "status 134"),
    "idle": ("pass", "without calling submit_policy"),
}


def compute_cost(gain, h=0.1):
    """The mean cost of u = -gain x on the integrator task over 8 s, under a hold of h."""
    a = gain * h
    step_cost = h * (1 - a + a * a / 3 + gain**2)
    return 2.5 * step_cost * (1 - (1 - a) ** (2 * round(8 / h))) / (1 - (1 - a) ** 2)


def test_learner_is_counted_scored_tested_and_resumed(integrator_task, write_script):
    options = {
        "learners": {"mine": write_script("mine", PROPORTIONAL_LEARNER)},
        "seeds": 2,
        "sample_time": 0.1,
        "budget": {"seconds": 3},
        "test_actual": {"b": 1.5},
        "out": "results",
    }
    rows = ctrlbench.compare(integrator_task, ["lqr"], **options)
    own_rows = [row for row in rows if row["label"] == "mine"]
    assert [row["status"] for row in own_rows] == ["ok"] * 4
    for row in own_rows:
        assert row["counts"]["plant"] == {
            "episodes": 1,
            "samples": 30,
            "seconds": 3,
            "measurements": 31,
        }
        assert row["train_seconds"] > 0
        if not row["actual"]:
            assert row["mean_cost"] == pytest.approx(compute_cost(1 + row["seed"]), rel=1e-6)

    assert ctrlbench.compare(integrator_task, ["lqr"], **options) == rows
    assert sorted(Path("runs.txt").read_text().split()) == ["0", "1"]
    write_script("mine", PROPORTIONAL_LEARNER + "    # edited")
    ctrlbench.compare(integrator_task, ["lqr"], **options)
    assert len(Path("runs.txt").read_text().split()) == 4


def test_faulty_learners_fail_with_cause_and_other_rows_survive(integrator_task, write_script):
    learners = {
        name: write_script(name + "_", f"\nwith ctrlbench.connect() as trial:\n    {statement}")
        for name, (statement, *_) in FAULTY_LEARNERS.items()
    }
    arguments = [f"--learner={name}={command}" for name, command in learners.items()]
    arguments += ["--learner=missing=no-such-program", "--learner=silent=true"]
    output = ctrlbench.commands._run_command(
        "compare", integrator_task, ["--methods=lqr", "--learner-timeout=4", *arguments]
    )
    rows = {row["label"]: row for row in output["rows"]}
    assert rows.pop("lqr")["status"] == "ok"
    assert {row["status"] for row in rows.values()} == {"failed"}
    assert "not found" in rows["missing"]["message"]
    assert "without connecting" in rows["silent"]["message"]
    for name, (_, *fragments) in FAULTY_LEARNERS.items():
        for fragment in fragments:
            assert fragment.replace("raises.py", "raises_.py") in rows[name]["message"]


def test_stateful_policy_has_instance_for_each_trajectory(integrator_task, write_script):
    # The controller reads only its first observation, and then simulates the plant.
    command = write_script(
        "open_loop",
        """
        class OpenLoopController:
            x = None

            def __call__(self, observation):
                self.x = observation if self.x is None else self.x * (1 - 0.1 * b)
                return -self.x

        with ctrlbench.connect() as trial:
            model = trial.get_nominal_model()
            b = model.compute_derivatives([[0], [0]], [[1], [2]])[0, 0]
            assert b == model.B[0, 0] == model.parameters["b"]
            trial.submit_stateful_policy(OpenLoopController)
        """,
    )
    record = ctrlbench.commands._run_command(
        "train", integrator_task, [f"--learner=open={command}", "--sample-time=0.1"]
    )
    assert record["mean_cost"] == pytest.approx(compute_cost(1), rel=1e-6)
    assert (record["knowledge"], record["counts"]["model"]["evaluations"]) == ("model", 2)


def test_learner_that_spends_budget_first_has_insufficient_data(integrator_task, write_script):
    command = write_script(
        "greedy",
        """
        with ctrlbench.connect() as trial:
            trial.make_vec(4).reset()
        """,
    )
    rows = ctrlbench.compare(
        integrator_task, "lqr", learners={"a": command}, budget={"episodes": 3}
    )
    assert {row["label"]: row["status"] for row in rows} == {"lqr": "ok", "a": "insufficient-data"}


def test_connect_outside_trial_names_command():
    with pytest.raises(ctrlbench.CtrlBenchError, match="--learner"):
        ctrlbench.connect()


def test_examples_run_as_learners():
    examples = ROOT / "examples" / "python"
    rows = ctrlbench.compare(
        "cart-pendulum",
        ["lqr"],
        learners={"mine": f"{sys.executable} {examples / 'my_learner.py'}"},
        sample_time=0.02,
        actual={"mc": 1.3},
    )
    costs = {row["label"]: row["mean_cost"] for row in rows if row["status"] == "ok"}
    assert costs["mine"] < costs["lqr"]

    learners = {
        name: f"{sys.executable} {examples / 'sb3.py'} {name}" for name in ("sac", "td3", "ppo")
    }
    rows = ctrlbench.compare("gym-pendulum", ["lqr"], learners=learners, budget={"seconds": 6})
    for row in rows:
        if row["label"] in learners:
            assert (row["status"], row["counts"]["plant"]["seconds"]) == ("unstable", 6), (
                json.dumps(row)
            )
