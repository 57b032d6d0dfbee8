//! Damaged images and short storage give an error or a bounded run, and never a panic.

use std::sync::LazyLock;

use wavetank_core::embed::StartError;
use wavetank_core::image::ImageError;
use wavetank_core::image::format::checksum;

use super::*;

static FILES: LazyLock<[File; 6]> = LazyLock::new(|| {
    [
        "tests/firmware/kernels/reduce.toml --groups 2 -a 'f32[2]' -a 'f32[256]' -a local:512",
        "tests/firmware/kernels/histogram.toml -d rx7900xtx --groups 2 -a 'u32[10]' -a 'u32[200]'",
        "tests/firmware/kernels/message.toml -d mi210",
        "tests/kernels/weak/wrong.cl -k spelled_out --groups 2 --block 3 -a 'u32[4]' -a 'u32[4]' -a 'u32[4]'",
        "tests/kernels/embed/calls.cl --grid 40 -a 'u64[40]'",
        "tests/kernels/embed/matrix.cl --grid 64 -a 'f32[256]'",
    ]
    .map(File::pack)
});

impl File {
    fn bytes_mut(&mut self) -> &mut [u8] {
        bytemuck::cast_slice_mut(&mut self.0)
    }

    fn mend_checksum(&mut self) {
        let sum = checksum(self.bytes());
        self.bytes_mut()[12..16].copy_from_slice(&sum.to_le_bytes());
    }
}

#[test]
fn any_changed_byte_and_any_cut_is_an_error() {
    let (mut file, mut random) = (FILES[2].clone(), fastrand::Rng::with_seed(1));
    for at in 0..file.bytes().len() {
        assert!(Image::open(&file.bytes()[..at]).is_err());
        let change = random.u8(1..);
        file.bytes_mut()[at] ^= change;
        assert!(Image::open(file.bytes()).is_err(), "byte {at}");
        file.bytes_mut()[at] ^= change;
    }
    file.0.extend([u64::MAX; 100]);
    assert!(Image::open(file.bytes()).is_ok(), "erased flash may follow an image");
}

#[test]
fn the_error_names_the_cause() {
    let mut file = FILES[2].clone();
    let (error, length) = (|bytes: &[u8]| Image::open(bytes).unwrap_err(), file.bytes().len());
    assert_eq!(error(b"\x7fELF and forty more bytes of some other format"), ImageError::Foreign);
    assert_eq!(error(&file.bytes()[..100]), ImageError::Truncated { expected: length as u32, given: 100 });
    file.bytes_mut()[length - 1] ^= 1;
    assert_eq!(error(file.bytes()), ImageError::Checksum);
    file.bytes_mut().copy_within(..length - 4, 4);
    assert_eq!(error(&file.bytes()[4..]), ImageError::Misaligned);
    file.bytes_mut()[12] = 9;
    assert_eq!(error(&file.bytes()[4..]), ImageError::Version(9));
}

/// `DAMAGE_TRIALS` asks for a longer search.
#[test]
fn damage_behind_a_right_checksum_gives_an_error_or_a_bounded_run() {
    const BUDGET: u32 = 1500;
    let trials = std::env::var("DAMAGE_TRIALS").map_or(100_000, |trials| trials.parse().unwrap());
    let (mut storage, mut runs) = (storage(1 << 20), 0);
    let mut trial = |seed: u64| {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut file = FILES[random.usize(..FILES.len())].clone();
        for _ in 0..random.u32(1..=4) {
            let length = file.bytes().len();
            let (at, old) = (random.usize(20..length), file.bytes()[random.usize(..length)]);
            let byte = &mut file.bytes_mut()[at];
            *byte = [random.u8(..), random.u8(..8), old, *byte ^ 1 << random.u8(..8), 0xff][random.usize(..5)];
        }
        file.mend_checksum();
        let Ok(image) = Image::open(file.bytes()) else { return };
        let device = image.devices().next().unwrap();
        let session = match random.bool() {
            true => Fast { workgroups: 4 }.start(&device, &mut storage),
            false => Weak::seeded(seed).start(&device, plugin(&device), &mut storage),
        };
        if let Ok(session) = session {
            session.step(BUDGET);
            assert!(session.steps() < 100 * u64::from(BUDGET));
            runs += 1;
        }
    };
    let fails = |&seed: &u64| std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| trial(seed))).is_err();
    assert_eq!((0..trials).filter(fails).take(40).collect::<Vec<_>>(), [0; 0], "these seeds panicked");
    assert!(runs > trials / 10, "only {runs} damaged images ran");
}

#[test]
fn the_storage_asked_for_is_enough_at_any_alignment_and_less_is_refused() {
    let mut random = fastrand::Rng::with_seed(1);
    for device in FILES.iter().map(File::first) {
        let (fast, weak, plugin) = (Fast::default(), Weak::seeded(1), plugin(&device));
        for (is_fast, needed) in [(true, fast.storage(&device)), (false, weak.storage(&device, plugin))] {
            let (needed, mut results) = (needed.unwrap(), Vec::new());
            let mut storage = storage(needed + 64);
            for lent in [0, needed - 1, random.usize(..needed), needed, needed, needed, needed] {
                let storage = &mut storage[random.usize(..64)..][..lent];
                match if is_fast { fast.start(&device, storage) } else { weak.start(&device, plugin, storage) } {
                    Ok(session) => results.push(result(session)),
                    Err(error) => assert_eq!(error, StartError::Storage { needed, lent }),
                }
            }
            assert_eq!(results, vec![results[0].clone(); 4]);
        }
    }
}
