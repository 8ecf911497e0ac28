//! The overlay's widgets.

use dapple::{AutoExposure, LedgerReport, PresentMode, Residency, View};
use egui::{
    Align, Align2, Area, CollapsingHeader, Color32, ComboBox, Context, Frame, Grid, Id, Label, Layout, Rect, RichText,
    Sense, Slider, Ui, Window, vec2,
};

use super::{
    controls::{CONTROLS, DEBUG_VIEWS, Requests, Settings, shading_modes},
    navigator::Mode,
    problems::Problems,
    scene::Scene,
};
use crate::flags::{ADAPTATION_SECONDS, values::TONEMAPS};

pub const PRESENT_MODES: &[(&str, PresentMode)] = &[
    ("fifo", PresentMode::Fifo),
    ("fifo-relaxed", PresentMode::FifoRelaxed),
    ("mailbox", PresentMode::Mailbox),
    ("immediate", PresentMode::Immediate),
];

const WIDTH: f32 = 236.0;
const MARGIN: f32 = 10.0;
const TIME_BAR: Color32 = Color32::from_rgb(46, 84, 122);
const MEMORY_BAR: Color32 = Color32::from_rgb(52, 98, 68);
const ALARM: Color32 = Color32::from_rgb(120, 20, 20);

/// What the panel shows and cannot change.
pub struct Readings<'a> {
    pub device: &'a str,
    pub passes: Vec<(&'static str, f64)>,
    pub ledger: LedgerReport,
    pub residency: Residency,
}

pub fn style(context: &Context) {
    context.set_theme(egui::Theme::Dark);
    context.style_mut(|style| {
        style.visuals.window_fill = Color32::from_rgba_unmultiplied(22, 23, 26, 238);
        style.visuals.window_shadow = egui::Shadow::NONE;
        style.visuals.override_text_color = Some(Color32::from_gray(215));
        style.interaction.selectable_labels = false;
    });
}

/// A window in one of the top corners, which scrolls if the picture is too low for it.
fn corner(context: &Context, title: &str, corner: Align2, contents: impl FnOnce(&mut Ui)) {
    let (offset, room) = (vec2(-corner.x().to_sign(), 1.0) * MARGIN, context.content_rect().height() - 7.0 * MARGIN);
    let window = Window::new(RichText::new(title).size(14.0)).anchor(corner, offset).resizable(false).fade_in(false);
    window.default_width(WIDTH).show(context, |ui| {
        ui.set_width(WIDTH);
        egui::ScrollArea::vertical().max_height(room).min_scrolled_height(room).show(ui, contents);
    });
}

pub fn choices(context: &Context, view: &mut View, scene: &mut Scene, settings: &mut Settings, asked: &mut Requests) {
    corner(context, "View", Align2::LEFT_TOP, |ui| {
        Grid::new("choices").num_columns(2).show(ui, |ui| {
            ui.label("Camera");
            ui.horizontal(|ui| {
                ui.selectable_value(&mut settings.mode, Mode::Orbit, "Orbit");
                ui.selectable_value(&mut settings.mode, Mode::Fly, "Fly");
                asked.reset_camera |= ui.button("Reset").clicked();
            });
            ui.end_row();
            let modes: Vec<_> = shading_modes().into_iter().map(|mode| (mode.name(), mode)).collect();
            choose(ui, "Shading", &mut view.shading, &modes);
            choose(ui, "Debug view", &mut view.debug, &DEBUG_VIEWS);
            choose(ui, "Tone map", &mut view.tonemap, TONEMAPS);
            choose(ui, "Present", &mut settings.present_mode, PRESENT_MODES);
            ui.label("Exposure");
            let exposure = Slider::new(&mut view.exposure, 1e-6..=100.0).clamping(egui::SliderClamping::Edits);
            ui.add(exposure.logarithmic(true));
            ui.end_row();
            animation(ui, scene);
        });
        ui.horizontal(|ui| {
            ui.checkbox(&mut view.taa, "TAA");
            ui.checkbox(&mut view.shadows, "Shadows");
            let mut adapts = view.auto_exposure.is_some();
            if ui.checkbox(&mut adapts, "Adapt").on_hover_text("Meter the exposure").changed() {
                (view.auto_exposure, view.exposure) = (adapts.then(|| AutoExposure::adapting(ADAPTATION_SECONDS)), 1.0);
            }
            asked.screenshot |= ui.button("Screenshot").clicked();
        });
        ui.collapsing("Controls", |ui| {
            Grid::new("controls").num_columns(2).show(ui, |ui| {
                for (input, effect) in CONTROLS {
                    ui.small(*input);
                    ui.small(*effect);
                    ui.end_row();
                }
            });
        });
    });
}

fn choose<T: Copy + PartialEq>(ui: &mut Ui, label: &str, value: &mut T, choices: &[(impl AsRef<str>, T)]) {
    let chosen = choices.iter().find(|(_, choice)| choice == value).map_or("", |(name, _)| name.as_ref());
    ui.label(label);
    ComboBox::from_id_salt(label).selected_text(chosen).width(148.0).height(420.0).truncate().show_ui(ui, |ui| {
        for (name, choice) in choices {
            ui.selectable_value(value, *choice, name.as_ref());
        }
    });
    ui.end_row();
}

