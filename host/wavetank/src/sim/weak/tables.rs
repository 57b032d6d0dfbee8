//! The storage that a model borrows.

use wavetank_core::fast::Resident;
use wavetank_core::hierarchy::{Port, Request, Sizes, Storage};
use wavetank_core::wave::Wavefront;

use crate::sim::storage;

/// The tables of one new model. The host backs only the chunks that get used.
#[derive(Debug)]
pub struct Tables {
    groups: Vec<Resident>,
    waves: Vec<Wavefront>,
    ports: Vec<Port>,
    requests: Vec<Request>,
    chunks: storage::Storage,
}

impl Tables {
    /// `None` if the host has no room for them.
    pub fn new(sizes: Sizes) -> Option<Self> {
        Some(Self {
            chunks: storage::Storage::of_chunks(sizes.chunks)?,
            groups: vec![Resident::VACANT; sizes.groups],
            waves: vec![Wavefront::VACANT; sizes.waves],
            ports: vec![Port::VACANT; sizes.waves],
            requests: vec![Request::VACANT; sizes.requests],
        })
    }

    /// All of them, for a model.
    pub fn lend(&mut self) -> Storage<'_> {
        let Self { groups, waves, ports, requests, chunks } = self;
        Storage { groups, waves, ports, requests, chunks: chunks.chunks_mut() }
    }
}
