//! Chooses each texture's image, decodes the images in parallel, and stores equal ones once.
//!
//! Headers are read first, so that a file is refused before its texels take any memory. A texture whose KTX2 or WebP
//! image turns out to be broken, at either step, moves on to its fallback.
//!
//! When the result is paged, most texels are dropped once they are hashed. Only after every image is known is it known
//! which are equal, and so what roles each has; they are then decoded again, a few at a time.

mod basis;
mod file;
mod formats;
mod jpeg;
mod ktx2;
mod store;
mod usage;

use std::collections::BTreeMap;

use rayon::prelude::*;

use self::file::ImageFile;
use self::store::Decoded;
pub use self::store::{Reloader, Store};
use self::usage::Usage;
use super::budget::Budget;
use super::buffers::Source;
use super::device_budget::{DeviceBudget, DistinctSizes};
use super::json::{self, Uint};
use super::report::{Warnings, lookup, malformed};
use super::uri::Resolver;
use super::{ImportOptions, bounded};
use crate::limits::PAGED_IMAGE_BYTES;
use crate::paging::is_small;
use crate::{Error, Material};

/// The most that images which are decoded side by side may hold beside their results, unless one alone needs more.
const WORKING_BYTES: u64 = 2 << 30;
/// The same when the result is paged.
const PAGED_WORKING_BYTES: u64 = 512 << 20;
/// The texels that are kept even then, so that small models are decoded only once.
const KEPT_BYTES: u64 = 64 << 20;

/// What the images count against.
pub enum Allowance<'a> {
    /// Every image is held, within the import's budget and the device's.
    Whole(&'a mut Budget, DeviceBudget),
    Paged,
}

/// The images that a texture offers, the best first.
pub fn sources(texture: &json::Texture, is_bounded: bool) -> Vec<Uint> {
    let json::TextureExtensions { basis, webp } = &texture.extensions;
    let newer = [basis, webp].into_iter().flatten().filter(|_| !is_bounded).filter_map(|it| it.source);
    newer.chain(texture.source).collect()
}

/// Unused images are kept, since they count as content; but only a bounded profile refuses a file for one.
///
/// Also changes the materials' maps from naming the file's textures to naming the artifact's images.
pub fn read(
    source: &Source<'_>,
    resolver: &Resolver,
    materials: &mut [Material],
    options: &ImportOptions,
    allowance: Allowance<'_>,
    warnings: &mut Warnings,
) -> Result<Store, Error> {
    let (budget, device_budget, spare_bytes) = match allowance {
        Allowance::Whole(budget, device_budget) => (budget, device_budget, None),
        Allowance::Paged => (&mut Budget::new(PAGED_IMAGE_BYTES), DeviceBudget::new(None), Some(KEPT_BYTES)),
    };
    let document = source.document;
    let mut textures = BTreeMap::new();
    let mut usages = vec![Usage::new(options.profile); document.images.len()];
    for material in materials.iter() {
        for (role, map) in (0..).zip(material.maps()).filter_map(|(role, map)| Some((role, map?))) {
            let offered = || sources(&document.textures[map.image as usize], options.profile.is_bounded());
            for image in textures.entry(map.image).or_insert_with(offered) {
                usages.get_mut(image.get()).into_iter().for_each(|usage| usage.add(material, role));
            }
        }
    }
    let finished = &options.listener.stage("images", document.images.len());
    let mut reader = Reader {
        source,
        resolver,
        options,
        budget,
        device_budget,
        spare_bytes,
        warnings,
        finished,
        usages,
        opened: BTreeMap::new(),
        outcomes: BTreeMap::new(),
        store: Store::default(),
    };
    let chosen = reader.read_drawn(&textures)?;
    reader.read_unused()?;
    materials.iter_mut().flat_map(Material::maps_mut).for_each(|map| map.image = chosen[&map.image]);
    Ok(reader.store)
}

struct Reader<'a> {
    source: &'a Source<'a>,
    resolver: &'a Resolver,
    options: &'a ImportOptions,
    budget: &'a mut Budget,
    device_budget: DeviceBudget,
    /// If the result is paged, how many more texels may be kept.
    spare_bytes: Option<u64>,
    warnings: &'a mut Warnings,
    finished: &'a (dyn Fn() + Sync),
    usages: Vec<Usage>,
    /// The files whose headers are sound, until they are decoded.
    opened: BTreeMap<Uint, ImageFile>,
    /// For each image that is done with: its place in the store, or what is wrong with it.
    outcomes: BTreeMap<Uint, Result<u32, Error>>,
    store: Store,
}

