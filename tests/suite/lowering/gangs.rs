//! Waves that run as a gang do what each would alone, however they part.

use std::process::Command;
use std::sync::{Arc, LazyLock};

use wavetank::Source;
use wavetank::sim::Simd;

use super::{DEVICES, launch, output, program, source, words};
use crate::support::{Run, Scratch, repository};

/// Workgroups that share a gang, that fill part of one or all, and that take several.
const BLOCKS: [u32; 7] = [1, 24, 64, 96, 256, 320, 1024];

static KERNELS: LazyLock<[Arc<Source>; 2]> = LazyLock::new(|| {
    ["-mcpu=gfx942", "-mcpu=gfx1100"].map(|processor| {
        let flags = ["-target", "amdgcn-amd-amdhsa", "-nogpulib", "-O2", "-S", "-emit-llvm", "-o-", processor];
        let file = repository("tests/kernels/lowering/gangs.c");
        source(&Run::of(Command::new("clang-22").args(flags).arg(file)).success().stdout)
    })
});

/// Where a work-item is.
#[derive(Clone, Copy)]
struct Item {
    id: u32,
    group: u32,
    local: u32,
    block: u32,
    lanes: u32,
}

impl Item {
    /// The work-item at the same place from the other end of its workgroup.
    fn mirrored(self) -> Self {
        let local = self.block - 1 - self.local;
        Self { local, id: self.group * self.block + local, ..self }
    }
}

/// Holds what each work-item of `groups` workgroups of each of `blocks` writes to what `expected` says.
fn compare(kernel: &str, groups: u32, blocks: &[u32], expected: impl Fn(Item) -> u32) {
    for (source, (device, lanes)) in KERNELS.iter().zip(DEVICES) {
        let (program, lanes) = (program(source, kernel, device), lanes as u32);
        for &block in blocks {
            let (input, grid) = ([block, lanes], (groups * block) as usize);
            let got = words(&output(&program, [grid, block as usize], bytemuck::cast_slice(&input), 4 * grid));
            for (id, got) in (0..).zip(got) {
                let item = Item { id, group: id / block, local: id % block, block, lanes };
                assert_eq!(got, expected(item), "{kernel} on {device}, work-item {id} in workgroups of {block}");
            }
        }
    }
}

#[test]
fn a_wave_can_wait_for_another_of_its_gang() {
    compare("handoff", 11, &BLOCKS, |item| (item.block - 1) / item.lanes - item.local / item.lanes);
}

#[test]
fn waves_meet_at_different_barriers() {
    let is_odd = |item: Item| item.local / item.lanes % 2 == 1;
    let value = |item: Item, round| if is_odd(item) { item.id + round } else { 7 * round };
    compare("specialised", 11, &BLOCKS, |item| {
        (0..3).map(|round| value(item.mirrored(), round) * if is_odd(item) { 1 } else { 2 }).sum()
    });
}

#[test]
fn a_barrier_does_not_wait_for_waves_that_leave() {
    compare("early", 45, &BLOCKS, |item| match 40 + item.group % 3 * 50 {
        staying if item.local < staying => staying.min(item.block),
        _ => item.group % 2 * 9999,
    });
}

#[test]
fn a_gang_goes_on_from_turn_to_turn() {
    compare("lasting", 3, &[24, 64, 320], |item| {
        let step = |[a, b]: [u32; 2], _| [a.wrapping_mul(3).wrapping_add(b), b.wrapping_mul(3).wrapping_add(a)];
        (0..9000 + item.group % 2 * 20_000).fold([item.id, item.mirrored().id], step)[0]
    });
}

#[test]
fn each_wave_has_its_own_votes() {
    compare("votes", 11, &BLOCKS, |item| {
        let (lane, start) = (item.local % item.lanes, item.local / item.lanes * item.lanes);
        let first = item.id - lane;
        let wave = first..first + item.lanes.min(item.block - start);
        let total = (0..first % 5).map(|round| wave.clone().filter(|id| id % 3 > round).count() as u32);
        first * 1000 + total.sum::<u32>() * 100 + lane
    });
}

#[test]
fn lanes_can_wait_at_many_places() {
    compare("scattered", 11, &BLOCKS, |item| {
        let (passed, exit) =
            if (10..40).contains(&(item.id % 41)) { (item.id % 41 - 10, item.id % 41) } else { (30, 10) };
        (exit..40).fold(passed, |value: u32, label| value.wrapping_mul(3).wrapping_add(label))
    });
}

#[test]
fn private_arrays_start_as_zeros_in_every_workgroup() {
    compare("arrays", 45, &BLOCKS, |Item { id, .. }| {
        let if_round = |round, value| if id % 7 > round { value } else { 0 };
        if_round(1, id % 256) + if_round(0, id % 256) * 256 + if_round(2, 5 << 19)
    });
}

#[test]
fn a_fault_names_its_own_work_item() {
    let (program, simd) = (program(&KERNELS[0], "stray", "mi300x"), Simd::default());
    for block in BLOCKS {
        let buffers = &mut [&mut [0; 8192][..], &mut block.to_le_bytes()];
        let outcome = launch(&program, simd, [2048, block as usize], buffers);
        let item = outcome.findings[0].work_item.as_ref().unwrap();
        assert_eq!([item.global_id[0], item.workgroup[0], item.local_id[0]], [777, 777 / block, 777 % block]);
    }
}

#[test]
fn a_wave_that_waits_for_its_gang_uses_up_no_steps() {
    let scratch = Scratch::new();
    scratch.write(
        "lone.cl",
        "kernel void k(global uint *out) { uint i = get_global_id(0), x = i;
             for (uint round = 0; round < (i ? 1 : 90000); round++) x = x * x + round;
             out[i] = x; }",
    );
    let run = |steps| scratch.wavetank(&format!("run lone.cl --groups 4 --block 512 -a u32[2048] --max-steps {steps}"));
    run(1_000_000).success();
    run(100_000).exits(3);
}

#[test]
fn lanes_that_have_left_a_loop_do_not_hide_that_others_are_stuck_in_it() {
    let scratch = Scratch::new();
    scratch.write(
        "stride.cl",
        "kernel void k(global uint *out, uint lanes, uint n) { uint step = get_local_id(0) / lanes % 2, sum = 0;
             for (uint i = 0; i < n; i += step) sum += out[i % 4];
             out[4 + get_global_id(0)] = sum; }",
    );
    let lines = DEVICES.into_iter().flat_map(|(device, lanes)| {
        [("run", lanes), ("run", 1), ("check", 1), ("run --mode weak", 1), ("run --mode timed", 1)]
            .map(|(command, lanes)| (command, device, lanes))
    });
    for (command, device, lanes) in lines {
        let launch = format!("--groups 3 --block 256 -a u32[800] -a u32:{lanes} -a u32:9 --max-steps 100000000");
        let run = scratch.wavetank(&format!("{command} stride.cl --device {device} {launch}")).exits(1);
        assert!((run.stdout + &run.stderr).contains("error[deadlock]"), "{command} on {device}");
    }
}
