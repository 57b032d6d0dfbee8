//! Operations in which lanes read each other.

use fearless_simd::Simd;

use super::{Active, Registers};
use crate::kernel::{CHUNK_LANES, CrossLaneOp, Reg};

impl CrossLaneOp {
    #[inline(always)]
    pub(super) fn execute<S: Simd>(self, simd: S, registers: Registers<'_>, active: Active, dst: Reg, src: [Reg; 3]) {
        let [a, b, c] = src.map(|reg| registers.source::<u32>(reg));
        match self {
            Self::Ballot => registers.broadcast(dst, active, registers.ballot(simd, src[0], active)),
            Self::ReadFirst => registers.broadcast(dst, active, a.lane(active.first())),
            Self::ReadLane => registers.broadcast(dst, active, a.lane(b.lane(active.first()) as usize)),
            Self::Gather => {
                // `dst` may be the register that is being read.
                let values = [0, 1, 2, 3].map(|chunk| a.chunk(chunk));
                let values = values.as_flattened();
                registers.fill(
                    dst,
                    active,
                    #[inline(always)]
                    |chunk| {
                        let mut lanes = c.chunk(chunk);
                        for (lane, from) in lanes.iter_mut().zip(b.chunk(chunk)) {
                            let present = (from < 64) & (active.mask() >> (from % 64) & 1 != 0);
                            *lane = core::hint::select_unpredictable(present, values[from as usize % 64], *lane);
                        }
                        lanes
                    },
                );
            }
            Self::Scatter => {
                let mut received = [[0; CHUNK_LANES]; 4];
                for lane in active.lanes() {
                    received.as_flattened_mut()[b.lane(lane) as usize % 64] = a.lane(lane);
                }
                registers.fill(dst, active, |chunk| received[chunk]);
            }
        }
    }
}
