//! What the text turns into.

use wavetank_core::legalizer::{Hints, Ordering, Scope, Spaces};
use wavetank_frontend::ir::{BlockId, LocalId, Op, Semantics, Value};

use super::{by_hand, function, parsed};

fn constant(text: &str) -> Value {
    parsed(&format!("@g = global {text}")).variables.remove(0).initializer.unwrap().value
}

/// The first operation of a function with this body.
fn operation(body: &str, rest: &str) -> Op {
    let module = parsed(&format!("define void @f(ptr %p) {{\n{body}\nret void\n}}\n{rest}"));
    module.functions[0].instructions().next().unwrap().op.clone()
}

#[test]
fn hand_written_ir_is_resolved() {
    let module = parsed(&by_hand());
    assert_eq!(module.variables[0].name, "a b");
    assert_eq!(module.types.display(module.variables[0].ty), "{ i8, { [2 x i16] } }");
    assert_eq!(module.functions[1].attribute("key"), Some("value"));
    assert!(module.functions[function(&module, "llvm.amdgcn.workitem.id.x").index()].blocks.is_empty());

    let kernel = &module.functions[0];
    let op = |block: usize, position: usize| &kernel.blocks[block].instructions[position].op;
    let Op::Call { callee, arguments } = op(0, 1) else { panic!() };
    assert_eq!(callee.value, Value::Function(function(&module, "helper")));
    assert_eq!(arguments[0].value, Value::Local(LocalId(1)));
    assert!(op(0, 2).successors().eq([2, 1, 1].map(BlockId)));

    let Op::Phi(entries) = op(1, 0) else { panic!() };
    let next = Value::Local(kernel.blocks[2].instructions[1].result.unwrap());
    let entries: Vec<_> = entries.iter().map(|(operand, from)| (operand.value.clone(), from.0)).collect();
    assert_eq!(entries, [(Value::Bits(1), 0), (next, 2)]);

    let Op::Store { semantics, .. } = op(1, 1) else { panic!() };
    let hints = Hints::VOLATILE | Hints::NONTEMPORAL | Hints::ONE_ADDRESS_SPACE;
    assert_eq!(*semantics, Semantics { ordering: Ordering::Release, scope: Scope::Agent, hints });
    assert!(matches!(op(2, 4), Op::ShuffleVector { mask, .. } if **mask == [Some(3), None, Some(0)]));
}

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    for ending in ["\r\n", "\r"] {
        let saved = format!("\u{feff}{}", by_hand().trim_end().replace('\n', ending));
        assert_eq!(format!("{:?}", parsed(&saved)), format!("{:?}", parsed(&by_hand())));
    }
}

#[test]
fn literals_have_the_right_bits() {
    for (text, bits) in [
        ("i1 true", 1),
        ("i1 -1", 1),
        ("i7 -2", 0x7e),
        ("i8 300", 44),
        ("i16 s0x8", 0xfff8),
        ("i64 -9223372036854775808", 1 << 63),
        ("i64 u0xFFFFFFFFFFFFFFFF", u64::MAX),
        ("half 0xH3555", 0x3555),
        ("half -2.5", 0xc100),
        ("bfloat 0xR4049", 0x4049),
        ("bfloat 1.000000e+00", 0x3f80),
        ("float 0x3FB99999A0000000", 0.1_f32.to_bits().into()),
        ("float 0x36A0000000000000", 1),
        ("float 0x7FF0000020000000", 0x7f80_0001),
        ("double -0.000000e+00", 1 << 63),
        ("double 0x1", 1),
        // As Triton writes them.
        ("float 0.1", 0.1_f32.to_bits().into()),
        ("float f0x3FB8AA3B", 0x3fb8_aa3b),
        ("float -inf", 0xff80_0000),
        ("half +inf", 0x7c00),
        ("double +qnan", 0x7ff8 << 48),
        ("bfloat +nan(0x3F)", 0x7fff),
        ("float -snan(0x1)", 0xff80_0001),
    ] {
        assert_eq!(constant(text), Value::Bits(bits), "{text}");
    }
    assert_eq!(constant("i65 -1"), Value::WideBits([u64::MAX, 1].into()));
    assert_eq!(constant(r#"[4 x i8] c"\\\22;\00""#), Value::Bytes(b"\\\";\0"[..].into()));
    let mut rng = fastrand::Rng::with_seed(1);
    for value in std::iter::repeat_with(|| rng.i128(..) >> rng.u32(..128)).take(200) {
        assert_eq!(constant(&format!("i128 {value}")), Value::WideBits([value as u64, (value >> 64) as u64].into()));
    }
}

#[test]
fn tritons_triple_is_an_amd_gpu() {
    assert_eq!(parsed(r#"target triple = "amdgpu9.42-amd-amdhsa""#).triple, "amdgpu9.42-amd-amdhsa");
}

#[test]
fn a_type_may_point_at_itself_in_any_way() {
    let module = parsed("%a = type { [2 x %b] addrspace(3)*, void (%a)* }\n%b = type { %a }\n@g = external global %b");
    assert_eq!(module.types.display(module.variables[0].ty), "{ { ptr addrspace(3), ptr } }");
}

#[test]
fn fence_tags_have_two_spellings() {
    let nodes = r#"!0 = !{!"amdgpu-as", !"global"}
        !1 = !{!"amdgpu-synchronize-as", !"local"}
        !2 = !{!0, !1, !3}
        !3 = !{!"other", !"local"}"#;
    for (node, spaces) in
        [Spaces::GLOBAL, Spaces::LDS, Spaces::GLOBAL | Spaces::LDS, Spaces::empty()].iter().enumerate()
    {
        let fence = operation(&format!("fence release, !mmra !{node}"), nodes);
        assert!(matches!(fence, Op::Fence { tagged, .. } if tagged == *spaces), "{fence:?}");
    }
}

#[test]
fn a_metadata_argument_gives_its_string() {
    for argument in [r#"!"exec""#, "!0", r#"!{!"exec"}"#] {
        let call = operation(&format!("call i64 @llvm.read_register.i64(metadata {argument})"), r#"!0 = !{!"exec"}"#);
        assert_eq!(call.operands().nth(1).unwrap().value, Value::Metadata("exec".into()));
    }
}

#[test]
fn what_no_kernel_can_use_is_kept_by_name() {
    for (body, name) in [
        ("%x = va_arg ptr %p, i32\n%y = add i32 %x, 1", "`va_arg`"),
        ("%x = fadd fp128 0xL00000000000000000000000000000000, undef", "`fp128`"),
        ("%x = load { i8, x86_fp80 }, ptr %p", "x86_fp80"),
        ("call void @f(i32 1)", "a call of `f` with other types"),
        ("indirectbr ptr blockaddress(@f, %a), [label %a]\na: phi i8 [1, %0]", "`indirectbr`"),
        ("invoke void @f(ptr %p) to label %b unwind label %a\na: landingpad i8 cleanup\nresume i8 %1\nb:", "`invoke`"),
    ] {
        let op = operation(body, "");
        assert!(matches!(&op, Op::Unsupported(text) if text.contains(name)), "{op:?}");
    }
}
