"""Compiles the kernels of `kernels.py` to LLVM IR, with no GPU.

    python to_llir.py gfx942 FOLDER [NAME...]

writes NAME.llir and NAME.json, as they also lie in Triton's cache.
"""

import argparse
import json
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import kernels
import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@dataclass
class Variant:
    """A kernel, with what Triton would learn from the arguments of a call."""

    kernel: Any
    types: list[str]
    constants: dict[str, int | str]
    #: The integer arguments that are multiples of 16.
    aligned: list[str] = field(default_factory=list)


def matmul(factor: str, tile: int = 64, total: str = "fp32") -> Variant:
    types = [f"*{factor}", f"*{factor}", f"*{total}", "i32", "i32", "i32"]
    return Variant(kernels.matmul, types, {"TILE": tile, "STEP": 32}, aligned=["n", "k"])


def locked_sum(unlock: str) -> Variant:
    return Variant(kernels.locked_sum, ["*i32", "*i32", "*i32"], {"BLOCK": 256, "UNLOCK": unlock})


VARIANTS = {
    "add": Variant(kernels.add, ["*fp32", "*fp32", "*fp32", "i32"], {"BLOCK": 1024}),
    "softmax": Variant(kernels.softmax, ["*fp32", "*fp32", "i32"], {"BLOCK": 1024}),
    "matmul_f16": matmul("fp16", tile=128),
    "matmul_bf16": matmul("bf16"),
    "matmul_f32": matmul("fp32", tile=32),
    "matmul_i8": matmul("i8", total="i32"),
    "lock": locked_sum("release"),
    "lock_relaxed": locked_sum("relaxed"),
}


def write(variant: Variant, processor: str, stem: Path) -> None:
    names = variant.kernel.arg_names
    signature = dict(zip(names, variant.types, strict=False)) | dict.fromkeys(variant.constants, "constexpr")
    # A call says this of each aligned tensor below 2 GiB, and Triton then uses buffer instructions.
    hints = {name: [["tt.divisibility", 16], ["tt.pointer_range", 32]] for name in names if "*" in signature[name]}
    hints |= {name: [["tt.divisibility", 16]] for name in variant.aligned}
    attributes = {(names.index(name),): hint for name, hint in hints.items()}
    source = ASTSource(variant.kernel, signature, variant.constants, attributes)
    target = GPUTarget("hip", processor, 64 if processor.startswith("gfx9") else 32)
    compiled = triton.compile(source, target=target)

    # The files name no path of this machine.
    ours, ir = os.path.relpath(Path(kernels.__file__).parent, stem.parent), compiled.asm["llir"]
    ir = re.sub(r'(?<=filename: "kernels.py", directory: ")[^"]*', ours, ir)
    stem.with_suffix(".llir").write_text(re.sub(r'(?<=")[^"]*(?=/triton/language)', "site-packages", ir))
    metadata = compiled.metadata._asdict() | {"target": vars(target)}
    del metadata["extern_libs"]
    stem.with_suffix(".json").write_text(json.dumps(metadata) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description="Compiles the kernels of kernels.py to LLVM IR.")
    parser.add_argument("processor")
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help=f"some of {', '.join(VARIANTS)}; all by default")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for name in arguments.names or VARIANTS:
        write(VARIANTS[name], arguments.processor, arguments.folder / name)


if __name__ == "__main__":
    main()
