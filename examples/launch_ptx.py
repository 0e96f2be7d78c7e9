#!/usr/bin/env python3
"""Launches a kernel that `cargo xtask gen-ptx` wrote, with only Python and NVIDIA's driver.

    python3 examples/launch_ptx.py target/ptx/saxpy.json a=2 x=1,2,3 y=10,20,30
    python3 examples/launch_ptx.py target/ptx/transpose.json --over 2,3 input=1,2,3,4,5,6 out=0,0,0,0,0,0

It knows nothing of the kernel but what the manifest says, and prints each output.
"""

from __future__ import annotations

import argparse
import ctypes
import json
import math
import struct
import sys
from pathlib import Path
from typing import Literal, TypedDict

FORMATS = {"i8": "b", "u8": "B", "i16": "h", "u16": "H", "i32": "i", "u32": "I", "i64": "q", "u64": "Q", "f32": "f", "f64": "d"}


class Parameter(TypedDict, total=False):
    """One parameter of the entry point. Which keys it has depends on its role."""

    name: str
    role: str
    type: str
    element: str
    writable: bool
    of: str


class Fault(TypedDict, total=False):
    """A place where the kernel can fault."""

    file: str
    line: int
    cause: str
    of: str


class Manifest(TypedDict):
    """The parts of a manifest that a launch needs."""

    version: int
    format: str
    code: str
    entry: str
    counts: str
    tile: dict[Literal["block", "items"], int]
    parameters: list[Parameter]
    faults: list[Fault]


class Failure(Exception):
    """Something to tell the user."""


class Gpu:
    """The first GPU, through the driver API."""

    def __init__(self) -> None:
        try:
            self.driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
        except OSError as error:
            raise Failure(f"NVIDIA's driver was not found: {error}") from error
        device, context = ctypes.c_int(), ctypes.c_void_p()
        self.call("cuInit", 0)
        self.call("cuDeviceGet", ctypes.byref(device), 0)
        self.call("cuDevicePrimaryCtxRetain", ctypes.byref(context), device)
        self.call("cuCtxSetCurrent", context)

    def call(self, function: str, *arguments: object) -> None:
        """Calls the driver, which must succeed."""
        code = getattr(self.driver, function)(*arguments)
        if code != 0:
            name = ctypes.c_char_p()
            self.driver.cuGetErrorName(code, ctypes.byref(name))
            raise Failure(f"{function} failed with {(name.value or b'an unknown error').decode()}")

    def upload(self, data: bytes) -> int:
        """Copies bytes to new device memory, and gives its address."""
        address = ctypes.c_uint64()
        self.call("cuMemAlloc_v2", ctypes.byref(address), ctypes.c_size_t(max(len(data), 1)))
        if data:
            self.call("cuMemcpyHtoD_v2", address, data, ctypes.c_size_t(len(data)))
        return address.value

    def read(self, address: int, element: str, count: int) -> tuple[float, ...]:
        """Waits for earlier launches, and copies numbers back."""
        layout = struct.Struct(f"<{count}{FORMATS[element]}")
        data = ctypes.create_string_buffer(layout.size)
        self.call("cuMemcpyDtoH_v2", data, ctypes.c_uint64(address), ctypes.c_size_t(layout.size))
        return layout.unpack(data.raw)

    def launch(self, ptx: bytes, entry: str, blocks: int, threads: int, parameters: list[bytes]) -> None:
        """Compiles PTX and queues its entry point."""
        module, function = ctypes.c_void_p(), ctypes.c_void_p()
        self.call("cuModuleLoadData", ctypes.byref(module), ptx)
        self.call("cuModuleGetFunction", ctypes.byref(function), module, entry.encode())
        pointers = (ctypes.c_char_p * len(parameters))(*parameters)
        self.call("cuLaunchKernel", function, blocks, 1, 1, threads, 1, 1, 0, None, pointers, None)


