//! Random programs with nested divergence, against the same C run one work-item at a time on the host.

use std::fmt::Write;
use std::process::Command;

use fastrand::Rng;

use super::{DEVICES, kernel, module, output, program, source, try_program, words};
use crate::support::{Run, Scratch};

const PROGRAMS: usize = 40;
/// With any of the blocks, the last workgroup or wave is partial.
const GRID: usize = 333;
const BLOCKS: [u32; 5] = [7, 50, 100, 256, 300];
const VARIABLES: usize = 5;
const LABELS: usize = 3;
const HELPERS: usize = 3;

/// Writes one function. `u0` and `u1` start out the same in every lane, and `fuel` ends every cycle.
struct Generator {
    rng: Rng,
    text: String,
    unplaced_labels: Vec<usize>,
    loops: usize,
    is_helper: bool,
    /// A kernel that calls a function does not run in gangs.
    calls: bool,
}

impl Generator {
    fn variable(&mut self) -> String {
        match self.rng.usize(..10) {
            0 | 1 => format!("u{}", self.rng.usize(..2)),
            2 => format!("table[v{} % 4]", self.rng.usize(..VARIABLES)),
            3 => "wide".into(),
            4 => "narrow".into(),
            _ => format!("v{}", self.rng.usize(..VARIABLES)),
        }
    }

    fn expression(&mut self, depth: u32) -> String {
        if depth == 0 {
            return if self.rng.u8(..4) == 0 {
                format!("{}u", self.rng.u32(..100))
            } else {
                format!("(uint){}", self.variable())
            };
        }
        let [a, b] = [(); 2].map(|()| self.expression(depth - 1));
        match self.rng.u8(..12) {
            0 => format!("({a} >> {b} % 32)"),
            1 => format!("({a} / ({b} | 1))"),
            2 => format!("({a} < {b} ? {a} : 7u)"),
            3 => format!("in[{a} % 64]"),
            4 => format!("(uint)(wide * {a} >> 29)"),
            _ => format!("({a} {} {b})", self.rng.choice(["+", "-", "*", "^", "|"]).unwrap()),
        }
    }

    fn condition(&mut self) -> String {
        match self.rng.u8(..3) {
            0 => format!("u{} % 3 == 1", self.rng.usize(..2)),
            _ => format!("{} % {} == 1", self.expression(1), self.rng.u8(2..6)),
        }
    }

    fn block(&mut self, depth: u32) -> String {
        (0..self.rng.usize(1..4)).map(|_| self.statement(depth)).collect()
    }

    fn statement(&mut self, depth: u32) -> String {
        let (condition, value, variable) = (self.condition(), self.expression(2), self.variable());
        match self.rng.u8(..if depth == 0 { 10 } else { 19 }) {
            0 if self.loops > 0 => format!("if ({condition}) {};\n", self.rng.choice(["break", "continue"]).unwrap()),
            1 if self.rng.bool() => format!("if ({condition} && fuel-- > 0) goto label{};\n", self.rng.usize(..LABELS)),
            2 if let Some(label) = self.unplaced_labels.pop() => format!("label{label}: v0 += 3;\n"),
            3 if self.rng.u8(..3) == 0 => format!("if ({condition} && {}) return {value};\n", self.condition()),
            4 => format!("u{0} = u{0} * 5 + u{1} + 1;\n", self.rng.usize(..2), self.rng.usize(..2)),
            5 => "{ uint held = v1; v1 = v2; v2 = v3; v3 = held; }\n".into(),
            6 if self.calls && (!self.is_helper || self.rng.bool()) => {
                let helper = if self.rng.bool() {
                    format!("helper{}", self.rng.usize(..HELPERS))
                } else {
                    "helpers[v1 % 3]".into()
                };
                format!("if (depth) {variable} = {helper}(in, {value}, u0, depth - 1);\n")
            }
            0..10 => format!("{variable} += {value};\n"),
            10 | 11 => format!("if ({condition}) {{\n{}}}\n", self.block(depth - 1)),
            12 | 13 => {
                format!("if ({condition}) {{\n{}}} else {{\n{}}}\n", self.block(depth - 1), self.block(depth - 1))
            }
            14 => {
                let cases: String = (0..self.rng.u8(2..7))
                    .map(|case| {
                        format!("case {case}: {}{}", self.statement(depth - 1), ["", "break;"][self.rng.usize(..2)])
                    })
                    .collect();
                format!("switch ({value} % 7) {{ {cases} default: v4 ^= 9; }}\n")
            }
            kind => {
                self.loops += 1;
                let (body, counter) = (self.block(depth - 1), format!("i{depth}"));
                self.loops -= 1;
                match kind {
                    15 => format!(
                        "for ({counter} = 0; {counter} < in[{depth}] % 5; {counter}++) {{\nv2 += {counter};\n{body}}}\n"
                    ),
                    16 => format!(
                        "for ({counter} = 0; {counter} < 4 && !({condition}); {counter}++) {{\n{body}}}\nv3 += {counter};\n"
                    ),
                    17 => format!("while (!({condition}) && fuel-- > 0) {{\n{body}}}\n"),
                    _ => format!("do {{\n{body}}} while ({condition} && fuel-- > 0);\n"),
                }
            }
        }
    }