fn animation(ui: &mut Ui, scene: &mut Scene) {
    let clips =
        scene.clip_names().into_iter().enumerate().map(|(index, name)| (format!("{index} {name}"), Some(index)));
    let clips: Vec<_> = [("rest pose".to_owned(), None)].into_iter().chain(clips).collect();
    if clips.len() == 1 {
        return;
    }
    let (mut clip, duration) = (scene.clip_number(), scene.duration());
    choose(ui, "Animation", &mut clip, &clips);
    if clip != scene.clip_number() {
        (scene.playback.clip, scene.playback.time) = (clip.map(|index| index.to_string()), 0.0);
    }
    if duration > 0.0 {
        let playback = &mut scene.playback;
        playback.paused ^= ui.button(if playback.paused { "Play" } else { "Pause" }).clicked();
        // A copy, since the slider rounds what it is given.
        let mut time = playback.time;
        let slider = Slider::new(&mut time, 0.0..=duration).clamping(egui::SliderClamping::Edits);
        if ui.add(slider.fixed_decimals(2).suffix(" s")).changed() {
            (playback.time, playback.paused) = (time, true);
        }
        ui.end_row();
    }
}

pub fn readings(
    context: &Context,
    Readings { device, passes, ledger, residency }: &Readings,
    view: &View,
    settings: &mut Settings,
) {
    corner(context, "Frame", Align2::RIGHT_TOP, |ui| {
        ui.add(Label::new(*device).truncate());
        ui.horizontal(|ui| {
            ui.label(format!("{} × {}", view.width, view.height));
            ui.checkbox(&mut settings.continuous, "Draw continuously");
        });

        let total: f64 = passes.iter().map(|(_, ms)| ms).sum();
        section(ui, "passes", format!("Passes: {total:.2} ms"), |ui| {
            if passes.is_empty() {
                ui.label("No times from the device");
            }
            passes.iter().for_each(|(name, ms)| bar(ui, name, format!("{ms:.2} ms"), ms / total, TIME_BAR));
        });

        let mebibytes = |bytes: u64| format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20));
        let row = |ui: &mut Ui, name: &str, bytes: u64| {
            bar(ui, name, mebibytes(bytes), bytes as f64 / ledger.reserved as f64, MEMORY_BAR);
        };
        if residency.all > 0 {
            let Residency { all, resident, room, needed, missing, failed, .. } = *residency;
            section(ui, "pages", format!("Pages: {} of {}", mebibytes(resident), mebibytes(all)), |ui| {
                for (name, bytes) in [("room", room), ("needed", needed), ("missing", missing), ("failed", failed)] {
                    bar(ui, name, mebibytes(bytes), bytes as f64 / room.max(needed) as f64, MEMORY_BAR);
                }
            });
        }
        section(ui, "ledger", format!("Ledger: {} live", mebibytes(ledger.live)), |ui| {
            ledger.by_category.iter().for_each(|&(category, bytes)| row(ui, category.name(), bytes));
            ui.separator();
            ledger.by_asset.iter().for_each(|asset| row(ui, &asset.name, asset.bytes));
            ui.separator();
            row(ui, "retiring", ledger.retiring);
            row(ui, "reserved", ledger.reserved);
            ledger.budget.into_iter().for_each(|budget| bar(ui, "budget", mebibytes(budget), 0.0, MEMORY_BAR));
        });
    });
}

fn section(ui: &mut Ui, id: &str, title: String, rows: impl FnOnce(&mut Ui)) {
    CollapsingHeader::new(title).id_salt(id).default_open(true).show_unindented(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        rows(ui);
    });
}

/// A name and a figure, over a bar as long as its share.
fn bar(ui: &mut Ui, name: &str, figure: String, share: f64, color: Color32) {
    let (row, _) = ui.allocate_exact_size(vec2(ui.available_width(), 16.0), Sense::hover());
    let length = if share > 0.0 { share.min(1.0) as f32 * row.width() } else { 0.0 };
    ui.painter().rect_filled(Rect::from_min_size(row.min, vec2(length, row.height())), 2.0, color);
    let inside = egui::UiBuilder::new().max_rect(row.shrink2(vec2(3.0, 0.0)));
    let mut ui = ui.new_child(inside.layout(Layout::right_to_left(Align::Center)));
    ui.monospace(figure);
    ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(Label::new(name).truncate()));
}

/// Along the bottom, even while the overlay is hidden.
pub fn notices(context: &Context, problems: &Problems, status: Option<&str>, asked: &mut Requests) {
    let has_problems = problems.texts().next().is_some();
    if !has_problems && status.is_none() {
        return;
    }
    let area = Area::new(Id::new("notices")).anchor(Align2::LEFT_BOTTOM, [MARGIN, -MARGIN]).fade_in(false);
    area.order(egui::Order::Foreground).show(context, |ui| {
        let room = context.content_rect().size();
        ui.set_max_width((room.x - 4.0 * MARGIN).max(MARGIN));
        let frame = Frame::window(ui.style());
        if has_problems {
            frame.fill(ALARM).show(ui, |ui| {
                egui::ScrollArea::vertical().max_height(room.y / 3.0).show(ui, |ui| {
                    problems.texts().for_each(|text| drop(ui.label(RichText::new(text).color(Color32::WHITE))));
                });
                asked.dismiss_problems = ui.button("Dismiss").clicked();
            });
        }
        if let Some(status) = status {
            frame.show(ui, |ui| ui.label(status));
        }
    });
}
