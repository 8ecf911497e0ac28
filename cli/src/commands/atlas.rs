//! `dapple atlas`.

use std::path::PathBuf;

use clap::{ArgAction, Args};
use dapple::{DeviceInfo, DeviceKind, Renderer, Shading, Sky, ViewId};
use dapple_atlas::{Crop, Receipt, Step, Subject};
use dapple_pages::OutputFolder;
use serde::Serialize;

use crate::{
    console,
    drill::{Drill, Recovery},
    failure::{Failure, Result},
    flags::{Defaults, SceneFlags, values},
    interrupt::uninterrupted,
    progress::Progress,
    source::Source,
    stage::{Stage, variant},
};

const DEFAULTS: Defaults = Defaults { size: [1280, 720], samples: 1, animated: false };
const STAGE: &str = "fixture:stage";
const STAGE_FOCUS: &str = "character";

const EXAMPLES: &str = "\
Examples:
  dapple atlas --out atlas
  dapple atlas chair.glb --out atlas --sun 1,-2,-1 --fog 0
  dapple atlas fixture:hearth --out atlas --focus armchair --json";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("models", |arg| {
    let one = arg.required(false).num_args(1).action(ArgAction::Set).default_value(STAGE);
    one.help("A .gltf, .glb or .dapple file, or fixture:NAME")
}))]
#[command(mut_arg("shading", |arg| arg.hide(true)))]
#[command(mut_arg("size", |arg| arg.help("In pixels, at least 330x450 [default: 1280x720]")))]
#[command(mut_arg("aa", |arg| arg.help("Jittered samples averaged in each pixel [default: none]")))]
#[command(mut_arg("background", |arg| arg.help("A linear colour, or a gradient sky [default: sky]")))]
#[command(mut_arg("fog", |arg| arg.help("Density for each metre, 0 for none [default: a little, fitted to the model]")))]
#[command(mut_arg("lose_device_at", |arg| arg.help("Lose the device at this mode, from 0 to 19, as a drill")))]
pub struct Atlas {
    /// The folder for index.html, receipt.json and S00.png to S19.png; made if it is missing
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,
    /// The node that the crop is centred on [default: the stage's character, or the whole model]
    #[arg(long, value_name = "NODE")]
    focus: Option<String>,
    /// The top left corner of the 330x450 crop, in pixels [default: centred on the focus]
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true, value_parser = values::pixel)]
    crop: Option<[u32; 2]>,
    /// Draw even on a software device, such as lavapipe
    #[arg(long)]
    allow_software: bool,
    /// Print the receipt as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    scene: SceneFlags,
}

#[derive(Serialize)]
struct Printed<'a> {
    #[serde(flatten)]
    receipt: &'a Receipt,
    files: Vec<String>,
    recoveries: Vec<Recovery>,
}

impl Atlas {
    pub fn run(self) -> Result<()> {
        self.check_usage()?;
        let last = Shading::MODES.len() as u32 - 1;
        let mut drill = Drill::new(&self.scene.device.lose_device_at, &(0..=last))?;
        let folder = uninterrupted(|| OutputFolder::check(&self.out, dapple_atlas::Atlas::file_names()))?;
        let progress = Progress::start("loading");
        let (mut renderer, view, subject) = self.set_up()?;

        let mut pages = Ok(());
        let atlas = dapple_atlas::Atlas::capture(&mut renderer, view, &subject, |renderer, step| match step {
            Step::Drawing(mode) => {
                progress.set(format!("drawing S{mode:02} of S{last}"));
                drill.begin(renderer, mode);
            }
            _ if pages.is_ok() => pages = drill.report_and_check_pages(renderer),
            _ => {}
        })?;
        pages.and_then(|()| drill.report_and_check_pages(&mut renderer))?;
        progress.set("writing".into());
        let files = atlas.files()?;
        let files = uninterrupted(|| folder.write(files))?.iter().map(|path| path.display().to_string()).collect();
        drop(progress);

        let (receipt, page) = (atlas.receipt(), self.out.join("index.html"));
        let failures = receipt.failures().join(". ");
        let outcome =
            if failures.is_empty() { Ok(()) } else { Err(Failure::AtlasChecks { failures, page: page.clone() }) };
        if self.json {
            console::conclude_json(Printed { receipt, files, recoveries: drill.recoveries }, outcome)
        } else {
            console::print(format_args!("{receipt}\nWrote {}\n", page.display())).and(outcome)
        }
    }

