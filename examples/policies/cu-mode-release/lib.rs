//! gfx10 as LLVM had it before llvm-project#161638: in CU mode a workgroup release does not wait for vector memory.
//! Siblings share an L0 and see the data anyway, but one that passes the release on to the agent waits only for its own
//! stores.
//!
//! ```sh
//! cargo build -p cu-mode-release
//! wavetank audit --device rx6900xt --plugin target/debug/libcu_mode_release.so
//! ```

use wavetank_core::plugin::prelude::*;
use wavetank_gfx10::{Gfx10, spans_l0s};

struct CuModeRelease;

impl Generation for CuModeRelease {
    type Ancestor = Gfx10;
    const NAME: &'static str = Gfx10::NAME;

    fn wait(target: &Target, query: &WaitQuery) -> Counters {
        let spaces = if spans_l0s(target, query.scope) { query.spaces } else { query.spaces & Spaces::LDS };
        Gfx10::wait(target, &WaitQuery { spaces, ..*query })
    }
}

wavetank_export::export!(CuModeRelease);
