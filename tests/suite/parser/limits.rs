//! Deep and long input needs no more stack than a test thread has.

use wavetank_frontend::{LdsLayout, MAX_NESTING, Reach};

use super::{function, parsed};

fn lines(count: u32, line: impl Fn(u32, u32) -> String) -> String {
    (0..count).map(|number| line(number, number + 1) + "\n").collect()
}

#[test]
fn nesting_is_read_up_to_the_limit_and_refused_past_it() {
    let around = |open: &str, core: &str, close: &str, depth| {
        format!("{}{core}{}", open.repeat(depth as usize), close.repeat(depth as usize))
    };
    let shapes: [&dyn Fn(u32) -> String; 5] = [
        &|depth| format!("@g = external global {}", around("{ ", "i8", " }", depth)),
        &|depth| format!("@g = external global {}", around("void (", "i8", ")*", depth)),
        &|depth| format!("@g = global {}", around("i8 add (i8 1, ", "i8 1", ")", depth)),
        &|depth| format!("@g = global {}", around("ptr getelementptr (i8, ", "ptr null", ", i32 1)", depth)),
        &|depth| {
            lines(depth, |n, next| format!("%t{n} = type {{ %t{next}, %t{next} }}")) + &format!("%t{depth} = type i8")
        },
    ];
    for shape in shapes {
        parsed(&shape(MAX_NESTING));
        for depth in [MAX_NESTING + 1, 20_000] {
            let error = wavetank_frontend::parse(shape(depth).as_bytes()).unwrap_err();
            assert!(error.message.contains("nest at most"), "{error}");
        }
    }
}

#[test]
fn metadata_written_in_place_has_a_limit_too() {
    let text = format!("!0 = {}!1{}", "!DILocation(scope: !1, inlinedAt: ".repeat(1000), ")".repeat(1000));
    assert!(wavetank_frontend::parse(text.as_bytes()).unwrap_err().message.contains("nest at most"));
}

#[test]
fn long_chains_of_calls_and_initializers_are_followed() {
    const LENGTH: u32 = 20_000;
    let text = lines(LENGTH, |n, next| {
        format!("define void @f{n}() {{ call void @f{next}() ret void }} @v{n} = global ptr @v{next}")
    }) + &format!(
        "define void @f{LENGTH}() {{ load ptr, ptr @v0 ret void }}
        @v{LENGTH} = global ptr addrspace(3) @lds
        @lds = addrspace(3) global i32 poison
        define amdgpu_kernel void @k() {{ call void @f0() ret void }}"
    );
    let module = parsed(&text);
    let reach = Reach::of(&module, function(&module, "k"));
    assert_eq!((reach.functions.len(), reach.variables.len()), (LENGTH as usize + 2, LENGTH as usize + 2));
    assert_eq!(LdsLayout::of(&module, function(&module, "k")).unwrap().fixed_size, 4);
}

#[test]
fn long_chains_of_inlining_and_scopes_are_followed() {
    const LENGTH: u32 = 20_000;
    let text = lines(LENGTH, |n, next| {
        format!(
            "!1{n:05} = !DILocation(line: {next}, scope: !200000, inlinedAt: !1{next:05})
            !2{n:05} = distinct !DILexicalBlock(scope: !2{next:05})"
        )
    }) + &format!(
        r#"!1{LENGTH} = !DILocation(line: 0, scope: !200000)
        !2{LENGTH} = distinct !DISubprogram(name: "outer", file: !DIFile(filename: "a.cl", directory: "/src"))
        define void @f() {{ ret void, !dbg !100000 }}"#
    );
    let module = parsed(&text);
    let innermost = &module.locations[module.functions[0].blocks[0].instructions[0].location.unwrap().index()];
    assert_eq!((innermost.line, &*innermost.function, innermost.file.to_str()), (1, "outer", Some("/src/a.cl")));
    assert_eq!(module.locations.len(), LENGTH as usize + 1);
}
