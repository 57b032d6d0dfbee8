//! Bad IR is refused with its line and the cause.

#[track_caller]
fn assert_refused(text: &str, line: u32, cause: &str) {
    let error = wavetank_frontend::parse(text.as_bytes()).err().unwrap_or_else(|| panic!("accepted:\n{text}"));
    assert!(error.line == line && error.message.contains(cause), "{error}\n{text}");
}

#[test]
fn bad_instructions() {
    for (instruction, cause) in [
        ("%r = frobnicate i32 %i", "expected an instruction, found `frobnicate`"),
        ("%r = add i64 %i, 1", "`%i` is `i32`, not `i64`"),
        ("%r = add i32 %missing, 1", "`%missing` is not defined"),
        ("%i = add i32 1, 1", "`%i` is defined twice"),
        ("%0 = add i32 1, 1", "out of order"),
        ("%r = add float 1.0, 1.0", "must be integers"),
        ("%r = fadd i32 1, 1", "must be floating-point"),
        ("%r = fadd float 1, 1.0", "expected a value of type `float`, found `1`"),
        ("%r = fadd float 0x3F800000, 1.0", "expected a value of type `float`"),
        ("%r = icmp oeq i32 1, 1", "an integer comparison"),
        ("%r = trunc i32 %i to i32", "`trunc` cannot turn `i32` into `i32`"),
        ("%r = zext <2 x i32> %v to i64", "`zext` cannot"),
        ("%r = bitcast ptr %p to ptr addrspace(1)", "`bitcast` cannot"),
        ("%r = bitcast <2 x i32> %v to float", "`bitcast` cannot"),
        ("%r = select i32 %i, i8 1, i8 2", "the condition must be"),
        ("%r = select i1 true, i8 1, i16 2", "must be `i8`, not `i16`"),
        ("%r = extractelement i32 %i, i32 0", "must be a vector"),
        ("%r = insertelement <2 x i32> %v, i8 1, i32 0", "must be `i32`, not `i8`"),
        ("%r = shufflevector <2 x i32> %v, <2 x i32> %v, <1 x i32> <i32 4>", "constants below 4"),
        ("%r = extractvalue { i8 } undef, 1", "`{ i8 }` has no field 1"),
        ("%r = insertvalue [2 x i8] undef, i32 1, 0", "must be `i8`, not `i32`"),
        ("%r = getelementptr { i8 }, ptr %p, i32 0, i32 %i", "must be a constant"),
        ("%r = getelementptr i8, ptr %p, i32 0, i32 0", "too many indices"),
        ("%r = getelementptr i8, <4 x ptr> undef, <2 x i32> %v", "as long as the other vectors"),
        ("%r = load i32, i32 %i", "must be a pointer"),
        ("%r = load void, ptr %p", "`void`"),
        ("%r = load atomic i32, ptr %p release", "(unordered, monotonic, acquire, seq_cst), found `release`"),
        ("%r = load atomic i24, ptr %p acquire", "power of two"),
        ("%r = atomicrmw fadd ptr %p, i32 1 monotonic", "must be floating-point"),
        ("%r = cmpxchg ptr %p, i32 1, i32 2 acq_rel release", "found `release`"),
        ("%r = store i32 1, ptr %p", "has no result"),
        ("store i32 1, ptr %p, align 3", "power of two"),
        ("store <2 x i32> <i32 1, i32 %i>, ptr %p", "found `%i`"),
        ("store i32 1, ptr @lds", "`@lds` is `ptr addrspace(3)`, not `ptr`"),
        (r#"fence syncscope("device") acquire"#, "no scope `device`"),
        ("call void @missing()", "`@missing` is not defined"),
        ("call void (i8) @f(i32 1)", "do not match"),
        ("fence acquire, !dbg !9", "`!9` is not defined"),
        ("ret i32 1", "must be `void`, not `i32`"),
        ("br label %0", "entry block"),
        ("br label %i", "`%i` is `i32`, not a label"),
        ("switch i32 %i, label %a [i32 1, label %a i32 1, label %a] a:", "this case already"),
        ("fence acquire a:", "does not end with a terminator"),
        ("br label %a a: fence acquire phi i8 [1, %0]", "must come before"),
        ("br label %a a: phi i8 [1, %0], [1, %a]", "`%a`, which does not branch here"),
        ("br label %a a: phi i8 [1, %0] br label %a", "no entry for `%a`"),
        ("br label %a a: phi i8 [1, %0], [2, %0]", "two different values"),
        ("%a = add i8 %b, 1 %b = add i32 1, 1", "`%b` is `i32`, but line 2 uses it as `i8`"),
    ] {
        let rest = "ret void\n}\n@lds = external addrspace(3) global i32";
        assert_refused(&format!("define void @f(i32 %i, ptr %p, <2 x i32> %v) {{\n{instruction}\n{rest}"), 2, cause);
    }
}

#[test]
fn bad_items() {
    for (item, cause) in [
        (r#"target triple = "x86_64-pc-linux-gnu""#, "for `x86_64-pc-linux-gnu`; compile it for `amdgcn-amd-amdhsa`"),
        ("kernel void f() {}", "found `kernel`"),
        ("@g = global i8 0 @g = global i8 0", "`@g` is defined twice"),
        ("@g = global [2 x i8] [i8 1]", "has 2 elements, but 1 are given"),
        ("@g = global { i8 } { i32 1 }", "must be `i8`, not `i32`"),
        (r#"@g = global [2 x i8] c"abc""#, "has 3 bytes"),
        (r#"@g = global [2 x i8] c"ab"#, "no closing quote"),
        ("@g = global %t undef", "`%t`, which is not defined"),
        ("@g = global i4097 0", "1 to 4096 bits"),
        ("@g = global <4097 x i8> undef", "1 to 4096 elements"),
        ("@g = global ptr @a @a = alias i8, ptr @a", "names itself"),
        ("%a = type { %b } %b = type [1 x %a]", "contains itself"),
        ("define void @f() {\nret void", "never closed"),
        ("define amdgpu_kernel i8 @f() { ret i8 0 }", "must return `void`"),
        ("define void @f() { ret void, !dbg !0 } !0 = !DILocation(scope: !0, inlinedAt: !0)", "inside itself"),
    ] {
        assert_refused(&format!("; A comment.\n{item}"), 2, cause);
    }
}

#[test]
fn other_encodings() {
    assert!(wavetank_frontend::parse(b"BC\xc0\xde").unwrap_err().message.contains("bitcode"));
    assert!(wavetank_frontend::parse(b"\xff\xfe;\0").unwrap_err().message.contains("UTF-16"));
}
