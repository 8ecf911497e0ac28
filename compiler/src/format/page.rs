//! The records of pages, and of what is cut into them.

use super::wire::{DecodeError, Reader, Wire, boxed, codes, record};
use crate::{ImageSource, NormalSpread, Page, PagedImage, PagedTexture, Role, TexelFormat};

record!(PagedImage { came_compressed, textures, source });
boxed!(PagedImage);
record!(PagedTexture { role, format, normals, levels });
record!(Role { kind, first_passing, repeats });
record!(NormalSpread { shortest_bits, alphas });
codes!(TexelFormat { 0 => TexelFormat::Rgba8, 1 => TexelFormat::Rgba16, 2 => TexelFormat::Bc7, 3 => TexelFormat::Bc5 });
codes!(ImageSource { 0 => ImageSource::Texture { texture }, 1 => ImageSource::Own { format, levels } });

impl Wire for [bool; 2] {
    fn write(&self, out: &mut Vec<u8>) {
        bool::write_all(self, out);
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        Ok([bool::read(reader)?, bool::read(reader)?])
    }
}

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
