//! The lanes that an LDS instruction serves together, as configs write them.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};
use wavetank_core::shape::WaveSize;
use wavetank_core::timed::Phases;

/// Groups such as `"0-3 20-23, 4-7 16-19, 8-11 28-31, 12-15 24-27"`, which repeat across the wave. They may be
/// followed by `on 32 banks`, for an instruction that does not use all banks.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub struct LaneGroups {
    groups: Vec<u64>,
    banks: Option<u32>,
}

impl LaneGroups {
    /// Runs of as many lanes as fill `banks` with `bytes` each.
    pub fn filling(banks: u32, bytes: u32) -> Self {
        let lanes = (banks * 4 / bytes.next_power_of_two()).clamp(1, 64);
        Self { groups: vec![u64::MAX >> (64 - lanes)], banks: None }
    }

    /// The phases of a whole wave, in an LDS that has `banks`.
    pub fn phases(&self, wave_size: WaveSize, banks: u32) -> Phases {
        let period = self.groups.iter().map(|group| group.count_ones() as usize).sum();
        let all = (0..64).step_by(period).flat_map(|first| self.groups.iter().map(move |group| group << first));
        let in_wave = all.map(|group| group & u64::MAX >> (64 - wave_size.lanes())).filter(|&group| group != 0);
        Phases { banks: self.banks.map_or(banks, |own| own.min(banks)), lanes: in_wave.collect() }
    }
}

impl TryFrom<String> for LaneGroups {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let text = text.to_lowercase();
        let (list, banks) = text.split_once(" on ").map_or((&*text, None), |(list, banks)| (list, Some(banks.trim())));
        let banks = banks.map(|banks| {
            let count = banks.trim_end_matches("banks").trim().parse::<u32>().ok();
            count.filter(|count| count.is_power_of_two()).ok_or(format!("`{banks}` is no power of two of banks"))
        });
        let (mut groups, mut all) = (Vec::new(), 0u64);
        for group in list.split(',') {
            let before = all;
            for run in group.split_whitespace() {
                let (first, last) = run.split_once('-').unwrap_or((run, run));
                let lanes = match (first.parse::<u32>(), last.parse::<u32>()) {
                    (Ok(first), Ok(last)) if first <= last && last < 64 => u64::MAX >> (63 - last + first) << first,
                    _ => return Err(format!("`{run}` is no lane or range of lanes, such as `0-15`")),
                };
                if all & lanes != 0 {
                    return Err(format!("lane {} is in two groups", (all & lanes).trailing_zeros()));
                }
                all |= lanes;
            }
            groups.extend(Some(all ^ before).filter(|&lanes| lanes != 0));
        }
        if all == 0 || all & all.wrapping_add(1) != 0 {
            return Err(format!("lane {} is in no group", all.trailing_ones()));
        }
        Ok(Self { groups, banks: banks.transpose()? })
    }
}

/// A set of lanes, shown as its runs: `0-3 20-23`.
pub struct Lanes(pub u64);

impl Display for Lanes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut rest, mut separator) = (self.0, "");
        while rest != 0 {
            let first = rest.trailing_zeros();
            let last = first + (rest >> first).trailing_ones() - 1;
            if first == last { write!(f, "{separator}{first}") } else { write!(f, "{separator}{first}-{last}") }?;
            (rest, separator) = (rest & u64::MAX << last << 1, " ");
        }
        Ok(())
    }
}

impl From<LaneGroups> for String {
    fn from(LaneGroups { groups, banks }: LaneGroups) -> Self {
        let groups: Vec<_> = groups.into_iter().map(|group| Lanes(group).to_string()).collect();
        groups.join(", ") + &banks.map_or(String::new(), |banks| format!(" on {banks} banks"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn groups_read_back_as_they_print_and_repeat_across_the_wave() {
        let text = "0-3 20-23, 4-7 16-19, 8-11 28-31, 12-15 24-27 on 32 banks";
        let groups = LaneGroups::try_from(text.to_owned()).unwrap();
        assert_eq!(String::from(groups.clone()), text);
        let phases = groups.phases(WaveSize::Wave64, 64);
        assert_eq!((phases.banks, phases.lanes.len(), phases.lanes[4]), (32, 8, 0xf0_000f << 32));
        assert_eq!(LaneGroups::filling(64, 4).phases(WaveSize::Wave32, 64).lanes, [0xffff_ffff]);
    }

    #[test]
    fn each_lane_must_be_in_one_group() {
        for (text, cause) in
            [("", "lane 0 is in no"), ("0-3, 8", "lane 4 is in no"), ("0-3, 3", "two"), ("0-64", "no lane")]
        {
            assert!(LaneGroups::try_from(text.to_owned()).unwrap_err().contains(cause), "{text}");
        }
    }
}
