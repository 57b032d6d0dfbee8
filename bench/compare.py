#!/usr/bin/env python3
"""Times wavetank beside Oclgrind, another simulator, and PoCL, which runs native code.

Needs Debian's oclgrind and pocl-opencl-icd, and numpy and pyopencl. All three get the same inputs and
thread count. Times are kernel times, without compiling or copying, and wavetank's result must match
PoCL's.
"""

import argparse
import ctypes
import json
import os
import statistics
import struct
import subprocess
import sys
import tempfile
import time
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

TYPES = {"u8": "u1", "i32": "i4", "u32": "u4", "u64": "u8", "f32": "f4", "f64": "f8"}


@dataclass
class Launch:
    """One table of a set's kernels.toml."""

    source: Path
    name: str
    grid: list[int]
    block: list[int]
    args: list[str]
    slice: int

    def sliced(self) -> "Launch":
        return replace(self, grid=[*self.grid[:-1], self.grid[-1] // self.slice], slice=1)

    def arguments(self) -> Iterator[Any]:
        """The first is the zeroed result, and other buffers hold seeded random data."""
        rng = np.random.default_rng(7)
        for position, spec in enumerate(self.args):
            name, is_buffer, count = spec.removesuffix("]").partition("[")
            if not is_buffer:
                name, value = spec.split(":")
                yield np.dtype(TYPES[name]).type(value)
            elif position == 0:
                yield np.zeros(int(count), TYPES[name])
            elif name.startswith("f"):
                yield rng.random(int(count), np.dtype(TYPES[name]))
            else:
                yield rng.integers(0, np.iinfo(TYPES[name]).max, int(count), np.dtype(TYPES[name]))


def run_opencl(launch: Launch, platform: str, result: Path) -> float:
    """Oclgrind runs a slice of the grid once, and its time is scaled up."""
    import pyopencl as cl

    context = cl.Context(next(each for each in cl.get_platforms() if platform in each.name).get_devices())
    queue = cl.CommandQueue(context)
    kernel = cl.Kernel(cl.Program(context, launch.source.read_text()).build(), launch.name)
    scale, runs, grid = (launch.slice, 1, launch.sliced().grid) if platform == "Oclgrind" else (1, 4, launch.grid)
    host = list(launch.arguments())
    flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
    device = [cl.Buffer(context, flags, hostbuf=value) if value.ndim else value for value in host]
    times = []
    for _ in range(runs):
        cl.enqueue_copy(queue, device[0], host[0]).wait()
        start = time.perf_counter()
        kernel(queue, tuple(grid), tuple(launch.block), *device)
        queue.finish()
        times.append(time.perf_counter() - start)
    cl.enqueue_copy(queue, host[0], device[0]).wait()
    np.save(result, host[0])
    return min(times) * scale


def run_hip(launch: Launch, wavetank: str, result: Path) -> float:
    """Loads the kernel's IR as a module, in the bundle that hipcc would make of it."""
    library = ctypes.CDLL("libamdhip64.so")

    def call(name: str, *arguments: object) -> None:
        if status := getattr(library, name)(*arguments):
            sys.exit(f"{name} failed with {status}")

    ir = subprocess.run([wavetank, "compile", launch.source], check=True, stdout=subprocess.PIPE).stdout
    magic, target = b"__CLANG_OFFLOAD_BUNDLE__", b"llvm-amdgcn-amd-amdhsa--gfx942"
    bundle = magic + struct.pack("<4Q", 1, len(magic) + 32 + len(target), len(ir), len(target)) + target + ir
    module, kernel, host = ctypes.c_void_p(), ctypes.c_void_p(), list(launch.arguments())
    call("hipModuleLoadData", ctypes.byref(module), bundle)
    call("hipModuleGetFunction", ctypes.byref(kernel), module, launch.name.encode())
    cells = [np.zeros(1, "u8") if value.ndim else np.array(value) for value in host]
    buffers = [(cell, value) for cell, value in zip(cells, host, strict=True) if value.ndim]
    for cell, value in buffers:
        call("hipMalloc", cell.ctypes, ctypes.c_size_t(value.nbytes))
    groups = [items // size for items, size in zip(launch.grid, launch.block, strict=True)]
    sizes = [*groups, 1, 1][:3] + [*launch.block, 1, 1][:3]
    pointers, times = np.array([cell.ctypes.data for cell in cells], "u8"), []
    for _ in range(4):
        for cell, value in buffers:
            call("hipMemcpyHtoD", ctypes.c_void_p(int(cell[0])), value.ctypes, ctypes.c_size_t(value.nbytes))
        start = time.perf_counter()
        call("hipModuleLaunchKernel", kernel, *sizes, 0, None, pointers.ctypes, None)
        call("hipDeviceSynchronize")
        times.append(time.perf_counter() - start)
    call("hipMemcpyDtoH", host[0].ctypes, ctypes.c_void_p(int(cells[0][0])), ctypes.c_size_t(host[0].nbytes))
    np.save(result, host[0])
    return min(times)


def time_platform(options: argparse.Namespace, launch: Launch, platform: str, result: Path, prefix: list[str]) -> float:
    """Each platform gets a process of its own, started through `prefix`."""
    counts = ("POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT", "OCLGRIND_NUM_THREADS")
    env = os.environ | dict.fromkeys(counts, str(options.threads))
    env |= {"PYOPENCL_NO_CACHE": "1", "PYTHONWARNINGS": "ignore"}
    child = [sys.executable, __file__, str(options.set), launch.name, "--platform", platform, "--result", str(result)]
    child += ["--wavetank", options.wavetank, *(["--small"] if options.small else [])]
    return float(subprocess.run(prefix + child, env=env, check=True, stdout=subprocess.PIPE).stdout)


def time_wavetank(options: argparse.Namespace, launch: Launch, result: Path) -> float:
    command = [options.wavetank, "check" if options.check else "run", str(launch.source), "--kernel", launch.name]
    command += ["--grid", ",".join(map(str, launch.grid)), "--block", ",".join(map(str, launch.block))]
    command += ["--threads", str(options.threads), "--json", "--save", f"0={result}", *options.rest]
    for position, (spec, value) in enumerate(zip(launch.args, launch.arguments(), strict=True)):
        file = result.with_name(f"argument{position}.npy")
        if value.ndim:
            np.save(file, value)
        command += ["--arg", str(file) if value.ndim else spec]
    reports = (subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout for _ in range(options.runs))
    return min(float(json.loads(report)["seconds"]) for report in reports)


def compare(options: argparse.Namespace, launch: Launch, scratch: Path) -> tuple[float, float]:
    """Prints a row, and returns wavetank's speed over Oclgrind's and its time over PoCL's."""
    native = time_platform(options, launch, "Portable", scratch / "expected.npy", [])
    oclgrind = ["oclgrind", "--data-races"] if options.check else ["oclgrind"]
    peer = time_platform(options, launch, "Oclgrind", scratch / "slice.npy", oclgrind)
    if options.through != "command":
        under = [options.wavetank, "exec", "--threads", str(options.threads), *options.rest, "--"]
        ours = time_platform(
            options, launch, {"opencl": "wavetank", "hip": "HIP"}[options.through], scratch / "got.npy", under
        )
    else:
        ours = time_wavetank(options, launch, scratch / "got.npy")
    got, expected = np.load(scratch / "got.npy"), np.load(scratch / "expected.npy")
    if not (np.allclose(got, expected, rtol=1e-4) if got.dtype.kind == "f" else np.array_equal(got, expected)):
        sys.exit(f"{launch.name}: wavetank's result differs from PoCL's")
    times = " | ".join(f"{seconds * 1000:,.1f}" for seconds in (native, peer, ours))
    print(f"| `{launch.name}` | {times} | {peer / ours:.0f} | {ours / native:.2f} |", flush=True)
    return peer / ours, ours / native


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options, such as --mode=weak, go to wavetank.")
    parser.add_argument("set", type=Path, help="a folder with kernels.cl and kernels.toml")
    parser.add_argument("kernels", nargs="*", help="by default, all of the set")
    parser.add_argument("--wavetank", default="target/release/wavetank")
    parser.add_argument("--check", action="store_true", help="time `wavetank check` beside `oclgrind --data-races`")
    parser.add_argument(
        "--through", choices=["command", "opencl", "hip"], default="command", help="wavetank's interface"
    )
    parser.add_argument("--small", action="store_true", help="run only Oclgrind's slice of each grid")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--runs", type=int, default=3, help="of wavetank; the fastest counts")
    parser.add_argument("--platform", help=argparse.SUPPRESS)
    parser.add_argument("--result", type=Path, help=argparse.SUPPRESS)
    options, rest = parser.parse_known_args()
    options.rest = rest
    tables = tomllib.loads((options.set / "kernels.toml").read_text())
    launches = [Launch(options.set / "kernels.cl", name, **tables[name]) for name in options.kernels or tables]
    if options.small:
        launches = [launch.sliced() for launch in launches]
    if options.platform == "HIP":
        print(run_hip(launches[0], options.wavetank, options.result))
        return
    if options.platform:
        print(run_opencl(launches[0], options.platform, options.result))
        return

    print("| Kernel | PoCL, ms | Oclgrind, ms | wavetank, ms | Speed over Oclgrind | Time over PoCL |")
    print("|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        speeds, costs = zip(*(compare(options, launch, Path(scratch)) for launch in launches), strict=True)
    print(
        f"| Geometric mean | | | | {statistics.geometric_mean(speeds):.0f} | {statistics.geometric_mean(costs):.2f} |"
    )


if __name__ == "__main__":
    main()
