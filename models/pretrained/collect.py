#!/usr/bin/env python3
"""Usage: collect.py RESULTS_DIRECTORY...

Updates this directory from the output of `ctrl run models/pretrained/study.toml`: the model and
the record of seed 0, and the learning curves of all seeds.
"""

import json
import shutil
import sys
from pathlib import Path
from typing import Any


def summarize_seed(record: Any) -> object:
    return {
        "seed": record["seed"],
        "status": record["status"],
        "mean_cost": round_cost(record.get("mean_cost")),
        "has_network": record.get("model_hash") is not None,
        "costs": [round_cost(point.get("cost")) for point in record["curve"]],
    }


def round_cost(cost: float | None) -> float | None:
    return None if cost is None else float(f"{cost:.5g}")


def format_curves(name: str, task: str, seeds: list[Any]) -> str:
    lines = ",\n".join(
        "    " + json.dumps(seed) for seed in sorted(seeds, key=lambda seed: seed["seed"])
    )
    return f'  "{name}": {{"task": "{task}", "seeds": [\n{lines}\n  ]}}'


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    output_directory = Path(__file__).parent
    curves_file = output_directory / "learning-curves.json"
    new_curves: dict[str, Any] = {}
    for results_directory in map(Path, sys.argv[1:]):
        for record_file in (results_directory / "records").glob("*.json"):
            record = json.loads(record_file.read_text())
            name = f"{record['task']}-{record['method']}"
            if record["seed"] == 0:
                shutil.copyfile(record_file, output_directory / f"{name}.json")
                shutil.copyfile(
                    results_directory / "models" / f"{record['key']}.ctrl",
                    output_directory / f"{name}.ctrl",
                )
            if record["curve"]:
                new_curves.setdefault(name, {"task": record["task"], "seeds": []})["seeds"].append(
                    summarize_seed(record)
                )
    curves = json.loads(curves_file.read_text()) | new_curves
    curves_file.write_text(
        "{\n" + ",\n".join(format_curves(name, **curves[name]) for name in sorted(curves)) + "\n}\n"
    )


main()
