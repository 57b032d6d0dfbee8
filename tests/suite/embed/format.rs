//! Images that were written once must keep their meaning. `UPDATE_IMAGES=1` writes the stored files anew.

use std::fmt::{Debug, Write};
use std::fs;

use bytemuck::CheckedBitPattern;
use bytemuck::checked::try_pod_read_unaligned;
use wavetank_core::alu::AluOp;
use wavetank_core::alu::atomic::{AtomicOp, FloatFormat, FloatOp};
use wavetank_core::image::format::{BufferRecord, DeviceRecord, Header, Stored, Switches, VERSION};
use wavetank_core::kernel::*;
use wavetank_core::legalizer::{Explicit, Hints, MemoryOp, OpKind, Ordering, Scope, Spaces};
use wavetank_core::matrix::Matrix;
use wavetank_core::memory::layout;
use wavetank_core::plugin::Features;

use super::*;

fn updates() -> bool {
    std::env::var_os("UPDATE_IMAGES").is_some()
}

/// A value that starts with `first`, and whose other bytes are their own offsets where they can be.
fn specimen<T: CheckedBitPattern>(first: u8) -> Option<T> {
    let mut bytes = vec![1; size_of::<T>()];
    bytes[0] = first;
    for offset in 1..bytes.len() {
        bytes[offset] = offset as u8;
        if try_pod_read_unaligned::<T>(&bytes).is_err() {
            bytes[offset] = 1;
        }
    }
    try_pod_read_unaligned(&bytes).ok()
}

fn list<T: Stored + Debug>(text: &mut String, name: &str, tags: u8) {
    for (tag, value) in (0..=tags).filter_map(|tag| Some((tag, specimen::<T>(tag)?))) {
        let mut bytes = vec![0; size_of::<T>()];
        value.store(&mut bytes);
        assert_eq!(format!("{:?}", try_pod_read_unaligned::<T>(&bytes).unwrap()), format!("{value:?}"));
        writeln!(text, "{name}[{}] {tag}: {value:?}", bytes.len()).unwrap();
    }
}

#[test]
fn stored_bytes_mean_what_they_did() {
    let mut text = String::new();
    macro_rules! list {
        ($tags:literal: $($type:ident)*) => { $(list::<$type>(&mut text, stringify!($type), $tags);)* };
    }
    list!(255: Instruction AluOp Width CrossLaneOp Special Axis BarrierHalf TrapCause ConstantValue Explicit);
    list!(255: AccessOp AtomicOp FloatOp FloatFormat Segment IndexKind OpKind Ordering Scope);
    list!(0: Function Matrix Access MemoryOp Constant DeviceRecord BufferRecord);
    writeln!(text, "{:?}", specimen::<Header>(0).unwrap()).unwrap();
    macro_rules! flags {
        ($($type:ident)*) => {$(
            $type::all().iter().for_each(|flag| writeln!(text, "{flag:?}: {}", flag.bits()).unwrap());
        )*};
    }
    flags!(Spaces Hints Switches Features);
    let apertures = [layout::GROUP_APERTURE, layout::PRIVATE_APERTURE].map(u64::from);
    writeln!(text, "addresses: {:x?}", [[layout::ARGUMENTS, layout::function_address(1)], apertures]).unwrap();

    let path = repository(&format!("tests/images/version-{VERSION}.txt"));
    if updates() {
        fs::write(&path, &text).unwrap();
    }
    let stored = fs::read_to_string(path).unwrap();
    let lost = stored.lines().find(|&old| text.lines().all(|new| new != old));
    assert_eq!(lost, None, "images would change their meaning; see \"Changing the format\" in docs/image-format.md");
    assert!(text == stored, "the format has grown, which is fine; rerun with UPDATE_IMAGES=1");
}

#[test]
fn stored_images_open_and_give_the_hosts_results() {
    let stored = [
        ("tests/images/version-1-reduce.wti", "tests/firmware/kernels/reduce.toml"),
        ("tests/images/version-1-matrix.wti", "tests/kernels/embed/matrix.cl --grid 64 -a 'f32[256]'"),
        ("tests/images/version-1-calls.wti", "tests/kernels/embed/calls.cl --grid 40 -a 'u64[40]'"),
        ("core/src/embed/saxpy.wti", "examples/saxpy/saxpy.cl -a 'f32[100]:1' -a 'f32[100]:iota' -a f32:2"),
    ];
    for (path, launch) in stored {
        if updates() {
            fs::write(repository(path), File::pack(&format!("{launch} -d mi300x,rx7900xtx")).bytes()).unwrap();
        }
        for device in File::read(&repository(path)).devices() {
            let expected = hosts_result(&format!("{launch} -d {}", device.name()));
            assert_eq!(with_fast(&device, Fast::default(), result), expected, "{path}: {device:?}");
            assert_eq!(with_weak(&device, Weak::seeded(1), result), expected, "{path}: {device:?}");
        }
    }
}
