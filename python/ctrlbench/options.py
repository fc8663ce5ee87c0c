"""Converts keyword arguments to command-line options, which Java validates."""

import json
import numbers
import os
from collections.abc import Iterable, Mapping
from typing import cast

import numpy as np

from ctrlbench.registration import BUILT_IN_TASKS

type PathArgument = str | os.PathLike[str]
type ScenarioArgument = Mapping[str, object] | PathArgument | None
"""The keys of a scenario, the path of a file that holds them, or `"ideal"`."""


def format_value(value: object) -> str:
    """Formats `value` as TOML."""
    match value:
        case bool() | np.bool_():
            return str(value).lower()
        case numbers.Integral():
            return str(int(value))
        case numbers.Real():
            return repr(float(value))
        case str() | os.PathLike():
            return json.dumps(os.fspath(value), ensure_ascii=False)
        case Mapping():
            entries = (f"{format_value(key)} = {format_value(item)}" for key, item in value.items())
            return "{" + ", ".join(entries) + "}"
        case Iterable():
            return "[" + ", ".join(map(format_value, value)) + "]"
        case _:
            raise TypeError(f"Expected a number, string, list or dict, not {value!r}.")


def format_assignments(name: str, values: Mapping[str, object] | None) -> list[str]:
    """Formats the entries of the argument `name` as `KEY=VALUE`."""
    if values is None:
        return []
    if not isinstance(values, Mapping):
        raise TypeError(f"{name} must be a dict, not {values!r}.")
    return [f"{key}={format_value(value)}" for key, value in values.items()]


def format_scenario(scenario: ScenarioArgument) -> list[str]:
    """Returns the values of `--scenario`."""
    if isinstance(scenario, str | os.PathLike):
        return ["ideal" if scenario == "ideal" else resolve_path(scenario)]
    if isinstance(scenario, Mapping) and isinstance(scenario.get("plant"), str | os.PathLike):
        scenario = {**scenario, "plant": resolve_task(cast(PathArgument, scenario["plant"]))}
    return format_assignments("scenario", scenario)


def format_plant_options(
    sample_time: float | None,
    actual: Mapping[str, object] | None,
    scenario: ScenarioArgument,
    budget: Mapping[str, object] | None,
) -> list[str]:
    limits = [item.replace("=[", "=").rstrip("]") for item in format_assignments("budget", budget)]
    return [
        *([] if sample_time is None else [f"--sample-time={format_value(sample_time)}"]),
        *(f"--actual={item}" for item in format_assignments("actual", actual)),
        *(f"--scenario={item}" for item in format_scenario(scenario)),
        *(f"--budget={item}" for item in limits),
    ]


def resolve_path(path: PathArgument) -> str:
    """Makes an existing file's path absolute, since the server has its own working directory."""
    return os.path.abspath(path) if os.path.isfile(path) else os.fspath(path)


def resolve_task(task: PathArgument) -> str:
    return task if isinstance(task, str) and task in BUILT_IN_TASKS else resolve_path(task)