impl Reader<'_> {
    /// From each texture's sources to its place in the store.
    fn read_drawn(&mut self, textures: &BTreeMap<u32, Vec<Uint>>) -> Result<BTreeMap<u32, u32>, Error> {
        loop {
            let choices = textures.iter().map(|(&texture, sources)| Ok((texture, self.choose(texture, sources)?)));
            let choices = choices.collect::<Result<Vec<_>, Error>>()?;
            if self.opened.is_empty() {
                let mut first_warning = None;
                let mut places = BTreeMap::new();
                for (texture, Choice { image, passed_over }) in choices {
                    if let Some(error) = passed_over {
                        let describe =
                            || format!("its fallback is drawn, because of {}: {}", error.place(), error.problem());
                        self.warnings
                            .add(format_args!("textures[{texture}]"), first_warning.get_or_insert_with(describe));
                    }
                    places.insert(texture, self.outcomes[&image].clone()?);
                }
                return Ok(places);
            }
            self.judge_headers()?;
            self.decode_opened(self.device_budget)?;
        }
    }

    /// The first of a texture's images that is not known to be broken.
    fn choose(&mut self, texture: u32, sources: &[Uint]) -> Result<Choice, Error> {
        let mut passed_over = None;
        for &image in sources {
            let exists = lookup(&self.usages, "images", image, format_args!("textures[{texture}].source")).map(drop);
            match exists.and_then(|()| self.open(image)) {
                Ok(()) => return Ok(Choice { image, passed_over }),
                Err(error) => passed_over = passed_over.or(Some(error)),
            }
        }
        Err(passed_over.unwrap_or_else(|| malformed(format_args!("textures[{texture}]"), "it has no source")))
    }

    /// Reads an image's header, unless that has been done.
    fn open(&mut self, image: Uint) -> Result<(), Error> {
        if !self.opened.contains_key(&image) && !self.outcomes.contains_key(&image) {
            let (profile, is_paged) = (self.options.profile, self.spare_bytes.is_some());
            match ImageFile::open(self.source, self.resolver, image, profile, is_paged, self.budget, self.warnings) {
                Ok(file) => drop(self.opened.insert(image, file)),
                Err(error) => {
                    (self.finished)();
                    self.outcomes.insert(image, Err(error));
                }
            }
        }
        self.outcomes.get(&image).cloned().transpose().map(drop)
    }

    fn judge_headers(&self) -> Result<(), Error> {
        let mut budget = self.device_budget;
        let mut sizes = DistinctSizes::default();
        let mut files = self.opened.values();
        files.try_for_each(|file| budget.charge(sizes.add(file.header.size, file.header.least_bytes), &file.place))
    }

    /// An unused image is never uploaded, so it refuses no file under a device budget. But no more of them are kept
    /// than that budget could hold.
    fn read_unused(&mut self) -> Result<(), Error> {
        let images = (0..self.usages.len() as u32).map(Uint);
        let is_bounded = self.options.profile.is_bounded();
        let mut spare = self.device_budget.limit.filter(|_| !is_bounded).unwrap_or(u64::MAX);
        for image in images {
            if let Err(error) = self.open(image)
                && is_bounded
            {
                return Err(error);
            }
            match self.opened.get(&image).map(|file| file.header.least_bytes) {
                Some(bytes) if bytes > spare => {
                    (self.finished)();
                    self.opened.remove(&image);
                }
                bytes => spare -= bytes.unwrap_or(0),
            }
        }
        self.decode_opened(DeviceBudget::new(None))?;
        self.outcomes.values().filter(|_| is_bounded).try_for_each(|outcome| outcome.clone().map(drop))
    }

    /// Only decoding tells whether images of one size are equal. So under a limit they are decoded in batches of
    /// about that size, and judged after each.
    fn decode_opened(&mut self, device_budget: DeviceBudget) -> Result<(), Error> {
        let profile = self.options.profile;
        let limits = [device_budget.limit, profile.logical_byte_limit()];
        let batch_bytes = limits.into_iter().flatten().min().unwrap_or(u64::MAX);
        let most_working = if self.spare_bytes.is_some() { PAGED_WORKING_BYTES } else { WORKING_BYTES };
        while !self.opened.is_empty() {
            let mut batch = Vec::new();
            let mut bytes = 0;
            let mut working_bytes = 0;
            while bytes <= batch_bytes
                && let Some(next) = self.opened.first_entry()
            {
                bytes += next.get().header.least_bytes;
                working_bytes += next.get().header.working_bytes;
                if working_bytes > most_working && !batch.is_empty() {
                    break;
                }
                let (image, file) = next.remove_entry();
                batch.push((image, self.keeps_texels(&file), file));
            }
            let usages = &self.usages;
            let finished = self.finished;
            let source = self.source;
            // A file that has changed fails the import. One that is broken may have a fallback.
            let decode = |(image, keeps_texels, file): &(Uint, bool, ImageFile)| {
                let decoded = file.decode(&file.bytes(source)?, usages[image.get()]);
                Ok::<_, Error>(decoded.map(|image| Decoded::new(image, *keeps_texels)))
            };
            let decoded: Vec<_> = batch.par_iter().map(decode).inspect(|_| finished()).collect();
            // Taken in order, so that threads change neither the images' numbers nor which error is reported.
            for ((image, _, file), decoded) in batch.into_iter().zip(decoded) {
                let (place, usage) = (file.place.clone(), self.usages[image.get()]);
                self.outcomes.insert(image, decoded?.map(|decoded| self.store.add(decoded, file, usage)));
                device_budget.check(self.store.dropped.logical_bytes, place)?;
                bounded::logical_bytes(self.store.dropped.logical_bytes, profile)?;
            }
        }
        Ok(())
    }

    fn keeps_texels(&mut self, file: &ImageFile) -> bool {
        let Some(spare) = self.spare_bytes.as_mut().filter(|_| !is_small(file.header.size)) else { return true };
        spare.checked_sub(file.header.least_bytes).map(|left| *spare = left).is_some()
    }
}

struct Choice {
    image: Uint,
    /// What is wrong with the image that the texture prefers, if that is another.
    passed_over: Option<Error>,
}
