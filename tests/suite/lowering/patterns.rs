//! Loads and stores in each pattern that has a shortcut, against the same done one work-item at a time.

use fastrand::Rng;
use wavetank::report::Kind;
use wavetank::sim::Simd;

use super::{DEVICES, launch, module, program, source};

const TYPES: [(&str, usize); 8] = [
    ("i8", 1),
    ("i16", 2),
    ("i32", 4),
    ("<2 x i32>", 8),
    ("<3 x i32>", 12),
    ("<4 x i32>", 16),
    ("i64", 8),
    ("<2 x i64>", 16),
];
/// The bytes that each work-item has for its value.
const CELL: usize = 16;
/// The index of a work-item that does nothing.
const IDLE: i64 = -0x7000_0000;

/// Moves a value between its cell and element `index` of `%table`, whose elements are `step` bytes apart.
fn mover(name: &str, ty: &str, step: usize, index_type: &str, loads: bool) -> String {
    let [from, to] = if loads { ["%element", "%cell"] } else { ["%cell", "%element"] };
    format!(
        "define amdgpu_kernel void @{name}(ptr addrspace(1) %table, ptr addrspace(1) %cells, ptr addrspace(1) %indices) {{\n\
         %item = call i32 @llvm.amdgcn.workitem.id.x()\n%group = call i32 @llvm.amdgcn.workgroup.id.x()\n\
         %block = load i32, ptr addrspace(1) %indices\n%first = mul i32 %group, %block\n%id = add i32 %first, %item\n\
         %slot = getelementptr [1 x i64], ptr addrspace(1) %indices, i32 %id, i32 1\n\
         %index = load {index_type}, ptr addrspace(1) %slot\n%idle = icmp eq {index_type} %index, {IDLE}\n\
         br i1 %idle, label %end, label %move\nmove:\n\
         %element = getelementptr [{step} x i8], ptr addrspace(1) %table, {index_type} %index\n\
         %cell = getelementptr [{CELL} x i8], ptr addrspace(1) %cells, i32 %id\n\
         %value = load {ty}, ptr addrspace(1) {from}, align 1\nstore {ty} %value, ptr addrspace(1) {to}, align 1\n\
         br label %end\nend:\nret void\n}}\n"
    )
}

/// An index for each work-item, of which the least is zero. Neighbours' values are `dense` apart if they touch.
fn indices(rng: &mut Rng, items: usize, dense: i64) -> Vec<i64> {
    let (kind, far, near) = (rng.u8(..9), rng.i64(..200).rem_euclid(200), rng.i64(1..4));
    let index = |id: i64| match kind {
        0 => id * dense,
        1 => (id % 8 + id / 8 * far) * dense,
        2 => (id % 16 + id / 16 * far) * dense,
        3 => id / 16 * near,
        4 => id * near,
        5 => id ^ 5,
        6 => id / near * far,
        7 => id.clamp(far, far + 40) * dense,
        _ => rng.i64(0..=far),
    };
    let indices: Vec<_> = (0..items as i64).map(index).collect();
    let (least, idlers) = (*indices.iter().min().unwrap(), rng.choice([0, 0, 0, 10, 128, 250]).unwrap());
    indices.into_iter().map(|index| if rng.u8(..) < idlers { IDLE } else { index - least }).collect()
}

#[test]
fn every_pattern_moves_the_right_bytes_and_finds_the_end_of_its_buffer() {
    let mut rng = Rng::with_seed(1);
    let mut cases = Vec::new();
    for (ty, bytes) in TYPES {
        for step in [1, bytes.min(4), bytes] {
            cases.extend([true, false].map(|loads| (ty, bytes, step, rng.choice(["i32", "i64"]).unwrap(), loads)));
        }
    }
    let movers = cases.iter().enumerate();
    let movers =
        movers.map(|(number, &(ty, _, step, index, loads))| mover(&format!("k{number}"), ty, step, index, loads));
    let source = source(&module(&movers.collect::<String>()));

    for (number, &(ty, bytes, step, _, loads)) in cases.iter().enumerate() {
        let programs = DEVICES.map(|(device, _)| program(&source, &format!("k{number}"), device));
        for round in 0..40 {
            let (items, block) = (rng.choice([64, 256, 301]).unwrap(), rng.choice([4, 64, 256]).unwrap());
            let indices = indices(&mut rng, items, (bytes / step) as i64);
            let active = || indices.iter().enumerate().filter(|&(_, &index)| index != IDLE);
            let Some(end) = active().map(|(_, &index)| index as usize * step + bytes).max() else { continue };
            let is_short = rng.u8(..5) == 0;
            let mut random = |count| Vec::from_iter(std::iter::repeat_with(|| rng.u8(..)).take(count));
            let before = [random(end - usize::from(is_short)), random(items * CELL)];

            let [mut table, mut cells] = before.clone();
            for (id, &index) in active().filter(|_| !is_short) {
                let (element, cell) = (&mut table[index as usize * step..][..bytes], &mut cells[id * CELL..][..bytes]);
                if loads { cell.copy_from_slice(element) } else { element.copy_from_slice(cell) }
            }
            for simd in Simd::available() {
                let ([mut got_table, mut got_cells], listed) =
                    (before.clone(), [&[block as i64][..], &indices].concat());
                let buffers = &mut [&mut got_table[..], &mut got_cells, &mut bytemuck::cast_slice(&listed).to_vec()];
                let outcome = launch(&programs[round % 2], simd, [items, block], buffers);
                let case = format!("{ty}, {step} apart, loads: {loads}, blocks of {block}, {simd:?}: {indices:?}");
                let kinds: Vec<_> = outcome.findings.iter().map(|finding| finding.kind).collect();
                assert_eq!(kinds, Vec::from_iter(is_short.then_some(Kind::OutOfBounds)), "{case}");
                assert!(is_short || (&got_table, &got_cells) == (&table, &cells), "{case}");
            }
        }
    }
}
