//! Images and the sessions that run them, on the host. `tests/run firmware` does the same on a Cortex-M.

mod command;
mod damage;
mod format;
mod header;
mod running;

use std::mem::MaybeUninit;

use wavetank_core::embed::{Fast, Session, Status, Weak};
use wavetank_core::image::{Device, Image};
use wavetank_core::plugin::Table;

use crate::support::{Scratch, repository};

/// The bytes of an image, aligned.
#[derive(Clone)]
struct File(Vec<u64>);

impl File {
    fn read(path: &std::path::Path) -> Self {
        Self(bytemuck::pod_collect_to_vec(&std::fs::read(path).unwrap()))
    }

    /// What `pack` makes of a file of the repository, and these options.
    fn pack(launch: &str) -> Self {
        let scratch = Scratch::new();
        scratch.wavetank(&format!("pack {} -o image", repository(launch).display())).success();
        Self::read(&scratch.path("image"))
    }

    fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }

    fn devices(&self) -> impl Iterator<Item = Device<'_>> {
        Image::open(self.bytes()).unwrap().devices()
    }

    fn first(&self) -> Device<'_> {
        self.devices().next().unwrap()
    }
}

fn plugin(device: &Device<'_>) -> &'static Table {
    let all = [&wavetank_gfx7::TABLE, &wavetank_gfx90a::TABLE, &wavetank_gfx942::TABLE, &wavetank_gfx10::TABLE];
    let mut all = all.into_iter().chain([&wavetank_gfx11::TABLE, &wavetank_gfx12::TABLE]);
    all.find(|table| table.name == *device.generation()).unwrap_or(&wavetank_gfx6::TABLE)
}

/// Storage that is not zero, as a firmware's would be after an earlier session.
fn storage(bytes: usize) -> Vec<MaybeUninit<u8>> {
    vec![MaybeUninit::new(0xa5); bytes]
}

fn with_fast<T>(device: &Device<'_>, fast: Fast, then: impl FnOnce(&mut Session<'_>) -> T) -> T {
    then(fast.start(device, &mut storage(fast.storage(device).unwrap())).unwrap())
}

fn with_weak<T>(device: &Device<'_>, weak: Weak, then: impl FnOnce(&mut Session<'_>) -> T) -> T {
    let mut storage = storage(weak.storage(device, plugin(device)).unwrap());
    then(weak.start(device, plugin(device), &mut storage).unwrap())
}

/// The first argument, once the session has finished.
fn result(session: &mut Session<'_>) -> Vec<u8> {
    assert_eq!(session.step(u32::MAX), Status::Finished);
    let buffer = session.device().argument(0).unwrap();
    let mut bytes = vec![0; buffer.bytes];
    session.read(buffer.address, &mut bytes).unwrap();
    bytes
}

/// The first argument after `wavetank run` of a file of the repository, with these options.
fn hosts_result(launch: &str) -> Vec<u8> {
    let scratch = Scratch::new();
    scratch.wavetank(&format!("run {} --save 0=out.npy", repository(launch).display())).success();
    let file = std::fs::read(scratch.path("out.npy")).unwrap();
    file[10 + usize::from(u16::from_le_bytes([file[8], file[9]]))..].to_vec()
}
