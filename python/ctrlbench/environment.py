"""Gymnasium environments over a plant that is simulated in Java."""

import operator
import struct
from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
import numpy.typing as npt
from gymnasium.utils import seeding
from gymnasium.vector.utils import batch_space

from ctrlbench.description import Counts, TaskDescription
from ctrlbench.options import PathArgument, ScenarioArgument, format_plant_options, resolve_task
from ctrlbench.protocol import Connection, FloatArray, Request, convert_array, read_matrix
from ctrlbench.server import get_connection, track_object

type Info = dict[str, Any]
type BoolArray = npt.NDArray[np.bool_]


class RemotePlants:
    """The Java side of one environment: `count` copies of a plant that share a budget."""

    def __init__(self, connection: Connection, count: int, **arguments: object) -> None:
        count = operator.index(count)
        response = connection.exchange_json(Request.CREATE_ENVIRONMENT, count=count, **arguments)
        self.count = count
        self.description = TaskDescription.from_json(response["description"])
        self._connection = connection
        self._id: int = response["id"]
        self._id_bytes = struct.pack("<i", self._id)
        self._release = track_object(self, connection, self._id)

    def create_observation_space(self) -> gymnasium.spaces.Box:
        """A state may leave its range, so the bounds are the largest single-precision numbers."""
        bound = float(np.finfo(np.float32).max)
        shape = (len(self.description.observations),)
        return gymnasium.spaces.Box(-bound, bound, shape, np.float64)

    def create_action_space(self) -> gymnasium.spaces.Box:
        bounds = np.array([(u.low, u.high) for u in self.description.actions], np.float32)
        return gymnasium.spaces.Box(bounds[:, 0], bounds[:, 1])

    def reset_plants(
        self, generators: Sequence[np.random.Generator], options: Mapping[str, Any] | None
    ) -> FloatArray:
        """Starts an episode on each plant, and returns the observations."""
        unknown_keys = set(options or ()) - {"state"}
        if unknown_keys:
            raise ValueError(
                f"Unknown reset options {sorted(unknown_keys)}; the only one is 'state'."
            )
        seeds = np.array([generator.integers(2**63) for generator in generators], "<i8")
        payload = self._id_bytes + seeds.tobytes()
        if options:
            states = np.atleast_2d(np.asarray(options["state"], "<f8"))
            if states.ndim > 2 or states.size == 0 or len(states) not in (1, self.count):
                raise ValueError(
                    f"state has shape {np.shape(options['state'])}, but one state, or one for each"
                    f" of {self.count} environments, was expected."
                )
            payload += np.broadcast_to(states, (self.count, states.shape[1])).tobytes()
        response = self._exchange_frames(Request.RESET, payload)
        return read_matrix(response, len(self.description.observations))

    def step_plants(self, actions: FloatArray) -> bytes:
        """Returns the observations and rewards as doubles, then the two flags as bytes."""
        return self._exchange_frames(Request.STEP, self._id_bytes + actions.tobytes())

    def get_counts(self, key: str) -> Counts:
        return Counts(**self._connection.exchange_json(Request.GET_COUNTS, id=self._id)[key])

    def close(self) -> None:
        self._release()
        self._id_bytes = b""

    def _exchange_frames(self, request: Request, payload: bytes) -> bytes:
        if not self._id_bytes:
            raise gymnasium.error.ClosedEnvironmentError("The environment is closed.")
        return self._connection.exchange_frames(request, payload)[1]


class _MeteredEnvironment:
    """The members that the single and the vector environment share."""

    _plants: RemotePlants

    @property
    def description(self) -> TaskDescription:
        return self._plants.description

    def get_usage(self) -> Counts:
        """Returns the data that have been charged to the budget."""
        return self._plants.get_counts("usage")

    def get_remaining_budget(self) -> Counts:
        return self._plants.get_counts("remaining")


