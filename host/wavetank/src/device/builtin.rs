//! The configs and plugins inside the binary.

use wavetank_core::plugin::Table;

/// Oldest first.
pub static PLUGINS: [&Table; 8] = [
    &wavetank_gfx6::TABLE,
    &wavetank_gfx7::TABLE,
    &wavetank_gfx90a::TABLE,
    &wavetank_gfx942::TABLE,
    &wavetank_gfx10::TABLE,
    &wavetank_gfx11::TABLE,
    &wavetank_gfx12::TABLE,
    &wavetank_gfx1250::TABLE,
];

// The crate's `configs` is a link to the repository's, so that `cargo package` takes the files along.
macro_rules! configs {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../../configs/", $name, ".toml")))),*] };
}

/// Each config's name and text.
pub static CONFIGS: &[(&str, &str)] = configs! {
    "hd7970" "r9-290x" "r9-nano" "vega64"
    "mi100" "mi210" "mi250x" "mi300a" "mi300x" "mi355x"
    "rx5700xt" "rx6900xt" "rx7900xtx" "rx9070xt"
    "gfx1250" "gem5-hsail"
};

/// The config called `name`, in any letter case.
pub fn config(name: &str) -> Option<(&'static str, &'static str)> {
    CONFIGS.iter().copied().find(|(known, _)| known.eq_ignore_ascii_case(name))
}
