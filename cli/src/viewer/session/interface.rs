//! A frame's input: the overlay's widgets, the keys and the camera.

use std::time::Duration;

use dapple::{
    ClipSpace, View,
    glam::{Vec2, Vec3},
};
use egui::ViewportId;

use super::Session;
use crate::{
    failure::Result,
    viewer::{
        controls::{self, Requests},
        navigator::Navigator,
        panel::{self, Readings},
    },
};

const NOTICE_TIME: Duration = Duration::from_secs(3);

impl Session<'_> {
    /// Gives what was asked for, and how soon the overlay wants another frame.
    pub(super) fn run_ui(&mut self, view: &mut View, seconds: f32) -> Result<(Requests, Duration)> {
        let (context, mut input) = (self.ui.egui_ctx().clone(), self.ui.take_egui_input(&self.window));
        // The window may have changed again since it last said so.
        let points = self.size.map(|side| side as f32 / egui_winit::pixels_per_point(&context, &self.window));
        input.screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, points.into()));
        let dropped: Vec<_> = input.dropped_files.iter().filter_map(|file| file.path.clone()).collect();
        if !dropped.is_empty() {
            self.loader.open(dropped);
        }

        // Finding the pivot visits the whole scene, so it waits for some input that may need it.
        let may_steer = input.events.iter().any(|event| !matches!(event, egui::Event::PointerMoved(_)))
            || context
                .input(|it| !it.keys_down.is_empty() || it.pointer.any_down() || it.time_since_last_scroll() < 1.0);
        let was_steered = self.navigator.is_some();
        let mut navigator = self.navigator.take().unwrap_or_else(|| {
            let bounds = may_steer.then(|| self.renderer.bounds()).flatten();
            Navigator::new(view.camera, self.scene.target(), bounds)
        });
        let status = self.status(!input.hovered_files.is_empty());
        let mut requests = Requests::default();
        let present_mode = self.settings.present_mode;
        context.begin_pass(input);
        if !context.wants_keyboard_input() {
            requests = context.input(|it| controls::keys(it, view, &mut self.scene.playback, &mut self.settings));
        }
        if self.settings.overlay {
            let (passes, ledger) = (self.pass_times.means(view.samples), self.renderer.ledger());
            let residency = self.renderer.residency();
            let readings = Readings { device: &self.renderer.device_info().name, passes, ledger, residency };
            panel::choices(&context, view, &mut self.scene, &mut self.settings, &mut requests);
            panel::readings(&context, &readings, view, &mut self.settings);
        }
        panel::notices(&context, &self.problems, status.as_deref(), &mut requests);
        controls::steer(&context, &mut navigator, self.settings.mode, seconds, &mut requests);
        let output = context.end_pass();

        self.ui.handle_platform_output(&self.window, output.platform_output);
        let primitives = context.tessellate(output.shapes, output.pixels_per_point);
        self.renderer.pass_mut(self.overlay)?.show(primitives, output.textures_delta, output.pixels_per_point);
        if self.settings.present_mode != present_mode {
            self.renderer.set_present_mode(self.surface, self.settings.present_mode)?;
        }
        if requests.dismiss_problems {
            self.problems.dismiss();
        }
        if let Some(point) = requests.focus.and_then(|pixel| self.point_under(pixel)) {
            navigator.focus(point);
        }
        if !requests.reset_camera && (was_steered || navigator.camera != view.camera) {
            // A file's planes were chosen for where its camera stands.
            (navigator.camera.near, navigator.camera.far) = (self.flags.scene.camera.near, None);
            self.navigator = Some(navigator);
        }
        let delay = output.viewport_output.get(&ViewportId::ROOT).map_or(Duration::MAX, |it| it.repaint_delay);
        let notice = self.notice.as_ref().map(|(_, since)| NOTICE_TIME.saturating_sub(since.elapsed()));
        Ok((requests, delay.min(notice.unwrap_or(Duration::MAX))))
    }

    fn status(&mut self, files_hover: bool) -> Option<String> {
        self.notice.take_if(|(_, since)| since.elapsed() >= NOTICE_TIME);
        let loading = self.loading.as_ref().map(|name| format!("Loading {name}"));
        let uploading = (self.renderer.uploads_pending() > 0).then(|| "Uploading".into());
        let notice = self.notice.as_ref().map(|(text, _)| text.clone());
        files_hover.then(|| "Drop to open".into()).or(loading).or(uploading).or(notice)
    }

    /// The surface that the last frame showed at a pixel.
    fn point_under(&mut self, pixel: Vec2) -> Option<Vec3> {
        let depth = self.renderer.read_depth(self.view).ok()?;
        let size = Vec2::new(depth.width as f32, depth.height as f32);
        let pixel = pixel.clamp(Vec2::ZERO, size - 1.0);
        let distance = depth.pixels[pixel.y as usize * depth.width as usize + pixel.x as usize];
        let matrices = self.renderer.view_matrices(self.view, ClipSpace::VulkanReversed).ok()?;
        let clip_depth = matrices.clip_from_view.project_point3(Vec2::ZERO.extend(-distance)).z;
        let seen = matrices.clip_from_view.inverse().project_point3((pixel / size * 2.0 - 1.0).extend(clip_depth));
        Some(matrices.view_from_world.inverse().transform_point3(seen)).filter(|point| point.is_finite())
    }
}
