//! The published figures.

use super::experiments::Experiment::{self, *};
use super::experiments::Reading;
use super::{Point, Table};

const KIB: u32 = 1 << 10;
const MIB: u32 = 1 << 20;

fn point(device: &'static str, name: impl Into<String>, experiment: Experiment, published: impl Into<f64>) -> Point {
    let (name, published) = (name.into(), published.into());
    Point { device, name, published, simulated: 0.0, is_input: false, clock_mhz: None, experiment }
}

impl Point {
    fn input(self, is_input: bool) -> Self {
        Self { is_input, ..self }
    }

    /// At the clock that gpu-benches reports.
    fn clocked(self) -> Self {
        let clocks = [("mi100", 1430), ("mi300x", 2092), ("rx6900xt", 2560)];
        Self { clock_mhz: clocks.into_iter().find(|&(device, _)| device == self.device).map(|(_, mhz)| mhz), ..self }
    }
}

pub fn tables() -> Vec<Table> {
    let tables = [
        ("Latency plateaus, in cycles", latency()),
        ("Latency by other methods, in cycles", other_latency()),
        ("LDS counters", lds_counters()),
        ("Requests of a copy", requests()),
        ("Bandwidth, in GB/s", bandwidth()),
        ("MI300A kernels, in microseconds", kernels()),
        ("LDS reads, in cycles for 64", lds_times()),
        ("Strided loads, in cycles for 32 lanes", strides()),
        ("Other figures", others()),
    ];
    tables.map(|(title, points)| Table { title, points }).into()
}

fn chase(bytes: u32) -> Experiment {
    Chase { kernel: "chase", bytes }
}

fn latency() -> Vec<Point> {
    let levels = [
        ("vector cache", 8 * KIB),
        ("mid-level cache", 64 * KIB),
        ("L2", 2 * MIB),
        ("last level", 32 * MIB),
        ("memory, 48 MiB", 48 * MIB),
        ("memory, 512 MiB", 512 * MIB),
    ];
    let devices = [
        ("mi100", [134, 0, 265, 0, 543, 632]),
        ("mi210", [129, 0, 250, 0, 587, 690]),
        ("mi300x", [120, 0, 213, 456, 0, 884]),
        ("rx6900xt", [73, 123, 221, 423, 0, 0]),
    ];
    let mut points = Vec::new();
    for (device, figures) in devices {
        let measured = levels.into_iter().zip(figures).filter(|&(_, cycles)| cycles > 0);
        points.extend(measured.map(|((name, bytes), cycles)| point(device, name, chase(bytes), cycles).input(true)));
    }
    for (device, lds, scalar) in [("mi100", 48, 48), ("mi210", 48, 48), ("mi300x", 52, 48)] {
        points.push(point(device, "LDS", Chase { kernel: "chase_lds", bytes: 8 * KIB }, lds).input(true));
        points
            .push(point(device, "scalar cache", Chase { kernel: "chase_scalar", bytes: 8 * KIB }, scalar).input(true));
    }
    points
}

fn other_latency() -> Vec<Point> {
    let levels = [("vector cache, mt4g", 8 * KIB), ("L2, mt4g", 2 * MIB), ("memory, mt4g", 512 * MIB)];
    let mut points = Vec::new();
    for (device, figures) in [("mi100", [136, 336, 664]), ("mi210", [124, 292, 684]), ("mi300x", [116, 288, 876])] {
        points.extend(
            levels.into_iter().zip(figures).map(|((name, bytes), cycles)| point(device, name, chase(bytes), cycles)),
        );
    }
    let scalar = Chase { kernel: "chase_scalar", bytes: 32 * MIB };
    points.push(point("rx7900xtx", "last level, 150.3 ns at 2.5 GHz", chase(32 * MIB), 376).input(true));
    points.push(point("rx7900xtx", "last level by scalar loads, 128.4 ns", scalar, 321));
    points
}

