//! One kernel gives the same right answer on every device, a user's own among them.

use wavetank::device::Catalog;

use crate::plugins::toy;
use crate::support::{Scratch, kernel};

/// Runs the kernel of `census.cl` with each of `options`, and checks the results with NumPy.
fn census(scratch: &Scratch, file: &str, options: &[String]) {
    scratch.numpy("np.save('values.npy', np.random.default_rng(3).integers(0, 1 << 20, 1000, 'u4'))");
    for (run, options) in options.iter().enumerate() {
        let arguments = "-a u32[1000] -a u32[8] -a u32[6] -a u32[1] -a values.npy";
        let saves = format!("--save 0=mirrored{run}.npy --save 1=bins{run}.npy --save 2=sums{run}.npy");
        scratch.wavetank(&format!("run '{file}' --groups 5 --block 200 {arguments} {saves} {options}")).success();
    }
    scratch.numpy(&format!(
        "values = np.load('values.npy').reshape(5, 200)
for run, options in enumerate({options:?}):
    assert (np.load(f'mirrored{{run}}.npy') == values[:, ::-1].ravel()).all(), options
    assert (np.load(f'bins{{run}}.npy') == np.bincount(values.ravel() % 8)).all(), options
    assert list(np.load(f'sums{{run}}.npy')) == [*values.sum(1), values.sum()], options"
    ));
}

#[test]
fn source_runs_on_every_config_and_in_other_modes() {
    let others = ["rx6900xt+cumode", "rx9070xt+wave64", "mi300x+precise-memory", "gfx1151"];
    let options: Vec<_> = Catalog::names().chain(others).map(|name| format!("--device {name}")).collect();
    census(&Scratch::new(), &kernel("census.cl"), &options);
}

#[test]
fn one_processor_s_ir_runs_on_every_config_that_has_its_wave_size() {
    let scratch = Scratch::new();
    for compiled_for in ["mi300x", "rx7900xtx"] {
        let wave_size = Catalog::default().device(compiled_for).unwrap().default_mode().wave_size;
        let compiled = scratch.wavetank(&format!("compile '{}' --device {compiled_for}", kernel("census.cl")));
        scratch.write("census.ll", compiled.success().stdout);
        let mut devices = Catalog::default().devices("all").unwrap();
        devices.retain(|device| device.wave_sizes().any(|size| size == wave_size));
        let options: Vec<_> = devices.iter().map(|device| format!("--device {}", device.name())).collect();
        census(&scratch, "census.ll", &options);
    }
}

#[test]
fn a_kernel_runs_on_the_invented_device_of_the_c_plugin() {
    let options = ["toy.toml", "toy.toml+wave64"].map(|device| format!("--device {device} --plugin toy.so"));
    census(&toy(&[]), &kernel("census.cl"), &options);
}
