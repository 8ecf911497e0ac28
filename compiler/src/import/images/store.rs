//! Distinct images, numbered in the order of their first appearance.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::file::ImageFile;
use super::usage::Usage;
use crate::import::buffers::Source;
use crate::{Error, Image, PagedImage};

#[derive(Default)]
pub struct Store {
    pub images: Vec<Image>,
    pub dropped: Dropped,
    by_hash: HashMap<blake3::Hash, u32>,
}

/// What it takes to decode again the images whose texels were not kept.
#[derive(Default)]
pub struct Dropped {
    files: BTreeMap<usize, (ImageFile, Usage)>,
    /// Of all the images, kept or not.
    pub logical_bytes: u64,
}

/// An image that is known to be sound.
pub struct Decoded {
    image: Image,
    hash: blake3::Hash,
    logical_bytes: u64,
}

impl Decoded {
    pub fn new(image: Image, keeps_texels: bool) -> Self {
        let mut hasher = blake3::Hasher::new();
        hasher.update(&image.width.to_le_bytes()).update(&image.height.to_le_bytes());
        for list in [&image.rgba, &image.low_bytes].into_iter().chain(&image.bc7_levels) {
            hasher.update(&list.len().to_le_bytes()).update(list);
        }
        let logical_bytes = image.logical_bytes();
        let image = match keeps_texels {
            true => image,
            false => {
                image.without_texels(PagedImage { came_compressed: image.came_compressed(), ..PagedImage::default() })
            }
        };
        Self { image, hash: hasher.finalize(), logical_bytes }
    }
}

impl Store {
    /// Returns the number of this image, or of an earlier one that equals it.
    pub fn add(&mut self, decoded: Decoded, file: ImageFile, usage: Usage) -> u32 {
        *self.by_hash.entry(decoded.hash).or_insert_with(|| {
            let number = self.images.len();
            if decoded.image.paged.is_some() {
                self.dropped.files.insert(number, (file, usage));
            }
            self.dropped.logical_bytes += decoded.logical_bytes;
            self.images.push(decoded.image);
            number as u32
        })
    }
}

pub struct Reloader<'a> {
    pub dropped: Dropped,
    pub source: &'a Source<'a>,
}

impl Reloader<'_> {
    /// Whether an image's texels were dropped.
    #[cfg(feature = "meshopt")]
    pub fn has(&self, image: usize) -> bool {
        self.dropped.files.contains_key(&image)
    }

    /// `None` if its texels were kept.
    pub fn decode(&self, image: usize) -> Result<Option<Image>, Error> {
        let decode = |(file, usage): &(ImageFile, Usage)| file.decode(&file.bytes(self.source)?, *usage);
        self.dropped.files.get(&image).map(decode).transpose()
    }

    pub fn logical_bytes(&self) -> u64 {
        self.dropped.logical_bytes
    }
}
