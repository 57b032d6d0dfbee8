//! Global memory: the buffers that kernels read and write.

/// Buffers lie this far apart, so that no index that a kernel gets wrong reaches a neighbour.
const SPACING: u64 = 1 << 40;
/// Below this lie the null page, the kernel arguments and the module's variables.
const FIRST_ADDRESS: u64 = 16 * SPACING;

/// A buffer in a [`DeviceMemory`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BufferId(usize);

/// The host could not provide a buffer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the host has no room for the {bytes} bytes of {name}")]
pub struct OutOfMemory {
    /// What the memory was for.
    pub name: String,
    /// How much was asked for.
    pub bytes: u64,
}

#[derive(Debug)]
struct Buffer {
    name: String,
    /// Words, so that the host can run atomics of any width on them.
    words: Box<[u64]>,
    bytes: usize,
}

/// The global memory of one device.
#[derive(Debug, Default)]
pub struct DeviceMemory {
    buffers: Vec<Buffer>,
}

impl DeviceMemory {
    /// Adds a zeroed buffer. `name` is what reports call it, such as "argument 0 (`out`)".
    pub fn allocate(&mut self, name: impl Into<String>, bytes: u64) -> Result<BufferId, OutOfMemory> {
        let name = name.into();
        let length = usize::try_from(bytes).ok().filter(|_| bytes <= SPACING / 4);
        let words = length.and_then(|length| bytemuck::try_zeroed_slice_box(length.div_ceil(8)).ok());
        let (Some(bytes), Some(words)) = (length, words) else { return Err(OutOfMemory { name, bytes }) };
        self.buffers.push(Buffer { name, words, bytes });
        Ok(BufferId(self.buffers.len() - 1))
    }

    /// The address at which kernels see a buffer.
    pub fn address(&self, id: BufferId) -> u64 {
        FIRST_ADDRESS + id.0 as u64 * SPACING
    }

    /// What reports call a buffer.
    pub fn name(&self, id: BufferId) -> &str {
        &self.buffers[id.0].name
    }

    /// A buffer's contents.
    pub fn bytes(&self, id: BufferId) -> &[u8] {
        let buffer = &self.buffers[id.0];
        &bytemuck::cast_slice(&buffer.words)[..buffer.bytes]
    }

    /// A buffer's contents, to change.
    pub fn bytes_mut(&mut self, id: BufferId) -> &mut [u8] {
        let buffer = &mut self.buffers[id.0];
        &mut bytemuck::cast_slice_mut(&mut buffer.words)[..buffer.bytes]
    }
}
