//! Kernel arguments against the metadata that llc writes.

use wavetank_frontend::{ParameterKind, Signature};

use super::{assembly, function, parsed};

#[rustfmt::skip]
const VALUES: &[&str] = &[
    "i1", "i8", "i16", "i24", "i32", "i48", "i64", "i65", "i128", "half", "bfloat", "float", "double", "<3 x i8>",
    "<3 x half>", "<3 x i32>", "<5 x float>", "<16 x double>", "<4 x i1>", "[3 x i16]", "{ i8, i64, i8 }",
    "<{ i8, i32 }>", "{ <3 x float>, ptr addrspace(3) }",
];

fn random_parameter(rng: &mut fastrand::Rng) -> String {
    let value = rng.choice(VALUES).unwrap();
    let align = if rng.bool() { format!("align {}", 1 << rng.u8(..7)) } else { String::new() };
    match rng.u8(..5) {
        0 => format!("ptr addrspace({}) {align}", rng.choice([0, 1, 3, 4]).unwrap()),
        1 => format!("ptr addrspace(4) byref({value}) {align}"),
        _ => value.to_string(),
    }
}

/// The offset, size and kind of each argument of each kernel, hidden ones included.
fn llc_arguments(assembly: &str) -> Vec<Vec<(u32, u32, Option<ParameterKind>)>> {
    let mut kernels: Vec<Vec<_>> = Vec::new();
    let (mut offset, mut size, mut align) = (0, 0, 0);
    for (key, value) in assembly.lines().filter_map(|line| line.trim_start_matches([' ', '-']).split_once(':')) {
        match (key, value.trim()) {
            (".args", _) => kernels.push(Vec::new()),
            (".offset", number) => offset = number.parse().unwrap(),
            (".size", number) => size = number.parse().unwrap(),
            (".pointee_align", number) => align = number.parse().unwrap(),
            (".value_kind", kind) => {
                let kind = match kind {
                    "by_value" => Some(ParameterKind::Value),
                    "global_buffer" => Some(ParameterKind::Buffer),
                    "dynamic_shared_pointer" => Some(ParameterKind::Local { align }),
                    _ => None,
                };
                kernels.last_mut().unwrap().push((offset, size, kind));
            }
            _ => {}
        }
    }
    kernels
}

#[test]
fn random_signatures_match_llc() {
    const KERNELS: usize = 150;
    let mut rng = fastrand::Rng::with_seed(1);
    let kernel = |number| {
        let parameters: Vec<_> = (0..rng.usize(..8)).map(|_| random_parameter(&mut rng)).collect();
        let body = "%p = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr() load volatile i8, ptr addrspace(4) %p";
        format!("define amdgpu_kernel void @k{number}({}) {{ {body} ret void }}\n", parameters.join(", "))
    };
    let text: String = (0..KERNELS).map(kernel).collect();
    let (module, wanted) = (parsed(&text), llc_arguments(&assembly(&text)));
    assert_eq!(wanted.len(), KERNELS);
    for (number, (wanted, line)) in wanted.iter().zip(text.lines()).enumerate() {
        let signature = Signature::of(&module, function(&module, &format!("k{number}"))).unwrap();
        let mut got: Vec<_> = signature.parameters.iter().map(|one| (one.offset, one.size, Some(one.kind))).collect();
        assert_eq!(signature.size, got.last().map_or(0, |(offset, size, _)| offset + size));
        got.push((signature.implicit_offset, 4, None));
        assert_eq!(got, wanted[..got.len()], "{line}");
    }
}

#[test]
fn absurd_arguments_are_refused() {
    for (parameter, cause) in [("[4000000000 x i64]", "less than 2 GiB"), ("fp128", "unsupported type `fp128`")] {
        let module = parsed(&format!("define amdgpu_kernel void @k({parameter}) {{ ret void }}"));
        assert!(Signature::of(&module, function(&module, "k")).unwrap_err().message.contains(cause));
    }
}
