//! Every kind of memory operation, as IR.

use std::fmt::Write;

/// A processor with its features, as in `gfx90a+tgsplit`.
#[derive(Clone, Copy)]
pub struct Target(pub &'static str);

impl Target {
    pub fn processor(self) -> &'static str {
        self.0.split('+').next().unwrap()
    }

    /// The major version: 9 for gfx90a.
    pub fn family(self) -> u32 {
        self.processor()[3..self.processor().len() - 2].parse().unwrap()
    }

    fn is_cdna3(self) -> bool {
        matches!(self.processor(), "gfx942" | "gfx950")
    }

    fn has_gds(self) -> bool {
        self.family() < 12 && self.processor() != "gfx90a" && !self.is_cdna3()
    }
}

/// The instructions of one operation. `#` stands for a number that keeps names apart, `%pN` is a pointer into
/// address space N, and `%v#` is a result that must be used.
pub fn all(target: Target) -> Vec<String> {
    const ORDERINGS: [&str; 5] = ["monotonic", "acquire", "release", "acq_rel", "seq_cst"];
    let flat = (target.family() > 6).then_some(0);
    let pointers: Vec<String> = flat.into_iter().chain([1, 3, 5]).map(pointer).collect();
    let named = ["agent", "cluster", "workgroup", "wavefront", "singlethread"];
    let scopes =
        named.into_iter().flat_map(|name| [name.to_owned(), format!("{name}-one-as")]).chain(["one-as".into()]);
    let mut cases = Vec::new();
    for scope in scopes.map(|name| format!("syncscope(\"{name}\")")).chain([String::new()]) {
        for ordering in &ORDERINGS[1..] {
            let tags = ["", ", !mmra !2", ", !mmra !3", ", !mmra !4"];
            cases.extend(tags.map(|tag| format!("fence {scope} {ordering}{tag}")));
        }
        for p in &pointers {
            let loads = ["unordered", "monotonic", "acquire", "seq_cst"];
            cases.extend(loads.map(|ordering| format!("%v# = load atomic i32, {p} {scope} {ordering}, align 4")));
            let stores = ["unordered", "monotonic", "release", "seq_cst"];
            cases.extend(stores.map(|ordering| format!("store atomic i32 %x, {p} {scope} {ordering}, align 4")));
        }
        // llc makes plain accesses of scratch atomics, and then drops those whose results are not needed.
        let shared = pointers.iter().filter(|&p| *p != pointer(5)).cloned().chain(target.has_gds().then(|| pointer(2)));
        for (p, ordering) in shared.flat_map(|p| ORDERINGS.map(|ordering| (p.clone(), ordering))) {
            let rmw = format!("atomicrmw xor {p}, i32 %x {scope} {ordering}, !amdgpu.no.remote.memory !1");
            cases.extend([format!("%v# = {rmw}"), format!("%unused# = {rmw}")]);
            for failure in ["monotonic", "acquire", "seq_cst"] {
                let swap = format!("%pair# = cmpxchg {p}, i32 %x, i32 7 {scope} {ordering} {failure}");
                let old = |name| format!("{swap}\n%{name}# = extractvalue {{ i32, i1 }} %pair#, 0");
                cases.extend([old("v"), old("unused")]);
            }
        }
        cases.push(format!("%v# = atomicrmw xor {}, i32 %x {scope} acq_rel", pointer(5)));
    }
    for (p, volatile) in pointers.iter().flat_map(|p| [(p, ""), (p, "volatile")]) {
        for hint in ["", ", !nontemporal !0", ", !amdgpu.last.use !1", ", !nontemporal !0, !amdgpu.last.use !1"] {
            cases.push(format!("store {volatile} i32 %x, {p}, align 4{hint}"));
            cases.push(format!("%v# = load {volatile} i32, {p}, align 4{hint}"));
        }
        cases.push(format!("%v# = load atomic {volatile} i32, {p} monotonic, align 4, !nontemporal !0"));
        cases.push(format!("store atomic {volatile} i32 %x, {p} release, align 4, !nontemporal !0"));
        cases.push(format!("%v# = atomicrmw {volatile} xor {p}, i32 %x acquire, !amdgpu.no.remote.memory !1"));
    }
    cases.extend(intrinsics(target));
    cases
}

