//! How kernels and variables become known: through the calls that clang puts in a program's constructors, or through
//! `hipModuleLoad`. Nothing is parsed until it is used, so code that cannot run here fails only then.

use std::fs;
use std::sync::Arc;

use wavetank::runtime::Kernel;
use wavetank::sdk::bundle::{self, Entry};

use super::memory::{self, Kind};
use crate::binary::{Binary, choose};
use crate::ffi::{Address, In, Out, Text, api, call, export};
use crate::handle::{Handle, Table};
use crate::{Result, Status, require, runtime};

#[derive(Clone)]
struct Symbol {
    binary: Arc<Binary>,
    name: Arc<str>,
    /// The handle that takes it along when it goes.
    owner: Handle,
    /// Where a `__managed__` variable's value is.
    managed: Option<u64>,
}

static BINARIES: Table<Arc<Binary>> = Table::new();
/// By the address of a kernel's host stub, or by `hipFunction_t`.
static KERNELS: Table<Symbol> = Table::new();
/// By the address of the variable's twin on the host.
static VARIABLES: Table<Symbol> = Table::new();

impl Symbol {
    fn new(owner: Handle, name: Text) -> Result<Self> {
        Ok(Self { binary: BINARIES.get(owner)?, name: name.read()?.into(), owner, managed: None })
    }

    /// A variable's address and size.
    fn extent(&self) -> Result<Option<(u64, usize)>> {
        let buffer = match self.managed {
            Some(address) => runtime()?.memory().find(address).map(|(buffer, _)| buffer),
            None => self.binary.variable(&self.name)?,
        };
        let memory = runtime()?.memory();
        Ok(buffer.map(|buffer| (memory.address(buffer), memory.bytes(buffer).len())))
    }
}

pub fn kernel(function: Handle) -> Result<Kernel> {
    let symbol = KERNELS.get(function).map_err(|_| Status::InvalidDeviceFunction)?;
    symbol.binary.kernel(&symbol.name)
}

fn variable(twin: u64) -> Result<(u64, usize)> {
    VARIABLES.get(twin).map_err(|_| Status::InvalidSymbol)?.extent()?.ok_or(Status::InvalidSymbol)
}

/// The address of `bytes` bytes at `offset` in a variable.
pub fn symbol_range(twin: u64, offset: usize, bytes: usize) -> Result<Address> {
    let (address, size) = variable(twin)?;
    require(offset.checked_add(bytes).is_some_and(|end| end <= size), Status::InvalidValue)?;
    Ok(Address::of_buffer(address).plus(offset))
}

/// The entries of the bundle at `image`. What is no bundle is machine code, which has none.
fn entries_at<'a>(image: Address) -> Result<Vec<Entry<'a>>> {
    bundle::read(|offset, bytes| image.plus(offset).host_bytes(bytes).ok()).ok_or(Status::InvalidImage)
}

/// Loads a bundle whose bytes do not last.
fn load(entries: Vec<Entry>) -> Result<Handle> {
    Ok(BINARIES.add(Binary::of(choose(entries)?.map(Entry::into_owned))))
}

fn unload(owner: Handle) -> Result {
    [&KERNELS, &VARIABLES].iter().for_each(|table| table.retain(|symbol| symbol.owner != owner));
    BINARIES.remove(owner).map(drop)
}

export! {
    fn __hipRegisterFatBinary(wrapper: In<Address>) -> Handle {
        let mut handle = 0;
        call(|| {
            // A magic number and a version come first.
            let image = wrapper.at(1)?;
            handle = BINARIES.add(Binary::of(choose(entries_at(image)?)?));
            Ok(())
        });
        handle
    }
}

api! {
    fn __hipUnregisterFatBinary | hipModuleUnload(binary: Handle) {
        unload(binary)
    }

    fn __hipRegisterFunction(binary: Handle, stub: u64, name: Text) {
        Symbol::new(binary, name).map(|symbol| KERNELS.offer(stub, symbol))
    }

    fn __hipRegisterVar(binary: Handle, twin: u64, name: Text) {
        Symbol::new(binary, name).map(|symbol| VARIABLES.offer(twin, symbol))
    }

    fn __hipRegisterManagedVar(binary: Handle, pointer: Out<u64>, initial: Address, name: Text, bytes: usize) {
        let symbol = Symbol::new(binary, name)?;
        let label = format!("the variable `{}`", wavetank::plain_name(&symbol.name));
        let address = memory::allocate(Kind::ManagedVariable, &label, bytes, 0)?;
        Address::of_buffer(address).copy_from(initial, bytes, &mut runtime()?.memory())?;
        symbol.binary.add_managed(symbol.name.to_string(), address);
        VARIABLES.offer(address, Symbol { managed: Some(address), ..symbol });
        pointer.set(address)
    }

    // A kernel that uses one is refused at its launch.
    fn __hipRegisterTexture | __hipRegisterSurface() {
        Ok(())
    }

    fn hipGetSymbolAddress(address: Out<u64>, twin: u64) {
        address.set(variable(twin)?.0)
    }

    fn hipGetSymbolSize(size: Out<usize>, twin: u64) {
        size.set(variable(twin)?.1)
    }

    fn hipGetFuncBySymbol(function: Out<Handle>, stub: u64) {
        KERNELS.get(stub).map_err(|_| Status::InvalidDeviceFunction).and_then(|_| function.set(stub))
    }

    fn hipModuleLoad(module: Out<Handle>, path: Text) {
        let file = fs::read(path.read()?).map_err(|_| Status::FileNotFound)?;
        let entries = bundle::read(|offset, bytes| file.get(offset..)?.get(..bytes)).ok_or(Status::InvalidImage)?;
        module.set_with(|| load(entries))
    }

    fn hipModuleLoadData | hipModuleLoadDataEx | hipModuleLoadFatBinary(module: Out<Handle>, image: Address) {
        module.set_with(|| load(entries_at(image)?))
    }

    fn hipModuleGetFunction(function: Out<Handle>, module: Handle, name: Text) {
        let symbol = Symbol::new(module, name)?;
        require(symbol.binary.has_kernel(&symbol.name)?, Status::NotFound)?;
        function.set_with(|| Ok(KERNELS.add(symbol)))
    }

    fn hipModuleGetGlobal(address: Out<u64>, size: Out<usize>, module: Handle, name: Text) {
        let (start, bytes) = Symbol::new(module, name)?.extent()?.ok_or(Status::NotFound)?;
        address.offer(start);
        size.offer(bytes);
        Ok(())
    }
}
