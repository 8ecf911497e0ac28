//! The last stages of an import that writes a paged file.

use std::borrow::Cow;

use super::ImportOptions;
use super::images::Reloader;
use crate::paging::{Output, PageWriter};
use crate::{Contents, Error, LogicalSize, Primitive, validate};

/// The bytes of the masks that are decoded at once for simplifying, unless one alone has more.
#[cfg(feature = "meshopt")]
const MASK_BYTES: u64 = 256 << 20;

/// `contents` lacks its coarser levels, and the texels of the images that `reloader` has.
pub fn write(
    mut contents: Contents,
    reloader: &Reloader<'_>,
    options: &ImportOptions,
    out: &mut dyn Output,
) -> Result<(), Error> {
    #[cfg(feature = "meshopt")]
    simplify(&mut contents, reloader, options)?;
    let logical_size = LogicalSize::with_distinct_images(&contents, reloader.logical_bytes());

    let finished = options.listener.stage("paging", contents.images.len() + contents.primitives.len());
    let mut writer = PageWriter::new(out, options.is_compact);
    let load = |index| Ok(reloader.decode(index)?.map_or(Cow::Borrowed(&contents.images[index]), Cow::Owned));
    contents.images = writer.images(&contents, load, &finished)?;
    let packings = writer.packings(&contents, |index| Ok(Cow::Borrowed(&contents.primitives[index])))?;
    let numbered = std::mem::take(&mut contents.primitives).into_iter().enumerate();
    let with_triangles = numbered.map(|(index, primitive)| {
        let triangles = primitive.triangle_count();
        ((index, primitive), triangles)
    });
    let validated = |(index, mut primitive): (usize, Primitive)| {
        validate::primitive(&primitive, &format_args!("contents.primitives[{index}]"))?;
        primitive.make_index();
        Ok(Cow::Owned(primitive))
    };
    contents.primitives = writer.primitives(with_triangles.collect(), &packings, validated, &finished)?;

    let validated = options.listener.stage("validating", 1);
    writer.finish(contents, logical_size).inspect(|()| validated())
}

/// Foliage is thinned by what its mask covers. So masks are decoded a few at a time, each for all that use it.
#[cfg(feature = "meshopt")]
fn simplify(contents: &mut Contents, reloader: &Reloader<'_>, options: &ImportOptions) -> Result<(), Error> {
    use rayon::prelude::*;

    let finished = options.listener.stage("detail", contents.primitives.len());
    let mut plan = crate::detail::Plan::new(contents);
    let absent: Vec<usize> = plan.masks().into_iter().filter(|&mask| reloader.has(mask)).collect();
    plan.run(contents, |mask| !reloader.has(mask), &finished);
    let sizes = absent.iter().map(|&mask| &contents.images[mask]).map(|it| 4 * u64::from(it.width * it.height));
    for batch in crate::paging::batches(sizes, MASK_BYTES) {
        let masks = &absent[batch];
        let decoded: Vec<_> = masks.par_iter().map(|&mask| reloader.decode(mask)).collect();
        let mut swapped: Vec<_> = decoded.into_iter().filter_map(Result::transpose).collect::<Result<_, _>>()?;
        let mut swap = |contents: &mut Contents| {
            masks.iter().zip(&mut swapped).for_each(|(&mask, it)| std::mem::swap(&mut contents.images[mask], it));
        };
        swap(contents);
        plan.run(contents, |mask| masks.binary_search(&mask).is_ok(), &finished);
        swap(contents);
    }
    Ok(())
}
