//! The record of a page.

use super::wire::{DecodeError, Reader, Wire};
use crate::Page;

impl Wire for Page {
    fn write(&self, out: &mut Vec<u8>) {
        match self {
            Self::Resident(bytes) => {
                0u32.write(out);
                super::wire::write_list(bytes, out);
            }
            Self::Stored { offset, length, hash } => {
                1u32.write(out);
                offset.write(out);
                length.write(out);
                hash.write(out);
            }
        }
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        match u32::read(reader)? {
            0 => Ok(Self::Resident(reader.field::<Vec<u8>>("bytes")?.into())),
            1 => Ok(Self::Stored {
                offset: reader.field("offset")?,
                length: reader.field("length")?,
                hash: reader.field("hash")?,
            }),
            code => Err(DecodeError::unknown_code(code)),
        }
    }
}
