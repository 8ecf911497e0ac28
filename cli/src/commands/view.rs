//! `dapple view`.

use std::{num::NonZeroU32, path::PathBuf};

use clap::{ArgAction, Args};
use dapple::PresentMode;

use crate::{
    drill::Drill,
    failure::Result,
    flags::{SceneFlags, values},
    output::{PictureFile, check_writable},
    viewer::{self, CONTROLS, PRESENT_MODES},
};

const EXAMPLES: &str = "\
Examples:
  dapple view fixture:hearth
  dapple view chair.gltf --background sky --shaders shaders/glsl
  dapple view chair.glb --validate --frames 60 --screenshot last.png";

fn after_help() -> String {
    let controls: String = CONTROLS.iter().map(|(input, effect)| format!("  {input:<22}{effect}\n")).collect();
    format!("In the window:\n{controls}\n{EXAMPLES}")
}

#[derive(Args)]
#[command(after_help = after_help())]
pub struct View {
    /// Draw with this folder's shaders, and reload them when they change: .spv files, or GLSL with the glsl feature
    #[arg(long, value_name = "FOLDER")]
    pub shaders: Option<PathBuf>,
    /// When a picture replaces the one on the screen
    #[arg(long, value_name = "MODE", default_value = "fifo", value_parser = values::one_of(PRESENT_MODES))]
    pub present_mode: PresentMode,
    /// Start with the overlay hidden
    #[arg(long = "no-overlay", action = ArgAction::SetFalse)]
    pub overlay: bool,
    /// Draw this many frames, 1/60 s of animation apart, and exit
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub frames: Option<NonZeroU32>,
    /// On exit, save the last frame: a .png as the window shows it, or the scene as a linear .exr
    #[arg(long, value_name = "OUT", value_parser = values::picture_file())]
    pub screenshot: Option<PictureFile>,
    /// Print a line of JSON for each frame, for a script to follow
    #[arg(long)]
    pub log_frames: bool,
    #[command(flatten)]
    pub scene: SceneFlags,
}

impl View {
    pub fn run(self) -> Result<()> {
        let last_frame = self.frames.map_or(u32::MAX, |count| count.get() - 1);
        let drill = Drill::new(&self.scene.device.lose_device_at, &(0..=last_frame))?;
        self.screenshot.iter().try_for_each(|file| check_writable(&file.path))?;
        viewer::run(&self, drill)
    }
}