class PlantEnv(_MeteredEnvironment, gymnasium.Env[FloatArray, npt.ArrayLike]):
    """One plant. The reward is minus the cost integrated over the step."""

    def __init__(self, plants: RemotePlants) -> None:
        self._plants = plants
        self.observation_space = plants.create_observation_space()
        self.action_space = plants.create_action_space()
        self._action_shape = (len(plants.description.actions),)
        self._observation_size = len(plants.description.observations)
        self._step_tail = struct.Struct(f"<{8 * self._observation_size}xd??")
        self._needs_reset = True

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[FloatArray, Info]:
        """Starts from `options["state"]`, or from a random state in the box of the starts."""
        super().reset(seed=seed)
        observations = self._plants.reset_plants([self.np_random], options)
        self._needs_reset = False
        return observations[0], {}

    def step(self, action: npt.ArrayLike) -> tuple[FloatArray, float, bool, bool, Info]:
        if self._needs_reset:
            raise gymnasium.error.ResetNeeded("Call reset before the first step of an episode.")
        response = self._plants.step_plants(convert_array("action", action, self._action_shape))
        reward, terminated, truncated = self._step_tail.unpack(response)
        self._needs_reset = terminated or truncated
        observation = np.frombuffer(response, "<f8", self._observation_size).copy()
        return observation, reward, terminated, truncated, {}

    def close(self) -> None:
        self._plants.close()


class PlantVectorEnv(
    _MeteredEnvironment, gymnasium.vector.VectorEnv[FloatArray, npt.ArrayLike, npt.NDArray[Any]]
):
    """Copies of a plant that step in one request. A copy is reset by the step after its last."""

    def __init__(self, plants: RemotePlants) -> None:
        self._plants = plants
        self._generators: list[np.random.Generator] = []
        self.metadata = {"autoreset_mode": gymnasium.vector.AutoresetMode.NEXT_STEP}
        self.num_envs = plants.count
        self.single_observation_space = plants.create_observation_space()
        self.single_action_space = plants.create_action_space()
        self.observation_space = batch_space(self.single_observation_space, plants.count)
        self.action_space = batch_space(self.single_action_space, plants.count)

    def reset(
        self, *, seed: int | Sequence[int] | None = None, options: Info | None = None
    ) -> tuple[FloatArray, Info]:
        """Resets every copy. One `seed` gives copy i the seed `seed + i`."""
        if isinstance(seed, int):
            super().reset(seed=seed)
            seed = range(seed, seed + self.num_envs)
        if seed is not None:
            if len(seed) != self.num_envs:
                raise ValueError(f"seed has {len(seed)} entries, but num_envs is {self.num_envs}.")
            self._generators = [seeding.np_random(entry)[0] for entry in seed]
        self._generators = self._generators or [self.np_random] * self.num_envs
        return self._plants.reset_plants(self._generators, options), {}

    def step(
        self, actions: npt.ArrayLike
    ) -> tuple[FloatArray, FloatArray, BoolArray, BoolArray, Info]:
        if not self._generators:
            raise gymnasium.error.ResetNeeded("Call reset before the first step.")
        count = self.num_envs
        shape = (count, len(self.description.actions))
        response = bytearray(self._plants.step_plants(convert_array("actions", actions, shape)))
        values = np.frombuffer(response, "<f8", count * (len(self.description.observations) + 1))
        flags = np.frombuffer(response, np.bool_, offset=values.nbytes)
        return values[:-count].reshape(count, -1), values[-count:], flags[:count], flags[count:], {}

    def close_extras(self, **kwargs: Any) -> None:
        self._plants.close()


def make(
    task: PathArgument,
    *,
    sample_time: float | None = None,
    actual: Mapping[str, float] | None = None,
    scenario: ScenarioArgument = None,
    budget: Mapping[str, float] | None = None,
    render_mode: None = None,
) -> PlantEnv:
    """Creates the environment of a built-in task or a task file.

    The arguments mean what the command-line options of the same names do. There is no rendering.
    """
    return PlantEnv(_create_plants(task, 1, sample_time, actual, scenario, budget))


def make_vec(
    task: PathArgument,
    num_envs: int = 1,
    *,
    sample_time: float | None = None,
    actual: Mapping[str, float] | None = None,
    scenario: ScenarioArgument = None,
    budget: Mapping[str, float] | None = None,
    render_mode: None = None,
) -> PlantVectorEnv:
    """Like `make`, for `num_envs` copies that share the budget."""
    return PlantVectorEnv(_create_plants(task, num_envs, sample_time, actual, scenario, budget))


def _create_plants(
    task: PathArgument,
    count: int,
    sample_time: float | None,
    actual: Mapping[str, float] | None,
    scenario: ScenarioArgument,
    budget: Mapping[str, float] | None,
) -> RemotePlants:
    plant = {
        "task": resolve_task(task),
        "options": format_plant_options(sample_time, actual, scenario, budget),
    }
    return RemotePlants(get_connection(), count, plant=plant)
