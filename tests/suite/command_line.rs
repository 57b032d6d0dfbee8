//! What every command has in common.

use crate::support::wavetank;

#[test]
fn an_unknown_command_is_bad_usage() {
    wavetank(["launch"]).refused(&["launch"]);
}
