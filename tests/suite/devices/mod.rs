//! Configs: the built-in ones, the user's own, and the `devices` command.

mod running;

use std::fs;

use wavetank::device::Catalog;
use wavetank_core::legalizer::{MemoryOp, OpKind, Ordering, Policy, Scope, Spaces, legalize};
use wavetank_core::plugin::{Features, Part};

use crate::support::{Scratch, repository, wavetank};

#[test]
fn every_config_is_built_in_and_gives_a_source_for_each_figure() {
    let mut files: Vec<_> = fs::read_dir(repository("configs")).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort_by_key(|file| file.file_stem().unwrap().to_owned());
    let mut names: Vec<_> = Catalog::names().collect();
    names.sort();
    assert_eq!(files.iter().map(|file| file.file_stem().unwrap()).collect::<Vec<_>>(), names);
    for file in files {
        for line in fs::read_to_string(&file).unwrap().lines() {
            let value = line.split_once(" = ").map_or("", |(_, value)| value.trim_start_matches('"'));
            assert!(!value.starts_with(|c: char| c.is_ascii_digit()) || line.contains(" # "), "{file:?}: {line}");
        }
    }
}

#[test]
fn devices_have_their_published_shapes() {
    // Units, wave slots and KiB of LDS in each, and L2s.
    let published = [
        ("hd7970", (32, 40, 64, 1)),
        ("mi100", (120, 40, 64, 1)),
        ("mi250x", (110, 32, 64, 1)),
        ("mi300a", (228, 32, 64, 6)),
        ("MI300X", (304, 32, 64, 8)),
        ("amdgcn-amd-amdhsa--gfx950:sramecc+:xnack-", (256, 32, 160, 8)),
        ("rx5700xt", (20, 80, 128, 1)),
        ("rx7900xtx", (48, 64, 128, 1)),
        ("rx7900xtx+cumode", (96, 32, 64, 1)),
        ("rx9070xt", (32, 64, 128, 1)),
    ];
    for (name, expected) in published {
        let device = Catalog::default().device(name).unwrap();
        let shape = device.shape(device.default_mode());
        let l2s = device.topology().count(Part::Die);
        assert_eq!((shape.units, shape.waves_per_unit, shape.lds_per_unit >> 10, l2s), expected, "{name}");
    }
}

/// The policy and the description are written separately, so each checks the other.
#[test]
fn an_atomic_gets_past_every_cache_that_its_scope_does_not_share() {
    for device in Catalog::default().devices("all").unwrap() {
        for mode in device.modes() {
            let policy = device.policy(mode).unwrap();
            let machine = policy.machine();
            for scope in [Scope::Workgroup, Scope::Agent] {
                let private = |part| match scope {
                    Scope::Workgroup => part < machine.workgroup_span,
                    _ => device.topology().count(part) > 1,
                };
                for kind in [OpKind::Load, OpKind::Store, OpKind::Rmw] {
                    let op = MemoryOp { ordering: Ordering::Monotonic, scope, ..MemoryOp::plain(kind, Spaces::GLOBAL) };
                    let bits = legalize(&op, &policy).unwrap().bits;
                    // A write passes through any cache that cannot hold it dirty.
                    let can_end_in = |level: usize| kind == OpKind::Load || machine.levels[level].write_back;
                    let skipped = machine.skips(kind, bits);
                    let reached = (0..machine.levels.len()).find(|&level| can_end_in(level) && !skipped.has(level));
                    let stops_short = reached.is_some_and(|level| private(machine.levels[level].shared_by));
                    assert!(!stops_short, "{} in {mode:?}: {op:?}", device.name());
                }
            }
        }
    }
}