/// Calls that copy or set memory, or spell out their cache bits.
fn intrinsics(target: Target) -> Vec<String> {
    const VOLATILE: i32 = i32::MIN;
    let (global, lds) = (pointer(1), pointer(3));
    let aligned = |pointer: &str| pointer.replace(") ", ") align 4 ");
    let mut cases = Vec::new();
    for volatile in [false, true] {
        let (global, lds) = (aligned(&global), aligned(&lds));
        cases.push(format!("call void @llvm.memset.p1.i64({global}, i8 1, i64 4, i1 {volatile})"));
        cases.push(format!("call void @llvm.memcpy.p3.p1.i64({lds}, {global}, i64 4, i1 {volatile})"));
    }
    let scopes: &[i32] = if target.family() >= 12 { &[8, 16, 24, VOLATILE | 8] } else { &[2] };
    for policy in [0, 1, VOLATILE].iter().chain(scopes) {
        let (call, rest) = ("@llvm.amdgcn.raw.ptr", format!("ptr addrspace(8) null, i32 %x, i32 0, i32 {policy}"));
        cases.push(format!("%v# = call i32 {call}.buffer.load.i32({rest})"));
        cases.push(format!("%v# = call i32 {call}.atomic.buffer.load.i32({rest})"));
        cases.push(format!("call void {call}.buffer.store.i32(i32 %x, {rest})"));
        cases.push(format!("%v# = call i32 {call}.buffer.atomic.xor.i32(i32 %x, {rest})"));
    }
    if target.family() == 9 || target.family() == 10 {
        for policy in [0, 2, VOLATILE] {
            cases.push(format!("call void @llvm.amdgcn.global.load.lds({global}, {lds}, i32 4, i32 0, i32 {policy})"));
        }
    }
    cases
}

fn pointer(space: u32) -> String {
    format!("ptr addrspace({space}) %p{space}")
}

/// A module with the functions `f0`, `f1` and so on, each of which performs its cases in order.
pub fn module<'a>(target: Target, system: &str, functions: impl IntoIterator<Item = &'a [String]>) -> String {
    let mut text = format!("target triple = \"amdgcn-{system}\"\n");
    for (index, cases) in functions.into_iter().enumerate() {
        let used = (0..6).filter(|space| cases.iter().any(|case| case.contains(&format!("%p{space}"))));
        let parameters: String = used.map(|space| pointer(space) + ", ").collect();
        writeln!(text, "define void @f{index}({parameters}i32 %x) #0 {{").unwrap();
        for (number, case) in cases.iter().enumerate() {
            // The assembly uses the result, and keeps llc from moving or merging the accesses around it.
            let value = if case.contains("%v#") { "%v#" } else { "%x" };
            let lines = format!("{case}\ncall void asm sideeffect \"\", \"v,~{{memory}}\"(i32 {value})\n");
            text += &lines.replace('#', &number.to_string());
        }
        text += "ret void\n}\n";
    }
    let features: Vec<_> = target.0.split('+').skip(1).map(|feature| format!("+{feature}")).collect();
    let (processor, features) = (target.processor(), features.join(","));
    text + &format!(
        "attributes #0 = {{ nounwind \"target-cpu\"=\"{processor}\" \"target-features\"=\"{features}\" }}
!0 = !{{i32 1}}
!1 = !{{}}
!2 = !{{!\"amdgpu-synchronize-as\", !\"local\"}}
!3 = !{{!\"amdgpu-synchronize-as\", !\"global\"}}
!4 = !{{!2, !3}}
"
    )
}
