//! gfx12 as LLVM had it before llvm-project#159282: a release fence that is tagged for LDS alone becomes nothing, so a
//! flag in global memory can overtake the data in LDS.
//!
//! ```sh
//! cargo build -p empty-lds-release
//! wavetank audit --device rx9070xt --plugin target/debug/libempty_lds_release.so
//! ```

use wavetank_core::plugin::prelude::*;
use wavetank_gfx12::Gfx12;

struct EmptyLdsRelease;

impl Generation for EmptyLdsRelease {
    type Ancestor = Gfx12;
    const NAME: &'static str = Gfx12::NAME;

    fn wait(target: &Target, query: &WaitQuery) -> Counters {
        let releases_only_lds = query.ordering == Ordering::Release && query.spaces == Spaces::LDS;
        Gfx12::wait(target, query).when(!releases_only_lds)
    }
}

wavetank_export::export!(EmptyLdsRelease);
