//! Checking a program's launches, and running them on the weak memory system.

use std::fs;

use super::{exec, scratch};

/// Adds up 1 to 1024 `launches` times, with the arrivals in this memory `order`.
fn total(order: &str, launches: u32) -> String {
    format!(
        "launcher build last_group.cl '-cl-std=CL2.0 -DORDER=memory_order_{order}' run total 1024 64 {launches} show 0"
    )
}

#[test]
fn a_missing_release_is_reported_captured_and_reported_again_from_the_capture() {
    let scratch = scratch();
    let unchecked = exec(&scratch, &total("relaxed", 2)).success();
    let checked = exec(&scratch, &format!("--check --capture saved {}", total("relaxed", 2))).exits(1);
    assert_eq!((unchecked.stdout.as_str(), checked.stdout.as_str()), ("total: 0\n1049600\n", "total: 0\n1049600\n"));
    assert_eq!(checked.stderr.matches("parts[get_group_id(0)] = sum;").count(), 1, "{}", checked.stderr);
    for phrase in ["error[race]", "a launch of `total`, saved as", "checked 2 launches on mi300x"] {
        assert!(checked.stderr.contains(phrase), "no `{phrase}` in:\n{}", checked.stderr);
    }
    fs::remove_file(scratch.path("last_group.cl")).unwrap();
    let replay = scratch.wavetank("check saved/00001-total.toml").exits(1);
    assert!(replay.stderr.contains("error[race]") && replay.stderr.contains("parts[get_group_id(0)] = sum;"));
}

#[test]
fn the_mended_kernel_is_silent_and_so_is_what_is_allowed_or_not_picked() {
    let scratch = scratch();
    assert!(
        exec(&scratch, &format!("--check {}", total("acq_rel", 1)))
            .success()
            .stderr
            .contains("1 launch on mi300x; 0 findings")
    );
    exec(&scratch, &format!("--check --allow race {}", total("relaxed", 1))).success();
    exec(&scratch, &format!("--check --kernel other {}", total("relaxed", 1))).success();
}

#[test]
fn a_check_prints_nothing_twice_and_reports_a_fault_once() {
    let run = exec(&scratch(), "--check launcher build steps.cl '' run greet 1 1 1 run overrun 1 1 1").exits(1);
    assert_eq!(run.stdout, "hello from 0\ngreet: 0\noverrun: -5\n");
    assert_eq!(run.stderr.matches("error[").count(), 1, "{}", run.stderr);
}

#[test]
fn in_weak_mode_some_seed_gives_the_program_a_wrong_sum_unless_the_kernel_is_mended() {
    let scratch = scratch();
    let sum = |order, seed| exec(&scratch, &format!("--mode weak --seed {seed} {}", total(order, 1))).success().stdout;
    let seed = (1..=32).find(|&seed| sum("relaxed", seed) != "total: 0\n524800\n").unwrap();
    assert_eq!(sum("relaxed", seed), sum("relaxed", seed));
    assert_eq!(sum("acq_rel", seed), "total: 0\n524800\n");
    assert_eq!(exec(&scratch, &format!("--mode timed {}", total("acq_rel", 1))).success().stdout, "total: 0\n524800\n");
}