    fn function(&mut self, name: &str, is_helper: bool) {
        (self.unplaced_labels, self.is_helper) = ((0..LABELS).collect(), is_helper);
        self.calls = is_helper || self.rng.bool();
        let body: String = (0..3).map(|_| self.block(if is_helper { 2 } else { 3 })).collect();
        let labels: String = self.unplaced_labels.iter().map(|label| format!("label{label}: v1 ^= 5;\n")).collect();
        writeln!(
            self.text,
            "{} uint {name}(const uint *in, uint id, uint u0, uint depth) {{\n\
             uint v0 = id, v1 = id * 7, v2 = in[id % 64], v3 = 1, v4 = u0, u1 = in[1], i1 = 0, i2 = 0, i3 = 0;\n\
             uint table[4] = {{ 1, id, 3, u0 }}; unsigned long wide = id; unsigned char narrow = 250; int fuel = 20;\n\
             {body}{labels}\
             return v0 + 3 * v1 + 5 * v2 + 7 * v3 + 11 * v4 + u0 + u1 + table[id % 4] + (wide >> 7) + narrow;\n}}",
            if is_helper { "__attribute__((noinline))" } else { "static" }
        )
        .unwrap();
    }
}

/// C that defines `program0` and so on.
fn programs(seed: u64) -> String {
    let text = "typedef unsigned uint; typedef uint Helper(const uint *, uint, uint, uint);\n\
                Helper helper0, helper1, helper2; Helper *const helpers[] = { helper0, helper1, helper2 };\n";
    let mut generator = Generator {
        rng: Rng::with_seed(seed),
        text: text.into(),
        unplaced_labels: Vec::new(),
        loops: 0,
        is_helper: false,
        calls: false,
    };
    (0..HELPERS).for_each(|number| generator.function(&format!("helper{number}"), true));
    (0..PROGRAMS).for_each(|number| generator.function(&format!("program{number}"), false));
    generator.text
}

fn on_the_host(scratch: &Scratch, programs: &str, input: &[u32]) -> Vec<u32> {
    let calls: String = (0..PROGRAMS)
        .map(|number| {
            format!("for (uint id = 0; id < {GRID}; id++) printf(\"%u\\n\", program{number}(in, id, in[0], 2));\n")
        })
        .collect();
    let input = input.iter().map(|word| format!("{word}u")).collect::<Vec<_>>().join(", ");
    let file = scratch.write(
        "host.c",
        format!("#include <stdio.h>\n{programs}\nint main(void) {{ uint in[] = {{ {input} }};\n{calls}}}"),
    );
    Run::of(Command::new("gcc").args(["-w", "-o"]).arg(scratch.path("host")).arg(file)).success();
    Run::of(&mut Command::new(scratch.path("host")))
        .success()
        .stdout
        .lines()
        .map(|line| line.parse().unwrap())
        .collect()
}

fn for_the_device(scratch: &Scratch, programs: &str, level: &str) -> String {
    let kernels: String = (0..PROGRAMS)
        .map(|number| {
            format!(
                "__attribute__((amdgpu_kernel)) void kernel{number}(uint *out, const uint *in) {{\n\
                 uint id = __builtin_amdgcn_workgroup_id_x() * in[64] + __builtin_amdgcn_workitem_id_x();\n\
                 out[id] = program{number}(in, id, in[0], 2);\n}}\n"
            )
        })
        .collect();
    let file = scratch.write("device.c", [programs, &kernels].concat());
    let flags = ["-target", "amdgcn-amd-amdhsa", "-nogpulib", "-w", "-S", "-emit-llvm", "-o-", level];
    Run::of(Command::new("clang-22").args(flags).arg(file)).success().stdout
}

fn agree(seed: u64) {
    let (scratch, programs, mut rng) = (Scratch::new(), programs(seed), Rng::with_seed(seed));
    let input: Vec<_> = (0..64).map(|_| rng.u32(..)).collect();
    let expected = on_the_host(&scratch, &programs, &input);
    for level in ["-O0", "-O2"] {
        let source = source(&for_the_device(&scratch, &programs, level));
        for (number, expected) in expected.chunks(GRID).enumerate() {
            for (device, _) in DEVICES {
                let (registers, optimize) = (rng.choice([0, 6, u32::MAX, u32::MAX]).unwrap(), rng.u8(..4) > 0);
                let program = try_program(&source, &format!("kernel{number}"), device, |options| {
                    (options.registers, options.optimize) = (registers, optimize);
                });
                let block = rng.choice(BLOCKS).unwrap();
                let input = [&input[..], &[block]].concat();
                let output = output(&program.unwrap(), [GRID, block as usize], bytemuck::cast_slice(&input), 4 * GRID);
                let case = format!(
                    "seed {seed}, program {number}, {level}, {device}, blocks of {block}, {registers} registers, optimize: {optimize}"
                );
                assert_eq!(words(&output), expected, "{case}");
            }
        }
    }
}

/// `WAVETANK_SEEDS=100` tries more.
#[test]
fn random_programs_agree_with_the_host() {
    (0..std::env::var("WAVETANK_SEEDS").map_or(1, |seeds| seeds.parse().unwrap())).for_each(agree);
}

/// `%x` goes on to `%late` at the very branch at which `%early` takes over its register.
#[test]
fn two_joins_of_one_value_keep_it_apart() {
    let body = "%at = getelementptr i32, ptr addrspace(1) %out, i32 %id\n%x = add i32 %id, 100\n\
                %first = icmp ult i32 %id, 2\nbr i1 %first, label %join, label %middle\n\
                middle:\nstore volatile i32 0, ptr addrspace(1) %at\n%second = icmp ult i32 %id, 4\n\
                br i1 %second, label %join, label %end\n\
                join:\n%early = phi i32 [%x, %entry], [7, %middle]\nstore volatile i32 0, ptr addrspace(1) %at\n\
                %twice = shl i32 %early, 1\nbr label %end\n\
                end:\n%late = phi i32 [%x, %middle], [%twice, %join]\nstore i32 %late, ptr addrspace(1) %at";
    let program = program(&source(&module(&kernel("k", body))), "k", "mi300x");
    assert_eq!(words(&output(&program, [6; 2], &[0], 24)), [200, 202, 14, 14, 104, 105]);
}
