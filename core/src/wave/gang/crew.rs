//! Forms the waves of one workgroup, or of a few small ones, into gangs for one turn.

use fearless_simd::Simd;
use heapless::Vec;

use super::{Gang, GangFault, Member, Relay};
use crate::dispatch::Slot;
use crate::kernel::Breadth;
use crate::launch::{Grid, Launch};
use crate::memory::{FlatMemory, Region};
use crate::wave::registers::Room;
use crate::wave::wavefront::Company;
use crate::wave::{Seat, WaveState};

/// The most waves in a gang.
pub(crate) const GANG_WAVES: usize = Breadth::GANG_LANES as usize / 32;
/// The most waves in a workgroup.
const MAX_WAVES: usize = Grid::MAX_WORKGROUP_SIZE as usize / 32;
/// Waves beyond this many gangs run alone.
const MAX_GANGS: usize = 4;

/// Runs the waves of `slots` until none can go on in a gang. Each is then as if it had run alone. A `relay` is
/// for workgroups that have just started.
#[inline(always)]
pub(crate) fn run_gangs<S: Simd>(
    simd: S,
    launch: &Launch<'_>,
    slots: &mut [Slot<'_>],
    memory: &mut FlatMemory<'_>,
    relay: Option<&mut impl Relay>,
) -> Result<(), GangFault> {
    let (mut groups, mut members) = (Vec::<_, GANG_WAVES>::new(), Vec::<_, MAX_WAVES>::new());
    let seat_lanes = launch.seat_lanes() as u16;
    let mut next_seat = Seat { first: 0, lanes: seat_lanes };
    for slot in slots {
        let (lds, mut storage) = launch.slot.divide_lds(slot.storage);
        let (lds, group) = (Region::new(0, lds), groups.len());
        for (index, wave) in (0..).zip(slot.waves.iter_mut()) {
            let (frame, stack);
            (frame, stack, storage) = launch.slot.divide_wave(storage);
            if wave.state() == WaveState::Finished || wave.company == Company::Alone {
                continue;
            } else if wave.company == Company::New {
                wave.seat = next_seat;
                next_seat.first = (next_seat.first + seat_lanes) % Breadth::GANG_LANES as u16;
            }
            let room = Room::new(&launch.kernel, frame, launch.constants);
            _ = members.push(Member { wave, room, stack, lds, group, index });
        }
        _ = groups.push(&mut *slot.group);
    }

    let mut gangs = Vec::<_, MAX_GANGS>::new();
    // A gang computes all lanes between its first and its last. A loop's counter would go on rising in an empty seat,
    // and hide that the others are stuck.
    let are_neighbours = |Member { wave: a, .. }: &Member<'_>, Member { wave: b, .. }: &Member<'_>| {
        (a.company, a.steps, a.seat.first + seat_lanes) == (b.company, b.steps, b.seat.first)
    };
    for members in members.chunk_by_mut(are_neighbours).take(MAX_GANGS) {
        _ = gangs.push(Gang::muster(launch, members));
    }
    let (mut relay, mut any_ran) = (relay.filter(|_| gangs.len() == 1), true);
    while core::mem::take(&mut any_ran) {
        for gang in &mut gangs {
            any_ran |= gang.run(simd, &mut groups, memory, relay.take())?;
        }
    }
    gangs.iter_mut().for_each(|gang| gang.adjourn(&groups));
    Ok(())
}
