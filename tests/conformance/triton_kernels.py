"""Holds the kernels of examples/triton to NumPy.

triton_kernels.py WAVETANK FILE.llir... [-- OPTIONS]
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

random = np.random.default_rng(1)


def add(run):
    x, y = random.standard_normal((2, 3001), np.float32)
    np.testing.assert_array_equal(run("3", [x, y, np.zeros_like(x), x.size], 2), x + y)


def softmax(run):
    x = 4 * random.standard_normal((5, 781), np.float32)
    weights = np.exp(x.astype(float) - x.max(axis=1, keepdims=True))
    expected = weights / weights.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(run("5", [x, np.zeros_like(x), 781], 1), expected, rtol=1e-5)


def lock(run):
    x = random.integers(-1000, 1000, (24, 256), np.int32)
    np.testing.assert_array_equal(run("24", [x, np.zeros_like(x[0]), np.zeros(1, np.int32)], 1), x.sum(axis=0))


def factor(kind, shape):
    """Random elements as they are stored, and their values."""
    if kind == "i8":
        stored = random.integers(-128, 128, shape, np.int8)
        return stored, stored.astype(float)
    floats = random.standard_normal(shape, np.float32)
    if kind == "bf16":
        stored = (floats.view(np.uint32) >> 16).astype(np.uint16)
        return stored, (stored.astype(np.uint32) << 16).view(np.float32).astype(float)
    stored = floats.astype({"f16": np.float16, "f32": np.float32}[kind])
    return stored, stored.astype(float)


def matmul(run, kind, is_reduced):
    # No size is a multiple of a tile, so every mask matters.
    m, n, k = 150, 176, 80
    (a, left), (b, right) = factor(kind, (m, k)), factor(kind, (k, n))
    if is_reduced:
        left, right = ((each.view(np.uint32) & 0xFFFFE000).view(np.float32).astype(float) for each in (a, b))
    tile = {"f16": 128, "f32": 32}.get(kind, 64)
    c = np.zeros((m, n), np.int32 if kind == "i8" else np.float32)
    found = run(f"{-(-m // tile)},{-(-n // tile)}", [a, b, c, m, n, k], 2)
    np.testing.assert_allclose(found, left @ right, rtol=0, atol=1e-4)


def check(wavetank, ir, options, folder):
    def run(groups, arguments, result):
        command = [wavetank, "run", ir, "--groups", groups, "--save", f"{result}={folder}/out.npy", *options]
        for place, argument in enumerate(arguments):
            np.save(folder / f"{place}.npy", argument)
            command += ["--arg", f"i32:{argument}" if isinstance(argument, int) else folder / f"{place}.npy"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return np.load(folder / "out.npy")

    print(ir, flush=True)
    if ir.stem.startswith("matmul_"):
        matmul(run, ir.stem.removeprefix("matmul_"), ".xf32" in ir.read_text())
    else:
        {"add": add, "softmax": softmax, "lock": lock}[ir.stem](run)


def main():
    wavetank, *rest = sys.argv[1:]
    end = rest.index("--") if "--" in rest else len(rest)
    assert end > 0
    with tempfile.TemporaryDirectory() as folder:
        for ir in rest[:end]:
            check(wavetank, Path(ir), rest[end + 1 :], Path(folder))


main()
