//! NumPy's `.npy` files, streamed to and from device memory with no copy in between.

mod header;

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use super::Scalar;
use super::scalar::Naming;
use crate::{Error, Result};
use header::Header;

/// How much is byte-swapped at a time on the way out. Every size of number divides it.
const CHUNK_BYTES: usize = 1 << 16;

/// The type and shape that a buffer came with, and is saved with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Format {
    /// NumPy's description of an element, as a Python literal.
    descr: String,
    element_bytes: u64,
    /// The size of the pieces whose bytes the file has in reverse; 1 for a little-endian file.
    swap: usize,
    /// The type of an element, unless it is complex or a record.
    pub scalar: Option<Scalar>,
    pub shape: Vec<u64>,
}

impl Format {
    pub fn of(scalar: Scalar, shape: Vec<u64>) -> Self {
        let order = if scalar.size() == 1 { '|' } else { '<' };
        let descr = format!("'{order}{}'", scalar.name(Naming::NumPy));
        Self { descr, element_bytes: scalar.size() as u64, swap: 1, scalar: Some(scalar), shape }
    }

    /// The number of elements. Saturates, as does [`Self::bytes`].
    pub fn count(&self) -> u64 {
        self.shape.iter().fold(1, |count, &length| length.saturating_mul(count))
    }

    pub fn bytes(&self) -> u64 {
        self.count().saturating_mul(self.element_bytes)
    }

    fn swap_bytes(&self, bytes: &mut [u8]) {
        if self.swap > 1 {
            bytes.chunks_exact_mut(self.swap).for_each(<[u8]>::reverse);
        }
    }
}

/// A file whose header has been read.
pub(super) struct Reader {
    pub format: Format,
    fortran_order: bool,
    file: BufReader<File>,
    path: PathBuf,
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self> {
        let open = || {
            let file = File::open(path)?;
            let length = Some(file.metadata()?).filter(|found| found.is_file()).map(|found| found.len());
            let mut file = BufReader::new(file);
            let Header { format, fortran_order, bytes } = Header::read(&mut file)?;
            match length.map(|length| length.saturating_sub(bytes)) {
                Some(data) if data != format.bytes() => Err(io::Error::other(format!(
                    "its header promises {} bytes of data, but it has {data}",
                    format.bytes()
                ))),
                _ => Ok(Self { format, fortran_order, file, path: path.into() }),
            }
        };
        open().map_err(|cause| Error::io("read", path, cause))
    }

    /// Reads the array, little-endian and in C order, into `bytes`, which has its size.
    pub fn read_into(mut self, bytes: &mut [u8]) -> Result<()> {
        let read = if self.fortran_order { self.transpose_into(bytes) } else { self.file.read_exact(bytes) };
        read.map_err(|cause| Error::io("read", &self.path, cause))?;
        self.format.swap_bytes(bytes);
        Ok(())
    }

    /// In the file the first index varies fastest, and in `bytes` the last.
    fn transpose_into(&mut self, bytes: &mut [u8]) -> io::Result<()> {
        if bytes.is_empty() {
            return Ok(());
        }
        let mut stride = bytes.len();
        let axis = |&length: &u64| {
            stride /= length as usize;
            (0, length as usize, stride)
        };
        let mut axes: Vec<_> = self.format.shape.iter().map(axis).collect();
        let mut offset = 0;
        for _ in 0..self.format.count() {
            self.file.read_exact(&mut bytes[offset..][..self.format.element_bytes as usize])?;
            for (index, length, stride) in &mut axes {
                (*index, offset) = (*index + 1, offset + *stride);
                if index < length {
                    break;
                }
                (*index, offset) = (0, offset - *length * *stride);
            }
        }
        Ok(())
    }
}

/// Writes `bytes` as an array of `format`, in C order.
pub(super) fn write(mut file: impl Write, format: &Format, bytes: &[u8]) -> io::Result<()> {
    file.write_all(&header::encode(format))?;
    if format.swap == 1 {
        return file.write_all(bytes);
    }
    bytes.chunks(CHUNK_BYTES).try_for_each(|chunk| {
        let mut chunk = chunk.to_vec();
        format.swap_bytes(&mut chunk);
        file.write_all(&chunk)
    })
}

/// Writes `bytes` as an array of bytes.
pub(crate) fn write_bytes(file: impl Write, bytes: &[u8]) -> io::Result<()> {
    write(file, &Format::of(Scalar::Unsigned(1), vec![bytes.len() as u64]), bytes)
}
