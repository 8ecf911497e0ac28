//! Drawing the twenty frames.

use std::fmt;

use dapple::{DeviceKind, Picture, Renderer, Shading, View, ViewId, glam::Vec4};

use crate::{
    Crop, Error, Receipt, Result, Subject,
    checks::{Checks, Distinct, Repeat},
    inputs, page,
    pixels::image_of,
    plate::Plate,
    receipt::{self, Focus, Mode, Model, sha256},
    techniques::{TECHNIQUES, Technique},
};

const PAGE_FILE: &str = "index.html";
pub(crate) const RECEIPT_FILE: &str = "receipt.json";

/// Twenty frames that differ only in their shading mode, and their receipt.
pub struct Atlas {
    receipt: Receipt,
    plates: Vec<Plate>,
    size: [u32; 2],
}

/// How far a capture has come. Modes are numbered as in [`Shading::MODES`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Step {
    /// This mode's frame is about to be drawn.
    Drawing(u32),
    /// It has been read back.
    Drawn(u32),
}

impl Atlas {
    /// The names of an atlas's files.
    pub fn file_names() -> impl Iterator<Item = String> {
        TECHNIQUES.iter().map(Technique::file).chain([RECEIPT_FILE, PAGE_FILE].map(String::from))
    }

    /// Draws a view in every mode, and leaves its settings as they were. `watch` is told of each step, and must change
    /// nothing that is drawn.
    pub fn capture(
        renderer: &mut Renderer,
        view: ViewId,
        subject: &Subject,
        mut watch: impl FnMut(&mut Renderer, Step),
    ) -> Result<Self> {
        let fixed = renderer.view(view)?.clone();
        fixed.validate()?;
        let (size, focus) = ([fixed.width, fixed.height], subject.projected(&fixed)?);
        let crop = subject.crop.map_or_else(|| Crop::around(focus, size), |corner| Crop::at(corner, size))?;
        let lights = subject.lights.iter().map(|&light| renderer.light(light)).collect::<dapple::Result<Vec<_>>>()?;
        let inputs = inputs::describe(subject, &fixed, &lights);

        let drawn = Studio { renderer, view, fixed: &fixed }.draw_all(crop, &mut watch);
        *renderer.view_mut(view)? = fixed;
        let (plates, modes, checks) = drawn?;
        let receipt = Receipt {
            command: "atlas",
            version: receipt::VERSION,
            dapple_version: env!("CARGO_PKG_VERSION"),
            model: Model { name: subject.name.clone(), sha256: subject.identity.clone() },
            device: renderer.device_info().into(),
            software: renderer.device_info().kind == DeviceKind::Software,
            fingerprint: inputs::fingerprint(&inputs)?,
            inputs,
            crop,
            focus: Focus { node: subject.focus.clone(), inside_crop: focus.is_some_and(|focus| crop.holds(focus)) },
            checks,
            modes,
            hashed: receipt::HASHED,
            does_not_prove: receipt::DOES_NOT_PROVE,
        };
        Ok(Self { receipt, plates, size })
    }

    /// What was drawn and measured.
    pub fn receipt(&self) -> &Receipt {
        &self.receipt
    }

    /// Each of [`file_names`](Self::file_names), with its bytes.
    pub fn files(&self) -> Result<impl Iterator<Item = (String, Vec<u8>)>> {
        let receipt = serde_json::to_string_pretty(&self.receipt).map_err(Error::encoding)? + "\n";
        let page = page::render(&self.receipt, &self.plates, self.size);
        let frames = self.plates.iter().map(|plate| plate.png.clone());
        Ok(Self::file_names().zip(frames.chain([receipt, page].map(String::into_bytes))))
    }
}

impl fmt::Debug for Atlas {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Atlas").field("receipt", &self.receipt).finish_non_exhaustive()
    }
}

/// A view, and the settings that every frame starts from.
struct Studio<'a> {
    renderer: &'a mut Renderer,
    view: ViewId,
    fixed: &'a View,
}

impl Studio<'_> {
    fn draw_all(
        &mut self,
        crop: Crop,
        watch: &mut impl FnMut(&mut Renderer, Step),
    ) -> Result<(Vec<Plate>, Vec<Mode>, Checks)> {
        let (sky, wobbled_sky) = (self.find_sky(Shading::Lambert)?, self.find_sky(Shading::Wobble)?);
        let (mut plates, mut modes, mut checks, mut first) = (Vec::new(), Vec::new(), Checks::default(), None);
        for (number, technique) in (0..).zip(&TECHNIQUES) {
            watch(self.renderer, Step::Drawing(number));
            let picture = self.draw(technique.mode)?;
            let coarsening = self.renderer.read_statistics(self.view)?.page_coarsening;
            checks.page_coarsening = checks.page_coarsening.max(coarsening);
            watch(self.renderer, Step::Drawn(number));

            let reference = &*first.get_or_insert_with(|| image_of(&picture));
            // Any other mode that moved an outline would fail this check, as it should.
            let own_sky = if technique.mode == Shading::Wobble { &wobbled_sky } else { &sky };
            let sky_in_both = sky.iter().zip(own_sky).map(|(&first, &own)| first && own);
            checks.sky.compare(technique.id(), [&picture.pixels, reference.as_chunks().0], sky_in_both);
            let (plate, mode) = Plate::new(technique, &picture, reference, crop)?;
            plates.push(plate);
            modes.push(mode);
        }
        // Last, so that it shows whatever any mode left behind.
        let again = self.draw(Shading::Lambert)?.to_png()?;
        let identical = plates.first().is_some_and(|first| first.png == again);
        checks.repeat = Repeat { identical, sha256: sha256(&again) };
        checks.surface_pixels = sky.iter().filter(|&&is_sky| !is_sky).count() as u64;
        checks.distinct = Distinct::of(&modes);
        // Any validation message must fail the atlas.
        self.renderer.wait()?;
        Ok((plates, modes, checks))
    }

    fn draw(&mut self, mode: Shading) -> Result<Picture> {
        self.render(mode, |_| {})?;
        Ok(self.renderer.read_picture(self.view)?)
    }

    /// The pixels that no sample of any surface touches. Depth would tell only of the last sample.
    fn find_sky(&mut self, mode: Shading) -> Result<Vec<bool>> {
        self.render(mode, |view| (view.sky, view.background, view.shadows) = (None, Vec4::ZERO, false))?;
        Ok(self.renderer.read_linear(self.view)?.pixels.iter().map(|&[.., alpha]| alpha == 0.0).collect())
    }

    fn render(&mut self, mode: Shading, change: impl FnOnce(&mut View)) -> dapple::Result<()> {
        let view = self.renderer.view_mut(self.view)?;
        view.clone_from(self.fixed);
        view.shading = mode;
        change(view);
        self.renderer.render(self.view)
    }
}
