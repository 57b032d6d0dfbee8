use std::fmt::Write;
use std::process::Command;

use super::*;

/// The record of an OpenCL call that asked for `size` bytes and wrote `parts` after the id 1.
fn opencl(entry: &str, size: usize, parts: &[&[u8]]) -> Result<String> {
    let mut record = [&1_u32.to_le_bytes()[..], &parts.concat()].concat();
    record.resize(size, UNWRITTEN);
    text(&["2:0:other", entry], &record)
}

/// The record of a HIP call whose format has the hash 0xabc.
fn hip(format: &str, parts: &[&[u8]]) -> Result<String> {
    let rest = [&0xabc_u64.to_le_bytes()[..], &parts.concat()].concat();
    let control = (rest.len() as u32 + 4) << 2 | 2;
    text(&["0:0:ab,other", &format!("0:0:abc,{format}")], &[&control.to_le_bytes()[..], &rest].concat())
}

fn text(formats: &[&str], record: &[u8]) -> Result<String> {
    let formats: Vec<Vec<u8>> = formats.iter().map(|format| format.as_bytes().into()).collect();
    let mut out = Vec::new();
    let result = render(&formats, record, &DeviceMemory::default(), &mut out);
    assert!(result.is_ok() || out.is_empty());
    result.map(|()| String::from_utf8_lossy(&out).into())
}

fn bytes<T: bytemuck::Pod>(values: &[T]) -> &[u8] {
    bytemuck::cast_slice(values)
}

#[test]
fn opencl_scalars_have_the_sizes_that_the_entry_states() {
    let entry = r"1:6:4:4:8:4:8:4:a\72%c %hhd %ld %f %.1f %u%%\n";
    let parts = [bytes(&[65, 255]), bytes(&[-5_i64]), bytes(&[1.5_f32]), bytes(&[2.25]), bytes(&[-1])];
    assert_eq!(opencl(entry, 36, &parts).unwrap(), "a:A -1 -5 1.500000 2.2 4294967295%\n");
    assert_eq!(opencl("1:2:4:7 %d", 8, &[bytes(&[3])]).unwrap(), "7 3", "an argument too many has no size");
}

#[test]
fn opencl_vectors_print_each_element() {
    let entry = "1:5:16:4:8:4:32:%2.2v4hlf %v3hhd %#v2hhx %v2hf %v3ld";
    let parts = [
        bytes(&[1_f32, 2., 3., 4.]),
        bytes(&[1_i8, -2, 3, 9]),
        bytes(&[0xfa, 0xfb]),
        bytes(&[0x3c00_u16, 0xc100]),
        bytes(&[1_i64, -1, 1 << 40]),
    ];
    let wanted = "1.00,2.00,3.00,4.00 1,-2,3 0xfa,0xfb 1.000000,-2.500000 1,-1,1099511627776";
    assert_eq!(opencl(entry, 68, &parts).unwrap(), wanted);
}

#[test]
fn opencl_strings_are_read_with_or_without_their_last_word() {
    let entry = "1:5:8:4:8:4:4:%s|%s|%5s|%.2s|%d";
    let clang_14 = opencl(entry, 32, &[b"hello\0\0\0", bytes(&[-256]), b"abcd\0\0\0\0abc\0", bytes(&[7])]);
    let clang_22 = opencl(entry, 32, &[b"hello\0\0\0", bytes(&[-256]), b"abcdabc\0", bytes(&[7])]);
    assert_eq!(clang_14.unwrap(), "hello|| abcd|ab|7");
    assert_eq!(clang_22.unwrap(), "hello|| abcd|ab|7");

    let entry = "1:2:8:4:%s %d";
    assert_eq!(opencl(entry, 16, &[b"even", bytes(&[65])]).unwrap(), "even 65");
    assert_eq!(opencl(entry, 16, &[b"even", bytes(&[0])]).unwrap(), "even 0");
    assert_eq!(opencl(entry, 16, &[b"evenA\0\0\0", bytes(&[0])]).unwrap(), "evenA 0");
    assert_eq!(opencl("1:2:8:8:%s %s", 20, &[b"hello\0\0\0test"]).unwrap(), "hello test");
    assert_eq!(opencl("1:2:8:16:%s %v3d", 28, &[b"hello\0\0\0", bytes(&[1, 2, 3])]).unwrap(), "hello 1,2,3");
}

