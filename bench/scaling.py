#!/usr/bin/env python3
"""Measures how CPU time and peak memory grow when a kernel, a grid or a program becomes ten times as large.

Kernels are written as IR, so that no time is clang's. The programs for `exec` need gcc, an OpenCL loader and what
`wavetank doctor` asks for.
"""

import argparse
import fnmatch
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

HERE = Path(__file__).resolve().parent
GROWTH = 10
GLOBAL, LOCAL, PRIVATE = (f"ptr addrspace({space})" for space in (1, 3, 5))
BARRIER = """fence syncscope("workgroup") release
call void @llvm.amdgcn.s.barrier()
fence syncscope("workgroup") acquire"""


@dataclass(frozen=True)
class Shape:
    """A kernel that repeats `step`, which makes %v{j} of %v{i}. Each work-item has %id, and an int of its own, %own."""

    step: str
    first: str = ""  # Repeated at the kernel's start
    last: str = ""  # Repeated after the steps, and makes %w{j} of %w{i}
    outside: str = ""  # Repeated outside the kernel
    once: str = ""  # Outside the kernel
    end: str = ""  # Before the kernel returns
    attributes: str = ""

    def module(self, steps: int) -> str:
        def repeated(text: str) -> str:
            return "\n".join(text.format(i=i, j=i + 1, offset=4 * i) for i in range(steps)) if text else ""

        return f"""target triple = "amdgcn-amd-amdhsa"
{repeated(self.outside)}
{self.once.format()}
@tile = addrspace(3) global [64 x i32] poison
define amdgpu_kernel void @k({GLOBAL} %out, {GLOBAL} %shared) {self.attributes} {{
entry:
{repeated(self.first)}
%lane = call i32 @llvm.amdgcn.workitem.id.x()
%group = call i32 @llvm.amdgcn.workgroup.id.x()
%base = mul i32 %group, 64
%id = add i32 %base, %lane
%own = getelementptr i32, {GLOBAL} %out, i32 %id
%slot = getelementptr i32, {LOCAL} @tile, i32 %lane
%v0 = load i32, {GLOBAL} %own
br label %b0
b0:
{repeated(self.step)}
%w0 = add i32 %v{steps}, 1
{repeated(self.last)}
store i32 %w{steps if self.last else 0}, {GLOBAL} %own
{self.end.format(steps=steps)}
ret void
}}
declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.workgroup.id.x()
declare void @llvm.amdgcn.s.barrier()
"""


