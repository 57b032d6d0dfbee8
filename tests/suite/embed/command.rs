//! `wavetank pack`.

use super::*;

fn example(name: &str) -> String {
    repository(&format!("examples/{name}/{name}.ll")).display().to_string()
}

fn saxpy(length: u32) -> String {
    format!("pack {} -a 'f32[{length}]' -a 'f32[{length}]:iota' -a f32:2", example("saxpy"))
}

#[test]
fn it_prints_the_storage_that_the_core_asks_for() {
    let scratch = Scratch::new();
    let line = format!("{} -d mi210,rx7900xtx -o image", saxpy(1024));
    let (json, text) = (scratch.wavetank(&format!("{line} --json")).success().json(), scratch.wavetank(&line).stdout);
    let file = File::read(&scratch.path("image"));
    assert_eq!(json["bytes"], file.bytes().len());
    for (device, row) in file.devices().zip(json["devices"].as_array().unwrap()) {
        let needs = [
            ("fast", Fast::default().storage(&device)),
            ("fast_one_workgroup", Fast { workgroups: 1 }.storage(&device)),
            ("weak", Weak::seeded(1).storage(&device, plugin(&device))),
        ];
        for (key, bytes) in needs.map(|(key, bytes)| (key, bytes.unwrap())) {
            assert!(row[key] == bytes && text.contains(&bytes.to_string()), "{key} of {row}\n{text}");
        }
    }
}

#[test]
fn devices_share_their_tables_and_zeros_take_no_room() {
    let scratch = Scratch::new();
    let run = scratch.wavetank(&format!("{} -d all -o image --json", saxpy(4096))).success();
    let json = run.json();
    assert_eq!(json["skipped"][0]["device"], "gfx1250");
    assert!(run.stderr.contains("gfx1250 is skipped"), "{}", run.stderr);
    let devices = json["devices"].as_array().unwrap().len() as u64;
    assert!(devices > 10 && json["bytes"].as_u64().unwrap() < 4096 * 4 + 2048 + devices * 300, "{json}");
}

#[test]
fn what_cannot_be_packed_leaves_files_as_they_were() {
    let scratch = Scratch::new();
    let files = ["image", "launch.toml", "kernel.CL"].map(|name| scratch.write(name, "old"));
    scratch.wavetank(&format!("pack {} --grid 1 -o image", example("hello"))).refused(&["printf"]);
    scratch.wavetank(&format!("{} -d gfx1250 -o image", saxpy(4))).refused(&["gfx1250"]);
    scratch.wavetank(&format!("{} -o launch.toml", saxpy(4))).refused(&["launch.toml is named like an input"]);
    scratch.wavetank(&format!("{} -o header.h", saxpy(4))).refused(&["header.h is named like an input"]);
    scratch.wavetank(&format!("{} -o kernel.CL", saxpy(4))).refused(&["kernel.CL is named like an input"]);
    scratch.wavetank(&format!("{} -o missing/image", saxpy(4))).refused(&["cannot write missing/image"]);
    let overflow = scratch.wavetank(&format!("{} --lds 1000000 -o image --json", saxpy(4))).exits(1);
    assert_eq!(overflow.json()["findings"][0]["kind"], "lds-overflow");
    assert!(files.iter().all(|file| std::fs::read(file).unwrap() == b"old"));
}