#[test]
fn hip_arguments_take_multiples_of_eight_bytes() {
    let parts = [bytes(&[2.5]), b"hello wo\0\0\0\0\0\0\0\0x\0......", bytes(&[0xffff_fffc_u64, 0xffff_fffb, 255, 0])];
    assert_eq!(hip("a:%g %s %s %*d|%p %p\\n", &parts).unwrap(), "a:2.5 hello wo x -5  |0xff (nil)\\n");
}

#[test]
fn a_hip_format_may_be_in_the_record() {
    let record = |format: &[u8; 8]| [bytes(&[20 << 2]), format, bytes(&[9_u64])].concat();
    assert_eq!(text(&[], &record(b"n=%d\0...")).unwrap(), "n=9");
    assert_eq!(text(&[], &record(b"n=%s\0...")), Err(PrintfError::StringNotRecorded));
}

#[test]
fn bad_calls_are_named() {
    assert_eq!(hip("%d %d", &[bytes(&[1_u64])]), Err(PrintfError::MissingArgument));
    assert_eq!(hip("%n", &[bytes(&[1_u64])]), Err(PrintfError::Conversion("%n".into())));
    assert_eq!(hip("100%", &[]), Err(PrintfError::Conversion("%".into())));
    assert_eq!(hip("%*d", &[bytes(&[1_u64 << 31, 1])]), Err(PrintfError::FieldTooWide));
    assert_eq!(opencl("1:1:4:%v4f", 8, &[bytes(&[1])]), Err(PrintfError::Mismatch("%v4f".into())));
    assert_eq!(text(&["1:0:x"], bytes(&[9])), Err(PrintfError::UnknownFormat));
}

#[test]
fn random_formats_and_records_print_whole_or_not_at_all() {
    let mut rng = fastrand::Rng::with_seed(5);
    let atoms = ["%", "%", "%s", "%d", "*", ".", "v3", "v16", "hh", "l", "f", "a", "g", "x", "c", "9", "#", "\\", ":"];
    let mut printed = 0;
    for _ in 0..20_000 {
        let format: String = (0..rng.usize(..6)).map(|_| rng.choice(atoms).unwrap()).collect();
        let data: Vec<u8> = (0..rng.usize(..40)).map(|_| rng.choice([0, 0, 0, 65, 255, UNWRITTEN]).unwrap()).collect();
        let entry = format!("1:2:{}:{}:{format}", rng.usize(..20), 4 << rng.usize(..3));
        printed += usize::from(opencl(&entry, data.len() + 4, &[&data]).is_ok());
        printed += usize::from(hip(&format, &[&data]).is_ok());
    }
    assert!((5_000..35_000).contains(&printed), "{printed}");
}

/// A conversion, the C expression for its argument, and the bits of that.
fn random_conversion(rng: &mut fastrand::Rng) -> (String, String, u64) {
    let mut format = String::from("%");
    format.extend("-+ #0".chars().filter(|_| rng.u8(..4) == 0));
    format.extend(rng.bool().then(|| rng.u8(1..25).to_string()));
    format.extend(rng.bool().then(|| format!(".{}", rng.u8(..20))));
    if rng.bool() {
        let length = rng.choice(["", "hh", "h", "l", "ll", "z"]).unwrap();
        let value = rng.u64(..).unbounded_shr(rng.u32(..70));
        return (
            format!("{format}{length}{}", rng.choice(['d', 'i', 'o', 'u', 'x', 'X']).unwrap()),
            format!("{value}ul"),
            value,
        );
    }
    let value = match rng.u8(..4) {
        0 => rng
            .choice([0.0, -0.0, 0.5, 2.5, 1e-5, 1e-4, 999_999.4, 1e6, f64::INFINITY, -f64::NAN, f64::MAX, 5e-324])
            .unwrap(),
        1 => f64::from(rng.i16(..)) / 64.0,
        2 => (rng.f64() - 0.5) * 10_f64.powi(rng.i32(-300..300)),
        _ => f64::from(f32::from_bits(rng.u32(..))),
    };
    format.push(rng.choice(['f', 'F', 'e', 'E', 'g', 'G', 'a', 'A']).unwrap());
    (format, format!("__builtin_bit_cast(double, {}ul)", value.to_bits()), value.to_bits())
}

