//! Transfers and atomics in each segment.

use fastrand::Rng;

use super::{kernel, module, opt, output, program, source};

const LANES: usize = 20;
/// The bytes that each lane has to itself in each segment.
const AREA: usize = 400;

/// Defines `%a1`, `%a3` and `%a5`, each lane's area in global memory, LDS and its stack, and `%a0`, a flat pointer to
/// one of those that differs from lane to lane.
fn areas() -> String {
    format!(
        "%a5 = alloca [{AREA} x i8], addrspace(5)\n\
         %a3 = getelementptr [{AREA} x i8], ptr addrspace(3) @lds, i32 %id\n\
         %a1 = getelementptr [3 x [{AREA} x i8]], ptr addrspace(1) %out, i32 %id\n\
         %f1 = addrspacecast ptr addrspace(1) %a1 to ptr\n%f3 = addrspacecast ptr addrspace(3) %a3 to ptr\n\
         %f5 = addrspacecast ptr addrspace(5) %a5 to ptr\n%third = urem i32 %id, 3\n%is0 = icmp eq i32 %third, 0\n\
         %is1 = icmp eq i32 %third, 1\n%f35 = select i1 %is1, ptr %f3, ptr %f5\n%a0 = select i1 %is0, ptr %f1, ptr %f35\n"
    )
}

fn copy(intrinsic: &str, (to_space, to): (u8, &str), (from_space, from): (u8, &str), bytes: &str) -> String {
    format!(
        "call void @llvm.{intrinsic}.p{to_space}.p{from_space}.i32(ptr addrspace({to_space}) {to}, ptr addrspace({from_space}) {from}, i32 {bytes}, i1 0)\n"
    )
}

#[test]
fn transfers_between_any_segments_at_any_alignment() {
    let mut rng = Rng::with_seed(1);
    let input: Vec<_> = (0..3 * AREA).map(|_| rng.u8(..)).collect();
    let (mut text, mut expected) = (format!("@lds = addrspace(3) global [{} x i8] poison\n", LANES * AREA), Vec::new());
    for number in 0..48 {
        let [to_space, from_space] = [number % 4, number / 4 % 4].map(|place| [0, 1, 3, 5][place]);
        let ([to, from], length, varies) =
            ([(); 2].map(|()| rng.usize(..40)), rng.choice([0, 3, 23, 64, 301]).unwrap(), rng.bool());
        let (is_fill, whole) = (number >= 40, AREA.to_string());
        let mut body = areas();
        for (place, space) in [1, 3, 5].into_iter().enumerate() {
            body += &format!("%in{space} = getelementptr [{AREA} x i8], ptr addrspace(1) %in, i32 {place}\n");
            body += &format!("%out{space} = getelementptr [{AREA} x i8], ptr addrspace(1) %a1, i32 {place}\n");
            body += &copy("memcpy", (space, &format!("%a{space}")), (1, &format!("%in{space}")), &whole);
        }
        body += &format!("%to = getelementptr i8, ptr addrspace({to_space}) %a{to_space}, i32 {to}\n");
        body += &format!("%from = getelementptr i8, ptr addrspace({from_space}) %a{from_space}, i32 {from}\n");
        body += &format!("%bytes = add i32 {length}, {}\n", if varies { "%id" } else { "0" });
        body += &match is_fill {
            true => format!(
                "call void @llvm.memset.p{to_space}.i32(ptr addrspace({to_space}) %to, i8 77, i32 %bytes, i1 0)\n"
            ),
            false => copy("memmove", (to_space, "%to"), (from_space, "%from"), "%bytes"),
        };
        body += &[3, 5]
            .map(|space| copy("memcpy", (1, &format!("%out{space}")), (space, &format!("%a{space}")), &whole))
            .concat();
        text += &kernel(&format!("kernel{number}"), &body);

        let lane = |lane: usize| {
            let start = |space: u8| AREA * if space == 0 { lane % 3 } else { usize::from(space) / 2 };
            let (mut bytes, length) = (input.clone(), length + if varies { lane } else { 0 });
            match is_fill {
                true => bytes[start(to_space) + to..][..length].fill(77),
                false => {
                    bytes.copy_within(start(from_space) + from..start(from_space) + from + length, start(to_space) + to)
                }
            }
            bytes
        };
        expected.push((0..LANES).flat_map(lane).collect::<Vec<_>>());
    }
    let source = source(&module(&text));
    for (number, expected) in expected.iter().enumerate() {
        let program = program(&source, &format!("kernel{number}"), "mi300x");
        assert!(output(&program, [LANES; 2], &input, expected.len()) == *expected, "kernel {number}");
    }
}

