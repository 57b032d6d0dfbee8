//! The files of an SDK, where builds expect those of ROCm.

use std::collections::BTreeMap;
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::{SETTINGS, Sdk};
use crate::compiler::hip;
use crate::report::shell_word;
use crate::{Error, Result, files};

const COMPILERS: [(&str, &str); 7] = [
    ("bin/hipcc", "hipcc"),
    ("bin/clang++", "cxx"),
    ("bin/amdclang++", "cxx"),
    ("llvm/bin/clang++", "cxx"),
    ("bin/amdclang", "c"),
    ("llvm/bin/clang", "c"),
    ("lib/llvm/bin/clang++", "cxx"),
];
const CMAKE_FILES: [(&str, &str); 5] = [
    ("toolchain.cmake", include_str!("files/toolchain.cmake")),
    ("lib/cmake/hip/hip-config.cmake", include_str!("files/hip-config.cmake")),
    ("lib/cmake/hip/hip-config-version.cmake", include_str!("files/hip-config-version.cmake")),
    ("lib/cmake/hip-lang/hip-lang-config.cmake", include_str!("files/hip-lang-config.cmake")),
    ("lib/cmake/hip/FindHIP.cmake", include_str!("files/FindHIP.cmake")),
];
const HEADERS: &str = "include/hip";

enum File {
    Text(String),
    Script(String),
    Link(PathBuf),
}

impl Sdk {
    /// Writes it, or writes it anew. Its compilers run `wavetank`, and link programs with `runtime`.
    pub fn write(&self, wavetank: &Path, runtime: &Path) -> Result<()> {
        let files = self.files(wavetank, runtime)?;
        let cannot_write = |cause| Error::io("write to", &self.folder, cause);
        let exists = |name: &Path| self.folder.join(name).symlink_metadata().is_ok();
        if !exists(SETTINGS.as_ref())
            && let Some(name) = files.keys().map(PathBuf::as_path).chain([HEADERS.as_ref()]).find(|name| exists(name))
        {
            let message = format!("{} is in the way, and is no part of an SDK", self.folder.join(name).display());
            return Err(Error::new(message).help("give `sdk` a folder of its own"));
        }
        // The settings come first, so that an SDK that was cut short can be written again.
        let settings = File::Text(serde_json::to_string_pretty(self).map_err(Error::new)?);
        let mut all =
            [(Path::new(SETTINGS), &settings)].into_iter().chain(files.iter().map(|(name, file)| (&**name, file)));
        all.try_for_each(|(name, file)| file.create(&self.folder.join(name))).map_err(cannot_write)?;
        self.remove_other_headers(&files).map_err(cannot_write)
    }

    /// Removes what an earlier SDK took from another set of headers.
    fn remove_other_headers(&self, files: &BTreeMap<PathBuf, File>) -> io::Result<()> {
        for entry in fs::read_dir(self.folder.join(HEADERS))? {
            let entry = entry?;
            if !files.contains_key(&Path::new(HEADERS).join(entry.file_name())) {
                fs::remove_file(entry.path())?;
            }
        }
        Ok(())
    }

    fn files(&self, wavetank: &Path, runtime: &Path) -> Result<BTreeMap<PathBuf, File>> {
        let mut files = BTreeMap::<PathBuf, File>::new();

        let (wavetank, folder) = (shell_word(wavetank), shell_word(&self.folder));
        let script = |body: &str| File::Script(format!("#!/bin/sh\n{body}\n"));
        for (name, persona) in COMPILERS {
            files.insert(name.into(), script(&format!("exec {wavetank} sdk-compiler {folder} {persona} -- \"$@\"")));
        }
        let (major, minor) = (self.hip_major, hip::minor_version(self.hip.as_deref()));
        let hipconfig = include_str!("files/hipconfig").trim_start_matches("#!/bin/sh\n");
        files.insert("bin/hipconfig".into(), script(&format!("sdk={folder} version={major}.{minor}.0\n{hipconfig}")));
        let processors: Vec<_> = self.processors.iter().map(shell_word).collect();
        for name in ["bin/rocm_agent_enumerator", "bin/amdgpu-arch"] {
            files.insert(name.into(), script(&format!("printf '%s\\n' {}", processors.join(" "))));
        }
        let version = format!("HIP_VERSION_MAJOR={major}\nHIP_VERSION_MINOR={minor}\nHIP_VERSION_PATCH=0\n");
        files.insert("share/hip/version".into(), File::Text(version));
        files.insert("lib/libamdhip64.so".into(), File::Link(runtime.into()));
        files.extend(CMAKE_FILES.map(|(name, text)| (name.into(), File::Text(text.into()))));

        let headers = Path::new(HEADERS);
        let own = hip::own_headers(self.hip.as_deref());
        files.extend(own.map(|(name, text)| (Path::new("include").join(name), File::Text(text.into()))));
        if let Some(installed) = self.hip.as_ref().map(|root| root.join(HEADERS)) {
            for entry in fs::read_dir(&installed).map_err(|cause| Error::io("read", &installed, cause))?.flatten() {
                files.insert(headers.join(entry.file_name()), File::Link(entry.path()));
            }
        }
        Ok(files)
    }
}

impl File {
    fn create(&self, path: &Path) -> io::Result<()> {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        // A link cannot be made over a file, and a file must not take on what a link points at.
        if matches!(self, Self::Link(_)) && path.symlink_metadata().is_ok() || path.is_symlink() {
            fs::remove_file(path)?;
        }
        match self {
            Self::Text(text) => files::replace(path, |mut file| file.write_all(text.as_bytes())),
            Self::Script(text) => files::replace(path, |mut file| {
                file.write_all(text.as_bytes()).and_then(|()| file.set_permissions(fs::Permissions::from_mode(0o755)))
            }),
            Self::Link(target) => symlink(target, path),
        }
    }
}
