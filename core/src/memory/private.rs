//! Loads and stores of the private stack, many lanes at a time.

use fearless_simd::Simd;

use super::element::Element;
use super::issue::resolve;
use super::region::with_int;
use super::stack::pieces;
use super::{Issue, lane_addresses};
use crate::kernel::{AccessOp, CHUNK_LANES, Segment};
use crate::simd::blend;
use crate::wave::{Bits, set_bits};

/// Performs a load or store whose first lane is in private memory. Returns false, having done nothing, for
/// any other, and if a lane would fault.
#[inline(always)]
pub(super) fn transfer<S: Simd>(simd: S, issue: &mut Issue<'_>) -> bool {
    let (access, address) = (issue.access, issue.address(issue.active.first()));
    let (segment, local) = resolve(access.segment, address);
    if !access.results().iter().all(|reg| reg.is_vector())
        || !matches!(segment, Segment::Private | Segment::Spill)
        || !issue.stack.holds(local as u32, access.bytes())
    {
        false
    } else if access.address.index.is_vector() {
        with_int!(access.size, Int => scattered::<Int>(issue, address - local))
    } else {
        with_int!(access.size, Int => same_place::<S, Int>(simd, issue, local as u32));
        true
    }
}

/// Each lane has an address of its own, which lies `origin` above its private one.
#[inline(always)]
fn scattered<E: Element>(issue: &mut Issue<'_>, origin: u64) -> bool {
    let (access, active, size) = (issue.access, issue.active, size_of::<E>());
    let (mut addresses, mut stray) = (lane_addresses(access, issue.registers, active), 0);
    for (lane, address) in addresses.iter_mut().enumerate() {
        *address = address.wrapping_sub(origin);
        let fits = (*address >> 32 == 0) & issue.stack.holds(*address as u32, access.bytes());
        stray |= u64::from(!fits | (*address % size.min(4) as u64 != 0)) << lane;
    }
    if stray & active.mask() != 0 {
        return false;
    }
    for (element, &reg) in access.data[..access.count.into()].iter().enumerate() {
        let source = issue.registers.source::<E::Lane>(reg);
        let places = set_bits(active.mask()).map(|lane| (lane, addresses[lane % 64] as u32 + (element * size) as u32));
        // Rounding changes no address, but shows the compiler that no value straddles words.
        for (lane, address) in places.map(|(lane, address)| (lane, address & !(size.min(4) as u32 - 1))) {
            if access.op == AccessOp::Load {
                issue.registers.set_lane(reg, lane, E::Lane::truncated(issue.stack.read(lane, address, size as u8)));
            } else {
                issue.stack.write(lane, address, size as u8, source.lane(lane).into());
            }
        }
    }
    true
}

/// Every lane has the same `address`, so their words lie as in a register.
#[inline(always)]
fn same_place<S: Simd, E: Element>(simd: S, issue: &mut Issue<'_>, address: u32) {
    let (access, active, size) = (issue.access, issue.active, size_of::<E>() as u8);
    for (element, &reg) in access.data[..access.count.into()].iter().enumerate() {
        let address = address + element as u32 * u32::from(size);
        for chunk in 0..active.chunks() {
            if access.op == AccessOp::Load {
                let mut values = [E::Lane::truncated(0); CHUNK_LANES];
                for piece in pieces(address, size) {
                    let words = *issue.stack.words(piece.address, chunk);
                    for lane in 0..CHUNK_LANES {
                        let bits = E::Lane::truncated(((words[lane] & piece.mask) >> piece.shift).into());
                        values[lane] = values[lane] | bits << piece.position;
                    }
                }
                issue.registers.set_chunk(reg, chunk, values);
            } else {
                let values = issue.registers.source::<E::Lane>(reg).chunk(chunk);
                for piece in pieces(address, size) {
                    let words = issue.stack.words(piece.address, chunk);
                    let mut new = *words;
                    for lane in 0..CHUNK_LANES {
                        let bits = (values[lane] >> piece.position).into() as u32;
                        new[lane] = new[lane] & !piece.mask | bits << piece.shift & piece.mask;
                    }
                    *words = blend(simd, active.chunk(chunk), new, *words);
                }
            }
        }
    }
}