#[test]
fn a_config_extends_files_and_built_in_configs() {
    let scratch = Scratch::new();
    scratch.write("lab/base.toml", "extends = \"mi300x\"\ntopology.dies = 2\n[lds]\nbanks = 64");
    let text = "\u{feff}extends = \"base.toml\"\r\n\r\n[caches.l2]\r\nsize = \"2 MiB\"\r\n[mode]\r\ntgsplit = true\r\n\
                [assumptions]\r\ncumulative_wait = false";
    let device = Catalog::default().device(scratch.write("lab/small.toml", text).to_str().unwrap()).unwrap();
    let config = device.config();
    assert_eq!((device.name(), config.topology.dies, config.lds.banks), ("small", 2, 64));
    assert_eq!((config.caches["l2"].size.bytes(), config.caches["l2"].line.bytes()), (2 << 20, 128));
    assert!(device.default_mode().tgsplit);
    assert!(!device.machine().features.contains(Features::CUMULATIVE_WAIT));
}

#[test]
fn names_in_a_config_may_have_any_letter_case() {
    let scratch = Scratch::new();
    let file = scratch.write("LOUD.TOML", "extends = \"R9-Nano\"\ngeneration = \"GFX7\"\nprocessor = \"Tonga\"");
    let device = Catalog::default().device(file.to_str().unwrap()).unwrap();
    assert_eq!((&*device.config().generation, &*device.compile_target().processor), ("gfx7", "gfx802"));
}

#[test]
fn the_largest_workgroup_fits_the_wave_slots() {
    let scratch = Scratch::new();
    scratch.write("few.toml", "extends = \"mi300x\"\ncompute_unit.waves_per_simd = 2");
    assert!(scratch.wavetank("devices few.toml").success().stdout.contains("up to 512 work-items"));
}

#[test]
fn another_generation_drops_the_inherited_hardware_that_it_lacks() {
    let scratch = Scratch::new();
    scratch.write("swap.toml", "extends = \"rx7900xtx\"\ngeneration = \"gfx12\"");
    let device = scratch.wavetank("devices swap.toml --json").success().json();
    assert_eq!(device["config"]["caches"].as_object().unwrap().keys().collect::<Vec<_>>(), ["l0", "l2"]);
    assert_eq!(device["config"]["gds"]["size"], 0);
}

#[test]
fn a_mistake_in_a_config_is_named_with_its_line() {
    let mistakes: [(&str, &str, &[&str]); 21] = [
        ("mi300x", "[lds]\nbnaks = 32", &[":3:", "unknown key `bnaks`", "`granule`", "did you mean `banks`?"]),
        ("mi300x", "[topolgy]", &[":2:", "did you mean `topology`?"]),
        ("mi300x", "clock_mhz = \"fast\"", &[":2:", "expected a whole number"]),
        ("mi300x", "clock_mhz = -1", &[":2:", "expected a whole number"]),
        ("mi300x", "lds = 3", &[":2:", "expected a table"]),
        ("mi300x", "lds.granule = \"1 KB\"", &[":2:", "KiB"]),
        ("mi300x", "lds.granule = 0", &[":2:", "`lds.granule` is 0, and must be from 1"]),
        ("mi300x", "\nlds.per_compute_unit = \"32 KiB\"", &[":3:", "does not fit"]),
        ("mi300x", "[mode]\nwave_size = 32", &[":3:", "generation gfx942 has no wave32"]),
        ("mi300x", "mode.wave_size = 16", &[":2:", "32 or 64"]),
        ("mi300x", "[caches.gl1]\nsize = 1024\nline = 64", &[":2:", "no cache `gl1`", "`l1`, `l2`"]),
        ("mi300x", "caches.l1.line = 96", &[":2:", "power of two"]),
        ("mi300x", "gds.size = 4096", &[":2:", "has no GDS"]),
        ("mi300x", "processor = \"-fplugin=x.so\"", &[":2:", "must be a name"]),
        ("mi300x", "[caches.L2]\nsize = 4096", &[":2:", "missing key `line`", "`l1`, `l2`"]),
        ("mi210", "processor = \"gfx942\"", &[":2:", "gfx942 is of generation gfx942", "inherits generation gfx90a"]),
        ("mi210", "topology.dies = 2", &[":2:", "several dies"]),
        ("mi210", "generation = \"gfx11\"", &[":2:", "cache `l0`, which the config lacks"]),
        ("rx7900xtx", "mode.tgsplit = true", &[":2:", "no thread-group split"]),
        ("rx7900xtx", "topology.compute_units_per_die = 3", &[":2:", "must be even"]),
        ("gfx1250", "mode.cu_mode = false", &[":2:", "no WGP mode"]),
    ];
    let scratch = Scratch::new();
    scratch.write("child.toml", "extends = \"bad.toml\"");
    for (base, text, phrases) in mistakes {
        scratch.write("bad.toml", format!("extends = \"{base}\"\n{text}"));
        scratch.wavetank("devices child.toml").refused(phrases).refused(&["bad.toml:"]);
    }
}