/// The reference is LLVM's own expansion of each atomic into a load, arithmetic and a store, run by one work-item for
/// each lane in turn.
#[test]
fn atomics_take_lanes_in_ascending_order() {
    let integer = [
        "xchg",
        "add",
        "sub",
        "and",
        "nand",
        "or",
        "xor",
        "max",
        "min",
        "umax",
        "umin",
        "uinc_wrap",
        "udec_wrap",
        "usub_cond",
        "usub_sat",
        "cmpxchg",
    ];
    let float = ["fadd", "fsub", "fmaximum", "fminimum", "fmax", "fmin"];
    let integers = ["i8", "i16", "i32", "i64"].into_iter().flat_map(|ty| integer.map(|op| (op, ty)));
    let floats = ["half", "bfloat", "float", "double", "<2 x half>", "<2 x bfloat>", "<2 x float>"]
        .into_iter()
        .flat_map(|ty| float.map(|op| (op, ty)));
    let cases: Vec<_> = integers.chain(floats).collect();
    let mut text =
        "@cells3 = addrspace(3) global [3 x i64] poison\n@cells2 = addrspace(2) global [3 x i64] poison\n".to_string();
    for (number, &(op, ty)) in cases.iter().enumerate() {
        let (space, cells) =
            [(1, "%out"), (3, "@cells3"), (2, "@cells2"), (0, "addrspacecast (ptr addrspace(3) @cells3 to ptr)")]
                [(number + number / 16) % 4];
        let update = match op {
            "cmpxchg" => format!(
                "%pair = cmpxchg ptr addrspace({space}) %cell, {ty} 0, {ty} %x monotonic monotonic\n%old = extractvalue {{{ty}, i1}} %pair, 0"
            ),
            _ => format!("%old = atomicrmw {op} ptr addrspace({space}) %cell, {ty} %x monotonic"),
        };
        text += &format!(
            "define void @step{number}(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %lane) {{\n\
             %from = getelementptr i64, ptr addrspace(1) %in, i32 %lane\n%x = load {ty}, ptr addrspace(1) %from\n\
             %which = urem i32 %lane, {}\n%cell = getelementptr i64, ptr addrspace({space}) {cells}, i32 %which\n{update}\n\
             %slot = add i32 %lane, 3\n%to = getelementptr i64, ptr addrspace(1) %out, i32 %slot\n\
             store {ty} %old, ptr addrspace(1) %to\nret void\n}}\n",
            [1, 3][number / 4 % 2]
        );
        let step = |lane| format!("call void @step{number}(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 {lane})\n");
        text += &kernel(&format!("together{number}"), &step("%id".into()));
        text +=
            &kernel(&format!("in_turn{number}"), &(0..LANES).map(|lane| step(lane.to_string())).collect::<String>());
    }
    let text = module(&text);
    let (atomic, plain, mut rng) = (source(&text), source(&opt("lower-atomic", &text)), Rng::with_seed(1));
    for (number, (op, ty)) in cases.into_iter().enumerate() {
        // No float has all of its exponent's bits set.
        let mask = if op.starts_with('f') { 0xbf } else { 0xff };
        let input: Vec<_> = (0..8 * LANES).map(|_| rng.u8(..) & mask).collect();
        let run = |source, name, lanes| {
            output(&program(source, &format!("{name}{number}"), "mi100"), [lanes; 2], &input, 8 * (3 + LANES))
        };
        assert_eq!(run(&atomic, "together", LANES), run(&plain, "in_turn", 1), "{op} {ty}");
    }
}

#[test]
fn variables_start_with_their_initial_values() {
    let variables = "@table = addrspace(4) constant {i8, [2 x i16], <3 x i8>} {i8 1, [2 x i16] [i16 2, i16 3], <3 x i8> <i8 4, i8 5, i8 6>}\n\
                     @pointer = addrspace(1) global ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @table, i32 2)\n";
    let body = "%from = load ptr addrspace(4), ptr addrspace(1) @pointer\n%bytes = load i72, ptr addrspace(4) %from\nstore i72 %bytes, ptr addrspace(1) %out";
    let program = program(&source(&module(&[variables, &kernel("k", body)].concat())), "k", "mi300x");
    assert_eq!(output(&program, [1; 2], &[0], 9), [2, 0, 3, 0, 0, 0, 4, 5, 6]);
}

#[test]
fn asynchronous_copies_of_the_device_libraries_run() {
    let scratch = crate::support::Scratch::new();
    scratch.write(
        "copy.cl",
        "kernel void k(global int *out, global int *in) { local int tile[4];
             event_t copied = async_work_group_copy(tile, in, 4, 0); wait_group_events(1, &copied);
             out[get_local_id(0)] = tile[3 - get_local_id(0)]; }",
    );
    for level in ["-O0", "-O2"] {
        let run = scratch.wavetank(&format!("run copy.cl {level} --grid 4 -a i32[4] -a i32[4]:iota")).success();
        assert!(run.stdout.contains("= 3, 2, 1, 0"), "{}", run.stdout);
    }
}
