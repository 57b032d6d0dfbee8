//! Matrix intrinsics, against plain products whose elements are placed as the ISA manuals say.

use half::{bf16, f16};

use super::{kernel, module, output, program, source, try_program};

/// The bytes of `in` for one operand of one lane.
const SLOT: usize = 128;

/// The lanes that hold an element, and its place among each one's elements.
type Home = (Vec<usize>, usize);

/// An instruction on `blocks` products of `side` × `length` × `side`.
struct Case<'a> {
    device: &'a str,
    lanes: usize,
    /// With `%a`, `%b` and `%c` for the operands.
    call: String,
    /// The element and the IR type of A and B, and those of C.
    factor: (&'a str, &'a str),
    sum: (&'a str, &'a str),
    size: [usize; 3],
}

fn encode(element: &str, value: i32) -> Vec<u8> {
    match element {
        "f16" => f16::from_f32(value as f32).to_le_bytes().into(),
        "bf16" => bf16::from_f32(value as f32).to_le_bytes().into(),
        "f32" => (value as f32).to_le_bytes().into(),
        "f64" => f64::from(value).to_le_bytes().into(),
        "i8" => vec![value as u8],
        _ => value.to_le_bytes().into(),
    }
}

impl Case<'_> {
    fn ir(&self) -> String {
        let (factor, sum) = (self.factor.1, self.sum.1);
        let load = |(place, (name, ty))| {
            format!(
                "%{name}.at = getelementptr [3 x [{SLOT} x i8]], ptr addrspace(1) %in, i32 %id, i32 {place}\n%{name} = load {ty}, ptr addrspace(1) %{name}.at\n"
            )
        };
        let loads: String = [("a", factor), ("b", factor), ("c", sum)].into_iter().enumerate().map(load).collect();
        let call = self.call.replace("%a", &format!("{factor} %a")).replace("%b", &format!("{factor} %b"));
        let call = call.replace("%c", &format!("{sum} %c"));
        let body = format!(
            "{loads}%d = call {sum} @llvm.amdgcn.{call}\n%at = getelementptr [{SLOT} x i8], ptr addrspace(1) %out, i32 %id\n\
             store {sum} %d, ptr addrspace(1) %at"
        );
        let features = format!(") \"target-features\"=\"+wavefrontsize{}\" {{\nentry", self.lanes);
        module(&kernel("k", &body).replace(") {\nentry", &features))
    }

    /// `factor` places (block, row or column, k), and `sum` (block, row, column). `sources` gives the blocks of A and
    /// B that a block of D multiplies.
    #[track_caller]
    fn check(
        &self,
        factor: impl Fn(usize, usize, usize) -> Home,
        sum: impl Fn(usize, usize, usize) -> Home,
        sources: impl Fn(usize) -> [usize; 2],
    ) {
        let [blocks, side, length] = self.size;
        let mut rng = fastrand::Rng::with_seed(1);
        // Small enough for a bfloat to hold every sum.
        let mut random = |columns| -> Vec<Vec<i32>> {
            (0..blocks * side).map(|_| (0..columns).map(|_| rng.i32(-3..4)).collect()).collect()
        };
        let (a, b, c) = (random(length), random(length), random(side));
        let put = |bytes: &mut [u8], slots: usize, (lanes, place): Home, element: &str, value: i32| {
            let value = encode(element, value);
            for lane in lanes {
                bytes[lane * slots * SLOT + place * value.len()..][..value.len()].copy_from_slice(&value);
            }
        };
        let (mut input, mut expected) = (vec![0; self.lanes * 3 * SLOT], vec![0; self.lanes * SLOT]);
        for (block, i) in (0..blocks * side).map(|row| (row / side, row % side)) {
            for k in 0..length {
                put(&mut input, 3, factor(block, i, k), self.factor.0, a[block * side + i][k]);
                put(&mut input[SLOT..], 3, factor(block, i, k), self.factor.0, b[block * side + i][k]);
            }
            for j in 0..side {
                let ([left, right], addend) = (sources(block), c[block * side + i][j]);
                let product: i32 = a[left * side + i].iter().zip(&b[right * side + j]).map(|(a, b)| a * b).sum();
                put(&mut input[2 * SLOT..], 3, sum(block, i, j), self.sum.0, addend);
                put(&mut expected, 1, sum(block, i, j), self.sum.0, product + addend);
            }
        }
        let found = output(&program(&source(&self.ir()), "k", self.device), [self.lanes; 2], &input, expected.len());
        assert!(found == expected, "{} on {} lanes", self.call, self.lanes);
    }
}

