//! Cross-lane intrinsics, against the source lanes that the ISA manuals give.

use super::{DEVICES, kernel, module, output, program, source, words};

const OWN: u32 = 100;
const OLD: u32 = 999;

/// What each lane of a wave gets from `call`, in which it has `%v` = `OWN + %id`. Lanes outside `mask` skip the call.
fn results(device: &str, lanes: usize, mask: u64, call: &str) -> Vec<u32> {
    let body = format!(
        "%v = add i32 %id, {OWN}\n%odd = trunc i32 %id to i1\n%reverse = sub i32 {}, %id\n%bytes = shl i32 %reverse, 2\n\
         %wide = zext i32 %id to i64\n%bits = lshr i64 {}, %wide\n%takes = trunc i64 %bits to i1\n\
         br i1 %takes, label %call, label %end\ncall:\n{call}\n\
         %at = getelementptr i32, ptr addrspace(1) %out, i32 %id\nstore i32 %r, ptr addrspace(1) %at\nbr label %end\nend:",
        lanes - 1,
        mask as i64
    );
    words(&output(&program(&source(&module(&kernel("k", &body))), "k", device), [lanes; 2], &[0], 4 * lanes))
}

#[test]
fn dpp_reads_the_lanes_that_its_control_names() {
    type Source = fn(u32) -> Option<u32>;
    let cases: [(u32, Source); 10] = [
        (0b00_01_10_11, |lane| Some(lane / 4 * 4 + 3 - lane % 4)),
        (0x102, |lane| (lane % 16 < 14).then_some(lane + 2)),
        (0x114, |lane| (lane % 16 >= 4).then(|| lane - 4)),
        (0x121, |lane| Some(if lane % 16 == 0 { lane + 15 } else { lane - 1 })),
        (0x130, |lane| (lane < 63).then_some(lane + 1)),
        (0x138, |lane| lane.checked_sub(1)),
        (0x140, |lane| Some(lane / 16 * 16 + 15 - lane % 16)),
        (0x141, |lane| Some(lane / 8 * 8 + 7 - lane % 8)),
        (0x142, |lane| (lane >= 16).then(|| lane / 16 * 16 - 1)),
        (0x143, |lane| (lane >= 32).then_some(31)),
    ];
    for (control, from) in cases {
        // Lane 6 is inactive; row 1 and the last bank of each row are not written.
        for zeroes in [false, true] {
            let call = format!(
                "%r = call i32 @llvm.amdgcn.update.dpp.i32(i32 {OLD}, i32 %v, i32 {control}, i32 13, i32 7, i1 {zeroes})"
            );
            let expected = (0..64).map(|lane| match from(lane).filter(|&from| from != 6) {
                _ if lane == 6 => 0,
                _ if lane / 16 == 1 || lane % 16 >= 12 => OLD,
                Some(from) => OWN + from,
                None if zeroes => 0,
                None => OLD,
            });
            assert_eq!(results("mi300x", 64, !(1 << 6), &call), expected.collect::<Vec<_>>(), "{control:#x}");
        }
    }
}

#[test]
fn permutes_and_votes_on_both_wave_sizes() {
    type Expected = fn(u32, u32) -> u32;
    let cases: [(&str, Expected); 10] = [
        ("ds.bpermute(i32 %bytes, i32 %v)", |lane, lanes| OWN + lanes - 1 - lane),
        ("ds.permute(i32 %bytes, i32 %v)", |lane, lanes| OWN + lanes - 1 - lane),
        ("ds.swizzle(i32 %v, i32 16415)", |lane, _| OWN + (lane ^ 16)),
        ("ds.swizzle(i32 %v, i32 32795)", |lane, _| OWN + (lane ^ 3)),
        ("readlane.i32(i32 %v, i32 17)", |_, _| OWN + 17),
        ("writelane.i32(i32 5, i32 3, i32 %v)", |lane, _| if lane == 3 { 5 } else { OWN + lane }),
        ("permlanex16.i32(i32 0, i32 %v, i32 1985229328, i32 -19088744, i1 0, i1 0)", |lane, _| OWN + (lane ^ 16)),
        ("permlane16.i32(i32 0, i32 %v, i32 0, i32 -1, i1 0, i1 0)", |lane, _| {
            OWN + lane / 16 * 16 + lane % 16 / 8 * 15
        }),
        ("mbcnt.lo(i32 -1431655766, i32 1)", |lane, _| 1 + lane.min(32) / 2),
        ("mbcnt.hi(i32 -1, i32 1)", |lane, _| 1 + lane.saturating_sub(32)),
    ];
    for (device, lanes) in DEVICES {
        let results = |mask, call: &str| results(device, lanes, mask, &format!("%r = call i32 @llvm.amdgcn.{call}"));
        for (call, expected) in cases {
            assert_eq!(
                results(u64::MAX, call),
                (0..lanes as u32).map(|lane| expected(lane, lanes as u32)).collect::<Vec<_>>(),
                "{call}"
            );
        }
        // Only the active lanes vote, and an inactive one gives nothing.
        assert_eq!(results(0xff0, "ballot.i32(i1 %odd)")[4], 0xaa0);
        assert_eq!(results(0xff0, "readfirstlane.i32(i32 %v)")[11], OWN + 4);
        assert_eq!(results(0xff0, "ds.bpermute(i32 %bytes, i32 %v)")[5], 0);
    }
}

/// Lanes that leave a loop at different times, or take different sides of a branch, vote together afterwards.
#[test]
fn lanes_reconverge() {
    let call = "br label %loop\nloop:\n%i = phi i32 [0, %call], [%next, %loop]\n%next = add i32 %i, 1\n\
                %inside = call i32 @llvm.amdgcn.ballot.i32(i1 true)\n%more = icmp ult i32 %i, %id\nbr i1 %more, label %loop, label %left\n\
                left:\nbr i1 %odd, label %side, label %join\nside:\nfence release\nbr label %join\n\
                join:\n%after = call i32 @llvm.amdgcn.ballot.i32(i1 true)\n%r = xor i32 %after, %inside";
    assert_eq!(results("rx7900xtx", 32, u64::MAX, call), (0..32).map(|lane| (1 << lane) - 1).collect::<Vec<u32>>());
}

#[test]
fn the_exec_register_holds_the_active_lanes() {
    const MASK: u64 = 0x8000_00f1_0000_1235;
    let read = |ty: &str, register: &str| format!("call {ty} @llvm.read_register.{ty}(metadata !{{!\"{register}\"}})");
    let middle = format!("%all = {}\n%moved = lshr i64 %all, 8\n%r = trunc i64 %moved to i32", read("i64", "exec"));
    for (call, shift) in
        [(format!("%r = {}", read("i32", "exec_lo")), 0), (middle, 8), (format!("%r = {}", read("i32", "exec_hi")), 32)]
    {
        assert_eq!(results("mi300x", 64, MASK, &call)[0], (MASK >> shift) as u32, "{call}");
    }
}
