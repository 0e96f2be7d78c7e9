"""Trains an embedding with PyTorch as a JSON file says, and prints every lookup and the final table of each run.

Each row is a parameter of its own. PyTorch skips a parameter that has no gradient, so its optimizers too see a row only when
it is used.
"""

import importlib
import json
import sys
from pathlib import Path

# By name, so that this file is type-checked where PyTorch is not installed.
torch = importlib.import_module("torch")


def train(
    table: list[list[float]],
    longest: int,
    steps: list[tuple[list[list[int]], list[float]]],
    name: str,
    options: dict[str, object],
    averages: bool,
) -> list[float]:
    """The rows that each step looked up, and then the table."""
    torch.set_default_dtype(torch.float64)
    rows = [torch.tensor(row, requires_grad=True) for row in table]
    optimizer, padding = getattr(torch.optim, name)(rows, **options), len(rows)
    seen: list[float] = []
    for batch, gradient in steps:
        ids = torch.tensor([example + [padding] * (longest - len(example)) for example in batch])
        weights = torch.stack([*rows, torch.zeros_like(rows[0])])
        looked_up = torch.nn.functional.embedding(ids, weights, padding_idx=padding).flatten()
        seen += looked_up.tolist()
        optimizer.zero_grad()
        looked_up.backward(torch.tensor(gradient))
        for number, row in enumerate(rows):
            examples = sum(number in example for example in batch)
            row.grad = row.grad / (examples if averages else 1) if examples else None
        optimizer.step()
    return seen + [entry for row in rows for entry in row.tolist()]


def main() -> None:
    """Answers each run in the file that the first argument names."""
    task = json.loads(Path(sys.argv[1]).read_text())
    for run in task["runs"]:
        print("=", *train(task["table"], task["longest"], task["steps"], *run))


main()
