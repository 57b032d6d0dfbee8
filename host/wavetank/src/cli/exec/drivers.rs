//! Making a program find wavetank's runtime libraries, and no real driver.

use std::env;
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use wavetank::{Error, Result};

/// Sets up `command`'s environment, with the files that this takes in `folder`.
pub fn offer(command: &mut Command, folder: &Path) -> Result<()> {
    let vendors = folder.join("vendors");
    let driver = library("wavetank_opencl")?;
    let entry = [driver.as_os_str().as_encoded_bytes(), b"\n"].concat();
    let written = fs::create_dir(&vendors).and_then(|()| fs::write(vendors.join("wavetank.icd"), entry));
    written.map_err(|cause| Error::io("write to", &vendors, cause))?;
    // Some loaders put no separator after the folder.
    command.env("OCL_ICD_VENDORS", vendors.join("")).env_remove("OCL_ICD_FILENAMES");
    Ok(())
}

/// The runtime library `name`, which lies beside the `wavetank` command or in `../lib/wavetank`.
fn library(name: &str) -> Result<PathBuf> {
    let file = format!("{DLL_PREFIX}{name}{DLL_SUFFIX}");
    let command = env::current_exe().map_err(|cause| Error::new(format!("cannot find this command: {cause}")))?;
    let places = [command.with_file_name(&file), command.with_file_name("../lib/wavetank").join(&file)];
    places.iter().find(|path| path.is_file()).cloned().ok_or_else(|| {
        Error::new(format!("`exec` needs {file}, which is not beside {}", command.display())).help(format!(
            "`cargo install` installs no libraries; in wavetank's source folder, run\n\
             cargo build --release --workspace && cp target/release/{file} {}",
            shlex::try_quote(&command.with_file_name("").to_string_lossy()).unwrap_or_default()
        ))
    })
}