#[test]
fn a_config_that_cannot_be_read_is_refused() {
    let scratch = Scratch::new();
    let files: [(&[u8], &[&str]); 7] = [
        (b"", &["bad.toml:1", "missing key `generation`", "extends"]),
        (b"\nextends = \"mi300\"", &["bad.toml:2", "no device `mi300`", "did you mean"]),
        (b"extends = \"gone.toml\"", &["bad.toml:1", "cannot read gone.toml"]),
        (b"extends = \"./bad.toml\"", &["bad.toml:1", "extends itself"]),
        (b"extends = \"mi300x\"\n[lds", &["bad.toml:2"]),
        (b"\n# caf\xe9", &["bad.toml:2", "not UTF-8"]),
        (&[b'#'; (1 << 20) + 1], &["limit of 1 MiB"]),
    ];
    for (contents, phrases) in files {
        scratch.write("bad.toml", contents);
        scratch.wavetank("devices bad.toml").refused(phrases);
    }
    scratch.wavetank("devices gfx940").refused(&["no device `gfx940`"]);
    scratch.wavetank("devices mi300x+tgspilt").refused(&["did you mean `tgsplit`?"]);
}

#[test]
fn a_damaged_config_is_an_error_or_a_usable_device() {
    let scratch = Scratch::new();
    let mut random = fastrand::Rng::with_seed(5);
    let original = fs::read_to_string(repository("configs/rx7900xtx.toml")).unwrap();
    let values = ["0", "1", "2", "3", "1024", "4294967295", "-1", "\"3 GiB\"", "\"\"", "[1]", "{}", "true", "1.5"];
    let mut usable = 0;
    for _ in 0..400 {
        let mut lines: Vec<String> = original.lines().map(str::to_owned).collect();
        let line = random.choice(&mut lines).unwrap();
        *line =
            line.split_once('=').map_or(String::new(), |(key, _)| format!("{key}= {}", random.choice(values).unwrap()));
        match Catalog::default().device(scratch.write("fuzz.toml", lines.join("\n")).to_str().unwrap()) {
            Ok(device) => {
                let shape = device.shape(device.default_mode());
                assert!(shape.units > 0 && shape.occupancy(1, shape.lds_per_workgroup).workgroups > 0, "{lines:?}");
                usable += 1;
            }
            Err(error) => assert!(error.place.is_some(), "{error}"),
        }
    }
    assert!(usable > 40, "{usable}");
}

#[test]
fn devices_lists_all_and_shows_one() {
    let list = wavetank(["devices"]).success().stdout;
    assert!(Catalog::names().all(|name| list.lines().any(|line| line.starts_with(name))), "{list}");
    let shown = wavetank(["devices", "mi300x"]).success().stdout;
    let manual = fs::read_to_string(repository("docs/devices.md")).unwrap();
    assert!(manual.contains(&shown), "docs/devices.md does not show:\n{shown}");
    let names = Catalog::default().devices("mi300x, all,gfx906").unwrap();
    assert_eq!(names.len(), Catalog::names().count() + 1);
}
