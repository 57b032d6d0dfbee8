//! Layouts against llc's.

use std::fmt::Write;

use wavetank_frontend::LdsLayout;

use crate::parser::{assembly, function, parsed};
use crate::support::kernel;

#[rustfmt::skip]
const TYPES: &[&str] = &[
    "i1", "i8", "i16", "i24", "i32", "i64", "i128", "half", "double", "ptr", "ptr addrspace(3)", "<3 x i8>",
    "<3 x float>", "<8 x i32>", "{ i8 }", "{ i16, i8 }", "{ i64, i8 }", "<{ i8, i16 }>", "[2 x { i8 }]",
];

/// A module, and for each kernel `kN` the variables that it stores to, in order.
fn random_module(rng: &mut fastrand::Rng) -> (String, Vec<Vec<usize>>) {
    let mut text = String::from("declare void @external()\n");
    let names: Vec<_> = (0..rng.usize(1..10)).map(|index| format!("@{}.{index}", rng.lowercase())).collect();
    for name in &names {
        let element = rng.choice(TYPES).unwrap();
        let align = if rng.bool() { format!(", align {}", 1 << rng.u8(..8)) } else { String::new() };
        let (linkage, ty) = match rng.u8(..10) {
            0 => ("external", format!("[0 x {element}]")),
            1 => ("external", format!("[{} x {element}]", rng.u8(1..9))),
            2..5 => ("internal", format!("{element} poison")),
            _ => ("internal", format!("[{} x {element}] poison", rng.u8(1..40))),
        };
        writeln!(text, "{name} = {linkage} addrspace(3) global {ty}{align}").unwrap();
    }
    let (functions, kernels) = (rng.choice([0, 3, 5]).unwrap(), rng.usize(1..6));
    let mut stores = Vec::new();
    for number in 0..functions + kernels {
        match number.checked_sub(functions) {
            Some(number) => writeln!(text, "define amdgpu_kernel void @k{number}(ptr %p) {{"),
            None => writeln!(text, "define void @f{number}(ptr %p) noinline {{"),
        }
        .unwrap();
        let count = rng.usize(..=if number < functions { 3 } else { names.len() });
        let used = rng.choose_multiple(0..names.len(), count);
        used.iter().for_each(|&one| writeln!(text, "store volatile i8 1, ptr addrspace(3) {}", names[one]).unwrap());
        for _ in 0..rng.usize(..=functions.min(3)) {
            let other = rng.usize(..functions);
            match rng.u8(..16) {
                0 => writeln!(text, "call void %p(ptr %p)"),
                1 => writeln!(text, "call void @external()"),
                2 => writeln!(text, r#"call void asm sideeffect "", ""()"#),
                3..6 => writeln!(text, "store volatile ptr @f{other}, ptr %p"),
                _ => writeln!(text, "call void @f{other}(ptr %p)"),
            }
            .unwrap();
        }
        text += "ret void\n}\n";
        stores.extend((number >= functions).then_some(used));
    }
    (text, stores)
}

/// A kernel's fixed size, and the offset in each of its stores, which is the address of a static variable.
fn llc_layout(assembly: &str, kernel: &str) -> (u32, Vec<u32>) {
    let (_, rest) = assembly.split_once(&format!("\n{kernel}:")).unwrap();
    let (code, rest) = rest.split_once(".amdhsa_group_segment_fixed_size ").unwrap();
    let stores = code.lines().filter(|line| line.contains("ds_write_b8"));
    let offsets = stores.map(|line| line.split_once("offset:").map_or(0, |(_, offset)| offset.parse().unwrap()));
    (rest.lines().next().unwrap().parse().unwrap(), offsets.collect())
}

#[test]
fn random_modules_match_llc() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..80 {
        let (text, stores) = random_module(&mut rng);
        let (module, assembly) = (parsed(&text), assembly(&text));
        for (number, stores) in stores.iter().enumerate() {
            let name = format!("k{number}");
            let layout = LdsLayout::of(&module, function(&module, &name)).unwrap();
            let (fixed_size, offsets) = llc_layout(&assembly, &name);
            assert_eq!((layout.fixed_size, stores.len()), (fixed_size, offsets.len()), "{name} of\n{text}");
            for (&index, offset) in stores.iter().zip(offsets) {
                let variable = layout.variables.iter().find(|one| one.id.index() == index).unwrap();
                let wanted = if variable.size == 0 { fixed_size } else { offset };
                assert_eq!(variable.offset, wanted, "variable {index} in {name} of\n{text}");
            }
            assert!(layout.variables.windows(2).all(|pair| pair[0].offset + pair[0].size <= pair[1].offset));
        }
    }
}

#[test]
fn alignments_and_orders_of_use_give_llvms_sizes() {
    let text = std::fs::read_to_string(kernel("lds_alignment.ll")).unwrap();
    let (module, assembly) = (parsed(&text), assembly(&text));
    let sizes = [38, 86, 86, 38, 0, 0, 216, 216, 134, 134, 134, 134, 134, 134];
    let kernels: Vec<_> = module.functions.iter().filter(|one| one.is_kernel).map(|one| &one.name).collect();
    assert_eq!(kernels.len(), sizes.len());
    for (name, size) in kernels.into_iter().zip(sizes) {
        assert_eq!(LdsLayout::of(&module, function(&module, name)).unwrap().fixed_size, size, "{name}");
        assert_eq!(llc_layout(&assembly, name).0, size, "{name}");
    }
}

#[test]
fn impossible_variables_are_refused_only_where_they_are_used() {
    for (variable, line, cause) in [
        ("i32 0", 1, "`@v` has an initial value"),
        ("fp128 poison", 1, "unsupported type `fp128`"),
        ("[18446744073709551615 x i64] poison", 2, "4 GiB"),
    ] {
        let module = parsed(&format!(
            "@v = addrspace(3) global {variable}
            define amdgpu_kernel void @user() {{ store i8 1, ptr addrspace(3) @v ret void }}
            define amdgpu_kernel void @other() {{ ret void }}"
        ));
        let error = LdsLayout::of(&module, function(&module, "user")).unwrap_err();
        assert!(error.line == line && error.message.contains(cause), "{error}");
        assert_eq!(LdsLayout::of(&module, function(&module, "other")), Ok(LdsLayout::default()));
    }
}
