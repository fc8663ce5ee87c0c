"""The learner's side of `ctrl train|compare|run --learner NAME=COMMAND`."""

import contextlib
import io
import json
import os
import struct
import sys
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from types import TracebackType
from typing import Self

import numpy as np
import numpy.typing as npt

from ctrlbench.description import Counts, TaskDescription
from ctrlbench.environment import PlantEnv, PlantVectorEnv, RemotePlants
from ctrlbench.errors import BudgetExhaustedError, CtrlBenchError
from ctrlbench.protocol import Connection, FloatArray, Request, Response, convert_array, read_matrix

type Policy = Callable[[FloatArray], npt.ArrayLike]


@dataclass(frozen=True)
class NominalModel:
    """The task's equations with their nominal parameters, in physical units."""

    state_names: tuple[str, ...]
    parameters: Mapping[str, float]
    trim_state: FloatArray
    trim_input: FloatArray
    A: FloatArray
    B: FloatArray
    """`A` and `B` are the Jacobians of dx/dt at the trim."""
    task_text: str
    """The content of the task file."""
    _connection: Connection = field(repr=False)

    def compute_derivatives(self, states: npt.ArrayLike, inputs: npt.ArrayLike) -> FloatArray:
        """Returns dx/dt for states (count, n) and inputs (count, m). Each row is counted."""
        count, (n, m) = len(np.atleast_1d(states)), self.B.shape
        x = convert_array("states", states, (count, n)).reshape(count, n)
        u = convert_array("inputs", inputs, (count, m)).reshape(count, m)
        payload = np.hstack([x, u]).tobytes()
        return read_matrix(self._connection.exchange_frames(Request.EVALUATE_MODEL, payload)[1], n)


class Trial:
    """One run of a learner. As a context manager it reports an exception as its failure.

    A `BudgetExhaustedError` that leaves the block ends the run normally.
    """

    def __init__(self, connection: Connection) -> None:
        response = connection.exchange_json(Request.START_TRIAL)
        self.seed: int = response["seed"]
        self.task = TaskDescription.from_json(response["description"])
        self.budget = Counts(**response["budget"])
        self._connection = connection
        self._seed_sequence = np.random.SeedSequence(self.seed % 2**64)

    def make_env(self) -> PlantEnv:
        """Creates an environment of the actual plant. All of a trial's share its budget."""
        env = PlantEnv(RemotePlants(self._connection, 1))
        self._seed_environment(env)
        return env

    def make_vec(self, num_envs: int) -> PlantVectorEnv:
        env = PlantVectorEnv(RemotePlants(self._connection, num_envs))
        self._seed_environment(env)
        return env

    def get_nominal_model(self) -> NominalModel:
        """Returns the model. The run's record then states that the learner read it."""
        return self._nominal_model

    def submit_policy(self, policy: Policy) -> None:
        """Scores `policy`, which maps observations (count, n) to actions (count, m).

        The last submission is the run's result, and all of them form its learning curve. Scoring
        has finished when this returns, so `policy` may change afterwards.
        """
        self._serve_policy(lambda _, observations: policy(observations))

    def submit_stateful_policy(self, create_policy: Callable[[], Policy]) -> None:
        """Like `submit_policy`, with one result of `create_policy` for each trajectory.

        That instance is called once per sample, and maps an observation (n,) to an action (m,).
        """
        instances: dict[int, Policy] = {}

        def compute_actions(trajectory_ids: list[int], observations: FloatArray) -> npt.ArrayLike:
            nonlocal instances
            # A trajectory that is missing from a request has ended.
            instances = {
                i: instances[i] if i in instances else create_policy() for i in trajectory_ids
            }
            shape = (len(self.task.actions),)
            return [
                convert_array("The policy's action", instances[i](observation), shape).reshape(
                    shape
                )
                for i, observation in zip(trajectory_ids, observations, strict=True)
            ]

        self._serve_policy(compute_actions)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        exception_type: type[BaseException] | None,
        exception: BaseException | None,
        exception_traceback: TracebackType | None,
    ) -> bool:
        is_exhausted = isinstance(exception, BudgetExhaustedError)
        error = None
        if exception is not None and not is_exhausted and not _is_successful_exit(exception):
            error = _format_exception(exception)
        with contextlib.suppress(CtrlBenchError):
            self._connection.exchange_json(
                Request.END_TRIAL, error=error, is_exhausted=is_exhausted
            )
        return is_exhausted

    @cached_property
    def _nominal_model(self) -> NominalModel:
        model = self._connection.exchange_json(Request.GET_MODEL)
        return NominalModel(
            tuple(model["state_names"]),
            model["parameters"],
            np.array(model["trim"]["x"]),
            np.array(model["trim"]["u"]),
            np.array(model["A"]),
            np.array(model["B"]),
            model["task_text"],
            self._connection,
        )

    def _seed_environment(self, env: PlantEnv | PlantVectorEnv) -> None:
        """Makes unseeded resets and sampled actions depend on the trial's seed alone."""
        env.np_random = np.random.default_rng(self._seed_sequence.spawn(1)[0])
        env.action_space.seed(int(env.np_random.integers(2**31)))

    def _serve_policy(self, policy: Callable[[list[int], FloatArray], npt.ArrayLike]) -> None:
        code, payload = self._connection.exchange_frames(Request.SUBMIT_POLICY, b"")
        while code == Response.COMPUTE_ACTIONS:
            (count,) = struct.unpack_from("<i", payload)
            trajectory_ids = np.frombuffer(payload, "<i8", count, 4).tolist()
            observations = read_matrix(payload[4 + 8 * count :], len(self.task.observations))
            try:
                shape = (count, len(self.task.actions))
                actions = convert_array(
                    "The policy's result", policy(trajectory_ids, observations), shape
                )
            except Exception as exception:
                error = json.dumps({"error": _format_exception(exception), "is_exhausted": False})
                self._connection.exchange_frames(Request.END_TRIAL, error.encode())
                raise
            code, payload = self._connection.exchange_frames(
                Request.RETURN_ACTIONS, actions.tobytes()
            )


def connect() -> Trial:
    """Connects to the `ctrl` command that started this program as a learner.

    The protocol takes over standard input and output. Whatever the program prints afterwards goes
    to standard error.
    """
    if os.environ.pop("CTRL_LEARNER", None) is None:
        raise CtrlBenchError(
            "connect() can be called once, in a program that ctrl starts:"
            f' ctrl compare TASK --learner "NAME=python3 {sys.argv[0]}"'
        )
    sys.stdout.flush()
    connection = Connection(io.FileIO(os.dup(0), "r"), io.FileIO(os.dup(1), "w"))
    os.dup2(2, 1)
    with open(os.devnull) as null_file:
        os.dup2(null_file.fileno(), 0)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=connection.close)
    return Trial(connection)


def _is_successful_exit(exception: BaseException) -> bool:
    return isinstance(exception, SystemExit) and not exception.code


def _format_exception(exception: BaseException) -> str:
    """Returns the type and message, and the innermost line outside this package."""
    frames = traceback.extract_tb(exception.__traceback__)
    user_frames = [f for f in frames if os.path.dirname(f.filename) != os.path.dirname(__file__)]
    location = f" ({user_frames[-1].filename}:{user_frames[-1].lineno})" if user_frames else ""
    return f"{type(exception).__name__}: {exception}{location}"
