//! Paged artifacts, whose large images and primitives stay in their file until they are needed.
//!
//! Such a file is a run of pages and then a resident part, which is all that opening reads. That holds the contents,
//! with a length and a hash in place of each page. A page is checked against those, and validated, whenever it is read.

#[cfg(feature = "import")]
mod draft;
#[cfg(feature = "import")]
mod images;
mod open;
mod pages;
mod source;
mod whole;
#[cfg(feature = "import")]
mod write;

#[cfg(feature = "import")]
pub use draft::Draft;
#[cfg(feature = "import")]
pub(crate) use images::is_small;
pub(crate) use open::{PagedFile, load_bytes, load_file};
pub use pages::PagingSummary;
pub use source::PageSource;
#[cfg(all(feature = "import", feature = "meshopt"))]
pub(crate) use write::batches;
#[cfg(feature = "import")]
pub(crate) use write::{Output, PageWriter, unwritable};

use crate::Error;

/// Does so many jobs, on every core if it can, and gives the first one's error on any number of threads.
fn each<T: Send>(count: usize, job: impl Fn(usize) -> Result<T, Error> + Send + Sync) -> Result<Vec<T>, Error> {
    #[cfg(any(feature = "import", feature = "meshopt"))]
    {
        use rayon::prelude::*;
        (0..count).into_par_iter().map(job).collect::<Vec<_>>().into_iter().collect()
    }
    #[cfg(not(any(feature = "import", feature = "meshopt")))]
    (0..count).map(job).collect()
}
