//! Each operation at each type, against what LLVM's constant folder makes of the same operands.

use fastrand::Rng;
use wavetank_frontend::ir::{Op, Value};

use super::{kernel, module, opt, output, program, source};

const LANES: usize = 48;
/// Every operand and result travels as an integer of this many bytes.
const SLOT: usize = 32;
const INTEGERS: [u32; 11] = [1, 7, 8, 16, 24, 32, 33, 64, 65, 128, 200];
const FLOATS: [(&str, &str, u32); 4] =
    [("half", "f16", 16), ("bfloat", "bf16", 16), ("float", "f32", 32), ("double", "f64", 64)];

#[derive(Clone)]
struct Type {
    name: String,
    bits: u32,
    is_float: bool,
}

fn integer(bits: u32) -> Type {
    Type { name: format!("i{bits}"), bits, is_float: false }
}

fn float((name, _, bits): (&str, &str, u32)) -> Type {
    Type { name: name.into(), bits, is_float: true }
}

/// Instructions that compute `%r` from `%a`, `%b` and `%c`.
struct Case {
    operand: Type,
    result: Type,
    code: String,
}

impl Case {
    fn new(operand: &Type, result: &Type, code: &str) -> Self {
        Self {
            operand: operand.clone(),
            result: result.clone(),
            code: code.replace('T', &operand.name).replace('R', &result.name),
        }
    }

    /// A function from three slots to one. All NaNs give the same.
    fn function(&self, number: usize) -> String {
        let (Type { name: from, bits: from_bits, .. }, Type { name: to, bits, is_float }) =
            (&self.operand, &self.result);
        let operands: String = ["a", "b", "c"]
            .map(|x| format!("%{x}.bits = trunc i256 %{x}.slot to i{from_bits}\n%{x} = bitcast i{from_bits} %{x}.bits to {from}\n"))
            .concat();
        let is_nan = if *is_float { format!("fcmp uno {to} %r, %r") } else { "and i1 0, 0".into() };
        format!(
            "define i256 @case{number}(i256 %a.slot, i256 %b.slot, i256 %c.slot) alwaysinline {{\n{operands}{}\n\
             %bits = bitcast {to} %r to i{bits}\n%slot = zext i{bits} %bits to i256\n%nan = {is_nan}\n\
             %result = select i1 %nan, i256 -1, i256 %slot\nret i256 %result\n}}\n",
            self.code
        )
    }
}

/// Bits that are often near a boundary, or for a float, of modest size.
fn operand(rng: &mut Rng, ty: &Type) -> [u8; SLOT] {
    let bits = ty.bits as usize;
    let (kind, edge, flipped) = (rng.u8(..8), rng.usize(..=bits), rng.bool());
    let exponent_bits = match ty.name.as_str() {
        "half" => 5,
        "double" => 11,
        _ => 8,
    };
    let mut digits: Vec<_> = (0..bits)
        .map(|place| match kind {
            0 => (place < edge) != flipped,
            1 => place == edge,
            2 => place + 1 == bits && flipped,
            3 if !ty.is_float => rng.bool() && place < bits.ilog2() as usize,
            4 if !ty.is_float => rng.bool() && place < edge,
            _ => rng.bool() && (kind < 7 || place >= edge),
        })
        .collect();
    if ty.is_float && kind > 3 {
        let exponent = (1 << (exponent_bits - 1)) + rng.i32(-4..12);
        (0..exponent_bits).for_each(|place| digits[bits - 1 - exponent_bits + place] = exponent >> place & 1 == 1);
    }
    std::array::from_fn(|byte| (0..8).map(|bit| u8::from(digits.get(8 * byte + bit) == Some(&true)) << bit).sum())
}

