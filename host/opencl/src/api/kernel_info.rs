//! What a program can ask about a kernel.

use std::ffi::c_void;

use opencl_sys::*;
use wavetank::runtime::lock;
use wavetank_frontend::ir::{AddressSpace, Type};

use super::device;
use super::kernel::Kernel;
use crate::ffi::{Handle, In, Info, Ref};
use crate::{Result, require, runtime};

pub fn info(kernel: Ref<Kernel>, name: cl_kernel_info) -> Result<Info> {
    let function = kernel.code.function();
    Ok(match name {
        CL_KERNEL_FUNCTION_NAME => Info::text(&function.name),
        CL_KERNEL_NUM_ARGS => Info::of(function.params.len() as cl_uint),
        CL_KERNEL_REFERENCE_COUNT => Info::of(kernel.reference_count()),
        CL_KERNEL_CONTEXT => Info::of(kernel.program.context.handle()),
        CL_KERNEL_PROGRAM => Info::of(kernel.program.handle()),
        CL_KERNEL_ATTRIBUTES => {
            let spelled = |name, sizes: Option<[u32; 3]>| sizes.map(|[x, y, z]| format!("{name}({x},{y},{z})"));
            let required = spelled("reqd_work_group_size", function.required_workgroup_size);
            let hinted = spelled("work_group_size_hint", function.workgroup_size_hint);
            Info::text(Vec::from_iter(required.into_iter().chain(hinted)).join(" "))
        }
        _ => return Err(CL_INVALID_VALUE),
    })
}

pub fn argument(kernel: Ref<Kernel>, index: cl_uint, name: cl_kernel_arg_info) -> Result<Info> {
    let parameter = kernel.parameter(index)?;
    let declared = &kernel.code.function().params[index as usize];
    let was_kept = lock(&kernel.program.state).options.contains("-cl-kernel-arg-info");
    require(was_kept || kernel.program.source().is_none(), CL_KERNEL_ARG_INFO_NOT_AVAILABLE)?;
    let known = |text: &Option<String>| text.as_ref().map(Info::text).ok_or(CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
    Ok(match name {
        CL_KERNEL_ARG_NAME => known(&declared.name)?,
        CL_KERNEL_ARG_TYPE_NAME => known(&declared.declared_type)?,
        CL_KERNEL_ARG_ACCESS_QUALIFIER => Info::of(CL_KERNEL_ARG_ACCESS_NONE),
        CL_KERNEL_ARG_ADDRESS_QUALIFIER => Info::of(match kernel.code.module().ir().types[parameter.ty] {
            Type::Pointer(AddressSpace::LDS) => CL_KERNEL_ARG_ADDRESS_LOCAL,
            Type::Pointer(AddressSpace::CONSTANT) => CL_KERNEL_ARG_ADDRESS_CONSTANT,
            Type::Pointer(_) => CL_KERNEL_ARG_ADDRESS_GLOBAL,
            _ => CL_KERNEL_ARG_ADDRESS_PRIVATE,
        }),
        CL_KERNEL_ARG_TYPE_QUALIFIER => {
            let bits = declared.qualifiers.iter().flat_map(|words| words.split(' ')).map(|word| match word {
                "const" => CL_KERNEL_ARG_TYPE_CONST,
                "restrict" => CL_KERNEL_ARG_TYPE_RESTRICT,
                "volatile" => CL_KERNEL_ARG_TYPE_VOLATILE,
                _ => CL_KERNEL_ARG_TYPE_NONE,
            });
            // The constants are narrower in `opencl-sys` than the specification's bit field.
            Info::of(bits.fold(0, |all, bit| all | cl_bitfield::from(bit)))
        }
        _ => return Err(CL_INVALID_VALUE),
    })
}

pub fn workgroup(kernel: Ref<Kernel>, device: Handle, name: cl_kernel_work_group_info) -> Result<Info> {
    device::check(device)?;
    Ok(match name {
        CL_KERNEL_WORK_GROUP_SIZE => Info::of(kernel.code.max_workgroup_size() as usize),
        CL_KERNEL_COMPILE_WORK_GROUP_SIZE => {
            Info::of(kernel.code.function().required_workgroup_size.unwrap_or_default().map(|size| size as usize))
        }
        CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => Info::of(lanes(&kernel)?),
        CL_KERNEL_LOCAL_MEM_SIZE => Info::of(kernel.local_bytes()),
        CL_KERNEL_PRIVATE_MEM_SIZE => {
            Info::of(kernel.code.program().map_or(0, |program| u64::from(program.kernel().needs.private_bytes)))
        }
        _ => return Err(CL_INVALID_VALUE),
    })
}

/// A sub-group is a wave.
pub fn sub_group(kernel: Ref<Kernel>, device: Handle, name: cl_uint, size: usize, input: In<c_void>) -> Result<Info> {
    device::check(device)?;
    let (lanes, most) = (lanes(&kernel)?, kernel.code.max_workgroup_size() as usize);
    let product = |most_factors: usize| {
        let count = size / size_of::<usize>();
        require((1..=most_factors).contains(&count) && size.is_multiple_of(size_of::<usize>()), CL_INVALID_VALUE)?;
        Ok::<_, cl_int>(input.cast().read(count).ok_or(CL_INVALID_VALUE)?.into_iter().fold(1, usize::saturating_mul))
    };
    Ok(match name {
        CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE => Info::of(product(3)?.min(lanes)),
        CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE => Info::of(product(3)?.div_ceil(lanes)),
        CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT => {
            let items = product(1)?.saturating_mul(lanes);
            Info::Sizes(if (1..=most).contains(&items) { [items, 1, 1] } else { [0; 3] })
        }
        CL_KERNEL_MAX_NUM_SUB_GROUPS => Info::of(most.div_ceil(lanes)),
        CL_KERNEL_COMPILE_NUM_SUB_GROUPS => Info::of(0_usize),
        _ => return Err(CL_INVALID_VALUE),
    })
}

fn lanes(kernel: &Kernel) -> Result<usize> {
    let mode = runtime()?.device().mode(kernel.code.function()).map_err(|_| CL_INVALID_KERNEL)?;
    Ok(mode.wave_size.lanes() as usize)
}
