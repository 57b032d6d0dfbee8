//! Running an [image](crate::image) with no operating system, allocator or threads.
//!
//! Choose [`Fast`] or [`Weak`], lend it the storage that it asks for, and [step](Session::step) the [`Session`] from a
//! main loop or a task. Only the mode that a program names is linked into it. Progress goes to [`log`].
//!
//! ```
//! use core::mem::MaybeUninit;
//!
//! use wavetank_core::embed::{Fast, Status};
//! use wavetank_core::image::Image;
//!
//! # fn main() -> Result<(), Box<dyn core::error::Error>> {
//! // wavetank pack saxpy.cl -d mi300x,rx7900xtx -a 'f32[100]:1' -a 'f32[100]:iota' -a f32:2 -o saxpy.wti
//! let image = Image::open(wavetank_core::include_image!("saxpy.wti"))?;
//! let device = image.device("mi300x").unwrap();
//! let (y, x) = (device.argument(0).unwrap(), device.argument(1).unwrap());
//!
//! let mut storage = [MaybeUninit::uninit(); 32 << 10];
//! let session = Fast::default().start(&device, &mut storage)?;
//! session.write(x.address, &20_f32.to_le_bytes())?;
//! while session.step(1000) == Status::Running {
//!     // The rest of the main loop.
//! }
//!
//! let mut first = [0; 4];
//! session.read(y.address, &mut first)?;
//! assert_eq!(f32::from_le_bytes(first), 41.0);
//! # Ok(())
//! # }
//! ```

mod arena;
mod fast;
mod session;
mod weak;

pub use fast::Fast;
pub use session::{AccessError, Session, Status, Stuck};
pub use weak::Weak;

use crate::launch::LaunchError;
use crate::legalizer::PolicyError;
use crate::plugin::{Name, TableError};

/// Why a [`Session`] cannot start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum StartError {
    #[error("the launch needs {needed} bytes of storage, and {lent} were lent")]
    Storage { needed: usize, lent: usize },
    #[error("the launch needs more storage than this processor can address")]
    TooLarge,
    #[error("the device needs the plugin {needed}, and {given} was given")]
    WrongPlugin { needed: Name, given: Name },
    #[error("the image does not suit this plugin: it was packed with another of the same name")]
    ChangedPlugin,
    #[error("the plugin cannot be used: {0}")]
    Table(#[from] TableError),
    #[error("the plugin cannot be used: {0}")]
    Policy(#[from] PolicyError),
    #[error("the image is damaged: {0}")]
    Launch(#[from] LaunchError),
}
