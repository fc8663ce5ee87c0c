import sys
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]

INTEGRATOR_TASK = """
[parameters]
b = 1.0

[states]
x = { range = [-2, 2] }

[inputs]
u = { limit = 5 }

[dynamics]
x = "b * u"

[cost]
Q = 1
R = 1
horizon = 8

[starts]
points = [[1], [-2]]
"""


@pytest.fixture(autouse=True)
def _use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "python"))


@pytest.fixture
def integrator_task(tmp_path):
    """dx/dt = b u, whose sampled loops have closed-form costs."""
    (tmp_path / "integrator.toml").write_text(INTEGRATOR_TASK)
    return "integrator.toml"


@pytest.fixture
def write_script(tmp_path):
    """Returns a function that writes a Python script, and returns the command that runs it."""

    def write(name, body):
        header = "import os, sys, time\nimport numpy as np\nimport ctrlbench\n"
        (tmp_path / f"{name}.py").write_text(header + textwrap.dedent(body))
        return f"{sys.executable} {name}.py"

    return write
