"""Runs `ctrl train` and `ctrl compare`, and returns their JSON output."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypedDict, Unpack, cast

from ctrlbench.errors import CtrlBenchError
from ctrlbench.launcher import start_ctrl, stop_ctrl
from ctrlbench.options import (
    PathArgument,
    ScenarioArgument,
    format_assignments,
    format_plant_options,
    format_scenario,
)

_BAD_INPUT_STATUS = 2


class _Result(TypedDict):
    task: str
    method: str
    seed: int
    actual: dict[str, float]
    status: str
    message: str
    mean_cost: float | None
    counts: dict[str, Any]
    train_seconds: float


class TrialRow(_Result):
    """The main keys of one of the `rows` of `ctrl compare --json`; `docs/commands.md` lists all."""

    label: str
    success_rate: float | None
    lqr_ratio: float | None
    best_known_ratio: float | None


class RunRecord(_Result):
    """The main keys of `ctrl train --json`; `docs/files.md` lists all."""

    model: str | None
    gain: list[list[float]] | None


class CommonOptions(TypedDict, total=False):
    """Each means what the command-line option of the same name does; `settings` is `--set`."""

    actual: Mapping[str, float]
    scenario: ScenarioArgument
    sample_time: float
    budget: Mapping[str, float | Sequence[float]]
    settings: Mapping[str, object]
    preset: Literal["default", "paper"]
    data: Sequence[PathArgument]
    device: Literal["auto", "cpu", "gpu"]
    threads: int
    out: PathArgument
    overwrite: bool


def train(
    task: PathArgument, method: str, *, seed: int = 0, **options: Unpack[CommonOptions]
) -> RunRecord:
    """Trains and saves one controller. A run that is not `ok` is returned with its status."""
    arguments = [f"--method={method}", f"--seed={seed}", *_format_options(options)]
    return cast(RunRecord, _run_command("train", task, arguments))


def compare(
    task: PathArgument,
    methods: Sequence[str] | None = None,
    *,
    seeds: int = 1,
    learners: Mapping[str, str] | None = None,
    test_actual: Mapping[str, float] | None = None,
    test_scenario: ScenarioArgument = None,
    **options: Unpack[CommonOptions],
) -> list[TrialRow]:
    """Compares methods, writes the report, and returns one row for each trial.

    `learners` maps a label to the shell command of an external learner.
    """
    arguments = [
        f"--seeds={seeds}",
        *(f"--methods={method}" for method in _list_values(methods or ())),
        *(f"--learner={label}={command}" for label, command in (learners or {}).items()),
        *(f"--test-actual={item}" for item in format_assignments("test_actual", test_actual)),
        *(f"--test-scenario={item}" for item in format_scenario(test_scenario)),
        *_format_options(options),
    ]
    return cast(list[TrialRow], _run_command("compare", task, arguments)["rows"])


def _format_options(options: CommonOptions) -> list[str]:
    unknown_names = options.keys() - CommonOptions.__optional_keys__
    if unknown_names:
        raise TypeError(f"Unexpected keyword arguments: {', '.join(sorted(unknown_names))}.")
    return [
        *format_plant_options(
            options.get("sample_time"),
            options.get("actual"),
            options.get("scenario"),
            options.get("budget"),
        ),
        *(f"--set={item}" for item in format_assignments("settings", options.get("settings"))),
        *(f"--data={os.fspath(path)}" for path in _list_values(options.get("data", ()))),
        *(
            f"--{name}={value}"
            for name in ("preset", "device", "threads", "out")
            if (value := options.get(name)) is not None
        ),
        *(["--overwrite"] if options.get("overwrite") else []),
    ]


def _list_values(values: PathArgument | Iterable[PathArgument]) -> list[PathArgument]:
    return [values] if isinstance(values, str | os.PathLike) else list(values)


def _run_command(command: str, task: PathArgument, arguments: Sequence[str]) -> Any:
    process = start_ctrl(command, "--json", *arguments, "--", os.fspath(task))
    try:
        output = process.stdout.read() if process.stdout else b""
        status = process.wait()
    finally:
        stop_ctrl(process)
    if not output:
        raise CtrlBenchError(f"ctrl {command} exited with status {status}; see its standard error.")
    result = json.loads(output)
    if "error" in result:
        raise (ValueError if status == _BAD_INPUT_STATUS else CtrlBenchError)(result["error"])
    return result
