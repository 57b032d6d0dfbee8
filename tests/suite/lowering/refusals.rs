//! What cannot run is refused by name and line, if the kernel really reaches it.

use wavetank::sim::Simd;
use wavetank_frontend::lower::{MAX_LOOP_DEPTH, RECURSION_DEPTH};

use super::{kernel, launch, program, source, try_program};

const DECLARATIONS: &str = "declare i32 @llvm.amdgcn.workitem.id.x()\ndeclare i32 @llvm.amdgcn.strict.wwm.i32(i32)\n\
                            declare void @missing()\ndeclare i64 @llvm.ctpop.i32(i32)\n@elsewhere = external addrspace(1) global i32\n";
/// The line on which a body starts.
const FIRST_LINE: u32 = 9;

fn refusal(body: &str) -> Option<(u32, String)> {
    let source = source(&[DECLARATIONS, &kernel("k", body)].concat());
    let options = wavetank_frontend::lower::Options::new(wavetank_core::shape::WaveSize::Wave64);
    let error = wavetank_frontend::lower(&source.module, source.kernel(None).unwrap(), &options).err()?;
    assert!(try_program(&source, "k", "mi300x", |_| {}).is_err());
    Some((error.line, error.message))
}

#[test]
fn each_names_its_cause() {
    let cases = [
        ("%r = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %id)", "`@llvm.amdgcn.strict.wwm.i32` is not supported"),
        ("call void @missing()", "`@missing` is called but not defined"),
        ("%r = call i64 @llvm.ctpop.i32(i32 %id)", "wrong type"),
        ("store i32 1, ptr addrspace(1) @elsewhere", "`@elsewhere` is declared but not defined"),
        ("%r = call i32 asm \"v_mov_b32 $0, 1\", \"=v\"()", "`v_mov_b32` in inline assembly"),
        ("%r = atomicrmw add ptr addrspace(1) %out, i128 1 monotonic", "atomic accesses of `i128`"),
        ("%r = load i32, ptr addrspace(6) null", "address space 6"),
        ("%r = alloca [2000000 x i8], addrspace(5)", "bytes of private memory"),
        ("%r = load [100000 x i8], ptr addrspace(1) %in", "at most 65536 bytes"),
        ("%r = add i32 %r, 1", "before it is defined"),
    ];
    for (body, phrase) in cases {
        let (line, message) = refusal(body).expect(body);
        assert!(line == FIRST_LINE && message.contains(phrase), "{body}: line {line}: {message}");
    }
}

#[test]
fn a_use_that_its_definition_does_not_dominate() {
    let body = "%odd = trunc i32 %id to i1\nbr i1 %odd, label %side, label %join\nside:\n%x = load i32, ptr addrspace(1) %in\n\
                br label %join\njoin:\nstore i32 %x, ptr addrspace(1) %out";
    assert_eq!(refusal(body), Some((FIRST_LINE + 6, "a value is used on a path that does not define it".into())));
}

#[test]
fn code_that_cannot_run_is_not_refused() {
    let body = "%never = icmp ult i32 7, 3\nbr i1 %never, label %side, label %join\nside:\ncall void @missing()\nbr label %join\njoin:";
    assert_eq!(refusal(body), None);
}

#[test]
fn loops_nest_up_to_the_limit() {
    let nest = |depth: usize| {
        let headers = (0..depth).map(|level| format!("br label %head{level}\nhead{level}:\n"));
        let latches = (0..depth).rev().map(|level| format!("%again{level} = load volatile i1, ptr addrspace(1) %in\nbr i1 %again{level}, label %head{level}, label %left{level}\nleft{level}:\n"));
        refusal(&headers.chain(latches).collect::<String>())
    };
    assert_eq!(nest(MAX_LOOP_DEPTH), None);
    assert!(nest(MAX_LOOP_DEPTH + 1).unwrap().1.contains("loops may nest at most"));
}

#[test]
fn recursion_goes_as_deep_as_promised_and_then_faults() {
    let function = "define i32 @count(i32 %n) {\n%done = icmp eq i32 %n, 0\nbr i1 %done, label %last, label %more\nlast:\nret i32 0\n\
                    more:\n%m = sub i32 %n, 1\n%below = call i32 @count(i32 %m)\n%r = add i32 %below, 1\nret i32 %r\n}\n";
    let body = "%n = load i32, ptr addrspace(1) %in\n%r = call i32 @count(i32 %n)\nstore i32 %r, ptr addrspace(1) %out";
    let program = program(&source(&[DECLARATIONS, function, &kernel("k", body)].concat()), "k", "mi300x");
    let run = |depth: u32| {
        let mut output = [0; 4];
        launch(&program, Simd::default(), [1; 2], &mut [&mut output, &mut depth.to_le_bytes()])
            .succeeded()
            .then_some(u32::from_le_bytes(output))
    };
    assert_eq!([RECURSION_DEPTH, u32::MAX].map(run), [Some(RECURSION_DEPTH), None]);
}
