//! The one device, which answers from its config.

use std::sync::LazyLock;

use opencl_sys::*;

use super::platform::{self, NUMERIC_VERSION, PLATFORM, PROFILE, VERSION};
use super::queue;
use crate::ffi::{Class, Handle, In, Info, Object, Out, Ref};
use crate::schedule::now;
use crate::{Result, require, runtime};

/// What clang compiles a kernel for unless it has a `reqd_work_group_size`, and so what AMD's driver reports.
pub const USUAL_MAX_WORKGROUP_SIZE: u32 = 256;
/// What a sub-buffer's origin must be a multiple of: the size of `long16`.
pub const BASE_ALIGN: usize = 128;
const AMD_VENDOR_ID: u32 = 0x1002;

const EXTENSIONS: [&str; 10] = [
    "cl_khr_byte_addressable_store",
    "cl_khr_fp16",
    "cl_khr_fp64",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_int64_base_atomics",
    "cl_khr_int64_extended_atomics",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
    "cl_khr_subgroups",
];

const FEATURES: [&str; 10] = [
    "__opencl_c_atomic_order_acq_rel",
    "__opencl_c_atomic_order_seq_cst",
    "__opencl_c_atomic_scope_all_devices",
    "__opencl_c_atomic_scope_device",
    "__opencl_c_fp64",
    "__opencl_c_generic_address_space",
    "__opencl_c_int64",
    "__opencl_c_program_scope_global_variables",
    "__opencl_c_subgroups",
    "__opencl_c_work_group_collective_functions",
];

const FLOATS: cl_device_fp_config =
    CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;

const ATOMICS: cl_device_atomic_capabilities = CL_DEVICE_ATOMIC_ORDER_RELAXED
    | CL_DEVICE_ATOMIC_ORDER_ACQ_REL
    | CL_DEVICE_ATOMIC_ORDER_SEQ_CST
    | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP
    | CL_DEVICE_ATOMIC_SCOPE_DEVICE
    | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;

pub static DEVICE: LazyLock<Ref<Device>> = LazyLock::new(|| Object::new(Device));

pub struct Device;

impl Class for Device {
    const INVALID: cl_int = CL_INVALID_DEVICE;
}

pub fn ids(platform: Handle, kind: cl_device_type, room: u32, devices: Out<cl_device_id>, count: Out<u32>) -> Result {
    platform::check(platform)?;
    platform::list(of_type(kind), room, devices, count)
}

pub fn of_type(kind: cl_device_type) -> Result<Handle> {
    let known = 1..CL_DEVICE_TYPE_CUSTOM << 1;
    require(kind == CL_DEVICE_TYPE_ALL || known.contains(&kind), CL_INVALID_DEVICE_TYPE)?;
    require(kind & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_DEFAULT) != 0, CL_DEVICE_NOT_FOUND).map(|()| DEVICE.handle())
}

/// Checks a list of devices, which may be empty.
pub fn check_list(count: cl_uint, devices: In<cl_device_id>) -> Result {
    devices.objects::<Device>(count).map(drop)
}

/// Null stands for the only device.
pub fn check(device: Handle) -> Result {
    require(device == Handle::NULL || device == DEVICE.handle(), CL_INVALID_DEVICE)
}

pub fn host_timer(_: Ref<Device>, time: Out<cl_ulong>) -> Result {
    require(!time.is_null(), CL_INVALID_VALUE).map(|()| time.set(now()))
}

pub fn both_timers(_: Ref<Device>, device_time: Out<cl_ulong>, host_time: Out<cl_ulong>) -> Result {
    require(!device_time.is_null() && !host_time.is_null(), CL_INVALID_VALUE)?;
    let time = now();
    [device_time, host_time].into_iter().for_each(|out| out.set(time));
    Ok(())
}

/// The size of the largest buffer.
pub fn max_allocation() -> Result<u64> {
    Ok(runtime()?.device().config().memory.bytes() / 2)
}

pub fn info(_: Ref<Device>, name: cl_device_info) -> Result<Info> {
    configured(name)?.or_else(|| fixed(name)).or_else(|| absent(name)).ok_or(CL_INVALID_VALUE)
}

