//! Launching kernels.

use std::cell::RefCell;
use std::mem::ManuallyDrop;

use wavetank::Error;
use wavetank::report::Kind;
use wavetank::runtime::{Failure, Kernel};
use wavetank::sim::{Argument, Dispatch};

use super::{module, occupancy, stream};
use crate::ffi::{Address, In, Out, api};
use crate::handle::Handle;
use crate::{Result, Status, refuse, require, runtime};

#[derive(Clone, Copy)]
#[repr(C)]
struct Dim3([u32; 3]);

/// What stands between `<<<` and `>>>`.
#[derive(Clone, Copy)]
struct Configuration {
    groups: [u32; 3],
    block: [u32; 3],
    lds: usize,
    stream: Handle,
}

thread_local! {
    /// A stack, as a launch's arguments may hold other launches. It is never dropped, as destructors may launch too.
    static CONFIGURATIONS: RefCell<ManuallyDrop<Vec<Configuration>>> =
        const { RefCell::new(ManuallyDrop::new(Vec::new())) };
}

/// The values of a kernel's arguments, given a pointer to each.
fn arguments(kernel: &Kernel, pointers: In<Address>) -> Result<Vec<Argument>> {
    let sizes = kernel.signature().parameters.iter().map(|parameter| parameter.size as usize);
    sizes.enumerate().map(|(at, size)| Ok(Argument::Value(pointers.at(at)?.host_bytes(size)?.into()))).collect()
}

/// The same from `extra`, a list of keys and values that gives the whole argument block.
fn packed_arguments(kernel: &Kernel, extra: In<Address>) -> Result<Vec<Argument>> {
    const POINTER: u64 = 1;
    const SIZE: u64 = 2;
    let value = |key| {
        let at = [0, 2].into_iter().find(|&at| extra.at(at).is_ok_and(|found| found.get() == key));
        extra.at(at.ok_or(Status::InvalidValue)? + 1)
    };
    let mut block = value(POINTER)?.host_bytes(value(SIZE)?.read()?)?.to_vec();
    block.resize(kernel.signature().size as usize, 0);
    let parameters = kernel.signature().parameters.iter();
    Ok(parameters.map(|it| Argument::Value(block[it.offset as usize..][..it.size as usize].into())).collect())
}

impl Configuration {
    fn new(groups: Dim3, block: Dim3, lds: usize, stream: Handle) -> Self {
        Self { groups: groups.0, block: block.0, lds, stream }
    }

    fn launch(self, function: Handle, pointers: In<Address>, cooperative: bool) -> Result {
        let kernel = module::kernel(function)?;
        let arguments = arguments(&kernel, pointers)?;
        self.submit(kernel, arguments, cooperative)
    }

    fn submit(self, kernel: Kernel, arguments: Vec<Argument>, cooperative: bool) -> Result {
        let dispatch = Dispatch { arguments, ..self.dispatch(&kernel)? };
        if cooperative {
            let (groups, grid) = (dispatch.core_grid().workgroup_count(), dispatch.core_grid());
            let most = occupancy::resident_groups(&kernel, grid.workgroup_size() as u32, self.lds)?;
            let too_many = || format!("{groups} blocks are more than the {most} that the device holds at once");
            if groups > most.into() {
                return Err(blame(&kernel, Status::CooperativeLaunchTooLarge, too_many()));
            }
        }
        stream::submit(self.stream, move || match launch(&kernel, &dispatch, cooperative)? {
            Ok(()) => Ok(()),
            Err(Failure::Refused) => Err(Status::LaunchFailure),
            Err(Failure::Stopped(Kind::LdsOverflow)) => Err(Status::InvalidValue),
            Err(Failure::Stopped(kind)) => {
                stream::note_fault(match kind {
                    Kind::OutOfBounds => Status::IllegalAddress,
                    Kind::Deadlock | Kind::StaleSpin | Kind::Limit => Status::LaunchTimeOut,
                    Kind::Trap => Status::Assert,
                    _ => Status::LaunchFailure,
                });
                Ok(())
            }
        })
    }

