//! `wavetank run`, end to end.

use std::fs;
use std::process::{Command, Stdio};

use crate::support::{Run, Scratch, kernel, shared_library};

/// Adds `step` to the element of `data` at `start` plus the work-item's place in its workgroup.
const ADD: &str = r#"
define amdgpu_kernel void @add(ptr addrspace(1) %data, ptr addrspace(1) %unused, i32 %start, i32 %step) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %index = add i32 %id, %start
  %element = getelementptr i32, ptr addrspace(1) %data, i32 %index
  %old = load i32, ptr addrspace(1) %element
  %new = add i32 %old, %step
  store i32 %new, ptr addrspace(1) %element
  ret void
}
declare i32 @llvm.amdgcn.workitem.id.x()
"#;

fn with_add() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("add.ll", ADD);
    scratch
}

#[test]
fn without_save_the_buffers_that_changed_are_shown_from_near_the_change() {
    let run = |rest| with_add().wavetank(&format!("run add.ll --block 2 -a i32[100] -a u8[4]:1 {rest}")).success();
    let expected =
        "argument 0 (`data`): i32[100] from element 48 = 0, 0, -7, -7, 0, 0, 0, 0, 0, 0, 0, 0, ..., 0, 0, 0, 0\n";
    assert_eq!(run("-a u32:50 -a i32:-7").stdout, expected);
    let idle = run("-a u32:50 -a i32:0");
    assert!(idle.stdout.is_empty() && idle.stderr.contains("changed no buffer"), "{idle:?}");
}

#[test]
fn the_command_line_overrides_a_launch_file_whose_paths_are_its_own() {
    let scratch = with_add();
    let text = "source = '../add.ll'\nblock = 2\ndevice = 'mine.toml'\nargs = ['in.npy', 'null', 'u32:0', 'i32:1']\n\
                json = true\n[save]\n0 = 'out.npy'";
    scratch.write("a b/launch.TOML", format!("\u{feff}{}", text.replace('\n', "\r\n")));
    scratch.write("a b/mine.toml", "extends = 'mi210'");
    scratch.numpy("np.save('a b/in.npy', np.array([10, 20, 30], '>i4'))");
    assert_eq!(scratch.wavetank("run 'a b/launch.TOML'").success().json()["device"], "mine");
    let report = scratch.wavetank("run 'a b/launch.TOML' --block 3 -d mi100 --save 0=other.npy").success().json();
    assert_eq!(report["device"], "mi100");
    let shown = scratch.numpy("print(np.load('a b/out.npy'), np.load('other.npy'))").stdout;
    assert_eq!(shown, "[11 21 30] [11 21 31]\n");
}

#[test]
fn a_fault_names_its_line_and_work_item_and_saves_nothing() {
    let scratch = with_add();
    let kept = scratch.write("out.npy", "old");
    let line = "run add.ll --block 4 -a i32[3] -a null -a u32:0 -a i32:1 --save 0=out.npy";
    let shown = scratch.wavetank(line).exits(1).stderr;
    assert!(
        ["error[out-of-bounds]", "add.ll:6", "%old = load", "work-item 3"].iter().all(|s| shown.contains(s)),
        "{shown}"
    );
    let finding = &scratch.wavetank(&format!("{line} --json")).exits(1).json()["findings"][0];
    assert_eq!((&finding["kind"], &finding["places"][0]["line"]), (&"out-of-bounds".into(), &6.into()));
    assert_eq!(finding["work_item"]["global_id"][0], 3);
    assert_eq!(fs::read(kept).unwrap(), b"old");
}

#[test]
fn what_cannot_be_saved_is_refused_before_the_run() {
    let scratch = with_add();
    // The run itself would fault.
    let save = |saves| scratch.wavetank(&format!("run add.ll --block 9 -a i32[1] -a u8[1] -a u32:0 -a i32:1 {saves}"));
    save("--save 2=a.npy").refused(&["argument 2 is not a buffer"]);
    save("--save 4=a.npy").refused(&["there is no argument 4"]);
    save("--save 0=absent/a.npy").refused(&["cannot write absent/a.npy"]);
    save("--save 0=a.npy --save 1=./a.npy").refused(&["two buffers"]);
}