/// A point for each stride from the size of the read up to 256 bytes.
fn lds_reads(device: &'static str, bytes: u32, counter: bool, figures: &[u32]) -> Vec<Point> {
    let kernel = if bytes == 4 { "read_b32" } else { "read_b64" };
    let at = |(&figure, stride): (&u32, u32)| {
        let name = format!("b{}, stride {stride}{}", 8 * bytes, if counter { ": conflicts" } else { "" });
        point(device, name, LdsReads { kernel, stride, counter }, figure)
    };
    figures.iter().zip((0..).map(|doublings| bytes << doublings)).map(at).collect()
}

fn lds_counters() -> Vec<Point> {
    let one_bank = [2, 8, 20].into_iter().flat_map(|lanes| {
        [(false, "conflicts", lanes - 1), (true, "cycles", lanes + 1)].map(|(all, what, figure)| {
            point("mi250x", format!("{lanes} lanes on one bank: {what}"), OneBank { lanes, all }, figure)
        })
    });
    let b32 = lds_reads("mi300x", 4, true, &[0, 128, 384, 896, 1920, 3968, 3968]);
    b32.into_iter().chain(lds_reads("mi300x", 8, true, &[0, 256, 768, 1792, 3840, 3840])).chain(one_bank).collect()
}

fn lds_times() -> Vec<Point> {
    [
        lds_reads("mi300x", 4, false, &[501, 570, 957, 1833, 3512, 6810, 6781]),
        lds_reads("mi300x", 8, false, &[852, 991, 1856, 3625, 7158, 7178]),
        lds_reads("mi355x", 8, false, &[583, 819, 1490, 2759, 5090, 10025]),
        lds_reads("rx9070xt", 4, false, &[692, 709, 841, 977, 1532, 2897, 2928]),
        lds_reads("rx9070xt", 8, false, &[787, 888, 1045, 1552, 3096, 3088]),
    ]
    .concat()
}

fn requests() -> Vec<Point> {
    let both = |(device, reads)| {
        [
            point(device, "L1-to-L2 reads", Copy(Reading::L2Reads), reads),
            point(device, "L1-to-L2 writes", Copy(Reading::L2Writes), 131_072),
        ]
    };
    [("mi100", 131_072), ("mi210", 131_072), ("mi300x", 65_536)].into_iter().flat_map(both).collect()
}

fn sweep(bytes: u32) -> Experiment {
    Sweep { kernel: "sweep", bytes }
}

fn bandwidth() -> Vec<Point> {
    let kernels = [("init", "init", 1), ("read", "read", 1), ("scale", "scale", 2), ("3pt", "three_point", 2)];
    let devices = [
        ("mi100", [[256, 901, 1095], [194, 693, 796], [280, 837, 807], [268, 793, 796]], [10486, 2717, 0]),
        ("mi210", [[253, 907, 1446], [185, 662, 1159], [257, 844, 1230], [248, 796, 1156]], [10519, 5104, 0]),
        ("mi300x", [[1030, 3377, 4319], [554, 1959, 3098], [855, 2729, 3427], [824, 2432, 3469]], [38175, 0, 0]),
        ("rx6900xt", [[459, 501, 500], [259, 506, 505], [392, 457, 457], [360, 456, 455]], [20008, 4658, 1964]),
    ];
    let mut points = Vec::new();
    for (device, streams, caches) in devices {
        for ((name, kernel, arrays), figures) in kernels.into_iter().zip(streams) {
            for (threads, figure) in [64, 256, 512].into_iter().zip(figures) {
                // The round trips of few waves gave latencies, and the best rates gave the efficiencies.
                let is_input = match (device, threads) {
                    (_, 64) => arrays == 1,
                    ("rx6900xt", _) => (name, threads) == ("read", 512),
                    _ => (name, threads) == ("init", 512),
                };
                points.push(
                    point(device, format!("{name}, {threads} threads"), Stream { kernel, arrays, threads }, figure)
                        .input(is_input),
                );
            }
        }
        let levels = [("vector cache", 16 * KIB), ("L2", 2 * MIB), ("last level", 32 * MIB)].into_iter().zip(caches);
        let measured = levels.filter(|&(_, figure)| figure > 0);
        points.extend(
            measured.map(|((name, bytes), figure)| point(device, name, sweep(bytes), figure).input(bytes >= MIB)),
        );
    }
    points.into_iter().map(Point::clocked).collect()
}

