//! The table through which the loader calls the driver, and the symbols by which it finds that table.

use std::ffi::{c_char, c_void};
use std::sync::LazyLock;

use opencl_sys::cl_egl::*;
use opencl_sys::cl_function_types::*;
use opencl_sys::*;

use super::shim::{Absent, Create, Enqueue, Query, Status};
use super::{Class, FromC, Handle, Ref, Text, release, retain};
use crate::Result;
use crate::api::buffer::Buffer;
use crate::api::context::Context;
use crate::api::device::Device;
use crate::api::kernel::Kernel;
use crate::api::platform::Platform;
use crate::api::program::Program;
use crate::api::queue::Queue;
use crate::api::*;
use crate::schedule::Event;

macro_rules! table {
    ($($slot:ty = $entry:expr;)*) => {
        /// `cl_icd_dispatch`, which `opencl-sys` keeps private.
        #[repr(C)]
        pub struct Table($($slot),*);

        pub static TABLE: LazyLock<Table> = LazyLock::new(|| Table($($entry),*));
    };
}

table! {
    clGetPlatformIDs_t = platform::ids.status();
    clGetPlatformInfo_t = platform::info.query();
    clGetDeviceIDs_t = device::ids.status();
    clGetDeviceInfo_t = device::info.query();
    clCreateContext_t = context::create.create();
    clCreateContextFromType_t = context::create_from_type.create();
    clRetainContext_t = retain::<Context>.status();
    clReleaseContext_t = release::<Context>.status();
    clGetContextInfo_t = context::info.query();
    clCreateCommandQueue_t = queue::create.create();
    clRetainCommandQueue_t = retain::<Queue>.status();
    clReleaseCommandQueue_t = release::<Queue>.status();
    clGetCommandQueueInfo_t = queue::info.query();
    clSetCommandQueueProperty_t = Absent::absent();
    clCreateBuffer_t = buffer::create.create();
    clCreateImage2D_t = Absent::absent();
    clCreateImage3D_t = Absent::absent();
    clRetainMemObject_t = retain::<Buffer>.status();
    clReleaseMemObject_t = release::<Buffer>.status();
    clGetSupportedImageFormats_t = absent::image_formats.status();
    clGetMemObjectInfo_t = buffer::info.query();
    clGetImageInfo_t = absent::memory_info.query();
    clCreateSampler_t = Absent::absent();
    clRetainSampler_t = absent::sampler.status();
    clReleaseSampler_t = absent::sampler.status();
    clGetSamplerInfo_t = absent::sampler_info.query();
    clCreateProgramWithSource_t = program::from_source.create();
    clCreateProgramWithBinary_t = program::from_binary.create();
    clRetainProgram_t = retain::<Program>.status();
    clReleaseProgram_t = release::<Program>.status();
    clBuildProgram_t = build::build.status();
    clUnloadCompiler_t = (|| Ok(())).status();
    clGetProgramInfo_t = program::info.query();
    clGetProgramBuildInfo_t = program::build_info.query();
    clCreateKernel_t = kernel::create.create();
    clCreateKernelsInProgram_t = kernel::create_all.status();
    clRetainKernel_t = retain::<Kernel>.status();
    clReleaseKernel_t = release::<Kernel>.status();
    clSetKernelArg_t = kernel::set_argument.status();
    clGetKernelInfo_t = kernel_info::info.query();
    clGetKernelWorkGroupInfo_t = kernel_info::workgroup.query();
    clWaitForEvents_t = event::wait.status();
    clGetEventInfo_t = event::info.query();
    clRetainEvent_t = retain::<Event>.status();
    clReleaseEvent_t = release::<Event>.status();
    clGetEventProfilingInfo_t = event::profiling_info.query();
    clFlush_t = valid::<Queue>.status();
    clFinish_t = queue::finish.status();
    clEnqueueReadBuffer_t = transfer::read.enqueue();
    clEnqueueWriteBuffer_t = transfer::write.enqueue();
    clEnqueueCopyBuffer_t = transfer::copy.enqueue();
    clEnqueueReadImage_t = Absent::absent();
    clEnqueueWriteImage_t = Absent::absent();
    clEnqueueCopyImage_t = Absent::absent();
    clEnqueueCopyImageToBuffer_t = Absent::absent();
    clEnqueueCopyBufferToImage_t = Absent::absent();
    clEnqueueMapBuffer_t = transfer::map.create();
    clEnqueueMapImage_t = Absent::absent();
    clEnqueueUnmapMemObject_t = transfer::unmap.enqueue();
    clEnqueueNDRangeKernel_t = launch::range.enqueue();
    clEnqueueTask_t = launch::task.enqueue();
    clEnqueueNativeKernel_t = Absent::absent();
    clEnqueueMarker_t = queue::plain_marker.status();
    clEnqueueWaitForEvents_t = queue::wait_for_events.status();
    clEnqueueBarrier_t = queue::plain_barrier.status();
    clGetExtensionFunctionAddress_t = Some(clGetExtensionFunctionAddress);
    clCreateFromGLBuffer_t = Absent::absent();
    clCreateFromGLTexture2D_t = Absent::absent();
    clCreateFromGLTexture3D_t = Absent::absent();
    clCreateFromGLRenderbuffer_t = Absent::absent();
    clGetGLObjectInfo_t = Absent::absent();
    clGetGLTextureInfo_t = Absent::absent();
    clEnqueueAcquireGLObjects_t = Absent::absent();
    clEnqueueReleaseGLObjects_t = Absent::absent();
    clGetGLContextInfoKHR_t = Absent::absent();
    // Direct3D 10, which no loader dispatches outside Windows.
    [usize; 6] = [0; 6];
    clSetEventCallback_t = event::set_callback.status();
    clCreateSubBuffer_t = buffer::create_part.create();
    clSetMemObjectDestructorCallback_t = buffer::on_destruction.status();
    clCreateUserEvent_t = event::create.create();
    clSetUserEventStatus_t = event::set_status.status();
    clEnqueueReadBufferRect_t = rectangle::read.enqueue();
    clEnqueueWriteBufferRect_t = rectangle::write.enqueue();
    clEnqueueCopyBufferRect_t = rectangle::copy.enqueue();
    clCreateSubDevicesEXT_t = Absent::absent();
    clRetainDeviceEXT_t = valid::<Device>.status();
    clReleaseDeviceEXT_t = valid::<Device>.status();
    clCreateEventFromGLsyncKHR_t = Absent::absent();
    clCreateSubDevices_t = absent::sub_devices.status();
    clRetainDevice_t = valid::<Device>.status();
    clReleaseDevice_t = valid::<Device>.status();
    clCreateImage_t = Absent::absent();
    clCreateProgramWithBuiltInKernels_t = absent::built_in_kernels.create();
    clCompileProgram_t = build::compile.status();
    clLinkProgram_t = build::link.create();
    clUnloadPlatformCompiler_t = valid::<Platform>.status();
    clGetKernelArgInfo_t = kernel_info::argument.query();
    clEnqueueFillBuffer_t = transfer::fill.enqueue();
    clEnqueueFillImage_t = Absent::absent();
    clEnqueueMigrateMemObjects_t = transfer::migrate.enqueue();
    clEnqueueMarkerWithWaitList_t = queue::marker.enqueue();
    clEnqueueBarrierWithWaitList_t = queue::barrier.enqueue();
    clGetExtensionFunctionAddressForPlatform_t = Some(extension_function_for_platform);
    clCreateFromGLTexture_t = Absent::absent();
    // Direct3D 11 and DirectX 9, which no loader dispatches outside Windows.
    [usize; 10] = [0; 10];
    clCreateFromEGLImageKHR_t = Absent::absent();
    clEnqueueAcquireEGLObjectsKHR_t = Absent::absent();
    clEnqueueReleaseEGLObjectsKHR_t = Absent::absent();
    clCreateEventFromEGLSyncKHR_t = Absent::absent();
    clCreateCommandQueueWithProperties_t = queue::create_with_properties.create();
    clCreatePipe_t = Absent::absent();
    clGetPipeInfo_t = absent::memory_info.query();
    clSVMAlloc_t = Some(svm_alloc);
    clSVMFree_t = Some(svm_free);
    clEnqueueSVMFree_t = Absent::absent();
    clEnqueueSVMMemcpy_t = Absent::absent();
    clEnqueueSVMMemFill_t = Absent::absent();
    clEnqueueSVMMap_t = Absent::absent();
    clEnqueueSVMUnmap_t = Absent::absent();
    clCreateSamplerWithProperties_t = Absent::absent();
    clSetKernelArgSVMPointer_t = Absent::absent();
    clSetKernelExecInfo_t = Absent::absent();
    clGetKernelSubGroupInfoKHR_t = kernel_info::sub_group.query();
    clCloneKernel_t = kernel::duplicate.create();
    clCreateProgramWithIL_t = Absent::absent();
    clEnqueueSVMMigrateMem_t = Absent::absent();
    clGetDeviceAndHostTimer_t = device::both_timers.status();
    clGetHostTimer_t = device::host_timer.status();
    clGetKernelSubGroupInfo_t = kernel_info::sub_group.query();
    clSetDefaultDeviceCommandQueue_t = Absent::absent();
    clSetProgramReleaseCallback_t = Absent::absent();
    clSetProgramSpecializationConstant_t = Absent::absent();
    clCreateBufferWithProperties_t = buffer::create_with_properties.create();
    clCreateImageWithProperties_t = Absent::absent();
    clSetContextDestructorCallback_t = context::on_destruction.status();
}

