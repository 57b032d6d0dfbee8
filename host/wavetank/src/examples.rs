//! The built-in examples. Each carries its IR, so that it runs on a machine with no compiler.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::launch::Launch;
use crate::{Error, Result, Source, files};

/// A kernel with a launch of it.
#[derive(Debug)]
pub struct Example {
    /// Its name, which its files share.
    pub name: &'static str,
    source: File,
    launch: File,
    ir: File,
}

#[derive(Debug)]
struct File {
    name: &'static str,
    text: &'static str,
}

macro_rules! examples {
    (@file $name:ident $extension:ident) => {
        File {
            name: stringify!($name.$extension),
            text: include_str!(concat!("../examples/", stringify!($name), "/", stringify!($name.$extension))),
        }
    };
    ($($name:ident.$language:ident),*) => {
        &[$(Example {
            name: stringify!($name),
            source: examples!(@file $name $language),
            launch: examples!(@file $name toml),
            ir: examples!(@file $name ll),
        }),*]
    };
}

/// Every example, in the order in which to try them.
pub static EXAMPLES: &[Example] =
    examples![saxpy.cl, hello.cl, reduce.cl, histogram.hip, list.cl, transpose.cl, handoff.cl, overrun.cl, spinlock.cl];

impl Example {
    /// The example called `name`.
    pub fn named(name: &str) -> Result<&'static Self> {
        EXAMPLES.iter().find(|example| example.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            Error::new(format!("there is no example `{name}`"))
                .suggest(name, EXAMPLES.iter().map(|example| example.name))
        })
    }

    /// What it shows: the comment on the first line of its launch file.
    pub fn summary(&self) -> &'static str {
        self.launch.text.lines().next().unwrap_or_default().trim_start_matches("# ")
    }

    /// Its launch.
    pub fn launch(&self) -> Result<Launch> {
        Launch::from_toml(self.launch.name.as_ref(), self.launch.text)
    }

    /// Its kernel, as compiled for a wave64 processor.
    pub fn source(&self) -> Result<Source> {
        let source = Source::from_ir(self.ir.name.as_ref(), self.ir.text.as_bytes())?;
        Ok(source.with_original(self.source.name.as_ref(), self.source.text))
    }

    /// Writes its source, IR and launch file to `folder`, and returns their paths in that order.
    ///
    /// Nothing is written if that would replace a file with other contents.
    pub fn write_to(&self, folder: &Path) -> Result<[PathBuf; 3]> {
        let files = [&self.source, &self.ir, &self.launch].map(|file| (folder.join(file.name), file.text));
        for (path, text) in &files {
            match fs::read(path) {
                Ok(existing) if existing != text.as_bytes() => {
                    let error = Error::new(format!("{} exists, with other contents", path.display()));
                    return Err(error.help("move it away, or name another folder"));
                }
                Err(cause) if cause.kind() != ErrorKind::NotFound => return Err(Error::io("write", path, cause)),
                _ => {}
            }
        }
        fs::create_dir_all(folder).map_err(|cause| Error::io("create", folder, cause))?;
        files.iter().filter(|(path, _)| !path.exists()).try_for_each(|(path, text)| {
            let written = files::replace(path, |mut file| file.write_all(text.as_bytes()));
            written.map_err(|cause| Error::io("write", path, cause))
        })?;
        Ok(files.map(|(path, _)| path))
    }
}
