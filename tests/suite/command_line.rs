//! What every command has in common.

use crate::support::{Scratch, wavetank};

#[test]
fn an_unknown_command_is_bad_usage() {
    wavetank(["launch"]).refused(&["launch"]);
}

#[test]
fn a_launch_file_that_asks_for_json_gets_its_errors_as_json() {
    let scratch = Scratch::new();
    scratch.write("launch.toml", "source = 'missing.ll'\njson = true");
    for command in ["run", "check", "profile", "lds", "legalize"] {
        let error = scratch.wavetank(&format!("{command} launch.toml")).exits(2).json();
        assert!(error["error"]["message"].as_str().unwrap().contains("missing.ll"), "{command}: {error}");
    }
}

#[test]
fn a_command_for_one_device_refuses_a_list() {
    for list in ["all", "mi210,mi300x"] {
        wavetank(["example", "saxpy", "--device", list]).refused(&["takes one device"]);
    }
}

#[test]
fn a_launch_file_in_another_encoding_is_refused_at_its_line() {
    let scratch = Scratch::new();
    scratch.write("launch.toml", b"source = 'k.ll'\n# caf\xe9");
    scratch.wavetank("run launch.toml").refused(&["launch.toml:2", "not UTF-8"]);
}
