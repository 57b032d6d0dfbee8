//! Finding and reading litmus files.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;
use wavetank_litmus::{MAX_BYTES, ParseError, Test};

use crate::report::Place;
use crate::{Error, Result, files};

/// `paths`, with each folder replaced by the `.litmus` files under it, sorted by name.
pub fn find_tests(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut tests = Vec::new();
    for path in paths {
        if !path.is_dir() {
            tests.push(path.clone());
            continue;
        }
        let before = tests.len();
        for entry in WalkDir::new(path).follow_links(true).sort_by_file_name() {
            let file = entry.map_err(|cause| Error::io("read", path, cause.into()))?.into_path();
            if files::has_extension(&file, "litmus") && file.is_file() {
                tests.push(file);
            }
        }
        if tests.len() == before {
            return Err(Error::new(format!("{} holds no .litmus file", path.display())));
        }
    }
    Ok(tests)
}

/// The test in `file`.
pub fn read_test(file: &Path) -> Result<Test> {
    let bytes = files::read(file, MAX_BYTES.div_ceil(1 << 20) as u64)?;
    if bytes.contains(&0) {
        return Err(Error::new("the test is UTF-16, or not text").at(Place::new(file, 0, 0)).help("save it as UTF-8"));
    }
    let parsed = String::from_utf8_lossy(&bytes).parse();
    parsed.map_err(|ParseError { line, cause }| Error::new(cause).at(Place::new(file, line, 0)))
}