fn configured(name: cl_device_info) -> Result<Option<Info>> {
    let device = runtime()?.device();
    let (config, mode) = (device.config(), device.default_mode());
    let (shape, lanes) = (device.shape(mode), mode.wave_size.lanes());
    let workgroup = shape.max_workgroup_size.min(USUAL_MAX_WORKGROUP_SIZE);
    let nearest = device.caches().next().map(|(_, cache)| cache);
    Ok(Some(match name {
        CL_DEVICE_NAME => Info::text(device.processor()),
        CL_DEVICE_BOARD_NAME_AMD => Info::text(&config.description),
        CL_DEVICE_MAX_COMPUTE_UNITS => Info::of(shape.units),
        CL_DEVICE_MAX_CLOCK_FREQUENCY => Info::of(config.clock_mhz),
        CL_DEVICE_MAX_WORK_GROUP_SIZE | CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_AMD => Info::of(workgroup as usize),
        CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD => Info::of(shape.max_workgroup_size as usize),
        CL_DEVICE_MAX_WORK_ITEM_SIZES => Info::of([shape.max_workgroup_size as usize; 3]),
        CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => Info::of(lanes as usize),
        CL_DEVICE_WAVEFRONT_WIDTH_AMD => Info::of(lanes),
        CL_DEVICE_MAX_NUM_SUB_GROUPS => Info::of(workgroup.div_ceil(lanes)),
        CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD => Info::of(config.compute_unit.simds),
        CL_DEVICE_LOCAL_MEM_SIZE => Info::of(u64::from(shape.lds_per_workgroup)),
        CL_DEVICE_LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD => Info::of(shape.lds_per_unit),
        CL_DEVICE_LOCAL_MEM_BANKS_AMD => Info::of(config.lds.banks),
        CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE => Info::of(nearest.map_or(0, |cache| cache.line.bytes())),
        CL_DEVICE_GLOBAL_MEM_CACHE_SIZE => Info::of(nearest.map_or(0, |cache| u64::from(cache.size.bytes()))),
        CL_DEVICE_GLOBAL_MEM_SIZE => Info::of(config.memory.bytes()),
        CL_DEVICE_MAX_MEM_ALLOC_SIZE | CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE => Info::of(max_allocation()?),
        CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE | CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE => {
            Info::of(max_allocation()? as usize)
        }
        _ => return Ok(None),
    }))
}

