//! Distinct images, numbered in the order of their first appearance.

use std::hash::BuildHasher;

use foldhash::HashMap;

use crate::Image;

#[derive(Default)]
pub struct Store {
    pub images: Vec<Image>,
    pub logical_bytes: u64,
    by_hash: HashMap<u64, Vec<u32>>,
}

impl Store {
    /// Returns the number of this image, or of an earlier one that equals it.
    pub fn add(&mut self, image: Image) -> u32 {
        let hash = self.by_hash.hasher().hash_one(image.content());
        let alike = self.by_hash.entry(hash).or_default();
        if let Some(&equal) = alike.iter().find(|&&other| self.images[other as usize].content() == image.content()) {
            return equal;
        }
        let number = self.images.len() as u32;
        alike.push(number);
        self.logical_bytes += image.logical_bytes();
        self.images.push(image);
        number
    }
}
