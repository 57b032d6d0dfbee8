//! Kernel objects and their arguments.

use std::ffi::c_void;
use std::sync::{Arc, Mutex, Weak};

use opencl_sys::*;
use wavetank::runtime::{self, lock};
use wavetank::sim::Argument;
use wavetank_frontend::{Parameter, ParameterKind};

use super::buffer::Buffer;
use super::program::Program;
use crate::ffi::{Class, Handle, In, Object, Out, Ref, Text};
use crate::{Result, require};

pub struct Kernel {
    pub code: runtime::Kernel,
    pub program: Ref<Program>,
    /// `None` until it is set.
    pub arguments: Mutex<Vec<Option<Given>>>,
}

impl Class for Kernel {
    const INVALID: cl_int = CL_INVALID_KERNEL;
}

/// An argument that has been set.
#[derive(Clone)]
pub struct Given {
    pub value: Argument,
    /// Being an argument does not keep a buffer alive. A kernel that uses a released one gets a finding.
    pub buffer: Weak<Object<Buffer>>,
}

impl Kernel {
    fn new(program: &Ref<Program>, code: runtime::Kernel) -> Ref<Self> {
        let arguments = vec![None; code.signature().parameters.len()].into();
        Object::new(Self { code, program: program.clone(), arguments })
    }

    pub fn parameter(&self, index: cl_uint) -> Result<&Parameter> {
        self.code.signature().parameters.get(index as usize).ok_or(CL_INVALID_ARG_INDEX)
    }

    /// The LDS of its variables, and of the arguments that are set.
    pub fn local_bytes(&self) -> u64 {
        let arguments = lock(&self.arguments);
        let sizes = arguments.iter().flatten().map(|given| match given.value {
            Argument::Local(bytes) => bytes,
            Argument::Value(_) => 0,
        });
        sizes.chain([self.code.static_lds()]).map(u64::from).sum()
    }
}

pub fn create(program: Ref<Program>, name: Text) -> Result<Ref<Kernel>> {
    let code = program.module()?.kernel(&name.string().ok_or(CL_INVALID_VALUE)?);
    Ok(Kernel::new(&program, code.ok_or(CL_INVALID_KERNEL_NAME)?))
}

pub fn create_all(program: Ref<Program>, room: cl_uint, kernels: Out<cl_kernel>, count: Out<cl_uint>) -> Result {
    let all: Vec<_> = program.module()?.kernels().collect();
    require(kernels.is_null() || room as usize >= all.len(), CL_INVALID_VALUE)?;
    count.set(all.len() as cl_uint);
    if !kernels.is_null() {
        kernels.write(&Vec::from_iter(all.into_iter().map(|code| Kernel::new(&program, code).give().to_c())));
    }
    Ok(())
}

pub fn duplicate(kernel: Ref<Kernel>) -> Result<Ref<Kernel>> {
    let copy = Kernel::new(&kernel.program, kernel.code.clone());
    lock(&copy.arguments).clone_from(&lock(&kernel.arguments));
    Ok(copy)
}

pub fn set_argument(kernel: Ref<Kernel>, index: cl_uint, size: usize, value: In<c_void>) -> Result {
    let (parameter, value) = (kernel.parameter(index)?, value.cast::<u8>());
    let plain = |value| Given { value, buffer: Weak::new() };
    let is_a = |kind| parameter.source_type.as_ref().is_some_and(|name| name.starts_with(kind) && !name.ends_with('*'));
    let given = match parameter.kind {
        ParameterKind::Local { .. } => {
            require(value.is_null(), CL_INVALID_ARG_VALUE)?;
            require(size > 0, CL_INVALID_ARG_SIZE)?;
            plain(Argument::Local(size.try_into().unwrap_or(u32::MAX)))
        }
        ParameterKind::Value => {
            require(!value.is_null(), CL_INVALID_ARG_VALUE)?;
            require(size == parameter.size as usize, CL_INVALID_ARG_SIZE)?;
            plain(Argument::Value(value.read(size).unwrap_or_default()))
        }
        ParameterKind::Buffer => {
            require(size == size_of::<cl_mem>(), CL_INVALID_ARG_SIZE)?;
            // Such objects cannot be made, so no handle is one.
            require(!is_a("sampler_t"), CL_INVALID_SAMPLER).and(require(!is_a("image"), CL_INVALID_MEM_OBJECT))?;
            let handle = value.cast::<Handle>().read(1).map(|read| read[0]).filter(|&handle| handle != Handle::NULL);
            let buffer = handle.map(Handle::object::<Buffer>).transpose()?;
            let address = buffer.as_ref().map_or(0, |buffer| buffer.address);
            let buffer = buffer.as_ref().map(Arc::downgrade).unwrap_or_default();
            Given { value: Argument::Value(address.to_le_bytes().into()), buffer }
        }
    };
    lock(&kernel.arguments)[index as usize] = Some(given);
    Ok(())
}
