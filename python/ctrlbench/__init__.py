"""The Python client of CtrlBench. Plants, costs, counting and scoring run in Java."""

from ctrlbench.commands import RunRecord, TrialRow, compare, train
from ctrlbench.description import Counts, TaskDescription, Variable
from ctrlbench.environment import PlantEnv, PlantVectorEnv, make, make_vec
from ctrlbench.errors import BudgetExhaustedError, CtrlBenchError
from ctrlbench.policy import SavedPolicy, load_policy
from ctrlbench.registration import BUILT_IN_TASKS, register_tasks
from ctrlbench.trial import NominalModel, Trial, connect

__all__ = [
    "BUILT_IN_TASKS",
    "BudgetExhaustedError",
    "Counts",
    "CtrlBenchError",
    "NominalModel",
    "PlantEnv",
    "PlantVectorEnv",
    "RunRecord",
    "SavedPolicy",
    "TaskDescription",
    "Trial",
    "TrialRow",
    "Variable",
    "compare",
    "connect",
    "load_policy",
    "make",
    "make_vec",
    "train",
]

register_tasks()
