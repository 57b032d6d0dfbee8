//! Building, compiling and linking programs.

use std::ffi::c_char;
use std::sync::Arc;

use opencl_sys::*;
use wavetank::Error;
use wavetank::report::Render;
use wavetank::runtime::{self, Code, Runtime, Stage, lock};

use super::context::Context;
use super::device;
use super::program::{Origin, Program, State};
use crate::ffi::{Handle, In, Notify, Ref, Text};
use crate::{Result, require};

/// What the program's own options follow. Drivers with an older clang only warn of the pointers.
const DEFAULT_FLAGS: [&str; 4] =
    ["-cl-std=CL1.2", "-cl-kernel-arg-info", "-D__OPENCL_VERSION__=300", "-Wno-error=incompatible-pointer-types"];

/// The builtins that the device libraries have touch four halves, where the specification has three.
const THREE_HALVES: [&str; 6] = [
    "-Dvloada_half3(at,p)=vload_half3(0,(p)+4*(size_t)(at))",
    "-Dvstorea_half3(v,at,p)=vstore_half3(v,0,(p)+4*(size_t)(at))",
    "-Dvstorea_half3_rte(v,at,p)=vstore_half3_rte(v,0,(p)+4*(size_t)(at))",
    "-Dvstorea_half3_rtz(v,at,p)=vstore_half3_rtz(v,0,(p)+4*(size_t)(at))",
    "-Dvstorea_half3_rtp(v,at,p)=vstore_half3_rtp(v,0,(p)+4*(size_t)(at))",
    "-Dvstorea_half3_rtn(v,at,p)=vstore_half3_rtn(v,0,(p)+4*(size_t)(at))",
];

/// What clang says when an option, and not the source, is at fault.
const BAD_OPTION: [&str; 3] = ["error: unknown argument", "error: invalid value", "error: unsupported option"];

/// The error codes of one of the three functions.
struct Codes {
    options: cl_int,
    failure: cl_int,
}

pub fn build(
    program: Ref<Program>,
    count: cl_uint,
    devices: In<cl_device_id>,
    options: Text,
    notify: Notify,
    data: Handle,
) -> Result {
    device::check_list(count, devices).and(notify.accepts(data))?;
    require(!matches!(program.origin, Origin::Link), CL_INVALID_OPERATION)?;
    let codes = Codes { options: CL_INVALID_BUILD_OPTIONS, failure: CL_BUILD_PROGRAM_FAILURE };
    make(&program, options, codes, (notify, data), |runtime, flags| match &program.origin {
        Origin::Binary(code) if code.stage == Stage::Executable => Ok(code.clone()),
        Origin::Binary(code) => runtime.link(&[code], &flags, Stage::Executable).map(Arc::new),
        _ => runtime.compile(&source(&program), &[], &flags, Stage::Executable).map(Arc::new),
    })
}

pub fn compile(
    program: Ref<Program>,
    count: cl_uint,
    devices: In<cl_device_id>,
    options: Text,
    header_count: cl_uint,
    headers: In<cl_program>,
    names: In<*const c_char>,
    notify: Notify,
    data: Handle,
) -> Result {
    device::check_list(count, devices).and(notify.accepts(data))?;
    require(names.is_null() == headers.is_null(), CL_INVALID_VALUE)?;
    let header = |(header, name): (Ref<Program>, Text)| {
        let text = header.source().ok_or(CL_INVALID_OPERATION)?.to_owned();
        Ok(runtime::Text { name: name.string().ok_or(CL_INVALID_VALUE)?, text })
    };
    let headers = headers.objects(header_count)?.into_iter().zip(names.pointers(header_count).unwrap_or_default());
    let headers: Vec<_> = headers.map(header).collect::<Result<_>>()?;
    program.source().ok_or(CL_INVALID_OPERATION)?;
    let codes = Codes { options: CL_INVALID_COMPILER_OPTIONS, failure: CL_COMPILE_PROGRAM_FAILURE };
    make(&program, options, codes, (notify, data), |runtime, flags| {
        runtime.compile(&source(&program), &headers, &flags, Stage::Object).map(Arc::new)
    })
}

