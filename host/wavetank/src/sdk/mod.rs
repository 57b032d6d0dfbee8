//! A folder that is laid out like a ROCm installation, and builds HIP programs that carry their kernels as IR.
//!
//! Its compilers are scripts that call [`Sdk::compile`]. That has clang plan the build as usual, and then carries the
//! plan out with IR text in place of machine code. So it takes any flag that clang does, and needs no GPU linker.

mod arguments;
pub mod bundle;
mod layout;
mod plan;
mod relocatable;

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::compiler::{Search, hip};
use crate::device::Device;
use crate::{Error, Result, absolute};
pub use arguments::Persona;

/// Where an SDK keeps its [`Sdk`]. This file also marks a folder as ours to overwrite.
const SETTINGS: &str = "share/wavetank/sdk.json";

/// What an SDK builds with. Paths are absolute.
#[derive(Debug, Deserialize, Serialize)]
pub struct Sdk {
    /// Where it is.
    pub folder: PathBuf,
    /// The compiler.
    pub clang: PathBuf,
    /// The ROCm device libraries.
    pub device_libs: PathBuf,
    /// The HIP installation whose headers it uses, if not the built-in ones.
    pub hip: Option<PathBuf>,
    /// The major version of those headers.
    pub hip_major: u32,
    /// What source is built for when the build names no processor.
    pub processors: Vec<String>,
}

impl Sdk {
    /// An SDK in `folder` that builds for `devices` with the tools of `search`. Nothing is written yet.
    pub fn new(folder: &Path, search: &Search, devices: &[Device]) -> Result<Self> {
        let mut processors: Vec<String> = Vec::new();
        for processor in devices.iter().map(|device| device.config().compiled_for()) {
            search.device_libs_for(processor)?;
            if !processors.iter().any(|known| known == processor) {
                processors.push(processor.into());
            }
        }
        // Builds pass the variables that name an installation on to what they run, so one may name an SDK.
        let hip = match search.hip()? {
            Some(root) if root.join(SETTINGS).is_file() => Self::open(&root)?.hip,
            root => root.as_deref().map(absolute).transpose()?,
        };
        let clang = search.clang()?;
        let clang =
            if clang.components().count() == 1 { search.program(&clang.to_string_lossy()) } else { Some(clang) };
        let clang = clang.filter(|path| path.is_file()).ok_or_else(|| Error::new("WAVETANK_CLANG names no program"))?;
        let sdk = clang.ancestors().find(|folder| folder.join(SETTINGS).is_file());
        Ok(Self {
            folder: absolute(folder)?,
            clang: sdk.map_or_else(|| absolute(&clang), |sdk| Ok(Self::open(sdk)?.clang))?,
            device_libs: absolute(&search.device_libs()?)?,
            hip_major: hip::major_version(hip.as_deref()),
            hip,
            processors,
        })
    }

    /// The SDK that was written to `folder`.
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(SETTINGS);
        let settings = fs::read(&path).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));
        settings.map_err(|cause| Error::io("read", &path, cause).help("write the SDK again with `wavetank sdk`"))
    }
}