/// What is the same on every device.
fn fixed(name: cl_device_info) -> Option<Info> {
    Some(match name {
        CL_DEVICE_TYPE => Info::of(CL_DEVICE_TYPE_GPU),
        CL_DEVICE_PLATFORM => Info::of(PLATFORM.handle()),
        CL_DEVICE_VENDOR => Info::text("Advanced Micro Devices, Inc."),
        CL_DEVICE_VENDOR_ID => Info::of(AMD_VENDOR_ID),
        CL_DEVICE_PROFILE => Info::text(PROFILE),
        CL_DEVICE_VERSION => Info::text(VERSION),
        CL_DEVICE_NUMERIC_VERSION => Info::of(NUMERIC_VERSION),
        CL_DRIVER_VERSION => Info::text(env!("CARGO_PKG_VERSION")),
        CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED => Info::text("v0000-01-01-00"),
        // To list 2.0 would promise pipes and device-side enqueue, but `-cl-std=CL2.0` is taken.
        CL_DEVICE_OPENCL_C_VERSION => Info::text("OpenCL C 1.2 "),
        CL_DEVICE_OPENCL_C_ALL_VERSIONS => Info::versions(
            [(1, 0), (1, 1), (1, 2), (3, 0)].map(|(major, minor)| ("OpenCL C", make_version(major, minor, 0))),
        ),
        CL_DEVICE_OPENCL_C_FEATURES => Info::versions(FEATURES.map(|feature| (feature, NUMERIC_VERSION))),
        CL_DEVICE_EXTENSIONS => Info::text(EXTENSIONS.join(" ")),
        CL_DEVICE_EXTENSIONS_WITH_VERSION => Info::versions(EXTENSIONS.map(|name| (name, make_version(1, 0, 0)))),
        CL_DEVICE_AVAILABLE
        | CL_DEVICE_COMPILER_AVAILABLE
        | CL_DEVICE_LINKER_AVAILABLE
        | CL_DEVICE_ENDIAN_LITTLE
        | CL_DEVICE_PREFERRED_INTEROP_USER_SYNC
        | CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT
        | CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT
        | CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT
        | CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS => Info::flag(true),
        CL_DEVICE_ERROR_CORRECTION_SUPPORT | CL_DEVICE_HOST_UNIFIED_MEMORY => Info::flag(false),
        CL_DEVICE_REFERENCE_COUNT => Info::of(1_u32),
        CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS => Info::of(3_u32),
        CL_DEVICE_ADDRESS_BITS => Info::of(64_u32),
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR | CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR => Info::of(4_u32),
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT | CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT => Info::of(2_u32),
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT..=CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE
        | CL_DEVICE_NATIVE_VECTOR_WIDTH_INT..=CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF
        | CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF => Info::of(1_u32),
        CL_DEVICE_SINGLE_FP_CONFIG => Info::of(FLOATS | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT),
        CL_DEVICE_DOUBLE_FP_CONFIG | CL_DEVICE_HALF_FP_CONFIG => Info::of(FLOATS),
        CL_DEVICE_MAX_PARAMETER_SIZE => Info::of(4096_usize),
        CL_DEVICE_MAX_CONSTANT_ARGS => Info::of(512_u32),
        CL_DEVICE_MEM_BASE_ADDR_ALIGN => Info::of(8 * BASE_ALIGN as u32),
        CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE => Info::of(BASE_ALIGN as u32),
        CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT..=CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT => Info::of(0_u32),
        CL_DEVICE_GLOBAL_MEM_CACHE_TYPE => Info::of(CL_READ_WRITE_CACHE),
        CL_DEVICE_LOCAL_MEM_TYPE => Info::of(CL_LOCAL),
        CL_DEVICE_PROFILING_TIMER_RESOLUTION => Info::of(1_usize),
        CL_DEVICE_PRINTF_BUFFER_SIZE => Info::of(1_usize << 20),
        CL_DEVICE_EXECUTION_CAPABILITIES => Info::of(CL_EXEC_KERNEL),
        CL_DEVICE_QUEUE_ON_HOST_PROPERTIES => Info::of(queue::PROPERTIES),
        CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES => Info::of(ATOMICS),
        CL_DEVICE_ATOMIC_FENCE_CAPABILITIES => Info::of(ATOMICS | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM),
        _ => return None,
    })
}

/// Images, pipes, shared virtual memory, device-side enqueue, intermediate languages and partitions.
fn absent(name: cl_device_info) -> Option<Info> {
    Some(match name {
        CL_DEVICE_IMAGE_SUPPORT | CL_DEVICE_PIPE_SUPPORT => Info::flag(false),
        CL_DEVICE_MAX_READ_IMAGE_ARGS
        | CL_DEVICE_MAX_WRITE_IMAGE_ARGS
        | CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS
        | CL_DEVICE_MAX_SAMPLERS
        | CL_DEVICE_IMAGE_PITCH_ALIGNMENT
        | CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT
        | CL_DEVICE_MAX_PIPE_ARGS..=CL_DEVICE_PIPE_MAX_PACKET_SIZE
        | CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE..=CL_DEVICE_MAX_ON_DEVICE_EVENTS
        | CL_DEVICE_PARTITION_MAX_SUB_DEVICES => Info::of(0_u32),
        CL_DEVICE_IMAGE2D_MAX_WIDTH..=CL_DEVICE_IMAGE3D_MAX_DEPTH
        | CL_DEVICE_IMAGE_MAX_BUFFER_SIZE
        | CL_DEVICE_IMAGE_MAX_ARRAY_SIZE
        | CL_DEVICE_PARTITION_PROPERTIES
        | CL_DEVICE_PARTITION_TYPE
        | CL_DEVICE_PARENT_DEVICE => Info::of(0_usize),
        CL_DEVICE_SVM_CAPABILITIES
        | CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES
        | CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES
        | CL_DEVICE_PARTITION_AFFINITY_DOMAIN => Info::of(0_u64),
        CL_DEVICE_IL_VERSION | CL_DEVICE_BUILT_IN_KERNELS => Info::text(""),
        CL_DEVICE_ILS_WITH_VERSION | CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION => Info::empty(),
        _ => return None,
    })
}