/// A link that fails still gives a program, which has the log.
pub fn link(
    context: Ref<Context>,
    count: cl_uint,
    devices: In<cl_device_id>,
    options: Text,
    part_count: cl_uint,
    parts: In<cl_program>,
    notify: Notify,
    data: Handle,
) -> Result<(Ref<Program>, Result)> {
    device::check_list(count, devices).and(notify.accepts(data))?;
    require(part_count > 0, CL_INVALID_VALUE)?;
    let linkable = |part: &Ref<Program>| lock(&part.state).code.clone().filter(|code| code.stage != Stage::Executable);
    let parts: Option<Vec<_>> = parts.objects(part_count)?.iter().map(linkable).collect();
    let parts = parts.ok_or(CL_INVALID_OPERATION)?;
    let program = Program::new(context, Origin::Link);
    let codes = Codes { options: CL_INVALID_LINKER_OPTIONS, failure: CL_LINK_PROGRAM_FAILURE };
    let result = make(&program, options, codes, (notify, data), |runtime, mut flags| {
        let stage = if flags.iter().any(|flag| flag == "-create-library") { Stage::Library } else { Stage::Executable };
        flags.retain(|flag| !matches!(flag.as_str(), "-create-library" | "-enable-link-options"));
        runtime.link(&Vec::from_iter(parts.iter().map(Arc::as_ref)), &flags, stage).map(Arc::new)
    });
    require(result != Err(CL_INVALID_LINKER_OPTIONS), CL_INVALID_LINKER_OPTIONS).map(|()| (program, result))
}

fn source(program: &Program) -> runtime::Text {
    runtime::Text::opencl(program.source().unwrap_or_default().to_owned())
}

/// Gives `program` the code that `translate` makes with the flags for `options`, and loads it if it is executable.
fn make(
    program: &Ref<Program>,
    options: Text,
    codes: Codes,
    (notify, data): (Notify, Handle),
    translate: impl FnOnce(&Runtime, Vec<String>) -> wavetank::Result<Arc<Code>>,
) -> Result {
    let (runtime, options) = (crate::runtime()?, options.string().unwrap_or_default());
    let flags = flags(&options, program.source().unwrap_or_default()).ok_or(codes.options)?;
    let mut state = lock(&program.state);
    let has_kernels = state.module.as_ref().is_some_and(|module| Arc::strong_count(module) > 1);
    require(!has_kernels && state.status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION)?;
    *state = State { status: CL_BUILD_IN_PROGRESS, options, log: String::new(), code: None, module: None };
    drop(state);

    // A missing compiler is no fault of the program's, and many programs never show their log.
    let translated = translate(runtime, flags).inspect_err(|error| {
        if error.transcript.is_none() {
            runtime.complain(error);
        }
    });
    let built = translated.and_then(|code| {
        let module = (code.stage == Stage::Executable).then(|| runtime.load(code.clone()));
        let module = module.transpose().inspect_err(|error| runtime.complain(error))?;
        module.iter().try_for_each(|module| module.check_calls())?;
        Ok((code, module))
    });

    let mut state = lock(&program.state);
    let result = match built {
        Ok((code, module)) => {
            (state.log, state.code, state.module) = (code.warnings.clone(), Some(code), module);
            Ok(())
        }
        Err(error) => {
            state.log = error.transcript.clone().unwrap_or_else(|| error.render(false));
            Err(if blames_an_option(&error) { codes.options } else { codes.failure })
        }
    };
    state.status = if result.is_ok() { CL_BUILD_SUCCESS } else { CL_BUILD_ERROR };
    drop(state);
    notify.call(program.handle(), data);
    result
}

fn blames_an_option(error: &Error) -> bool {
    let lines = error.transcript.iter().flat_map(|transcript| transcript.lines());
    lines.filter(|line| !line.contains(".cl:")).any(|line| BAD_OPTION.iter().any(|sign| line.contains(sign)))
}

/// The flags for clang, unless `options` are malformed.
fn flags(options: &str, source: &str) -> Option<Vec<String>> {
    let mut flags = Vec::from(DEFAULT_FLAGS.map(String::from));
    if source.contains("a_half3") {
        flags.extend(THREE_HALVES.map(String::from));
    }
    let mut words = shlex::split(options)?.into_iter();
    while let Some(word) = words.next() {
        match word.as_str() {
            "-D" | "-U" | "-I" => flags.push(word + &words.next()?),
            "-Xclang" | "-mllvm" | "-include" => flags.extend([word, words.next()?]),
            "-cl-opt-disable" => flags.push("-O0".into()),
            // Line tables are always there, and the second is only a promise by the program.
            "-g" | "-cl-no-subgroup-ifp" => {}
            // clang would take anything else for a file.
            _ => flags.push(Some(word).filter(|word| word.starts_with('-'))?),
        }
    }
    Some(flags)
}
