//! Programs: making them, and asking about them.

use std::ffi::c_char;
use std::sync::{Arc, Mutex};

use opencl_sys::*;
use wavetank::runtime::{Code, Module, Stage, lock};

use super::context::Context;
use super::device::{self, DEVICE, Device};
use crate::ffi::{Class, In, Info, Object, Out, Ref};
use crate::{Result, runtime};

pub struct Program {
    pub context: Ref<Context>,
    pub origin: Origin,
    pub state: Mutex<State>,
}

impl Class for Program {
    const INVALID: cl_int = CL_INVALID_PROGRAM;
}

pub enum Origin {
    Source(String),
    Binary(Arc<Code>),
    Link,
}

/// What the last build left.
pub struct State {
    pub status: cl_build_status,
    pub options: String,
    pub log: String,
    pub code: Option<Arc<Code>>,
    /// Each kernel object holds it too.
    pub module: Option<Arc<Module>>,
}

impl Program {
    pub fn new(context: Ref<Context>, origin: Origin) -> Ref<Self> {
        let code = if let Origin::Binary(code) = &origin { Some(code.clone()) } else { None };
        let state = State { status: CL_BUILD_NONE, options: String::new(), log: String::new(), code, module: None };
        Object::new(Self { context, origin, state: state.into() })
    }

    pub fn module(&self) -> Result<Arc<Module>> {
        lock(&self.state).module.clone().ok_or(CL_INVALID_PROGRAM_EXECUTABLE)
    }

    pub fn source(&self) -> Option<&str> {
        if let Origin::Source(text) = &self.origin { Some(text) } else { None }
    }

    fn binary(&self) -> Vec<u8> {
        lock(&self.state).code.as_ref().map(|code| code.to_bytes()).unwrap_or_default()
    }
}

pub fn from_source(
    context: Ref<Context>,
    count: u32,
    texts: In<*const c_char>,
    sizes: In<usize>,
) -> Result<Ref<Program>> {
    let texts = texts.pointers(count).filter(|_| count > 0).ok_or(CL_INVALID_VALUE)?;
    let sizes = sizes.read(texts.len()).unwrap_or(vec![0; texts.len()]);
    let mut source = Vec::new();
    for (text, size) in texts.into_iter().zip(sizes) {
        let bytes = if size == 0 { text.bytes() } else { text.cast::<u8>().read(size) };
        // Many programs count the NUL, or a whole buffer.
        source.extend(bytes.ok_or(CL_INVALID_VALUE)?.into_iter().take_while(|&byte| byte != 0));
    }
    Ok(Program::new(context, Origin::Source(String::from_utf8_lossy(&source).into_owned())))
}

pub fn from_binary(
    context: Ref<Context>,
    count: cl_uint,
    devices: In<cl_device_id>,
    sizes: In<usize>,
    binaries: In<*const u8>,
    statuses: Out<cl_int>,
) -> Result<Ref<Program>> {
    device::check_list(count, devices)?;
    let (sizes, binaries) = sizes.read(count as usize).zip(binaries.pointers(count)).ok_or(CL_INVALID_VALUE)?;
    let target = runtime()?.device().compile_target();
    let read = |(binary, size): (In<u8>, usize)| {
        let bytes = binary.read(size).filter(|_| size > 0).ok_or(CL_INVALID_VALUE)?;
        Code::from_bytes(&bytes).filter(|code| code.is_for(&target)).ok_or(CL_INVALID_BINARY)
    };
    let codes: Vec<_> = binaries.into_iter().zip(sizes).map(read).collect();
    statuses.write(&Vec::from_iter(codes.iter().map(|code| *code.as_ref().err().unwrap_or(&CL_SUCCESS))));
    let code = codes.into_iter().collect::<Result<Vec<_>>>()?.pop().ok_or(CL_INVALID_VALUE)?;
    let code = Arc::new(code);
    let program = Program::new(context, Origin::Binary(code.clone()));
    // Some programs make kernels from an executable without building it, which most drivers allow.
    if code.stage == Stage::Executable {
        lock(&program.state).module = Some(runtime()?.load(code).map_err(|_| CL_INVALID_BINARY)?);
    }
    Ok(program)
}

pub fn info(program: Ref<Program>, name: cl_program_info) -> Result<Info> {
    Ok(match name {
        CL_PROGRAM_REFERENCE_COUNT => Info::of(program.reference_count()),
        CL_PROGRAM_CONTEXT => Info::of(program.context.handle()),
        CL_PROGRAM_NUM_DEVICES => Info::of(1_u32),
        CL_PROGRAM_DEVICES => Info::of(DEVICE.handle()),
        CL_PROGRAM_SOURCE => Info::text(program.source().unwrap_or_default()),
        CL_PROGRAM_IL => Info::empty(),
        CL_PROGRAM_BINARY_SIZES => Info::of(program.binary().len()),
        CL_PROGRAM_BINARIES => Info::Indirect(program.binary()),
        CL_PROGRAM_NUM_KERNELS => Info::of(program.module()?.kernels().count()),
        CL_PROGRAM_KERNEL_NAMES => {
            Info::text(Vec::from_iter(program.module()?.kernels().map(|it| it.function().name.clone())).join(";"))
        }
        CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT | CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT => {
            program.module().map(|_| Info::flag(false))?
        }
        _ => return Err(CL_INVALID_VALUE),
    })
}

pub fn build_info(program: Ref<Program>, _: Ref<Device>, name: cl_program_build_info) -> Result<Info> {
    let state = lock(&program.state);
    Ok(match name {
        CL_PROGRAM_BUILD_STATUS => Info::of(state.status),
        CL_PROGRAM_BUILD_OPTIONS => Info::text(&state.options),
        CL_PROGRAM_BUILD_LOG => Info::text(&state.log),
        CL_PROGRAM_BINARY_TYPE => Info::of(match state.code.as_ref().map(|code| code.stage) {
            None => CL_PROGRAM_BINARY_TYPE_NONE,
            Some(Stage::Object) => CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
            Some(Stage::Library) => CL_PROGRAM_BINARY_TYPE_LIBRARY,
            Some(Stage::Executable) => CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
        }),
        CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE => Info::of(state.module.as_deref().map_or(0, variable_bytes)),
        _ => return Err(CL_INVALID_VALUE),
    })
}

fn variable_bytes(module: &Module) -> usize {
    let variables = module.ir().variables.iter();
    let global = variables.filter(|variable| variable.space == wavetank_frontend::ir::AddressSpace::GLOBAL);
    global.map(|variable| module.ir().types.size(variable.ty) as usize).sum()
}