fn kernels() -> Vec<Point> {
    let mut points = Vec::new();
    let mut add = |name: String, experiment, time: f64| {
        let is_input = matches!(experiment, VectorAdd(0x400 | 0x100_0000) | Transpose(4096));
        points.push(point("mi300a", name, experiment, time).input(is_input));
    };
    for (power, time) in [(10, 4.2), (20, 6.3), (22, 15.6), (24, 51.0), (26, 223.6)] {
        add(format!("vectoradd, 2^{power}"), VectorAdd(1 << power), time);
    }
    for (outputs, times) in [(65536, [4.5, 5.2, 6.8, 9.5]), (262_144, [5.3, 6.0, 8.2, 11.9])] {
        for (taps, time) in [8, 16, 32, 64].into_iter().zip(times) {
            add(format!("fir, {outputs} outputs, {taps} taps"), Fir { outputs, taps }, time);
        }
    }
    let mut sizes = |name: &str, experiment: fn(u32) -> Experiment, times: &[(u32, f64)]| {
        times.iter().for_each(|&(size, time)| add(format!("{name}, {size}"), experiment(size), time));
    };
    sizes("matrixtranspose", Transpose, &[(1024, 5.8), (2048, 10.2), (4096, 36.0), (8192, 152.1)]);
    sizes("atax", Atax, &[(64, 28.2), (256, 122.6), (1024, 561.3), (4096, 2577.6)]);
    sizes("nbody", Nbody, &[(256, 47.6), (1024, 179.2), (4096, 711.7), (49152, 8640.7), (65536, 13945.9)]);
    sizes("matrixmultiplication", Multiply, &[(64, 12.5), (256, 39.4), (1024, 179.5), (2048, 748.8)]);
    points
}

fn strides() -> Vec<Point> {
    let devices = [
        ("mi210", [2.18, 16.1, 8.1, 32.2, 14.1, 32.2, 32.2, 32.2]),
        ("rx6900xt", [1.0, 2.0, 2.0, 4.0, 2.0, 8.0, 15.9, 31.9]),
    ];
    let of_device = |(device, figures): (&'static str, [f64; 8])| {
        let strides = [1, 2, 3, 4, 5, 8, 16, 32].into_iter().zip(figures);
        strides.map(move |(stride, cycles)| {
            point(device, format!("stride {stride}"), Strided(stride), cycles)
                .input((device, stride) == ("rx6900xt", 2))
        })
    };
    devices.into_iter().flat_map(of_device).collect()
}

fn others() -> Vec<Point> {
    let misses = |device, figure| point(device, "copy: L2 misses", Copy(Reading::L2Misses), figure);
    vec![
        point("mi210", "tiny kernel, us", Tiny, 2.1).input(true),
        point("rx6900xt", "tiny kernel, us", Tiny, 3.3).input(true),
        point("mi210", "roofline: LDS, GB/s", Sweep { kernel: "sweep_lds", bytes: 16 * KIB }, 17718),
        point("mi210", "roofline: vector cache, GB/s", sweep(16 * KIB), 9227),
        point("mi210", "roofline: L2, GB/s", sweep(2 * MIB), 5018),
        point("mi210", "roofline: memory, GB/s", sweep(64 * MIB), 1389),
        point("mi210", "copy, us: the median of three", Copy(Reading::Microseconds), 16.3),
        misses("mi100", 262_400),
        misses("mi210", 131_080),
        misses("mi300x", 131_320),
    ]
}
