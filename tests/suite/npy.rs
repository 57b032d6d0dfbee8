//! `.npy` files in and out, against NumPy.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use wavetank::launch::{Bound, Launch, Outputs, Snapshot};
use wavetank::{Result, Source};

use crate::support::Scratch;

/// Binds a launch file with `text` in it to a kernel of no arguments.
fn bind(scratch: &Scratch, text: &str) -> Result<(Bound, Outputs)> {
    let source = Source::from_ir(Path::new("k.ll"), b"define amdgpu_kernel void @k() { ret void }")?;
    let launch = Launch::from_toml(&scratch.path("l.toml"), &format!("source = 'k.ll'\n{text}"))?;
    let bound = launch.bind(&source, source.kernel(None)?)?;
    Outputs::plan(&launch.saves, &bound).map(|outputs| (bound, outputs))
}

fn copy(scratch: &Scratch, value: &str, to: &str) -> Result<()> {
    let (bound, outputs) = bind(scratch, &format!("buffers.b = {value}\nsave.b = '{to}'"))?;
    outputs.write(&bound)
}

#[test]
fn every_type_byte_order_and_layout_comes_back_as_it_went_in() {
    let scratch = Scratch::new();
    let arrays = r#"
random = np.random.default_rng(1)
record = np.dtype([("a, (b'", "u1"), ("in", [("x", "<f8", (2,))]), ("é", "<i2")], align=True)
types = [o + t for o in "<>" for t in "b1 i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8 c8".split()] + ["V2", record]
shapes = [((), "C"), ((0, 3), "F"), ((5,), "C"), ((3, 4), "C"), ((2, 3, 1, 5), "F")]
arrays = [np.array(np.frombuffer(random.bytes(np.dtype(t).itemsize * 30), t)[: int(np.prod(s))].reshape(s), order=o)
          for t in types for s, o in shapes]
"#;
    let made =
        scratch.numpy(&format!("{arrays}\nfor i, a in enumerate(arrays):\n with open(f'{{i}}.npy', 'wb') as f: np.lib.format.write_array(f, a, (1 + i % 3, 0))\nprint(i + 1)"));
    for index in 0..made.stdout.trim().parse().unwrap() {
        copy(&scratch, &format!("'{index}.npy'"), &format!("out{index}.npy")).unwrap();
    }
    let check = r#"
for i, a in enumerate(arrays):
    b = np.load(f"out{i}.npy")
    same = all(a[n].tobytes() == b[n].tobytes() for n in a.dtype.names) if a.dtype.names else a.tobytes() == b.tobytes()
    assert (a.dtype, a.shape) == (b.dtype, b.shape) and same, (a, b)
"#;
    scratch.numpy(&format!("{arrays}{check}"));
}

#[test]
fn a_kernel_sees_little_endian_values_in_c_order() {
    let scratch = Scratch::new();
    scratch.numpy("np.save('in.npy', np.asfortranarray(np.arange(6, dtype='>i4').reshape(2, 3)))");
    let (zeroed, _) = bind(&scratch, "buffers.b = 'i32[6]'").unwrap();
    let (bound, _) = bind(&scratch, "buffers.b = 'in.npy'").unwrap();
    assert_eq!(Snapshot::of(&zeroed).changes(&bound)[0].to_string(), "buffer `b`: i32[2, 3] = 0, 1, 2, 3, 4, 5");
}

#[test]
fn buffers_made_on_the_spot_are_saved_with_their_type_and_shape() {
    let scratch = Scratch::new();
    copy(&scratch, "'f16[2,3]:iota'", "a.npy").unwrap();
    copy(&scratch, "{ type = 'i64', values = [[1, -2], [0b11, 0x40]] }", "b.npy").unwrap();
    copy(&scratch, "'f32x4[2]:1.5'", "c.npy").unwrap();
    let shown = scratch.numpy("for n in 'abc': a = np.load(n + '.npy'); print(a.dtype, a.tolist())").stdout;
    let expected = "float16 [[0.0, 1.0, 2.0], [3.0, 4.0, 5.0]]\nint64 [[1, -2], [3, 64]]\n\
                    float32 [[1.5, 1.5, 1.5, 1.5], [1.5, 1.5, 1.5, 1.5]]\n";
    assert_eq!(shown, expected);
}

#[test]
fn a_file_that_cannot_be_read_rightly_is_refused_by_name() {
    let scratch = Scratch::new();
    scratch.numpy(
        "np.save('text.npy', np.array(['a'])); np.save('objects.npy', np.array([None]))\n\
         np.save('records.npy', np.zeros(1, [('a', '>i4')])); np.save('whole.npy', np.zeros(4))",
    );
    let whole = fs::read(scratch.path("whole.npy")).unwrap();
    scratch.write("short.npy", &whole[..whole.len() - 1]);
    scratch.write("empty.npy", "");
    for (name, cause) in [
        ("text", "its dtype, '<U1'"),
        ("objects", "its dtype, '|O'"),
        ("records", "big-endian fields"),
        ("short", "promises 32 bytes of data, but it has 31"),
        ("empty", "not a .npy file"),
        ("absent", "No such file"),
    ] {
        let error = copy(&scratch, &format!("'{name}.npy'"), "out.npy").unwrap_err().to_string();
        assert!(error.contains(&format!("{name}.npy: ")) && error.contains(cause), "{error}");
    }
}

#[test]
fn a_write_that_fails_leaves_every_existing_file_as_it_was() {
    let scratch = Scratch::new();
    let kept = scratch.write("kept.npy", "old");
    fs::create_dir(scratch.path("gone")).unwrap();
    let text = "buffers = { a = 'u8[1]', b = 'u8[1]' }\nsave = { a = 'kept.npy', b = 'gone/b.npy' }";
    let (bound, outputs) = bind(&scratch, text).unwrap();
    fs::remove_dir(scratch.path("gone")).unwrap();
    assert!(outputs.write(&bound).unwrap_err().message.contains("gone/b.npy"));
    assert!(bind(&scratch, text).is_err());
    assert_eq!(fs::read(kept).unwrap(), b"old");
    assert_eq!(fs::read_dir(scratch.path("")).unwrap().count(), 1);
}

#[test]
fn saving_keeps_a_link_and_the_permissions_of_the_file_behind_it() {
    let scratch = Scratch::new();
    let real = scratch.write("real.npy", "old");
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&real, scratch.path("link.npy")).unwrap();
    copy(&scratch, "'u8[1]'", "link.npy").unwrap();
    assert!(scratch.path("link.npy").is_symlink() && fs::read(&real).unwrap().starts_with(b"\x93NUMPY"));
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn iota_counts_in_every_type_and_padding_adds_zeros() {
    let scratch = Scratch::new();
    for name in ["bool", "i8", "u16", "i32", "u64", "f16", "f32", "f64"] {
        copy(&scratch, &format!("'{name}[70000]:iota'"), &format!("{name}.npy")).unwrap();
        let expected = if name == "bool" { "np.arange(70000) % 2" } else { "np.arange(70000).astype(a.dtype)" };
        scratch.numpy(&format!("a = np.load('{name}.npy')\nassert (a == {expected}).all()"));
    }
    copy(&scratch, "{ value = 'u8[2]:7', bytes = 4 }", "padded.npy").unwrap();
    scratch.numpy("assert list(np.load('padded.npy')) == [7, 7, 0, 0]");
    let error = copy(&scratch, "{ value = 'u32:7', bytes = 3 }", "padded.npy").unwrap_err();
    assert!(error.message.contains("4 bytes does not fit in 3"), "{error}");
}