fn agree(cases: Vec<Case>) {
    let mut rng = Rng::with_seed(1);
    let operands: Vec<Vec<_>> =
        cases.iter().map(|case| (0..3 * LANES).map(|_| operand(&mut rng, &case.operand)).collect()).collect();
    let functions: String = cases.iter().enumerate().map(|(number, case)| case.function(number)).collect();
    let (mut constant, mut kernels) = (functions.clone(), functions);
    for (number, operands) in operands.iter().enumerate() {
        let hex = |slot: &[u8; SLOT]| {
            format!("i256 u0x{}", slot.iter().rev().map(|byte| format!("{byte:02x}")).collect::<String>())
        };
        for (lane, operands) in operands.chunks(3).enumerate() {
            let operands = operands.iter().map(hex).collect::<Vec<_>>().join(", ");
            constant += &format!(
                "define i256 @lane{number}.{lane}() {{\n%r = call i256 @case{number}({operands})\nret i256 %r\n}}\n"
            );
        }
        let load = |(x, place)| {
            format!(
                "%{x}.at = getelementptr [3 x i256], ptr addrspace(1) %in, i32 %id, i32 {place}\n%{x} = load i256, ptr addrspace(1) %{x}.at\n"
            )
        };
        let body = format!(
            "{}%r = call i256 @case{number}(i256 %a, i256 %b, i256 %c)\n\
             %at = getelementptr i256, ptr addrspace(1) %out, i32 %id\nstore i256 %r, ptr addrspace(1) %at",
            [("a", 0), ("b", 1), ("c", 2)].map(load).concat()
        );
        kernels += &kernel(&format!("kernel{number}"), &body);
    }

    let (folded, kernels) =
        (source(&opt("always-inline,instcombine<no-verify-fixpoint>", &module(&constant))), source(&module(&kernels)));
    let lanes: Vec<_> = folded.module.functions.iter().filter(|function| function.name.starts_with("lane")).collect();
    let mut unfolded = Vec::new();
    for (number, (case, lanes)) in cases.iter().zip(lanes.chunks(LANES)).enumerate() {
        let program = program(&kernels, &format!("kernel{number}"), "mi300x");
        let output = output(&program, [LANES; 2], operands[number].as_flattened(), LANES * SLOT);
        let mut compared = 0;
        for (lane, (function, got)) in lanes.iter().zip(output.chunks(SLOT)).enumerate() {
            // Anything else is poison, or was not folded.
            if let Some(Op::Return(Some(result))) = function.instructions().next().map(|first| &first.op)
                && let Value::WideBits(expected) = &result.value
            {
                let operands = operands[number][3 * lane..][..3]
                    .iter()
                    .map(|slot| bytemuck::cast::<_, [u64; 4]>(*slot))
                    .collect::<Vec<_>>();
                assert_eq!(bytemuck::pod_collect_to_vec::<_, u64>(got), expected[..], "{} on {operands:x?}", case.code);
                compared += 1;
            }
        }
        unfolded.extend((compared < 3).then_some(&case.code));
    }
    assert!(unfolded.is_empty(), "LLVM folded too few of {unfolded:#?}");
}

#[test]
fn integers() {
    let mut cases = Vec::new();
    for ty in INTEGERS.map(integer) {
        let mut add = |result: &Type, code: String| cases.push(Case::new(&ty, result, &code));
        for op in ["add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor"] {
            add(&ty, format!("%r = {op} T %a, %b"));
        }
        for predicate in ["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"] {
            add(&integer(1), format!("%r = icmp {predicate} T %a, %b"));
        }
        for name in ["umin", "umax", "smin", "smax", "uadd.sat", "sadd.sat", "usub.sat", "ssub.sat"] {
            add(&ty, format!("%r = call T @llvm.{name}.T(T %a, T %b)"));
        }
        for name in ["uadd", "sadd", "usub", "ssub", "umul", "smul"] {
            add(
                &integer(1),
                format!(
                    "%both = call {{T, i1}} @llvm.{name}.with.overflow.T(T %a, T %b)\n%r = extractvalue {{T, i1}} %both, 1"
                ),
            );
        }
        let others = [
            ("ctpop", ""),
            ("bitreverse", ""),
            ("abs", ", i1 0"),
            ("ctlz", ", i1 0"),
            ("cttz", ", i1 0"),
            ("fshl", ", T %b, T %c"),
            ("fshr", ", T %b, T %c"),
        ];
        for (name, rest) in others.into_iter().chain(ty.bits.is_multiple_of(16).then_some(("bswap", ""))) {
            add(&ty, format!("%r = call T @llvm.{name}.T(T %a{rest})"));
        }
        for name in ["scmp", "ucmp"] {
            add(&integer(8), format!("%r = call i8 @llvm.{name}.i8.T(T %a, T %b)"));
        }
        for other in INTEGERS.into_iter().filter(|&bits| bits != ty.bits) {
            let casts: &[_] = if other < ty.bits { &["trunc"] } else { &["zext", "sext"] };
            casts.iter().for_each(|cast| add(&integer(other), format!("%r = {cast} T %a to R")));
        }
    }
    agree(cases);
}

