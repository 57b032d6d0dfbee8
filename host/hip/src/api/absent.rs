//! The rest of HIP. A program that names these still links, and a call fails with its name.

use std::ffi::c_char;

use wavetank::Error;

use crate::ffi::{api, export};
use crate::{Status, refuse};

fn missing(name: &str) -> Status {
    refuse(Status::NotSupported, Error::new(format!("wavetank does not implement `{name}`")))
}

macro_rules! absent {
    ($($name:ident)*) => {
        api! {$(fn $name() { Err(missing(stringify!($name))) })*}
    };
}

macro_rules! absent_texts {
    ($($name:ident)*) => {
        export! {$(fn $name() -> *const c_char {
            missing(stringify!($name));
            c"not implemented".as_ptr()
        })*}
    };
}

/// `hipChannelFormatDesc`.
#[repr(C)]
struct Channels([i32; 5]);

export! {
    // The constructors of a program's textures call this, whether or not they are used.
    fn hipCreateChannelDesc(x: i32, y: i32, z: i32, w: i32, kind: i32) -> Channels {
        Channels([x, y, z, w, kind])
    }
}

absent_texts! { hipApiName hipGetCmdName hipKernelNameRef hipKernelNameRefByPtr hiprtcGetErrorString }

absent! {
    hipArray3DCreate hipArray3DGetDescriptor hipArrayCreate hipArrayDestroy hipArrayGetDescriptor hipArrayGetInfo
    hipBindTexture hipBindTexture2D hipBindTextureToArray hipBindTextureToMipmappedArray hipConfigureCall
    hipCreateSurfaceObject hipCreateTextureObject hipCtxDisablePeerAccess hipCtxEnablePeerAccess hipCtxGetApiVersion
    hipCtxGetCacheConfig hipCtxGetFlags hipCtxGetSharedMemConfig hipCtxSetCacheConfig hipCtxSetSharedMemConfig
    hipDestroyExternalMemory hipDestroyExternalSemaphore hipDestroySurfaceObject hipDestroyTextureObject
    hipDeviceGetByPCIBusId hipDeviceGetDefaultMemPool hipDeviceGetGraphMemAttribute hipDeviceGetMemPool
    hipDeviceGetP2PAttribute hipDeviceGetTexture1DLinearMaxWidth hipDeviceGetUuid hipDeviceGraphMemTrim
    hipDevicePrimaryCtxGetState hipDevicePrimaryCtxReset hipDevicePrimaryCtxSetFlags hipDeviceSetGraphMemAttribute
    hipDeviceSetMemPool hipDrvGraphAddMemFreeNode hipDrvGraphAddMemcpyNode hipDrvGraphAddMemsetNode
    hipDrvGraphExecMemcpyNodeSetParams hipDrvGraphExecMemsetNodeSetParams hipDrvGraphMemcpyNodeGetParams
    hipDrvGraphMemcpyNodeSetParams hipDrvLaunchKernelEx hipDrvMemcpy2DUnaligned hipDrvMemcpy3D hipDrvMemcpy3DAsync
    hipDrvPointerGetAttributes hipExtGetLinkTypeAndHopCount hipExtLaunchMultiKernelMultiDevice hipExtModuleLaunchKernel
    hipExtStreamGetCUMask hipExternalMemoryGetMappedBuffer hipExternalMemoryGetMappedMipmappedArray hipFreeArray
    hipFreeMipmappedArray hipGLGetDevices hipGetChannelDesc hipGetDriverEntryPoint hipGetDriverEntryPoint_spt
    hipGetMipmappedArrayLevel hipGetProcAddress hipGetTextureAlignmentOffset hipGetTextureObjectResourceDesc
    hipGetTextureObjectResourceViewDesc hipGetTextureObjectTextureDesc hipGetTextureReference hipGraphAddBatchMemOpNode
    hipGraphAddChildGraphNode hipGraphAddDependencies hipGraphAddEmptyNode hipGraphAddEventRecordNode
    hipGraphAddEventWaitNode hipGraphAddExternalSemaphoresSignalNode hipGraphAddExternalSemaphoresWaitNode
    hipGraphAddHostNode hipGraphAddKernelNode hipGraphAddMemAllocNode hipGraphAddMemFreeNode hipGraphAddMemcpyNode
    hipGraphAddMemcpyNode1D hipGraphAddMemcpyNodeFromSymbol hipGraphAddMemcpyNodeToSymbol hipGraphAddMemsetNode
    hipGraphAddNode hipGraphBatchMemOpNodeGetParams hipGraphBatchMemOpNodeSetParams hipGraphChildGraphNodeGetGraph
    hipGraphClone hipGraphCreate hipGraphDebugDotPrint hipGraphDestroyNode hipGraphEventRecordNodeGetEvent
    hipGraphEventRecordNodeSetEvent hipGraphEventWaitNodeGetEvent hipGraphEventWaitNodeSetEvent
    hipGraphExecBatchMemOpNodeSetParams hipGraphExecChildGraphNodeSetParams hipGraphExecEventRecordNodeSetEvent
    hipGraphExecEventWaitNodeSetEvent hipGraphExecExternalSemaphoresSignalNodeSetParams
    hipGraphExecExternalSemaphoresWaitNodeSetParams hipGraphExecGetFlags hipGraphExecHostNodeSetParams
    hipGraphExecKernelNodeSetParams hipGraphExecMemcpyNodeSetParams hipGraphExecMemcpyNodeSetParams1D
    hipGraphExecMemcpyNodeSetParamsFromSymbol hipGraphExecMemcpyNodeSetParamsToSymbol hipGraphExecMemsetNodeSetParams
    hipGraphExecNodeSetParams hipGraphExecUpdate hipGraphExternalSemaphoresSignalNodeGetParams
    hipGraphExternalSemaphoresSignalNodeSetParams hipGraphExternalSemaphoresWaitNodeGetParams
    hipGraphExternalSemaphoresWaitNodeSetParams hipGraphGetEdges hipGraphGetNodes hipGraphGetRootNodes
    hipGraphHostNodeGetParams hipGraphHostNodeSetParams hipGraphInstantiateWithParams hipGraphKernelNodeCopyAttributes
    hipGraphKernelNodeGetAttribute hipGraphKernelNodeGetParams hipGraphKernelNodeSetAttribute
    hipGraphKernelNodeSetParams hipGraphMemAllocNodeGetParams hipGraphMemFreeNodeGetParams hipGraphMemcpyNodeGetParams
    hipGraphMemcpyNodeSetParams hipGraphMemcpyNodeSetParams1D hipGraphMemcpyNodeSetParamsFromSymbol
    hipGraphMemcpyNodeSetParamsToSymbol hipGraphMemsetNodeGetParams hipGraphMemsetNodeSetParams hipGraphNodeFindInClone
    hipGraphNodeGetDependencies hipGraphNodeGetDependentNodes hipGraphNodeGetEnabled hipGraphNodeGetType
    hipGraphNodeSetEnabled hipGraphNodeSetParams hipGraphReleaseUserObject hipGraphRemoveDependencies
    hipGraphRetainUserObject hipGraphicsGLRegisterBuffer hipGraphicsGLRegisterImage hipGraphicsMapResources
    hipGraphicsResourceGetMappedPointer hipGraphicsSubResourceGetMappedArray hipGraphicsUnmapResources
    hipGraphicsUnregisterResource hipHccModuleLaunchKernel hipImportExternalMemory hipImportExternalSemaphore
    hipIpcCloseMemHandle hipIpcGetEventHandle hipIpcGetMemHandle hipIpcOpenEventHandle hipIpcOpenMemHandle
    hipLaunchByPtr hipLaunchCooperativeKernelMultiDevice hipLaunchKernelExC hipLibraryGetKernel hipLibraryGetKernelCount
    hipLibraryLoadData hipLibraryLoadFromFile hipLibraryUnload hipLinkAddData hipLinkAddFile hipLinkComplete
    hipLinkCreate hipLinkDestroy hipMalloc3DArray hipMallocArray hipMallocFromPoolAsync hipMallocMipmappedArray
    hipMemAddressFree hipMemAddressReserve hipMemAdvise_v2 hipMemCreate hipMemExportToShareableHandle hipMemGetAccess
    hipMemGetAllocationGranularity hipMemGetAllocationPropertiesFromHandle hipMemGetHandleForAddressRange
    hipMemImportFromShareableHandle hipMemMap hipMemMapArrayAsync hipMemPoolCreate hipMemPoolDestroy
    hipMemPoolExportPointer hipMemPoolExportToShareableHandle hipMemPoolGetAccess hipMemPoolGetAttribute
    hipMemPoolImportFromShareableHandle hipMemPoolImportPointer hipMemPoolSetAccess hipMemPoolSetAttribute
    hipMemPoolTrimTo hipMemPrefetchAsync_v2 hipMemRangeGetAttribute hipMemRangeGetAttributes hipMemRelease
    hipMemRetainAllocationHandle hipMemSetAccess hipMemUnmap hipMemcpy2DArrayToArray hipMemcpy2DFromArray
    hipMemcpy2DFromArrayAsync hipMemcpy2DFromArrayAsync_spt hipMemcpy2DFromArray_spt hipMemcpy2DToArray
    hipMemcpy2DToArrayAsync hipMemcpy2DToArrayAsync_spt hipMemcpy2DToArray_spt hipMemcpy3DBatchAsync hipMemcpy3DPeer
    hipMemcpy3DPeerAsync hipMemcpyAtoA hipMemcpyAtoD hipMemcpyAtoH hipMemcpyAtoHAsync hipMemcpyBatchAsync hipMemcpyDtoA
    hipMemcpyFromArray hipMemcpyFromArray_spt hipMemcpyHtoA hipMemcpyHtoAAsync hipMemcpyParam2D hipMemcpyParam2DAsync
    hipMemcpyToArray hipMemsetD2D16 hipMemsetD2D16Async hipMemsetD2D32 hipMemsetD2D32Async hipMemsetD2D8
    hipMemsetD2D8Async hipMipmappedArrayCreate hipMipmappedArrayDestroy hipMipmappedArrayGetLevel
    hipModuleGetFunctionCount hipModuleGetTexRef hipModuleLaunchCooperativeKernelMultiDevice hipPointerGetAttribute
    hipPointerSetAttribute hipRegisterActivityCallback hipRegisterApiCallback hipRemoveActivityCallback
    hipRemoveApiCallback hipSetValidDevices hipSetupArgument hipSignalExternalSemaphoresAsync hipStreamBatchMemOp
    hipStreamBeginCaptureToGraph hipStreamGetAttribute hipStreamGetCaptureInfo hipStreamGetCaptureInfo_spt
    hipStreamGetCaptureInfo_v2 hipStreamGetCaptureInfo_v2_spt hipStreamGetId hipStreamSetAttribute
    hipStreamUpdateCaptureDependencies hipStreamWaitValue32 hipStreamWaitValue64 hipStreamWriteValue32
    hipStreamWriteValue64 hipTexObjectCreate hipTexObjectDestroy hipTexObjectGetResourceDesc
    hipTexObjectGetResourceViewDesc hipTexObjectGetTextureDesc hipTexRefGetAddress hipTexRefGetAddressMode
    hipTexRefGetArray hipTexRefGetBorderColor hipTexRefGetFilterMode hipTexRefGetFlags hipTexRefGetFormat
    hipTexRefGetMaxAnisotropy hipTexRefGetMipMappedArray hipTexRefGetMipmapFilterMode hipTexRefGetMipmapLevelBias
    hipTexRefGetMipmapLevelClamp hipTexRefSetAddress hipTexRefSetAddress2D hipTexRefSetAddressMode hipTexRefSetArray
    hipTexRefSetBorderColor hipTexRefSetFilterMode hipTexRefSetFlags hipTexRefSetFormat hipTexRefSetMaxAnisotropy
    hipTexRefSetMipmapFilterMode hipTexRefSetMipmapLevelBias hipTexRefSetMipmapLevelClamp hipTexRefSetMipmappedArray
    hipThreadExchangeStreamCaptureMode hipUnbindTexture hipUserObjectCreate hipUserObjectRelease hipUserObjectRetain
    hipWaitExternalSemaphoresAsync hip_init hiprtcAddNameExpression hiprtcCompileProgram hiprtcCreateProgram
    hiprtcDestroyProgram hiprtcGetBitcode hiprtcGetBitcodeSize hiprtcGetCode hiprtcGetCodeSize hiprtcGetLoweredName
    hiprtcGetProgramLog hiprtcGetProgramLogSize hiprtcLinkAddData hiprtcLinkAddFile hiprtcLinkComplete hiprtcLinkCreate
    hiprtcLinkDestroy hiprtcVersion
}
