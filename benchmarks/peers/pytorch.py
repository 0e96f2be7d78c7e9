"""The GPU benchmark's cases that PyTorch has.

Usage: pytorch.py DEVICE [CASE LENGTH]. It times the case, or lists the cases, in the records of src/bin/gpu/record.rs. The
data is that of the Rust side, and so are the results.
"""

import functools
import importlib
import math
import sys
import time
from collections.abc import Callable
from typing import Any

# By name, so that this file is type-checked where PyTorch is not installed.
torch = importlib.import_module("torch")

CASES = ["copy", "saxpy", "matmul", "product", "model", "reduce", "scan", "sort", "transform", "lookup"]
TABLE = 1024
WORD = 0xFFFF_FFFF


def hashes(length: int) -> Any:
    """The final mix of MurmurHash3 of each index, as a 32-bit number in 64 bits."""
    mixed = torch.arange(length, dtype=torch.int64)
    mixed = ((mixed ^ mixed >> 16) * 0x85EB_CA6B) & WORD
    mixed = ((mixed ^ mixed >> 13) * 0xC2B2_AE35) & WORD
    return mixed ^ mixed >> 16


def encoder(length: int) -> Callable[[], Any]:
    """The model of src/bin/gpu/model.rs, in eager mode, with PyTorch's own fused attention."""
    heads, layers, sentences, tokens = (12, 6, 32, 128) if length >= 1 << 24 else (1, 1, 2, 8)
    hidden, functional = 32 * heads, torch.nn.functional
    torch.set_float32_matmul_precision("highest")

    @functools.cache
    def weights(name: str, *shape: int) -> Any:
        whole = hashes(len(name) + math.prod(shape))[len(name) :] % 255
        return (name.endswith("LayerNorm.weight") + (whole - 127) / 2048).view(shape)

    def linear(x: Any, name: str, outputs: int) -> Any:
        return functional.linear(x, weights(f"{name}.weight", outputs, x.shape[-1]), weights(f"{name}.bias", outputs))

    def norm(x: Any, name: str) -> Any:
        weight, bias = (weights(f"{name}.LayerNorm.{part}", hidden) for part in ("weight", "bias"))
        return functional.layer_norm(x, [hidden], weight, bias, 1e-12)

    def table(name: str, rows: int) -> Any:
        return weights(f"embeddings.{name}_embeddings.weight", rows, hidden)

    ids = (hashes(sentences * tokens) % TABLE).view(sentences, tokens)
    positions = table("position", tokens) + table("token_type", 2)[0]

    def embed() -> Any:
        x = norm(table("word", TABLE)[ids] + positions, "embeddings")
        for layer in (f"encoder.layer.{number}" for number in range(layers)):
            parts = (linear(x, f"{layer}.attention.self.{part}", hidden) for part in ("query", "key", "value"))
            in_heads = (part.view(sentences, tokens, heads, 32).transpose(1, 2) for part in parts)
            context = functional.scaled_dot_product_attention(*in_heads).transpose(1, 2).flatten(2)
            x = norm(linear(context, f"{layer}.attention.output.dense", hidden) + x, f"{layer}.attention.output")
            expanded = functional.gelu(linear(x, f"{layer}.intermediate.dense", 4 * hidden))
            x = norm(linear(expanded, f"{layer}.output.dense", hidden) + x, f"{layer}.output")
        return functional.normalize(x.mean(1))

    return embed


def coarse_checksum(embeddings: Any) -> int:
    """A weighted sum of the last embedding, in hundredths."""
    return round(100 * (sum((place + 1) * float(embeddings[-1, place::3].sum()) for place in range(3)) + 100))


def prepare(case: str, length: int) -> Callable[[], Any]:
    """The case's launch, which returns its output. Signed words wrap to the same bits as Rust's unsigned ones."""
    if case == "model":
        return encoder(length)
    if case in ("matmul", "product"):
        side = 1 << ((length.bit_length() - 1) // 2 - 1)
        a, b = (hashes(2 * side * side) % 8).float().view(2, side, side)
        product = torch.zeros_like(a)
        # Not TF32, which has fewer digits than Striate's side.
        torch.set_float32_matmul_precision("highest")
        return lambda: torch.mm(a, b, out=product)
    if case == "sort":
        # Less 2³¹, the keys are in the same order as signed numbers. PyTorch also gives where each came from.
        keys = (hashes(length) - 2**31).int()
        return lambda: torch.sort(keys).values
    indices = (hashes(length) % TABLE).int()
    values = indices.float()
    words, floats, table = torch.zeros_like(indices), torch.zeros_like(values), values[:TABLE]
    launches: dict[str, Callable[[], Any]] = {
        "copy": lambda: floats.copy_(values),
        "saxpy": lambda: floats.add_(values, alpha=0.5),
        "reduce": lambda: torch.sum(indices, dtype=torch.int32),
        "scan": lambda: torch.cumsum(indices, 0, dtype=torch.int32, out=words),
        "transform": lambda: torch.mul(indices, 0x9E37_79B1 - 2**32, out=words),
        "lookup": lambda: torch.index_select(table, 0, indices, out=floats),
    }
    return launches[case]


def checksum(out: Any, bias: int) -> int:
    """The sum of the words, with the bias added, each times one more than the remainder of its place by 3."""
    words = (out.flatten().view(torch.int32).long() + bias) & WORD
    return sum((place + 1) * int(words[place::3].sum()) for place in range(3))


def least_seconds(launch: Callable[[], Any], wait: Callable[[], object]) -> float:
    """The least time of a launch, among batches of a tenth of a second."""

    def batch(launches: int) -> float:
        wait()
        start = time.perf_counter()
        for _ in range(launches):
            launch()
        wait()
        return (time.perf_counter() - start) / launches

    launches = max(1, min(100, int(0.1 / batch(1))))
    return min(batch(launches) for _ in range(5))


def main(device: str, *task: str) -> None:
    """Does what the arguments ask."""
    torch.set_default_device(device)
    if not task:
        # This fails if PyTorch cannot use the device.
        print(f"PyTorch {torch.__version__} on {torch.zeros(1).device}")
        print(*(f"@case\t{case}" for case in CASES), sep="\n")
        return
    case, length = task
    launch = prepare(case, int(length))
    total = coarse_checksum(launch()) if case == "model" else checksum(launch(), 2**31 if case == "sort" else 0)
    seconds = least_seconds(launch, getattr(torch, device).synchronize)
    print(f"@peer\tPyTorch\t{seconds}\t{total}", flush=True)


main(*sys.argv[1:])