#[test]
fn floats() {
    let mut cases = Vec::new();
    for format @ (_, suffix, _) in FLOATS {
        let ty = float(format);
        let mut add = |result: &Type, code: String| cases.push(Case::new(&ty, result, &code.replace('S', suffix)));
        for op in ["fadd", "fsub", "fmul", "fdiv", "frem"] {
            add(&ty, format!("%r = {op} T %a, %b"));
        }
        for predicate in
            ["oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule", "une", "uno"]
        {
            add(&integer(1), format!("%r = fcmp {predicate} T %a, %b"));
        }
        // LLVM does not fold these for bfloats.
        let roundings =
            ["floor", "ceil", "trunc", "round", "rint", "roundeven"].into_iter().filter(|_| suffix != "bf16");
        for name in roundings.chain(["fabs"]) {
            add(&ty, format!("%r = call T @llvm.{name}.S(T %a)"));
        }
        for name in ["copysign", "minimum", "maximum", "minimumnum", "maximumnum"] {
            add(&ty, format!("%r = call T @llvm.{name}.S(T %a, T %b)"));
        }
        add(&ty, "%n = fneg T %b\n%r = call T @llvm.fma.S(T %a, T %n, T %c)".into());
        for exponent in [-1080, -140, -20, 9, 130] {
            add(&ty, format!("%r = call T @llvm.ldexp.S.i32(T %a, i32 {exponent})"));
        }
        add(&ty, "%both = call {T, i32} @llvm.frexp.S.i32(T %a)\n%r = extractvalue {T, i32} %both, 0".into());
        add(&integer(32), "%both = call {T, i32} @llvm.frexp.S.i32(T %a)\n%r = extractvalue {T, i32} %both, 1".into());
        for classes in [1, 2, 3, 0x204, 0x60, 0x90, 0x108, 0x1f8, 0x3c, 0x3c0, 0x155, 0x2aa] {
            add(&integer(1), format!("%r = call i1 @llvm.is.fpclass.S(T %a, i32 {classes})"));
        }
        for (mode, (op, rest)) in ["towardzero", "upward", "downward"]
            .into_iter()
            .flat_map(|mode| [("fadd", ""), ("fsub", ""), ("fmul", ""), ("fma", ", T %c")].map(|op| (mode, op)))
        {
            let modes = format!("metadata !\"round.{mode}\", metadata !\"fpexcept.ignore\"");
            add(&ty, format!("%r = call T @llvm.experimental.constrained.{op}.S(T %a, T %b{rest}, {modes}) strictfp"));
        }
        for other in FLOATS.map(float).into_iter().filter(|other| other.bits != ty.bits) {
            add(&other, format!("%r = {} T %a to R", if other.bits < ty.bits { "fptrunc" } else { "fpext" }));
        }
        for (other, sign) in [8, 32, 33, 64, 128].map(integer).iter().flat_map(|other| [(other, 's'), (other, 'u')]) {
            cases.push(Case::new(&ty, other, &format!("%r = fpto{sign}i T %a to R")));
            cases.push(Case::new(&ty, other, &format!("%r = call R @llvm.fpto{sign}i.sat.R.{suffix}(T %a)")));
            cases.push(Case::new(other, &ty, &format!("%r = {sign}itofp T %a to R")));
        }
    }
    agree(cases);
}

#[test]
fn vectors_and_aggregates() {
    let vectors =
        ["<8 x i1>", "<5 x i3>", "<3 x i8>", "<4 x i16>", "<3 x i24>", "<4 x i32>", "<2 x i64>", "<2 x i100>"];
    let mut cases = Vec::new();
    for name in vectors {
        let (count, element) = name.trim_matches(['<', '>']).split_once(" x i").unwrap();
        let (count, element): (u32, _) = (count.parse().unwrap(), integer(element.parse().unwrap()));
        let ty = Type { name: name.into(), bits: count * element.bits, is_float: false };
        let index = format!(
            "%low = zext i{} %c.bits to i256\n%index = urem i256 %low, {count}\n%i = trunc i256 %index to i32\n",
            ty.bits
        );
        let mask =
            (0..count).map(|place| format!("i32 {}", (place * 3 + 1) % (2 * count))).collect::<Vec<_>>().join(", ");
        cases.extend([
            Case::new(&ty, &ty, "%less = icmp slt T %a, %b\n%sum = add T %a, %c\n%r = select <N x i1> %less, T %sum, T %b".replace('N', &count.to_string()).as_str()),
            Case::new(&ty, &element, &format!("{index}%r = extractelement T %a, i32 %i")),
            Case::new(&ty, &ty, &format!("{index}%e = extractelement T %b, i32 1\n%r = insertelement T %a, {} %e, i32 %i", element.name)),
            Case::new(&ty, &ty, &format!("%r = shufflevector T %a, T %b, <{count} x i32> <{mask}>")),
            Case::new(&ty, &ty, "%s = insertvalue {i8, [2 x T]} zeroinitializer, T %a, 1, 1\n%t = insertvalue {i8, [2 x T]} %s, T %b, 1, 0\n%r = extractvalue {i8, [2 x T]} %t, 1, 1"),
        ]);
        for name in ["add", "mul", "xor", "smax", "umin"] {
            cases.push(Case::new(&ty, &element, &format!("%r = call R @llvm.vector.reduce.{name}.v{count}R(T %a)")));
        }
    }
    agree(cases);
}

