//! Stores equal images once across models.
//!
//! A model holds a [`Share`] in each of its textures, and a texture goes with its last share. Images are found by a
//! hash of a few of their bytes and confirmed by comparing them all, so an image that is new costs next to nothing.
//! Models' images never change, so sharing shows only in the ledger.

use std::{
    collections::BTreeMap,
    hash::{BuildHasher, Hash, Hasher},
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
};

use dapple_compiler::{Image as Source, Role};
use dapple_rhi::Device;
use foldhash::{HashMap, fast::FixedState};

use super::{keys::TextureKey, stored::StoredTexture};
use crate::{Artifact, Result};

/// An image's hash reads at most this many cache lines, evenly spread.
const SAMPLES: usize = 256;
const SAMPLE_BYTES: usize = 64;

#[derive(Default)]
pub(crate) struct TexturePool {
    /// By hash. Each is sorted by content, so that many images which agree on their samples still take few comparisons.
    buckets: HashMap<u64, Vec<Weak<Shared>>>,
    /// How many buckets were left when those of textures that had gone were last swept out.
    swept_length: usize,
}

struct Shared {
    texture: Arc<StoredTexture>,
    role: Role,
    /// Oldest first. The ledger charges the first, and its image stands for all.
    holders: Mutex<BTreeMap<u64, Holder>>,
}

struct Holder {
    account: Device,
    artifact: Artifact,
    image: u32,
}

/// One model's hold on a texture.
pub(crate) struct Share {
    shared: Arc<Shared>,
    holder: u64,
}

/// Where a texture is in its bucket, or would be.
struct Lookup {
    hash: u64,
    found: Result<Arc<Shared>, usize>,
}

impl TexturePool {
    /// A share in the texture of an equal image in the same role, if there is one. `account` is the model's device.
    pub fn find(&mut self, account: &Device, artifact: &Artifact, key: TextureKey) -> Option<Share> {
        Some(Share::new(self.look_up(artifact, key).found.ok()?, account, artifact, key))
    }

    /// The same, or else in a new texture, which is not yet filled.
    pub fn find_or_add(&mut self, account: &Device, artifact: &Artifact, key: TextureKey) -> Result<Share> {
        let Lookup { hash, found } = self.look_up(artifact, key);
        let shared = match found {
            Ok(shared) => shared,
            Err(place) => {
                let texture = Arc::new(StoredTexture::new(account, &artifact.images[key.image as usize], key)?);
                let shared = Arc::new(Shared { texture, role: key.role, holders: Mutex::default() });
                self.buckets.entry(hash).or_default().insert(place, Arc::downgrade(&shared));
                self.sweep();
                shared
            }
        };
        Ok(Share::new(shared, account, artifact, key))
    }

    fn look_up(&mut self, artifact: &Artifact, key: TextureKey) -> Lookup {
        let (source, role) = (&artifact.images[key.image as usize], key.role);
        let hash = sampled_hash(source, role);
        let Some(bucket) = self.buckets.get_mut(&hash) else { return Lookup { hash, found: Err(0) } };
        bucket.retain(|shared| shared.strong_count() > 0);
        let live: Vec<_> = bucket.iter().filter_map(Weak::upgrade).collect();
        // The search may look at its result twice, and comparing equal images reads them whole.
        let mut equal = None;
        let place = live.binary_search_by(|shared| {
            if equal == Some(Arc::as_ptr(shared)) {
                return std::cmp::Ordering::Equal;
            }
            let order = shared.role.cmp(&role).then_with(|| shared.compare(source));
            equal = order.is_eq().then_some(Arc::as_ptr(shared)).or(equal);
            order
        });
        Lookup { hash, found: place.map(|place| Arc::clone(&live[place])) }
    }

    /// Each time that the buckets have doubled, so that it costs each addition a constant.
    fn sweep(&mut self) {
        if self.buckets.len() > 2 * self.swept_length {
            self.buckets.retain(|_, bucket| bucket.iter().any(|shared| shared.strong_count() > 0));
            self.swept_length = self.buckets.len();
        }
    }
}

impl Shared {
    fn holders(&self) -> MutexGuard<'_, BTreeMap<u64, Holder>> {
        self.holders.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn compare(&self, other: &Source) -> std::cmp::Ordering {
        let holders = self.holders();
        match holders.values().next().map(|first| &first.artifact.images[first.image as usize]) {
            Some(own) if std::ptr::eq(own, other) => std::cmp::Ordering::Equal,
            own => own.map(content).cmp(&Some(content(other))),
        }
    }
}

impl Share {
    fn new(shared: Arc<Shared>, account: &Device, artifact: &Artifact, key: TextureKey) -> Self {
        let mut holders = shared.holders();
        let holder = holders.last_key_value().map_or(0, |(last, _)| last + 1);
        holders.insert(holder, Holder { account: account.clone(), artifact: artifact.clone(), image: key.image });
        drop(holders);
        Self { shared, holder }
    }

    pub fn texture(&self) -> &Arc<StoredTexture> {
        &self.shared.texture
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        let mut holders = self.shared.holders();
        holders.remove(&self.holder);
        if let Some((_, heir)) = holders.first_key_value().filter(|(first, _)| **first > self.holder) {
            heir.account.take_charge_of(&self.shared.texture.image);
        }
    }
}

fn content(image: &Source) -> impl Ord {
    (image.width, image.height, &image.rgba, &image.bc7_levels, &image.low_bytes)
}

fn sampled_hash(source: &Source, role: Role) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    (role, source.width, source.height).hash(&mut hasher);
    let samples = source.bc7_levels.first().unwrap_or(&source.rgba).chunks(SAMPLE_BYTES);
    // Odd, so that the samples do not fall in one column.
    let step = samples.len().div_ceil(SAMPLES) | 1;
    samples.step_by(step).for_each(|sample| hasher.write(sample));
    hasher.finish()
}
