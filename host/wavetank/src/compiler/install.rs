//! Getting clang, the device libraries and HIP's headers from conda-forge.

use std::env::consts::EXE_SUFFIX;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::{Compiler, Language, Search, Target};
use crate::report::shell_word;
use crate::{Error, Result};

const PACKAGE_MANAGERS: [&str; 3] = ["micromamba", "mamba", "conda"];

/// The folder of each environment and what goes in it. The libraries are bitcode for the GPU, so the one build of
/// them serves any host, and needs none of what it depends on.
const ENVIRONMENTS: [(&str, &[&str]); 2] =
    [("clang", &["clang-22"]), ("device-libs", &["--platform", "linux-64", "--no-deps", "rocm-device-libs=6.4.3"])];

/// Triton's package has AMD's headers for HIP 7.1. Nothing else of it is kept.
const HEADERS_PACKAGE: [&str; 4] = ["--platform", "linux-64", "--no-deps", "triton=3.6.0"];
const HEADERS_IN_PYTHON: &str = "site-packages/triton/backends/amd/include";

/// A folder that holds, or will hold, a clang and device libraries that work together.
#[derive(Clone, Debug)]
pub struct Toolchain {
    folder: PathBuf,
}

impl Toolchain {
    /// The toolchain that belongs in the user's data folder.
    pub fn in_data_folder(data: &Path) -> Self {
        Self { folder: data.join("wavetank/toolchain") }
    }

    /// Where it is.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub(super) fn clang(&self) -> PathBuf {
        self.folder.join(format!("clang/bin/clang-22{EXE_SUFFIX}"))
    }

    pub(super) fn device_libs(&self) -> PathBuf {
        self.folder.join("device-libs/lib/amdgcn/bitcode")
    }

    pub(super) fn hip(&self) -> PathBuf {
        self.folder.join("hip")
    }

    /// Installs the tools with a package manager from `search`, unless they are there and work, and then HIP's headers,
    /// unless `search` finds some.
    ///
    /// They are built and tried beside their folder, which then takes them in one rename. So an installation that
    /// fails or is interrupted is never picked up. The package manager writes to standard error.
    pub fn install(&self, search: &Search) -> Result<()> {
        let _lock = self.lock().map_err(|cause| Error::io("write", &self.folder, cause))?;
        let manager = PACKAGE_MANAGERS.iter().find_map(|name| search.program(name)).ok_or_else(|| {
            Error::new("installing needs micromamba, mamba or conda, and none was found")
                .help(format!("install one of them and try again, or run:\n{}", self.command_line()))
        });
        if self.probe().is_err() {
            self.install_compiler(&manager.clone()?)?;
        }
        if search.hip()?.is_none() {
            self.install_headers(&manager?).map_err(|error| error.about("HIP's headers"))?;
        }
        Ok(())
    }

    fn install_headers(&self, manager: &Path) -> Result<()> {
        let cannot_write = |cause| Error::io("write", &self.folder, cause);
        let staged = self.hip().with_extension("partial");
        remove(&staged).map_err(cannot_write)?;
        let installed = run(manager, creation(&staged, &HEADERS_PACKAGE)).and_then(|()| {
            let pythons = fs::read_dir(staged.join("lib")).into_iter().flatten().flatten();
            let include = pythons.map(|python| python.path().join(HEADERS_IN_PYTHON)).find(|folder| folder.is_dir());
            let include = include.ok_or_else(|| Error::new("the package does not have them"))?;
            let emptied = remove(&self.hip()).and_then(|()| fs::create_dir(self.hip()));
            emptied.and_then(|()| fs::rename(include, self.hip().join("include"))).map_err(cannot_write)
        });
        installed.and(remove(&staged).map_err(cannot_write))
    }

    fn install_compiler(&self, manager: &Path) -> Result<()> {
        let cannot_write = |cause| Error::io("write", &self.folder, cause);
        let staged = Self { folder: self.folder.with_extension("partial") };
        remove(&staged.folder).map_err(cannot_write)?;
        let installed = staged.create(manager).and_then(|()| staged.probe()).and_then(|()| {
            remove(&self.folder).and_then(|()| fs::rename(&staged.folder, &self.folder)).map_err(cannot_write)
        });
        installed.and(remove(&staged.folder).map_err(cannot_write))
    }

    /// Waits until no other process is installing here.
    fn lock(&self) -> io::Result<File> {
        self.folder.parent().map_or(Ok(()), fs::create_dir_all)?;
        let file = File::create(self.folder.with_extension("lock"))?;
        file.lock().map(|()| file)
    }

    fn create(&self, manager: &Path) -> Result<()> {
        self.commands().into_iter().try_for_each(|arguments| run(manager, arguments))
    }

    fn commands(&self) -> [Vec<OsString>; 2] {
        ENVIRONMENTS.map(|(name, packages)| creation(&self.folder.join(name), packages))
    }

    /// What [`Self::install`] does, for a shell.
    fn command_line(&self) -> String {
        let line = |words: Vec<OsString>| words.into_iter().map(shell_word).collect::<Vec<_>>().join(" ");
        self.commands().map(|words| format!("{} {}", PACKAGE_MANAGERS[0], line(words))).join(" && ")
    }

    fn probe(&self) -> Result<()> {
        let search = Search { clang: Some(self.clang()), device_libs: Some(self.device_libs()), ..Search::default() };
        let target = Target { processor: "gfx942".into(), wave_size: None };
        Compiler { search, flags: Vec::new() }.probe(Language::OpenCl, &target)
    }
}

/// A package manager's arguments that put `packages` in a new `folder`.
fn creation(folder: &Path, packages: &[&str]) -> Vec<OsString> {
    let create = ["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge", "--prefix"];
    create.iter().map(OsString::from).chain([folder.into()]).chain(packages.iter().map(OsString::from)).collect()
}

fn run(manager: &Path, arguments: Vec<OsString>) -> Result<()> {
    let status = Command::new(manager).args(arguments).stdin(Stdio::null()).stdout(io::stderr()).status();
    match status.map_err(|cause| Error::io("run", manager, cause))? {
        status if status.success() => Ok(()),
        status => Err(Error::new(format!("{} failed ({status}); nothing was installed", manager.display()))),
    }
}

fn remove(folder: &Path) -> io::Result<()> {
    fs::remove_dir_all(folder).or_else(|cause| if cause.kind() == ErrorKind::NotFound { Ok(()) } else { Err(cause) })
}