def pack(name: str, element: str, numbers: list[str]) -> bytes:
    """The bytes of numbers given as text."""
    try:
        values = [float(number) if element.startswith("f") else int(number, 0) for number in numbers]
        return struct.pack(f"<{len(values)}{FORMATS[element]}", *values)
    except (ValueError, OverflowError, struct.error) as error:
        raise Failure(f"`{name}` takes {element}: {error}") from error


def extent_of(manifest: Manifest, given: dict[str, list[str]], over: list[int] | None) -> dict[str, int]:
    """The launch's count, width, height and depth. The code trusts them, so they are checked here."""
    lengths = {p["name"]: len(given[p["name"]]) for p in manifest["parameters"] if p["role"] == "items"}
    sizes = over or list(lengths.values())[:1]
    if not 1 <= len(sizes) <= 3 or min(sizes) < 0 or math.prod(sizes) >= 2**32:
        raise Failure("give --over one to three sizes, for fewer than 2^32 items")
    for name, length in lengths.items():
        if length != math.prod(sizes):
            raise Failure(f"the launch has {math.prod(sizes)} items but `{name}` has {length} elements")
    return dict(zip(["count", "width", "height", "depth"], [math.prod(sizes), *sizes, 1, 1]))


def run(path: Path, given: dict[str, list[str]], over: list[int] | None) -> None:
    """Launches the kernel of a manifest, and prints its outputs."""
    manifest: Manifest = json.loads(path.read_text(encoding="utf-8"))
    if (manifest.get("version"), manifest.get("format")) != (1, "ptx"):
        raise Failure(f"{path} is no PTX manifest of version 1")
    wanted = [p["name"] for p in manifest["parameters"] if p["role"] in ("value", "items", "slice")]
    if sorted(wanted) != sorted(given):
        raise Failure(f"the kernel takes {', '.join(wanted)}")
    extent, gpu = extent_of(manifest, given, over), Gpu()
    record = gpu.upload(bytes(16))

    addresses: dict[str, int] = {}
    packed: list[bytes] = []
    for parameter in manifest["parameters"]:
        name, role = parameter["name"], parameter["role"]
        if role == "value":
            packed.append(pack(name, parameter["type"], [",".join(given[name])]))
        elif role in ("items", "slice"):
            addresses[name] = gpu.upload(pack(name, parameter["element"], given[name]))
            packed.append(struct.pack("<Q", addresses[name]))
        elif role == "fault":
            packed.append(struct.pack("<Q", record))
        else:
            packed.append(struct.pack("<I", len(given[parameter["of"]]) if role == "length" else extent[role]))

    tile = manifest["tile"]
    each = 1 if manifest["counts"] == "blocks" else tile["block"] * tile["items"]
    if blocks := math.ceil(extent["count"] / each):
        gpu.launch((path.parent / manifest["code"]).read_bytes(), manifest["entry"], blocks, tile["block"], packed)

    claimed, site, item, index = gpu.read(record, "u32", 4)
    if claimed:
        fault = manifest["faults"][int(site)]
        length = len(given.get(fault.get("of", ""), []))
        cause = fault["cause"].replace("{index}", str(index)).replace("{length}", str(length))
        raise Failure(f"{fault['file']}:{fault['line']}: {cause}, in item {item}")
    for parameter in manifest["parameters"]:
        if parameter.get("writable"):
            name = parameter["name"]
            print(name, "=", list(gpu.read(addresses[name], parameter["element"], len(given[name]))))


def main() -> None:
    """Reads the command line."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--over", type=lambda text: [int(size) for size in text.split(",")], metavar="W[,H[,D]]")
    parser.add_argument("arguments", nargs="*", metavar="NAME=N,N,...")
    options = parser.parse_intermixed_args()
    pairs = (argument.partition("=") for argument in options.arguments)
    try:
        run(options.manifest, {name: text.split(",") if text else [] for name, _, text in pairs}, options.over)
    except (Failure, OSError, json.JSONDecodeError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
