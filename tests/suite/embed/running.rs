//! What a session does with a sound image.

use wavetank_core::embed::{AccessError, StartError};
use wavetank_core::fault::{Fault, FaultKind};
use wavetank_core::memory::layout::ARGUMENTS;
use wavetank_core::weak::Room;

use super::*;

const MESSAGE: &str = "tests/firmware/kernels/message.toml";
const THREE_BUFFERS: &str = "-a 'u32[512]' -a 'u32[512]' -a 'u32[64]'";

fn line_of(file: &str, text: &str) -> Option<u32> {
    let source = std::fs::read_to_string(repository(file)).unwrap();
    source.lines().zip(1..).find(|(line, _)| line.contains(text)).map(|(_, number)| number)
}

#[test]
fn each_device_of_an_image_gives_the_hosts_result_in_both_modes() {
    let launches = [
        "examples/list/list.toml".into(),
        "examples/histogram/histogram.toml".into(),
        "tests/firmware/kernels/reduce.toml".into(),
        format!("tests/kernels/weak/correct.cl -k grid_barrier --groups 3 --block 70 {THREE_BUFFERS}"),
    ];
    for launch in launches {
        let file = File::pack(&format!("{launch} -d vega64,mi300x,rx9070xt"));
        assert!(file.devices().map(|device| device.generation()).eq(["gfx7", "gfx942", "gfx12"]));
        for device in file.devices() {
            let expected = hosts_result(&format!("{launch} -d {}", device.name()));
            assert_eq!(with_fast(&device, Fast::default(), result), expected, "{device:?}");
            assert_eq!(with_weak(&device, Weak::seeded(3), result), expected, "{device:?}");
        }
    }
}

#[test]
fn a_stale_read_is_found_at_its_line_whenever_the_result_shows_one() {
    let file = File::pack(&format!("{MESSAGE} -d mi210,rx6900xt"));
    let line = line_of("tests/firmware/kernels/kernels.cl", "// stale");
    for device in file.devices() {
        let is_stale = |&seed: &u64| {
            with_weak(&device, Weak::seeded(seed), |session| {
                let is_stale = result(session)[0] != 42;
                let found = session.stale_read().map(|stale| (device.line(stale.pc), stale.workgroup, stale.address));
                assert_eq!(found, is_stale.then_some((line, [1, 0, 0], device.argument(1).unwrap().address)));
                is_stale
            })
        };
        assert!((1..40).contains(&(1..=40).filter(is_stale).count()), "{device:?}");
    }
}

#[test]
fn the_waits_and_cache_instructions_that_a_kernel_spells_out_act() {
    let wrong_runs = |kernel: &str| {
        let file = File::pack(&format!("tests/kernels/weak/wrong.cl -k {kernel} --groups 2 --block 1 {THREE_BUFFERS}"));
        (1..=60).filter(|&seed| with_weak(&file.first(), Weak::seeded(seed), result)[0] == 1).count()
    };
    assert_eq!(wrong_runs("spelled_out"), 0);
    assert!(wrong_runs("wait_only") > 0);
}

#[test]
fn a_stale_spin_is_kept_and_the_run_goes_on() {
    let file = File::pack(&format!(
        "tests/kernels/weak/wrong.cl -k narrow_read -d mi210 --groups 2 --block 1 {THREE_BUFFERS}"
    ));
    let spun_on = |seed| {
        with_weak(&file.first(), Weak::seeded(seed), |session| {
            assert_eq!(result(session)[4], 7);
            session.stale_spin().map(|stale| stale.address)
        })
    };
    assert_eq!((1..=16).find_map(spun_on), Some(file.first().argument(2).unwrap().address + 8));
}