/// All that there is to do, for a call that has no effect here.
fn valid<T: Class>(_: Ref<T>) -> Result {
    Ok(())
}

extern "C" fn svm_alloc(_: cl_context, _: cl_svm_mem_flags, _: usize, _: cl_uint) -> *mut c_void {
    Handle::NULL.to_c()
}

extern "C" fn svm_free(_: cl_context, _: *mut c_void) {}

/// The one symbol that every loader looks up.
///
/// # Safety
/// `name` must be null or end in a NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetExtensionFunctionAddress(name: *const c_char) -> *mut c_void {
    // SAFETY: passed on to the caller.
    unsafe { extension_function_for_platform(Handle::NULL.to_c(), name) }
}

unsafe extern "C" fn extension_function_for_platform(_: cl_platform_id, name: *const c_char) -> *mut c_void {
    // SAFETY: this is the program's argument.
    let name = unsafe { Text::from_c(name) }.ok().and_then(Text::string).unwrap_or_default();
    let sub_group_info: clGetKernelSubGroupInfo_t = kernel_info::sub_group.query();
    let function = match name.as_str() {
        "clIcdGetPlatformIDsKHR" => TABLE.0.map(|function| function as *mut c_void),
        // Loaders ask for this before they have a platform, and so a table.
        "clGetPlatformInfo" => TABLE.1.map(|function| function as *mut c_void),
        "clGetKernelSubGroupInfoKHR" => sub_group_info.map(|function| function as *mut c_void),
        _ => None,
    };
    function.unwrap_or(Handle::NULL.to_c())
}