    fn check_usage(&self) -> Result<()> {
        if self.scene.picture.shading.is_some() {
            let problem = "atlas draws all twenty modes; leave out --shading, or use it with dapple render";
            return Err(Failure::Usage(problem.into()));
        }
        if self.scene.picture.debug.is_some() {
            return Err(Failure::Usage("--debug would hide all twenty modes; use it with dapple render".into()));
        }
        Crop::at(self.crop.unwrap_or_default(), self.scene.size(DEFAULTS))?;
        Ok(())
    }

    fn set_up(&self) -> Result<(Renderer, ViewId, Subject)> {
        let Stage { mut renderer, view, mut motion, mut models, lights, .. } =
            Stage::prepared(&self.scene, DEFAULTS, Source::load_verified, |device, _| self.admit(device))?;
        let model = models.pop().ok_or_else(|| Failure::Usage("atlas needs a MODEL".into()))?;
        let seconds = self.scene.animation.time.unwrap_or(0.0) as f32;
        let variant = self.scene.variant.as_deref().and_then(|wanted| variant::find(&model, wanted));
        let mut subject = Subject::new(model.name, model.artifact.whole()?, lights, self.scene.renderer_options());
        subject.identity = model.artifact.identity().to_string();
        subject.variant = variant;
        subject.pose = motion.playing.poses(seconds).map(|(_, pose)| pose).next();
        subject.focus = self.focus.clone().or_else(|| (subject.name == STAGE).then(|| STAGE_FOCUS.into()));
        subject.crop = self.crop;
        subject.origin = motion.viewpoint.origin.home;

        let fov = self.scene.camera.fov.unwrap_or(dapple::Camera::DEFAULT_FOV);
        motion.viewpoint.reframe(subject.framing(fov, self.scene.size(DEFAULTS)[1])?);
        motion.go_to(&mut renderer, seconds)?;
        subject.origin = motion.viewpoint.follow(&mut renderer)?;
        let settings = renderer.view_mut(view)?;
        crate::flags::settle_taa(settings);
        if self.scene.picture.background.is_none() {
            settings.sky = Some(Sky::default());
        }
        settings.fog = settings.fog.or(Some(subject.haze(&settings.camera)?));
        // The modes take no notice of a light's strength, so the first of them stands for all.
        let shading = std::mem::replace(&mut settings.shading, Shading::Lambert);
        motion.to_meter().fix_auto(&mut renderer)?;
        renderer.view_mut(view)?.shading = shading;
        motion.go_to(&mut renderer, seconds)?;
        Ok((renderer, view, subject))
    }

    fn admit(&self, device: &DeviceInfo) -> Result<()> {
        match (device.kind, self.allow_software) {
            (DeviceKind::Software, false) => Err(Failure::SoftwareAtlas(device.name.clone())),
            _ => Ok(()),
        }
    }
}

impl From<dapple_atlas::Error> for Failure {
    fn from(error: dapple_atlas::Error) -> Self {
        match error {
            dapple_atlas::Error::Renderer(error) => Self::Renderer(error),
            dapple_atlas::Error::PictureTooSmall(_) => Self::Usage(format!("--size: {error}")),
            dapple_atlas::Error::CropOutside { .. } => Self::Usage(format!("--crop: {error}")),
            error => Self::Atlas(error),
        }
    }
}
