//! `wavetank lds`.

use serde_json::json;

use crate::support::{Scratch, kernel, repository, wavetank};

const SOURCE: &str = "
    kernel void tiles(global float *out, local double *sums) {
        local float tile[64][65];
        local char flags[38];
        local long total;
        size_t id = get_local_id(0);
        tile[id][0] = flags[id] = total = sums[id] = out[id];
        barrier(CLK_LOCAL_MEM_FENCE);
        out[id] = tile[0][id] + flags[id / 2] + total;
    }
    __attribute__((reqd_work_group_size(32, 2, 1))) kernel void plain(global int *out) { *out = 1; }";

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("tiles.cl", SOURCE);
    scratch
}

#[test]
fn the_manual_shows_real_output() {
    let output = scratch().wavetank("lds tiles.cl --kernel tiles").success().stdout;
    let manual = std::fs::read_to_string(repository("docs/lds.md")).unwrap();
    assert!(manual.contains(&format!("$ wavetank lds tiles.cl --kernel tiles\n{output}```")), "{output}");
}

#[test]
fn every_kernel_gets_its_occupancy() {
    let report = scratch().wavetank("lds tiles.cl --device rx7900xtx --json").success().json();
    let (tiles, plain) = (&report["kernels"]["tiles"], &report["kernels"]["plain"]);
    assert_eq!([&tiles["bytes"], &tiles["padding_bytes"], &tiles["reserved_bytes"]], [16688, 2, 17408]);
    assert_eq!(
        tiles["variables"][1],
        json!({"name": "tiles.flags", "type": "[38 x i8]", "offset": 16640, "bytes": 38})
    );
    // 128 KiB hold seven times 17 KiB, or eight times 16.
    let occupancy = json!({
        "unit": "workgroup processor", "workgroup_size": 256, "workgroups": 7, "waves": 56, "wave_slots": 64,
        "bottleneck": "lds", "next_step_bytes": 16384,
    });
    assert_eq!(tiles["occupancy"], occupancy);
    assert_eq!([&plain["bytes"], &plain["occupancy"]["workgroups"]], [0, 32]);
    assert_eq!(plain["occupancy"]["bottleneck"], "wave-slots");
}

#[test]
fn hip_variables_have_their_source_names() {
    let report = wavetank(["lds", &kernel("parser/features.hip"), "--json"]).success().json();
    let usage = report["kernels"].as_object().unwrap().values().next().unwrap();
    assert_eq!([&usage["name"], &usage["variables"][0]["name"]], ["features<float>", "tile"]);
    assert_eq!(usage["variables"][1], json!({"name": "dynamic", "type": "[0 x double]", "offset": 528, "bytes": 0}));
}

#[test]
fn a_launch_files_local_arguments_count() {
    let scratch = scratch();
    scratch.write(
        "launch.toml",
        "source = 'tiles.cl'\nkernel = 'tiles'\nblock = 64\nlds = 3\nargs = ['f32[64]', 'local:512']",
    );
    let report = scratch.wavetank("lds launch.toml --json").success().json();
    let tiles = &report["kernels"]["tiles"];
    assert_eq!([&tiles["dynamic_bytes"], &tiles["occupancy"]["workgroup_size"]], [8 + 512, 64]);
}

#[test]
fn too_much_lds_is_a_fault() {
    let scratch = scratch();
    scratch.wavetank("lds tiles.cl -k tiles --lds 48848").success();
    let run = scratch.wavetank("lds tiles.cl -k tiles --lds 48849").exits(1);
    assert!(run.stderr.contains("`tiles` needs 65537 bytes of LDS; a workgroup on mi300x has 65536"), "{run:?}");
    let report = scratch.wavetank("lds tiles.cl -k tiles --lds 4294967295 --json").exits(1).json();
    assert_eq!(report["findings"][0]["kind"], "lds-overflow");
    assert_eq!(report["kernels"]["tiles"]["occupancy"]["workgroups"], 0);
}

#[test]
fn bad_input_is_refused() {
    let scratch = scratch();
    scratch.write("empty.ll", "");
    scratch.write(
        "set.ll",
        "@v = addrspace(3) global i8 1\ndefine amdgpu_kernel void @k() { load i8, ptr addrspace(3) @v ret void }",
    );
    scratch.wavetank("lds empty.ll").refused(&["defines no kernel"]);
    scratch.wavetank("lds set.ll").refused(&["set.ll:1", "initial value"]);
    scratch.wavetank("lds tiles.cl --block 64,32").refused(&["1024 work-items"]);
}
