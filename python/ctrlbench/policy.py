"""Saved controllers as callables."""

import struct

import numpy as np
import numpy.typing as npt

from ctrlbench.options import PathArgument, resolve_path
from ctrlbench.protocol import FloatArray, Request, convert_array, read_matrix
from ctrlbench.server import get_connection, track_object


class SavedPolicy:
    """Maps the observations of its task's environment to actions, within the input limits.

    A controller with an estimator has state. Call it once for each sample, with the same row for
    the same trajectory, and call `reset` before new trajectories.
    """

    def __init__(self, model: PathArgument) -> None:
        self._connection = get_connection()
        response = self._connection.exchange_json(Request.LOAD_POLICY, model=resolve_path(model))
        self.observation_names: tuple[str, ...] = tuple(response["observation_names"])
        self.action_names: tuple[str, ...] = tuple(response["action_names"])
        self.sample_time: float | None = response["sample_time"]
        """The period at which a controller with state must be called; otherwise None."""
        self._id: int = response["id"]
        self._is_first_sample = True
        track_object(self, self._connection, self._id)

    def reset(self) -> None:
        """Makes the next call the first sample of new trajectories."""
        self._is_first_sample = True

    def __call__(self, observations: npt.ArrayLike) -> FloatArray:
        """Maps the shape (n,) to (m,), and (count, n) to (count, m)."""
        batch_shape = np.shape(observations)[:-1][:1]
        rows = convert_array(
            "observations", observations, (*batch_shape, len(self.observation_names))
        )
        payload = struct.pack("<ii", self._id, self._is_first_sample) + rows.tobytes()
        _, response = self._connection.exchange_frames(Request.APPLY_POLICY, payload)
        self._is_first_sample = False
        actions = read_matrix(response, len(self.action_names))
        return actions if batch_shape else actions[0]


def load_policy(model: PathArgument) -> SavedPolicy:
    """Loads a model file, or the pretrained model of that name."""
    return SavedPolicy(model)