fn mfma(
    device: &str,
    name: &str,
    factor: (&str, &str),
    size: [usize; 3],
    modifiers: [usize; 3],
    sources: fn(usize) -> [usize; 2],
) {
    let ([blocks, side, length], [cbsz, abid, blgp], element) = (size, modifiers, &name[..3]);
    let ty = match (element, blocks * side * side / 64) {
        ("f64", 1) => "double".into(),
        ("f64", count) => format!("<{count} x double>"),
        ("f32", count) => format!("<{count} x float>"),
        (_, count) => format!("<{count} x i32>"),
    };
    let call = format!("mfma.{name}(%a, %b, %c, i32 {cbsz}, i32 {abid}, i32 {blgp})");
    let in_lane = length * side * blocks / 64;
    let height = if element == "f64" { 1 } else { 4 };
    let (per_register, sharing) = (64 / side, 64_usize.div_ceil(side * side / height));
    Case { device, lanes: 64, call, factor, sum: (element, &ty), size }.check(
        |block, i, k| (vec![i + side * (block + blocks * (k / in_lane))], k % in_lane),
        |block, i, j| {
            let lane = j + side * (block % sharing + sharing * (i / height % per_register));
            (vec![lane], block * (side * side / 64) + i / (height * per_register) * height + i % height)
        },
        sources,
    );
}

#[test]
fn mfma_multiplies_in_every_shape_and_format() {
    let (float, halves, double) = (("f32", "float"), ("f16", "<4 x half>"), ("f64", "double"));
    let cases = [
        ("mi100", "f32.32x32x1f32", float, [2, 32, 1]),
        ("mi100", "f32.16x16x4f32", float, [1, 16, 4]),
        ("mi100", "f32.4x4x2bf16", ("bf16", "<2 x i16>"), [16, 4, 2]),
        ("mi210", "f32.16x16x4f16", halves, [4, 16, 4]),
        ("mi210", "i32.32x32x8i8", ("i8", "i32"), [1, 32, 8]),
        ("mi210", "f64.16x16x4f64", double, [1, 16, 4]),
        ("mi210", "f64.4x4x4f64", double, [4, 4, 4]),
        ("mi300x", "f32.32x32x8f16", halves, [1, 32, 8]),
        ("mi300x", "f32.16x16x16bf16.1k", ("bf16", "<4 x i16>"), [1, 16, 16]),
        ("mi300x", "f32.16x16x8.xf32", ("f32", "<2 x float>"), [1, 16, 8]),
        ("mi300x", "i32.4x4x4i8", ("i8", "i32"), [16, 4, 4]),
        ("mi300x", "i32.16x16x32.i8", ("i8", "i64"), [1, 16, 32]),
        ("mi355x", "f32.32x32x16.bf16", ("bf16", "<8 x bfloat>"), [1, 32, 16]),
        ("mi355x", "i32.16x16x64.i8", ("i8", "<4 x i32>"), [1, 16, 64]),
    ];
    for (device, name, factor, size) in cases {
        mfma(device, name, factor, size, [0; 3], |block| [block; 2]);
    }
}

#[test]
fn mfma_broadcasts_blocks_of_a_and_lanes_of_b() {
    let halves = ("f16", "<4 x half>");
    mfma("mi300x", "f32.16x16x4f16", halves, [4, 16, 4], [1, 1, 3], |block| [block | 1, (block + 1) % 4]);
    mfma("mi300x", "f32.32x32x4f16", halves, [2, 32, 4], [1, 0, 2], |_| [0, 1]);
    mfma("mi300x", "f32.4x4x4f16", halves, [16, 4, 4], [4, 5, 6], |block| [5, 8 + block % 4]);
}