    fn dispatch(self, kernel: &Kernel) -> Result<Dispatch> {
        let Self { groups, block, lds, .. } = self;
        require(!groups.contains(&0) && !block.contains(&0), Status::InvalidConfiguration)?;
        let invalid = |reason: String| blame(kernel, Status::InvalidConfiguration, reason);
        let (threads, most) = (block.into_iter().fold(1, u32::saturating_mul), kernel.max_workgroup_size());
        if threads > most {
            return Err(invalid(format!("a block of {threads} threads is more than the {most} that it allows")));
        }
        let mut grid = block;
        for (items, groups) in grid.iter_mut().zip(groups) {
            *items = items.checked_mul(groups).ok_or_else(|| invalid("an axis has 2^32 threads or more".into()))?;
        }
        let dimensions = 1 + grid.iter().rposition(|&items| items > 1).unwrap_or(0) as u8;
        let dynamic_lds = lds.try_into().unwrap_or(u32::MAX);
        Ok(Dispatch { grid, block, dimensions, dynamic_lds, ..Dispatch::linear(1, 1, Vec::new()) })
    }
}

fn launch(kernel: &Kernel, dispatch: &Dispatch, cooperative: bool) -> Result<std::result::Result<(), Failure>> {
    let runtime = runtime()?;
    if !cooperative {
        return Ok(runtime.launch(kernel, dispatch));
    }
    let mut dispatch = dispatch.clone();
    let words = dispatch.make_cooperative(&mut runtime.memory()).map_err(|_| Status::OutOfMemory)?;
    let launched = runtime.launch(kernel, &dispatch);
    runtime.memory().free(words);
    Ok(launched)
}

fn blame(kernel: &Kernel, status: Status, reason: String) -> Status {
    refuse(status, Error::new(reason).about(format!("a launch of `{}`", kernel.name())))
}

api! {
    fn __hipPushCallConfiguration(groups: Dim3, block: Dim3, lds: usize, stream: Handle) {
        CONFIGURATIONS.with_borrow_mut(|stack| stack.push(Configuration::new(groups, block, lds, stream)));
        Ok(())
    }

    fn __hipPopCallConfiguration(groups: Out<Dim3>, block: Out<Dim3>, lds: Out<usize>, stream: Out<Handle>) {
        let top = CONFIGURATIONS.with_borrow_mut(|stack| stack.pop()).ok_or(Status::MissingConfiguration)?;
        groups.set(Dim3(top.groups)).and(block.set(Dim3(top.block))).and(lds.set(top.lds)).and(stream.set(top.stream))
    }

    fn hipLaunchKernel | hipLaunchKernel_spt(
        function: Handle, groups: Dim3, block: Dim3, pointers: In<Address>, lds: usize, stream: Handle
    ) {
        Configuration::new(groups, block, lds, stream).launch(function, pointers, false)
    }

    fn hipLaunchCooperativeKernel | hipLaunchCooperativeKernel_spt(
        function: Handle, groups: Dim3, block: Dim3, pointers: In<Address>, lds: u32, stream: Handle
    ) {
        Configuration::new(groups, block, lds as usize, stream).launch(function, pointers, true)
    }

    fn hipExtLaunchKernel(
        function: Handle, groups: Dim3, block: Dim3, pointers: In<Address>, lds: usize, stream: Handle,
        start: Handle, stop: Handle
    ) {
        let record = |event| if event == 0 { Ok(()) } else { stream::record(event, stream) };
        record(start)?;
        Configuration::new(groups, block, lds, stream).launch(function, pointers, false)?;
        record(stop)
    }

    fn hipModuleLaunchKernel(
        function: Handle, x: u32, y: u32, z: u32, block_x: u32, block_y: u32, block_z: u32, lds: u32, stream: Handle,
        pointers: In<Address>, extra: In<Address>
    ) {
        let kernel = module::kernel(function)?;
        let arguments = if extra.is_null() { arguments(&kernel, pointers) } else { packed_arguments(&kernel, extra) }?;
        let (groups, block) = (Dim3([x, y, z]), Dim3([block_x, block_y, block_z]));
        Configuration::new(groups, block, lds as usize, stream).submit(kernel, arguments, false)
    }

    fn hipModuleLaunchCooperativeKernel(
        function: Handle, x: u32, y: u32, z: u32, block_x: u32, block_y: u32, block_z: u32, lds: u32, stream: Handle,
        pointers: In<Address>
    ) {
        let (groups, block) = (Dim3([x, y, z]), Dim3([block_x, block_y, block_z]));
        Configuration::new(groups, block, lds as usize, stream).launch(function, pointers, true)
    }
}