#[test]
fn numbers_print_as_they_do_in_c() {
    let mut rng = fastrand::Rng::with_seed(1);
    let cases: Vec<_> = (0..4000).map(|_| random_conversion(&mut rng)).collect();
    let mut program = String::from("int printf(const char *, ...);\nint main(void) {\n");
    cases.iter().for_each(|(format, value, _)| writeln!(program, r#"printf("{format}\n", {value});"#).unwrap());
    let wanted = String::from_utf8(run_on_host(&[("oracle.c", &(program + "}"))])).unwrap();
    assert_eq!(wanted.lines().count(), cases.len());
    let wrong: Vec<_> = std::iter::zip(&cases, wanted.lines())
        .map(|((format, _, bits), wanted)| (format, hip(format, &[&bits.to_le_bytes()]).unwrap(), wanted))
        .filter(|(_, got, wanted)| got != wanted)
        .collect();
    assert!(wrong.is_empty(), "{} differ: {:?}", wrong.len(), &wrong[..wrong.len().min(25)]);
}

fn output(command: &mut Command) -> Vec<u8> {
    let output = command.output().expect("tests/run installs clang");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// Builds a program from `files`, given by name and text, and returns what it prints.
fn run_on_host(files: &[(&str, &str)]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let names = files.iter().map(|(name, _)| name);
    output(Command::new("clang-22").args(["-w", "-o", "program"]).args(names).current_dir(&folder));
    output(&mut Command::new(folder.path().join("program")))
}

const CALLS: &str = r#"
    printf("%s %d: %c|%5s|%s|%-6s|\n", "even", n, n, "", "abcdefgh", "hello");
    printf("%hhd %hu %ld %x %.2f %g %e\t\\ 100%%\n", (char)-n, (ushort)-n, (long)n << 33, -n, n / 2.0f, 0.1, n * 1e9);
    printf("%s\n", "test");
"#;

/// Calls the kernel, and writes the size and the bytes of each record.
const DRIVER: &str = r#"
    #include <stdio.h>
    #include <string.h>
    static char record[256];
    static unsigned char size;
    static void flush(void) { if (size) putchar(size), fwrite(record, 1, size, stdout); }
    void *__printf_alloc(unsigned wanted) { flush(); size = wanted; return memset(record, UNWRITTEN, size); }
    void k(int);
    int main(void) { k(65); flush(); }
"#;

/// Compiles `source` for a GPU, runs that IR on the host, and renders the records that it writes.
fn printed_by(clang: &str, flags: &str, source: &str) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, source).unwrap();
    let flags = flags.split(' ').chain(["-w", "-nogpulib", "-O2", "-S", "-emit-llvm", "-o", "-"]);
    let ir = String::from_utf8(output(Command::new(clang).args(flags).arg(file.path()))).unwrap();
    let formats = wavetank_frontend::parse(ir.as_bytes()).unwrap().printf_formats;
    let portable = ir.lines().filter(|line| !line.starts_with("target ") && !line.starts_with("attributes "));
    let portable = portable.collect::<Vec<_>>().join("\n").replace("amdgpu_kernel", "");
    let records =
        run_on_host(&[("k.ll", &portable), ("driver.c", &DRIVER.replace("UNWRITTEN", &UNWRITTEN.to_string()))]);
    let (mut records, mut out) = (&records[..], Vec::new());
    while let Some(&size) = records.split_off_first() {
        render(&formats, records.split_off(..size.into()).unwrap(), &DeviceMemory::default(), &mut out).unwrap();
    }
    String::from_utf8(out).unwrap()
}

#[test]
fn what_clang_writes_prints_as_it_does_in_c() {
    let body = format!("void k(int n) {{ typedef unsigned short ushort; {CALLS} }}");
    let in_c = run_on_host(&[("k.c", &format!("#include <stdio.h>\n{body} int main(void) {{ k(65); }}"))]);
    let wanted = String::from_utf8(in_c).unwrap();
    for clang in ["clang-14", "clang-19", "clang-22"] {
        let flags = "-x cl -cl-std=CL2.0 -target amdgcn-amd-amdhsa -mcpu=gfx900";
        assert_eq!(printed_by(clang, flags, &format!("kernel {body}")), wanted, "{clang}");
    }
    let declaration = "__attribute__((device)) int printf(const char *, ...);";
    let hip = format!(r#"extern "C" {{ {declaration} __attribute__((global)) {body} }}"#);
    for clang in ["clang-19", "clang-22"] {
        let flags = "-x hip --cuda-device-only -nogpuinc --offload-arch=gfx900 -mprintf-kind=buffered";
        assert_eq!(printed_by(clang, flags, &hip), wanted, "{clang}");
    }
}