#[test]
fn a_budget_bounds_each_call_and_changes_no_result() {
    let file = File::pack("tests/firmware/kernels/histogram.toml --groups 40 -a 'u32[10]' -a 'u32[4000]:iota'");
    let stepped = |budget: u32| {
        move |session: &mut Session<'_>| {
            assert_eq!((session.step(0), session.steps()), (Status::Running, 0));
            let mut before = 0;
            while session.step(budget) == Status::Running {
                assert!(session.steps() - before < u64::from(budget) + 500);
                before = session.steps();
            }
            (result(session), session.steps())
        }
    };
    let [fast, weak] = [
        [1, 300, u32::MAX].map(|budget| with_fast(&file.first(), Fast { workgroups: 2 }, stepped(budget))),
        [1, 300, u32::MAX].map(|budget| with_weak(&file.first(), Weak::seeded(1), stepped(budget))),
    ];
    assert!(fast.iter().chain(&weak).all(|run| *run == fast[0]) && fast[0].1 > 1500);
}

#[test]
fn faults_and_deadlocks_are_data_in_both_modes() {
    let in_both = |launch: &str| {
        let file = File::pack(launch);
        let end = |session: &mut Session<'_>| match (session.step(u32::MAX), session.device()) {
            (Status::Fault(Fault { kind: FaultKind::OutOfBounds(bad), backtrace, .. }), device) => {
                ("out of bounds", device.line(backtrace[0]), bad.address - device.argument(1).unwrap().address)
            }
            (Status::Deadlock(stuck), device) => {
                let read = stuck.read.unwrap();
                ("deadlock", device.line(read.pc), read.address - device.argument(1).unwrap().address)
            }
            (other, _) => panic!("{other:?}"),
        };
        let ending = with_fast(&file.first(), Fast::default(), end);
        assert_eq!(with_weak(&file.first(), Weak::seeded(1), end), ending);
        ending
    };
    assert_eq!(in_both("examples/overrun/overrun.toml"), ("out of bounds", Some(3), 3996));
    assert_eq!(
        in_both("examples/spinlock/spinlock.toml"),
        ("deadlock", line_of("examples/spinlock/spinlock.cl", "while"), 0)
    );
}

#[test]
fn too_few_resident_workgroups_are_not_called_a_deadlock() {
    let file =
        File::pack(&format!("tests/kernels/weak/correct.cl -k grid_barrier --groups 3 --block 8 {THREE_BUFFERS}"));
    let end = |session: &mut Session<'_>| session.step(u32::MAX);
    for (workgroups, status) in [(2, Status::OutOfRoom), (3, Status::Finished)] {
        assert_eq!(with_fast(&file.first(), Fast { workgroups }, end), status);
        let room = Room { workgroups, requests: 2, cache_lines: 4 };
        assert_eq!(with_weak(&file.first(), Weak { seed: 1, room }, end), status);
    }
}

#[test]
fn firmware_writes_inputs_until_the_first_step() {
    let file = File::pack("examples/saxpy/saxpy.ll -a 'f32[4]:1' -a 'f32[4]' -a f32:2");
    let device = file.first();
    let x = device.argument(1).unwrap();
    assert!(x.name.contains("argument 1") && device.argument(2).is_none() && device.argument(3).is_none());
    with_fast(&device, Fast::default(), |session| {
        assert_eq!(session.write(x.address + 12, &5_f32.to_le_bytes()), Ok(()));
        assert_eq!(session.write(x.address + 13, &[0; 4]), Err(AccessError::OutOfBounds));
        assert_eq!(session.read(u64::MAX, &mut [0; 4]), Err(AccessError::OutOfBounds));
        assert_eq!(session.write(ARGUMENTS, &[0]), Err(AccessError::ReadOnly));
        assert_eq!(result(session), bytemuck::cast_slice::<f32, u8>(&[1_f32, 1.0, 1.0, 11.0]));
        assert_eq!(session.write(x.address, &[0]), Err(AccessError::Started));
    });
}

#[test]
fn another_generations_plugin_is_refused() {
    let file = File::pack(MESSAGE);
    let error = Weak::seeded(1).storage(&file.first(), &wavetank_gfx11::TABLE).unwrap_err();
    assert!(matches!(error, StartError::WrongPlugin { .. }));
    assert_eq!(error.to_string(), "the device needs the plugin gfx942, and gfx11 was given");
}
