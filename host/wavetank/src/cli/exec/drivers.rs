//! Making a program find wavetank's runtime libraries, and no real driver.

use std::env;
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use wavetank::report::shell_word;
use wavetank::{Error, Result};

/// The library that stands in for `libamdhip64`.
pub const HIP_RUNTIME: &str = "wavetank_hip";
/// The names that programs know that by: the SDK's, and those of ROCm's releases.
const HIP_NAMES: [&str; 4] = ["libamdhip64.so", "libamdhip64.so.5", "libamdhip64.so.6", "libamdhip64.so.7"];

/// Sets up `command`'s environment, with the files that this takes in `folder`.
pub fn offer(command: &mut Command, folder: &Path) -> Result<()> {
    offer_opencl(command, folder)?;
    offer_hip(command, folder)
}

fn offer_hip(command: &mut Command, folder: &Path) -> Result<()> {
    let (libraries, runtime) = (folder.join("lib"), library(HIP_RUNTIME)?);
    let link = |name: &&str| symlink(&runtime, libraries.join(name));
    let written = fs::create_dir(&libraries).and_then(|()| HIP_NAMES.iter().try_for_each(link));
    written.map_err(|cause| Error::io("write to", &libraries, cause))?;
    let others = env::var_os("LD_LIBRARY_PATH").filter(|path| !path.is_empty());
    let path = env::join_paths([libraries].into_iter().chain(others.iter().flat_map(env::split_paths)));
    command.env("LD_LIBRARY_PATH", path.map_err(Error::new)?);
    Ok(())
}

fn offer_opencl(command: &mut Command, folder: &Path) -> Result<()> {
    let vendors = folder.join("vendors");
    let driver = library("wavetank_opencl")?;
    let entry = [driver.as_os_str().as_encoded_bytes(), b"\n"].concat();
    let written = fs::create_dir(&vendors).and_then(|()| fs::write(vendors.join("wavetank.icd"), entry));
    written.map_err(|cause| Error::io("write to", &vendors, cause))?;
    // Some loaders put no separator after the folder.
    command.env("OCL_ICD_VENDORS", vendors.join("")).env_remove("OCL_ICD_FILENAMES");
    Ok(())
}

/// Where the `wavetank` command is.
pub fn own_path() -> Result<PathBuf> {
    env::current_exe().map_err(|cause| Error::new(format!("cannot find this command: {cause}")))
}

/// The runtime library `name`, which lies beside the `wavetank` command or in `../lib/wavetank`.
pub fn library(name: &str) -> Result<PathBuf> {
    let file = format!("{DLL_PREFIX}{name}{DLL_SUFFIX}");
    let command = own_path()?;
    let places = [command.with_file_name(&file), command.with_file_name("../lib/wavetank").join(&file)];
    places.iter().find(|path| path.is_file()).cloned().ok_or_else(|| {
        Error::new(format!("programs need {file}, which is not beside {}", command.display())).help(format!(
            "`cargo install` installs no libraries; in wavetank's source folder, run\n\
             cargo build --release --workspace && cp target/release/{file} {}",
            shell_word(command.with_file_name(""))
        ))
    })
}