#[test]
fn wmma_multiplies_in_both_layouts_and_wave_sizes() {
    for (lanes, is_replicated) in [(32, true), (64, true), (32, false), (64, false)] {
        let (copies, results) = (lanes / 16, 256 / lanes);
        let (device, depth, step) = if is_replicated { ("rx7900xtx", 16, 2) } else { ("rx9070xt", results, 1) };
        let vector = |count, element| format!("<{count} x {element}>");
        let (halves, bfloats) = (vector(depth, "half"), vector(depth, "i16"));
        let bytes = if depth == 4 { "i32".into() } else { vector(depth / 4, "i32") };
        let high = format!("(%a, %b, %c, i1 {is_replicated})");
        let cases = [
            ("f32", "f16", &halves, vector(results, "float"), "(%a, %b, %c)", 1),
            ("f32", "bf16", &bfloats, vector(results, "float"), "(%a, %b, %c)", 1),
            ("f16", "f16", &halves, vector(results * step, "half"), high.as_str(), step),
            ("bf16", "bf16", &bfloats, vector(results * step, "i16"), high.as_str(), step),
            ("i32", "i8", &bytes, vector(results, "i32"), "(i1 true, %a, i1 true, %b, %c, i1 false)", 1),
        ];
        for (sum, element, factor, ty, arguments, step) in cases {
            let call = format!("wmma.{sum}.16x16x16.{}{arguments}", element.replace("i8", "iu8"));
            Case { device, lanes, call, factor: (element, factor), sum: (sum, &ty), size: [1, 16, 16] }.check(
                |_, i, k| match is_replicated {
                    true => ((i..lanes).step_by(16).collect(), k),
                    false => (vec![i + 16 * (k / 4 % copies)], k / 4 / copies * 4 + k % 4),
                },
                |_, i, j| match is_replicated {
                    true => (vec![j + 16 * (i % copies)], i / copies * step + step - 1),
                    false => (vec![j + 16 * (i / 8) + 32 * (i % 8 / results)], i % results),
                },
                |_| [0; 2],
            );
        }
    }
}

#[test]
fn integer_wmma_follows_its_signs_and_clamps() {
    for (a_signed, clamp, expected) in
        [(true, false, i32::MAX - 32), (false, true, i32::MAX), (false, false, i32::MIN + 8159)]
    {
        let body = format!(
            "%d = call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu8(i1 {a_signed}, <4 x i32> splat (i32 -1), i1 false, \
             <4 x i32> splat (i32 u0x02020202), <8 x i32> splat (i32 {}), i1 {clamp})\nstore <8 x i32> %d, ptr addrspace(1) %out",
            i32::MAX
        );
        let found = output(&program(&source(&module(&kernel("k", &body))), "k", "rx7900xtx"), [32; 2], &[0], 32);
        assert_eq!(found, expected.to_le_bytes().repeat(8));
    }
}

#[test]
fn an_instruction_is_refused_where_the_hardware_lacks_it() {
    let cases = [
        ("f32.16x16x4f32", "float", "mi100 mi210 mi300x mi355x"),
        ("f32.16x16x8bf16", "<2 x i16>", "mi100 mi210"),
        ("f32.16x16x16bf16.1k", "<4 x i16>", "mi210 mi300x mi355x"),
        ("f32.16x16x8.xf32", "<2 x float>", "mi300x"),
        ("f32.16x16x32.f16", "<8 x half>", "mi355x"),
        ("f32.16x16x32.bf8.bf8", "i64", ""),
    ];
    for (name, ty, devices) in cases {
        let call = format!("mfma.{name}(%a, %b, %c, i32 0, i32 0, i32 0)");
        let case = Case { device: "", lanes: 64, call, factor: ("", ty), sum: ("", "<4 x float>"), size: [0; 3] };
        let source = source(&case.ir());
        let all = ["vega64", "mi100", "mi210", "mi300x", "mi355x", "rx7900xtx"].into_iter();
        let running: Vec<_> = all.filter(|device| try_program(&source, "k", device, |_| {}).is_ok()).collect();
        assert_eq!(running.join(" "), devices, "{name}");
    }
}
