"""What a learner may know of a task without reading its equations."""

import math
from dataclasses import dataclass
from typing import Any, Self


@dataclass(frozen=True)
class Variable:
    """One entry of an observation or an action, in physical units."""

    name: str
    unit: str
    trim: float
    """Its nominal value at the operating point."""
    low: float
    high: float
    """`low` and `high` are the task's range. Only an input's limits are enforced."""
    is_angle: bool
    """Whether it is wrapped to within π of `trim`."""


@dataclass(frozen=True)
class TaskDescription:
    name: str
    observations: tuple[Variable, ...]
    """The measured states, then the integrators, then their prefiltered references."""
    actions: tuple[Variable, ...]
    sample_time: float
    episode_steps: int
    """The number of steps after which an episode is truncated."""

    @classmethod
    def from_json(cls, content: Any) -> Self:
        return cls(
            content["name"],
            tuple(Variable(**variable) for variable in content["observations"]),
            tuple(Variable(**variable) for variable in content["actions"]),
            content["sample_time"],
            content["episode_steps"],
        )


@dataclass(frozen=True)
class Counts:
    """An amount of plant data. In a budget, infinity means no limit."""

    episodes: float = math.inf
    seconds: float = math.inf
    measurements: float = math.inf