MIX = "%m{i} = mul i32 %v{i}, %id\n%v{j} = xor i32 %m{i}, {i}"
ODD = "%x{i} = xor i32 %v{i}, %id\n%c{i} = trunc i32 %x{i} to i1"
SHAPES = {
    "arithmetic": Shape(MIX),
    "live-values": Shape(MIX, last="%w{j} = add i32 %w{i}, %m{i}"),
    "branches": Shape(
        f"""{ODD}
        br i1 %c{{i}}, label %t{{i}}, label %b{{j}}
        t{{i}}:
        store i32 %x{{i}}, {GLOBAL} %own
        br label %b{{j}}
        b{{j}}:
        %v{{j}} = phi i32 [%x{{i}}, %t{{i}}], [{{i}}, %b{{i}}]"""
    ),
    "early-exits": Shape(
        f"""{MIX}
        %c{{i}} = icmp eq i32 %v{{j}}, -1
        br i1 %c{{i}}, label %t{{i}}, label %b{{j}}
        t{{i}}:
        store i32 {{i}}, {GLOBAL} %own
        ret void
        b{{j}}:"""
    ),
    "loops": Shape(
        """br label %in{i}
        in{i}:
        br label %b{j}
        b{j}:
        %n{i} = phi i32 [0, %in{i}], [%next{i}, %b{j}]
        %a{i} = phi i32 [%v{i}, %in{i}], [%v{j}, %b{j}]
        %v{j} = add i32 %a{i}, %id
        %next{i} = add i32 %n{i}, 32
        %c{i} = icmp ult i32 %next{i}, %lane
        br i1 %c{i}, label %b{j}, label %after{i}
        after{i}:"""
    ),
    "functions": Shape(
        "%v{j} = call i32 @f{i}(i32 %v{i}, i32 %id)",
        outside="define i32 @f{i}(i32 %a, i32 %b) {{\n%m = mul i32 %a, %b\n%r = xor i32 %m, {i}\nret i32 %r\n}}",
    ),
    "call-chain": Shape(
        MIX,
        outside="define i32 @f{j}(i32 %a) {{\n%b = call i32 @f{i}(i32 %a)\n%r = add i32 %b, 1\nret i32 %r\n}}",
        once="define i32 @f0(i32 %a) {{\nret i32 %a\n}}",
        end="%deep = call i32 @f{steps}(i32 %id)\nstore volatile i32 %deep, ptr addrspace(1) %own",
    ),
    "nested-branches": Shape(
        f"""{MIX}
        %c{{i}} = icmp ne i32 %v{{j}}, -1
        br i1 %c{{i}}, label %b{{j}}, label %join{{i}}
        join{{j}}:
        store volatile i32 %v{{i}}, {GLOBAL} %own
        br label %join{{i}}
        b{{j}}:""",
        end="br label %join{steps}\njoin0:",
    ),
    "accesses": Shape(
        f"""%p{{i}} = getelementptr i8, {GLOBAL} %shared, i32 {{offset}}
        %l{{i}} = load i32, {GLOBAL} %p{{i}}
        %v{{j}} = add i32 %l{{i}}, %v{{i}}
        store volatile i32 %v{{j}}, {GLOBAL} %own"""
    ),
    "atomics": Shape(
        f"""%p{{i}} = getelementptr i8, {GLOBAL} %shared, i32 {{offset}}
        %l{{i}} = atomicrmw add {GLOBAL} %p{{i}}, i32 1 syncscope("agent") acq_rel
        %v{{j}} = add i32 %v{{i}}, 1"""
    ),
    "barriers": Shape(f"store i32 %v{{i}}, {LOCAL} %slot\n{BARRIER}\n%v{{j}} = load i32, {LOCAL} %slot"),
    "private-arrays": Shape(
        f"""%k{{i}} = and i32 %lane, 1
        %p{{i}} = getelementptr i32, {PRIVATE} %a{{i}}, i32 %k{{i}}
        store i32 %v{{i}}, {PRIVATE} %p{{i}}
        %v{{j}} = load i32, {PRIVATE} %p{{i}}""",
        first="%a{i} = alloca [2 x i32], addrspace(5)",
    ),
    "globals": Shape(
        f"%l{{i}} = load i32, {GLOBAL} @g{{i}}\n%v{{j}} = add i32 %l{{i}}, %v{{i}}",
        outside="@g{i} = addrspace(1) global i32 {i}",
    ),
    "lds-variables": Shape(
        f"%l{{i}} = atomicrmw xchg {LOCAL} @s{{i}}, i8 1 monotonic\n%v{{j}} = add i32 %v{{i}}, 1",
        outside="@s{i} = addrspace(3) global i8 poison",
    ),
    "kernels": Shape(
        MIX,
        outside=f"""@s{{i}} = addrspace(3) global i32 poison
        define amdgpu_kernel void @k{{i}}() {{{{\nstore i32 1, {LOCAL} @s{{i}}\nret void\n}}}}""",
    ),
    "unoptimized": Shape(
        f"""store i32 %v{{i}}, {PRIVATE} %a{{i}}
        {ODD}
        br i1 %c{{i}}, label %t{{i}}, label %b{{j}}
        t{{i}}:
        store i32 {{i}}, {PRIVATE} %a{{i}}
        br label %b{{j}}
        b{{j}}:
        %v{{j}} = load i32, {PRIVATE} %a{{i}}""",
        first="%a{i} = alloca i32, addrspace(5)",
        attributes="noinline optnone",
    ),
    "races": Shape(f"store volatile i32 %id, {GLOBAL} %shared\n{MIX}"),
}
GRID_SHAPES = ["branches", "accesses", "atomics", "barriers", "private-arrays", "races"]
LAUNCHING = {
    "fast": "run",
    "weak": "run --mode weak",
    "timed": "run --mode timed",
    "check": "check --schedules 2",
    "profile": "profile --html page.html --trace trace.json",
    "pack": "pack -o image.wti",
}
PROGRAMS = {
    "opencl": ["launches", "buffers", "programs", "kernels", "events", "queued"],
    "hip": ["launches", "buffers", "streams", "graph"],
}
EXEC = {"exec": "exec", "exec-weak": "exec --mode weak", "exec-check": "exec --check"}