#[test]
fn a_kernel_that_never_ends_is_stopped_at_the_step_limit() {
    let scratch = Scratch::new();
    scratch.write("k.cl", "kernel void k(volatile global uint *n) {\n    for (;;) ++*n;\n}");
    let report = scratch.wavetank("run k.cl -a u32[1] --max-steps 10000 --json --save 0=n.npy").exits(3).json();
    assert_eq!((&report["limit"]["places"][0]["line"], &report["findings"]), (&2.into(), &serde_json::json!([])));
    assert!(!scratch.path("n.npy").exists());
}

#[test]
fn printf_goes_to_standard_output_or_into_the_json() {
    let scratch = Scratch::new();
    scratch.write("k.cl", r#"kernel void k(int n) { printf("%d é\n", n); }"#);
    assert_eq!(scratch.wavetank("run k.cl -a i32:-4").success().stdout, "-4 é\n");
    assert_eq!(scratch.wavetank("run k.cl -a i32:-4 --json").success().json()["printed"], "-4 é\n");
}

#[test]
fn a_reader_that_has_gone_is_no_error_but_a_full_disk_is() {
    let scratch = with_add();
    let run = |stdout: Stdio| Run::of(scratch.command("run add.ll -a i32[4] -a null -a u32:0 -a i32:1").stdout(stdout));
    run(std::io::pipe().unwrap().1.into()).success();
    run(fs::File::create("/dev/full").unwrap().into()).refused(&["cannot write to standard output"]);
}

#[test]
fn variables_and_pointers_in_buffers_reach_the_kernel() {
    let scratch = Scratch::new();
    let text = "namespace ns { __device__ int *table[2]; __constant__ int scale = 1; __device__ int idle; }\n\
                __global__ void k(int *out, int **alias) { *out = ns::scale * (*ns::table[0] + *ns::table[1]); **alias = 9; }";
    scratch.write("k.hip", text);
    let launch = "source = 'k.hip'\nflags = ['-O1']\nargs = ['&heap', { value = 'u64[1]', pointers = { 0 = '&heap+4' } }]\n\
                  buffers.heap = 'i32[3]:iota'\n[variables]\n'ns::table' = ['&heap+8', 'i32[1]:40']\n";
    let run = |more| {
        scratch.write("l.toml", format!("{launch}{more}"));
        scratch.wavetank("run l.toml --grid 1 -- -nostdinc++")
    };
    assert_eq!(run("_ZN2ns5scaleE = 'i32:2'").success().stdout, "buffer `heap`: i32[3] = 84, 9, 2\n");
    run("scale = 'i64:2'").refused(&["l.toml:7", "it has 4 bytes, but got 8"]);
    run("'ns::scael' = 'i32:2'").refused(&["did you mean `ns::scale`?"]);
}

#[test]
fn the_built_in_hip_headers_mean_what_hip_documents() {
    let scratch = Scratch::new();
    for (device, lanes) in [("mi300x", 64), ("rx7900xtx", 32)] {
        let line = format!("run -d {device} --groups 2 --block 64 -a i32[128,16] -a u32[4] -a f32[1]");
        let mut command = scratch.command(&format!("{line} --save 0=rows.npy --save 1=counters.npy --save 2=sum.npy"));
        assert_eq!(Run::of(command.arg(kernel("compiler/ordinary.hip"))).success().stdout, "2 workgroups of work\n");
        scratch.numpy(&format!(
            r#"
def row(i, lanes={lanes}):
    return [i ^ 63, 2, lanes, i - i % 16 + 3, i - 2 if i % 16 >= 2 else i, i + 2 if i % 16 < 14 else i, i ^ 5,
            lanes // 4, (i < lanes) + 2 * (i < 64), 32, i, 2 * i + 8, i + 1,
            min(i, 7) + 32 - i.bit_length() + (i & -i).bit_length(), i + 1 if i % 32 < 31 else i, i]
np.testing.assert_array_equal(np.load("rows.npy"), [row(i) for i in range(128)])
assert np.load("counters.npy").tolist() == [128, 127, 8, 42] and np.load("sum.npy") == 64
"#
        ));
    }
}

#[test]
fn a_run_takes_little_memory_besides_its_buffers() {
    const BUFFER_MIB: usize = 128;
    let scratch = with_add();
    scratch.numpy(&format!("np.save('in.npy', np.ones({BUFFER_MIB} << 18, 'i4'))"));
    let run = scratch.command("run add.ll --block 1 -a in.npy -a null -a u32:0 -a i32:1 --save 0=out.npy");
    // A second copy of the buffer would not fit in this much data.
    let limit = format!("ulimit -d {}; exec \"$0\" \"$@\"", (BUFFER_MIB + 64) << 10);
    let mut limited = Command::new("sh");
    Run::of(limited.args(["-c", &limit]).arg(run.get_program()).args(run.get_args()).current_dir(scratch.path("")))
        .success();
    scratch.numpy("assert np.load('out.npy', mmap_mode='r')[:2].tolist() == [2, 1]");
}

#[test]
fn a_loaded_plugin_runs_as_the_built_in_one_does() {
    let scratch = Scratch::new();
    for (device, generation) in [("mi300x", "gfx942"), ("rx7900xtx", "gfx11")] {
        let library = shared_library(&format!("wavetank_plugin_{generation}"));
        for (example, status) in [("reduce", 0), ("histogram", 0), ("spinlock", 1)] {
            let report = |more: &str| {
                let mut report =
                    scratch.wavetank(&format!("example {example} -d {device} --json {more}")).exits(status).json();
                report["seconds"].take();
                report
            };
            assert_eq!(report(&format!("--plugin '{}'", library.display())), report(""));
        }
    }
}

#[test]
fn what_a_device_lacks_is_refused_by_line() {
    let scratch = Scratch::new();
    let run = |body: &str, rest: &str| {
        let declarations = "declare void @llvm.amdgcn.s.waitcnt(i32)\ndeclare void @llvm.amdgcn.s.wait.loadcnt(i16)\n\
                            @gds = addrspace(2) global i32 poison";
        scratch.write("k.ll", format!("define amdgpu_kernel void @k() {{\n{body}\nret void\n}}\n{declarations}"));
        scratch.wavetank(&format!("run k.ll {rest}"))
    };
    for (body, has, lacks) in [
        ("call void @llvm.amdgcn.s.waitcnt(i32 0)", "mi300x", "rx9070xt"),
        ("call void @llvm.amdgcn.s.wait.loadcnt(i16 0)", "rx9070xt", "mi300x"),
        ("%old = atomicrmw add ptr addrspace(2) @gds, i32 1 monotonic", "vega64", "mi300x"),
    ] {
        run(body, &format!("-d {has}")).success();
        run(body, &format!("-d {lacks}")).refused(&["k.ll:2", lacks]);
    }
    run("", "--block 1025").refused(&["1025 work-items", "1024"]);
}

#[test]
fn printf_that_the_compiler_left_as_a_call_prints_as_any_other() {
    let scratch = Scratch::new();
    scratch.write(
        "k.cl",
        r#"kernel void k(global int *out, char c) {
            *out = 7 + printf("%d %s|%5.1f %v3hhd %v2hlf %c %lu\n", -3, c ? "even" : "odd", 1.5f, (char3)(1, -2, c),
                              (float2)(1, 2), c, 1ul << 40);
        }"#,
    );
    let flags = "-target amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -cl-std=CL2.0 -O0 -S -emit-llvm k.cl -o k.ll";
    Run::of(Command::new("clang-14").args(flags.split(' ')).current_dir(scratch.path(""))).success();
    let run = scratch.wavetank("run k.ll -a i32[1] -a i8:65").success();
    assert!(run.stdout.starts_with("-3 even|  1.5 1,-2,65 1.000000,2.000000 A 1099511627776\n"), "{run:?}");
    assert!(run.stdout.ends_with("= 7\n"), "{run:?}");
}
