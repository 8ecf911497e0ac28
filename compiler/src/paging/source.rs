//! Where an artifact's bytes come from.

use std::fs::File;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

/// The bytes of one `.dapple` file, wherever a host keeps them. See [`Artifact::open_from`](crate::Artifact::open_from).
///
/// Several threads read at once, and they may block. Nothing that is read is trusted.
pub trait PageSource: Send + Sync {
    /// How many bytes there are. It is asked once, on opening.
    ///
    /// # Errors
    /// Any error fails the opening.
    fn length(&self) -> io::Result<u64>;

    /// Fills all of `buffer` with the bytes from `offset` on.
    ///
    /// # Errors
    /// If it cannot, also for want of bytes.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()>;

    /// Called when a part of an open artifact could not be read, or was not what it should be, so that a source which
    /// keeps a copy can drop it.
    fn note_damage(&self) {}
}

impl PageSource for [u8] {
    fn length(&self) -> io::Result<u64> {
        Ok(self.len() as u64)
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let bytes = usize::try_from(offset).ok().and_then(|offset| self.get(offset..)?.get(..buffer.len()));
        buffer.copy_from_slice(bytes.ok_or(io::ErrorKind::UnexpectedEof)?);
        Ok(())
    }
}

impl PageSource for Vec<u8> {
    fn length(&self) -> io::Result<u64> {
        self[..].length()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        self[..].read_at(offset, buffer)
    }
}

macro_rules! through_pointer {
    ($($pointer:ty),+) => {$(
        impl<T: PageSource + ?Sized> PageSource for $pointer {
            fn length(&self) -> io::Result<u64> {
                T::length(self)
            }

            fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
                T::read_at(self, offset, buffer)
            }

            fn note_damage(&self) {
                T::note_damage(self);
            }
        }
    )+};
}

through_pointer!(&T, Box<T>, Arc<T>);

/// It is not mapped, since a mapped file that is cut would end the process.
impl PageSource for File {
    fn length(&self) -> io::Result<u64> {
        Ok(self.metadata()?.len())
    }

    #[cfg(unix)]
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        std::os::unix::fs::FileExt::read_exact_at(self, buffer, offset)
    }

    #[cfg(windows)]
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let mut filled = 0;
        while filled < buffer.len() {
            match std::os::windows::fs::FileExt::seek_read(self, &mut buffer[filled..], offset + filled as u64)? {
                0 => return Err(io::ErrorKind::UnexpectedEof.into()),
                read => filled += read,
            }
        }
        Ok(())
    }

    #[cfg(not(any(unix, windows)))]
    fn read_at(&self, _offset: u64, _buffer: &mut [u8]) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

/// A fault in a host's source must not take down the thread that reads.
pub(super) fn guarded<T>(call: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|_| Err(io::Error::other("its source panicked")))
}

/// The caller has checked `length` against a limit.
pub(super) fn read(source: &dyn PageSource, offset: u64, length: u64) -> io::Result<Vec<u8>> {
    let length = usize::try_from(length).map_err(|_| io::ErrorKind::OutOfMemory)?;
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(length)?;
    bytes.resize(length, 0);
    guarded(|| source.read_at(offset, &mut bytes))?;
    Ok(bytes)
}

/// Hands `visit` the first `length` bytes, a piece at a time.
pub(super) fn scan<E>(
    source: &dyn PageSource,
    length: u64,
    unreadable: impl Fn(io::Error) -> E,
    mut visit: impl FnMut(&[u8]) -> Result<(), E>,
) -> Result<(), E> {
    const PIECE_BYTES: u64 = 1 << 20;
    let mut buffer = vec![0; length.min(PIECE_BYTES) as usize];
    for offset in (0..length).step_by(PIECE_BYTES as usize) {
        let piece = &mut buffer[..(length - offset).min(PIECE_BYTES) as usize];
        guarded(|| source.read_at(offset, piece)).map_err(&unreadable)?;
        visit(piece)?;
    }
    Ok(())
}