@dataclass(frozen=True)
class Case:
    """`arguments` prepares a run of some size in the working folder, and gives the arguments for wavetank."""

    name: str
    size: int
    arguments: Callable[[int], str]


def kernel_arguments(shape: str, mode: str, steps: int, groups: int) -> str:
    Path("k.ll").write_text(SHAPES[shape].module(steps))
    if mode not in LAUNCHING:
        return f"{mode} k.ll"
    return f"{LAUNCHING[mode]} k.ll -k k --groups {groups} --block 64 -a u32[{groups * 64}] -a u32[{steps}] --threads 1"


def program_arguments(wavetank: Path, program: str, what: str, mode: str, count: int) -> str:
    if not Path(program).exists():
        if program == "hip":
            subprocess.run([wavetank, "sdk", "sdk", "--device", "mi300x"], check=True, capture_output=True)
            subprocess.run(["sdk/bin/hipcc", HERE / "scaling/hip.hip", "-o", program], check=True)
        else:
            subprocess.run(["gcc", HERE / "scaling/opencl.c", "-o", program, "-lOpenCL"], check=True)
    # Fills the cache of compiled programs.
    measure(wavetank, f"exec ./{program} {what} {count if what == 'kernels' else 1}")
    return f"{EXEC[mode]} --threads 1 ./{program} {what} {count}"


def cases(wavetank: Path, size: int) -> Iterator[Case]:
    for shape in SHAPES:
        for mode in [*LAUNCHING, "legalize", "lds"]:
            yield Case(f"kernel/{shape}/{mode}", size, partial(kernel_arguments, shape, mode, groups=2))
    for shape in GRID_SHAPES:
        for mode in LAUNCHING:
            yield Case(f"grid/{shape}/{mode}", size, partial(kernel_arguments, shape, mode, 4))
    for program, subjects in PROGRAMS.items():
        for what in subjects:
            for mode in EXEC:
                yield Case(f"{program}/{what}/{mode}", size, partial(program_arguments, wavetank, program, what, mode))


def measure(wavetank: Path, arguments: str) -> tuple[float, float]:
    """The CPU seconds and the peak MiB of one run, with those of the processes that it starts."""
    # A child of this script would begin with the script's own peak.
    command = ["/usr/bin/time", "-f", "%M", "-o", "peak", "prlimit", "--cpu=120", str(wavetank), *arguments.split()]
    with open("log", "w") as log:
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=log).pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        print(f"wavetank {arguments} failed: {Path('log').read_text()[:500]}", file=sys.stderr)
        return float("inf"), float("inf")
    return usage.ru_utime + usage.ru_stime, int(Path("peak").read_text().split()[-1]) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=["*"], help="patterns such as 'kernel/loops/*' or '*/check'")
    parser.add_argument("--wavetank", type=Path, default=HERE.parent / "target/release/wavetank")
    parser.add_argument("--size", type=int, default=1000, help="the smaller count of steps, workgroups or calls")
    parser.add_argument("--runs", type=int, default=3, help="the least of so many runs counts")
    options = parser.parse_args()
    wavetank = options.wavetank.resolve()

    print("| Case | CPU, ms | At ten times | Growth | Peak, MiB | At ten times | Growth |\n|---|" + "--:|" * 6)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for case in cases(wavetank, options.size):
            if any(fnmatch.fnmatch(case.name, pattern) for pattern in options.cases):
                results = []
                for size in (case.size, case.size * GROWTH):
                    arguments = case.arguments(size)
                    results.append(min(measure(wavetank, arguments) for _ in range(options.runs)))
                (time, peak), (later_time, later_peak) = results
                print(
                    f"| {case.name} | {time * 1000:.0f} | {later_time * 1000:.0f} | {later_time / time:.1f} "
                    f"| {peak:.0f} | {later_peak:.0f} | {later_peak / peak:.1f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
