//! Puts paged images and primitives together again.

use std::borrow::Cow;

use super::pages::{Pages, residue_name};
use crate::limits::ARTIFACT_BYTES;
use crate::{
    Artifact, Contents, Error, ErrorKind, Image, ImageSource, Page, PageId, PagedImage, Primitive, TexelFormat, blocks,
    geometry_pages, validate,
};

impl Artifact {
    /// One of its primitives, with all of its lists. One that is paged is read.
    ///
    /// # Errors
    /// If there is no such primitive, or a page cannot be read or is damaged.
    pub fn whole_primitive(&self, index: usize) -> Result<Cow<'_, Primitive>, Error> {
        let primitive = item(&self.primitives, "primitives", index)?;
        let Some(pages) = self.pages().filter(|_| primitive.paged.is_some()) else {
            return Ok(Cow::Borrowed(primitive));
        };
        let mut whole = pages.primitive(index)?;
        validate::primitive(&whole, &format_args!("primitives[{index}]")).map_err(|error| pages.damaged(error))?;
        whole.make_index();
        Ok(Cow::Owned(whole))
    }

    /// One of its images, with its texels. One that is paged is read, and one that is compact is decoded.
    ///
    /// # Errors
    /// If there is no such image, or a page cannot be read or is damaged.
    pub fn whole_image(&self, index: usize) -> Result<Cow<'_, Image>, Error> {
        let image = item(&self.images, "images", index)?;
        match self.pages().filter(|_| image.paged.is_some()) {
            Some(pages) => pages.image(index).map(Cow::Owned),
            None => Ok(Cow::Borrowed(image)),
        }
    }

    /// The same model with nothing paged. Unless it is compact, that is the very artifact that importing it gives.
    ///
    /// # Errors
    /// If a page cannot be read or is damaged, or the model is past the limit for one that is held whole.
    pub fn whole(&self) -> Result<Self, Error> {
        self.pages().map_or_else(|| Ok(self.clone()), |pages| pages.whole())
    }
}

fn item<'a, T>(list: &'a [T], name: &str, index: usize) -> Result<&'a T, Error> {
    list.get(index).ok_or_else(|| {
        let problem = format!("there are only {}", list.len());
        Error::new(ErrorKind::Invalid, format_args!("{name}[{index}]"), problem, "give a lower index")
    })
}

impl Pages<'_> {
    pub fn whole(&self) -> Result<Artifact, Error> {
        let Contents { images, primitives, .. } = self.contents;
        let of_images = images.iter().filter_map(|it| Some(whole_bytes(it, it.paged.as_ref()?)));
        let bytes: u64 = of_images.chain(primitives.iter().flat_map(Primitive::pages).map(Page::length)).sum();
        self.check_size(bytes, "")?;
        let images = super::each(images.len(), |index| self.image(index))?;
        let primitives = super::each(primitives.len(), |index| self.primitive(index))?;
        Artifact::new(self.contents.with_bulk(primitives, images)).map_err(|error| self.damaged(error))
    }

    /// It is yet to be validated.
    fn primitive(&self, index: usize) -> Result<Primitive, Error> {
        let primitive = &self.contents.primitives[index];
        let Some(paged) = &primitive.paged else {
            return Ok(primitive.clone());
        };
        self.check_size(primitive.pages().map(Page::length).sum(), &format!("primitives[{index}]"))?;
        let id = |page| PageId::Geometry { primitive: index as u32, page: page as u32 };
        let pages = super::each(paged.pages.len(), |page| self.read_page(id(page)))?;
        let mut residue = Vec::new();
        for page in &primitive.residue {
            residue.extend_from_slice(&self.read(page, &residue_name(index))?);
        }
        geometry_pages::join(paged, &pages, &residue).map_err(|error| self.damaged(error))
    }

    fn image(&self, index: usize) -> Result<Image, Error> {
        let image = &self.contents.images[index];
        let Some(paged) = &image.paged else { return Ok(image.clone()) };
        let (format, levels) = paged.source_levels();
        let mut joined = Vec::new();
        for (level, bands) in (0..).zip(levels) {
            let mut bytes = Vec::with_capacity(bands.iter().map(Page::length).sum::<u64>() as usize);
            for (band, page) in (0..).zip(bands) {
                bytes.extend_from_slice(&match paged.source {
                    ImageSource::Texture { texture } => {
                        self.read_page(PageId::Band { image: index as u32, texture, level, band })?
                    }
                    ImageSource::Own { .. } => self.read(page, &self.source_name(index))?,
                });
            }
            joined.push(bytes);
        }
        Ok(restore(image, format, joined, paged.came_compressed))
    }

    fn check_size(&self, bytes: u64, place: &str) -> Result<(), Error> {
        if bytes > ARTIFACT_BYTES {
            let problem = format!("whole, it has {bytes} bytes, past the limit of {} GiB", ARTIFACT_BYTES >> 30);
            let remedy = "leave it paged, with `Artifact::open`";
            return Err(Error::new(ErrorKind::TooLarge, place, problem, remedy).in_file(self.name));
        }
        Ok(())
    }
}

fn whole_bytes(image: &Image, paged: &PagedImage) -> u64 {
    match paged.source_levels() {
        (format, _) if format.is_compressed() && !paged.came_compressed => {
            TexelFormat::Rgba8.bytes([image.width, image.height])
        }
        (_, levels) => levels.iter().flatten().map(Page::length).sum(),
    }
}

/// The image of `like`'s name and size that these levels hold. Only level 0 counts, unless they came compressed.
pub(super) fn restore(like: &Image, format: TexelFormat, levels: Vec<Vec<u8>>, came_compressed: bool) -> Image {
    let mut image = Image { name: like.name.clone(), width: like.width, height: like.height, ..Image::default() };
    if came_compressed {
        image.bc7_levels = levels;
        return image;
    }
    let size = [like.width, like.height];
    let level = levels.into_iter().next().unwrap_or_default();
    match format {
        TexelFormat::Rgba8 => image.rgba = level,
        TexelFormat::Rgba16 => {
            (image.low_bytes, image.rgba) = level.as_chunks::<2>().0.iter().map(|&[low, high]| (low, high)).unzip();
        }
        TexelFormat::Bc7 => image.rgba = blocks::decode_bc7(&level, size),
        TexelFormat::Bc5 => {
            image.rgba = blocks::decode_bc5(&level, size);
            for texel in image.rgba.as_chunks_mut::<4>().0 {
                let [x, y] = [texel[0], texel[1]].map(|channel| f32::from(channel) / 127.5 - 1.0);
                texel[2] = ((1.0 - x * x - y * y).max(0.0).sqrt() * 127.5 + 128.0) as u8;
            }
        }
    }
    image
}