#[test]
fn hardware_instructions() {
    let (word, single) = (integer(32), float(FLOATS[2]));
    let mut cases = vec![
        Case::new(&word, &word, "%s = and i32 %c, 252645135\n%r = call i32 @llvm.amdgcn.perm(i32 %a, i32 %b, i32 %s)"),
        Case::new(&single, &single, "%r = call T @llvm.amdgcn.fract.f32(T %a)"),
        Case::new(&single, &single, "%r = call T @llvm.amdgcn.frexp.mant.f32(T %a)"),
        Case::new(&single, &word, "%r = call i32 @llvm.amdgcn.frexp.exp.i32.f32(T %a)"),
        Case::new(
            &single,
            &word,
            "%x = call T @llvm.minimumnum.f32(T %a, T 1.0e9)\n%p = call <2 x half> @llvm.amdgcn.cvt.pkrtz(T 1.5, T %x)\n%r = bitcast <2 x half> %p to i32",
        ),
        Case::new(
            &single,
            &integer(1),
            "%m = and i32 %b.bits, 1023\n%r = call i1 @llvm.amdgcn.class.f32(T %a, i32 %m)",
        ),
    ];
    for name in ["ubfe", "sbfe"] {
        cases.push(Case::new(&word, &word, &format!("%r = call i32 @llvm.amdgcn.{name}.i32(i32 %a, i32 %b, i32 %c)")));
    }
    agree(cases);
}

#[test]
fn subnormal_floats_are_flushed_where_the_kernel_asks() {
    // From the negative subnormal `%tiny` and the least normal float `%least`: the result when kept, and when flushed.
    let cases: [(&str, [u32; 2]); 6] = [
        ("fadd float %tiny, %least", [0x007f_ffc0, 0x0080_0000]),
        ("fmul float %least, -0.5", [0x8040_0000, 0x8000_0000]),
        ("select i1 %is_zero, float 1.0, float 0.0", [0, 0x3f80_0000]),
        ("call float @llvm.canonicalize.f32(float %tiny)", [0x8000_0040, 0x8000_0000]),
        ("fptrunc double %wide to float", [0x8000_0040, 0x8000_0000]),
        ("fneg float %tiny", [0x40, 0x40]),
    ];
    let input = [0x8000_0040_u32, 0x0080_0000].map(u32::to_le_bytes).concat();
    for (code, wanted) in cases {
        let body = format!(
            "%both = load <2 x float>, ptr addrspace(1) %in\n%tiny = extractelement <2 x float> %both, i32 0\n\
             %least = extractelement <2 x float> %both, i32 1\n%is_zero = fcmp oeq float %tiny, 0.0\n\
             %wide = fpext float %tiny to double\n%result = {code}\nstore float %result, ptr addrspace(1) %out"
        );
        let results = ["ieee", "preserve-sign"].map(|mode| {
            let ir = super::kernel("k", &body).replacen(
                ") {",
                &format!(") \"denormal-fp-math-f32\"=\"{mode},{mode}\" {{"),
                1,
            );
            super::words(&output(&program(&source(&super::module(&ir)), "k", "mi300x"), [1, 1], &input, 4))[0]
        });
        assert_eq!(results, wanted, "{code}");
    }
}

/// The operations that are spelled another way when an operand is a constant or was a word.
#[test]
fn longs_with_constants() {
    let divisors = [3_i64, 7, 10, 641, 1_000_000_007, (1 << 32) + 1, i64::MAX, i64::MIN + 1, -1];
    let quotients = divisors.into_iter().flat_map(|by| ["udiv", "urem"].map(|op| format!("%r = {op} T %a, {by}")));
    let raised = [0_i64, 5 << 32, -1 << 32, 5].into_iter().flat_map(|addend| {
        [29, 32, 33].map(|by| format!("%up = shl T %a, 32\n%sum = add T %up, {addend}\n%r = ashr T %sum, {by}"))
    });
    let words = "%x = trunc T %a to i32\n%y = trunc T %b to i32\n%p = sext i32 %x to T\n%q = zext i32 %y to T\n";
    let narrowed = ["add T %p, %q", "sub T %p, %q", "mul T %p, 77", "shl T %p, 31", "shl T %q, 33", "lshr T %p, 3"]
        .map(|op| format!("{words}%whole = {op}\n%r = and T %whole, 4294967295"));
    agree(quotients.chain(raised).chain(narrowed).map(|code| Case::new(&integer(64), &integer(64), &code)).collect());
}
