//! gfx10 as LLVM had it before llvm-project#81450: an acquire invalidates the L0 and then the GL1. In between, the L0
//! can refill from the GL1's stale line.
//!
//! ```sh
//! cargo build -p swapped-invalidates
//! wavetank audit --device rx6900xt --plugin target/debug/libswapped_invalidates.so
//! ```

use wavetank_core::plugin::prelude::*;
use wavetank_gfx10::Gfx10;

struct SwappedInvalidates;

impl Generation for SwappedInvalidates {
    type Ancestor = Gfx10;
    const NAME: &'static str = Gfx10::NAME;

    fn invalidate(target: &Target, scope: Scope) -> CacheOps {
        let mut invalidates = Gfx10::invalidate(target, scope);
        invalidates.reverse();
        invalidates
    }
}

wavetank_export::export!(SwappedInvalidates);
