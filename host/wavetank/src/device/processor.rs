//! The processors that LLVM 22 knows, and a typical device for each.

use wavetank_core::shape::WaveSize::{self, Wave32, Wave64};

/// Processors that share a typical device.
pub struct Family {
    /// The config of that device.
    pub config: &'static str,
    /// The keys in which these processors differ from it, as TOML.
    pub differences: &'static str,
    /// The wave sizes that LLVM compiles for, its default first.
    wave_sizes: &'static [WaveSize],
    processors: &'static str,
}

const GCN: &[WaveSize] = &[Wave64];
const RDNA: &[WaveSize] = &[Wave32, Wave64];
const FEWER_REGISTERS: &str = "compute_unit.vgprs_per_simd = \"128 KiB\"";

const fn family(config: &'static str, wave_sizes: &'static [WaveSize], processors: &'static str) -> Family {
    Family { config, differences: "", wave_sizes, processors }
}

static FAMILIES: [Family; 14] = [
    family("hd7970", GCN, "gfx600 gfx601 gfx602"),
    family("r9-290x", GCN, "gfx700 gfx701 gfx702 gfx703 gfx704 gfx705"),
    family("r9-nano", GCN, "gfx801 gfx802 gfx803 gfx805 gfx810"),
    family("vega64", GCN, "gfx900 gfx902 gfx904 gfx906 gfx909 gfx90c gfx9-generic"),
    family("mi100", GCN, "gfx908"),
    family("mi210", GCN, "gfx90a"),
    family("mi300x", GCN, "gfx942 gfx9-4-generic"),
    family("mi355x", GCN, "gfx950"),
    family("rx5700xt", RDNA, "gfx1010 gfx1011 gfx1012 gfx1013 gfx10-1-generic"),
    family("rx6900xt", RDNA, "gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 gfx10-3-generic"),
    family("rx7900xtx", RDNA, "gfx1100 gfx1101 gfx1151"),
    Family {
        differences: FEWER_REGISTERS,
        ..family("rx7900xtx", RDNA, "gfx1102 gfx1103 gfx1150 gfx1152 gfx1153 gfx11-generic")
    },
    family("rx9070xt", RDNA, "gfx1200 gfx1201 gfx12-generic"),
    family("gfx1250", &[Wave32], "gfx1250 gfx1251"),
];

/// LLVM's other names for processors.
#[rustfmt::skip]
static ALIASES: [(&str, &str); 20] = [
    ("generic", "gfx600"), ("generic-hsa", "gfx600"), ("tahiti", "gfx600"), ("pitcairn", "gfx601"), ("verde", "gfx601"),
    ("hainan", "gfx602"), ("oland", "gfx602"),
    ("kaveri", "gfx700"), ("hawaii", "gfx701"), ("kabini", "gfx703"),
    ("mullins", "gfx703"), ("bonaire", "gfx704"),
    ("carrizo", "gfx801"), ("iceland", "gfx802"), ("tonga", "gfx802"), ("fiji", "gfx803"),
    ("polaris10", "gfx803"), ("polaris11", "gfx803"), ("tongapro", "gfx805"), ("stoney", "gfx810"),
];

/// The `gfx` name and the family of the processor called `name`, in any letter case.
pub fn find(name: &str) -> Option<(&'static str, &'static Family)> {
    let name = ALIASES.iter().find(|(alias, _)| alias.eq_ignore_ascii_case(name)).map_or(name, |(_, real)| real);
    all().find(|(known, _)| known.eq_ignore_ascii_case(name))
}

/// Every processor, by its `gfx` name.
pub fn all() -> impl Iterator<Item = (&'static str, &'static Family)> {
    FAMILIES.iter().flat_map(|family| family.processors.split(' ').map(move |name| (name, family)))
}

/// The wave sizes that LLVM compiles for `processor`, its default first.
pub fn wave_sizes(processor: &str) -> Option<&'static [WaveSize]> {
    find(processor).map(|(_, family)| family.wave_sizes)
}

/// The major and minor version in a name: 9 and 4 in `gfx942`, 10 and 3 in `gfx10-3-generic`.
pub fn version(processor: &str) -> Option<[u32; 2]> {
    let digits = processor.strip_prefix("gfx")?;
    let (major, rest) = digits.split_once('-').or(digits.split_at_checked(digits.len().saturating_sub(2)))?;
    Some([major.parse().ok()?, rest.chars().next().and_then(|minor| minor.to_digit(10)).unwrap_or(0)])
}

/// What plugins know a processor by: its digits, read as hexadecimal. A generic processor stands for the
/// first of its family.
pub fn number(processor: &str) -> u32 {
    let name = match find(processor) {
        Some((name, family)) if name.ends_with("-generic") => family.processors.split(' ').next().unwrap_or(name),
        Some((name, _)) => name,
        None => processor,
    };
    name.strip_prefix("gfx").and_then(|digits| u32::from_str_radix(digits, 16).ok()).unwrap_or(0)
}
