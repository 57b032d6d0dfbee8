//! The environment variables that say where the tools and plugins are. The library reads none.

use std::env;
use std::path::PathBuf;

use wavetank::compiler::Search;
use wavetank::compiler::install::Toolchain;

/// Where to look for clang, the device libraries and HIP's headers.
pub fn tool_search() -> Search {
    let path = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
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

fn folders(variable: &str) -> Vec<PathBuf> {
    env::split_paths(&env::var_os(variable).unwrap_or_default())
        .filter(|folder| !folder.as_os_str().is_empty())
        .collect()
}
