//! The environment variables that say where the tools and plugins are. Nothing else in the library reads them.

use std::env;
use std::path::PathBuf;

use crate::compiler::Search;
use crate::compiler::install::Toolchain;

/// Where to look for clang, the device libraries and HIP's headers.
pub fn tool_search() -> Search {
    Search {
        clang: path("WAVETANK_CLANG"),
        device_libs: path("WAVETANK_DEVICE_LIBS"),
        hip: path("HIP_PATH"),
        toolchain: dirs::data_local_dir().map(|data| Toolchain::in_data_folder(&data)),
        rocm: path("ROCM_PATH").or_else(|| Some("/opt/rocm".into())),
        programs: folders("PATH"),
    }
}

/// The libraries, and folders of libraries, to load generations from.
pub fn plugin_path() -> Vec<PathBuf> {
    folders("WAVETANK_PLUGIN_PATH")
}

/// Where compiled programs are kept; nowhere if `WAVETANK_CACHE` is empty.
pub fn cache_folder() -> Option<PathBuf> {
    match env::var_os("WAVETANK_CACHE") {
        Some(_) => path("WAVETANK_CACHE"),
        None => dirs::cache_dir().map(|cache| cache.join("wavetank")),
    }
}

fn path(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn folders(variable: &str) -> Vec<PathBuf> {
    env::split_paths(&env::var_os(variable).unwrap_or_default())
        .filter(|folder| !folder.as_os_str().is_empty())
        .collect()
}
