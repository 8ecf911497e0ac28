//! A paged file whose reads can be made slow or wrong.

use std::{
    io,
    sync::{Arc, Mutex, PoisonError},
    thread,
    time::Duration,
};

use dapple::{Artifact, PageSource, Result};

const DELAY: Duration = Duration::from_millis(1);

/// What is wrong with the reads of a [`FlakyFile`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Flaw {
    /// Nothing.
    #[default]
    None,
    /// Each takes a millisecond.
    Slow,
    /// They are slow, and those of about a third of the pages give an error.
    Failing,
    /// They are slow, and those of the same pages give a wrong byte.
    Damaging,
}

/// A paged file in memory. Clones share their flaw.
#[derive(Clone)]
pub struct FlakyFile {
    bytes: Arc<[u8]>,
    flaw: Arc<Mutex<Flaw>>,
}

impl FlakyFile {
    /// Pages an artifact.
    pub fn of(whole: &Artifact) -> Result<Self> {
        let mut bytes = Vec::new();
        whole.paged(false)?.write_to(&mut bytes)?;
        Ok(Self { bytes: bytes.into(), flaw: Arc::default() })
    }

    /// Gives the same bytes with no flaw, and an artifact that reads from them. This file's flaw is not theirs.
    pub fn open(&self) -> Result<(Self, Artifact)> {
        let file = Self { bytes: Arc::clone(&self.bytes), flaw: Arc::default() };
        Ok((file.clone(), Artifact::open_from("flaky.dapple", file)?))
    }

    /// For the reads that begin from now on.
    pub fn set_flaw(&self, flaw: Flaw) {
        *self.flaw.lock().unwrap_or_else(PoisonError::into_inner) = flaw;
    }
}

impl PageSource for FlakyFile {
    fn length(&self) -> io::Result<u64> {
        self.bytes.length()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let flaw = *self.flaw.lock().unwrap_or_else(PoisonError::into_inner);
        if flaw != Flaw::None {
            thread::sleep(DELAY);
        }
        self.bytes.read_at(offset, buffer)?;
        // By Fibonacci hashing, so that the same pages fail in whatever order they are read.
        let is_struck = offset.wrapping_mul(0x9e37_79b9_7f4a_7c15) < u64::MAX / 3;
        match (flaw, buffer.last_mut()) {
            (Flaw::Failing, _) if is_struck => return Err(io::Error::other("a read was made to fail")),
            (Flaw::Damaging, Some(last)) if is_struck => *last ^= 1,
            _ => {}
        }
        Ok(())
    }
}
