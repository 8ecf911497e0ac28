//! What the pointer and the keys ask for, wherever the overlay does not want them.

use dapple::{
    DebugView, PresentMode, Shading, View,
    glam::{Vec2, Vec3},
};
use egui::{CentralPanel, Context, Frame, InputState, Key, Sense};

use super::{
    navigator::{Mode, Navigator},
    scene::Playback,
};

pub const CONTROLS: &[(&str, &str)] = &[
    ("Drag", "Orbit, or look around in flight"),
    ("Right or Shift drag", "Pan"),
    ("Wheel, pinch", "Zoom, or set flying speed"),
    ("Double click", "Orbit about that point"),
    ("W A S D, Q E", "Fly; faster with Shift"),
    ("C, R", "Orbit or fly; reset the camera"),
    ("Space", "Play or pause"),
    ("Left, Right", "Shading mode"),
    ("V, T", "Debug view; TAA"),
    ("P or F12", "Screenshot"),
    ("H, Escape", "Hide the overlay; quit"),
    ("Drop files", "Open them"),
];

pub const DEBUG_VIEWS: [(&str, Option<DebugView>); 5] = [
    ("none", None),
    ("clusters", Some(DebugView::Clusters)),
    ("cascades", Some(DebugView::Cascades)),
    ("rasterisers", Some(DebugView::Rasterisers)),
    ("levels", Some(DebugView::Levels)),
];

const RADIANS_PER_POINT: f32 = 0.006;
const ZOOM_PER_POINT: f32 = 0.003;
/// Pivot distances in a second.
const FLYING_SPEED: f32 = 0.6;
const HURRY: f32 = 4.0;

/// What the user has chosen, beyond the view and the clip.
pub struct Settings {
    pub overlay: bool,
    pub mode: Mode,
    pub present_mode: PresentMode,
    /// Whether frames are drawn while nothing changes, to keep their times fresh.
    pub continuous: bool,
}

/// What is asked for once.
#[derive(Default)]
pub struct Requests {
    pub quit: bool,
    pub screenshot: bool,
    pub reset_camera: bool,
    pub dismiss_problems: bool,
    /// A place in the picture, in pixels.
    pub focus: Option<Vec2>,
    /// Whether a key is held that moves the camera.
    pub flying: bool,
}

pub fn shading_modes() -> Vec<Shading> {
    [&[Shading::Pbr], Shading::MODES].concat()
}

fn step<T: Copy + PartialEq>(choices: &[T], now: T, by: isize) -> T {
    let index = choices.iter().position(|&choice| choice == now).unwrap_or(0);
    choices[(index as isize + by).rem_euclid(choices.len() as isize) as usize]
}

pub fn keys(input: &InputState, view: &mut View, playback: &mut Playback, settings: &mut Settings) -> Requests {
    let pressed = |key| input.key_pressed(key);
    settings.overlay ^= pressed(Key::H);
    settings.mode = step(&[Mode::Orbit, Mode::Fly], settings.mode, pressed(Key::C).into());
    playback.paused ^= pressed(Key::Space);
    view.taa ^= pressed(Key::T);
    view.debug = step(&DEBUG_VIEWS.map(|(_, debug)| debug), view.debug, pressed(Key::V).into());
    let along = input.num_presses(Key::ArrowRight) as isize - input.num_presses(Key::ArrowLeft) as isize;
    view.shading = step(&shading_modes(), view.shading, along);
    Requests {
        quit: pressed(Key::Escape),
        screenshot: pressed(Key::P) || pressed(Key::F12),
        reset_camera: pressed(Key::R),
        ..Default::default()
    }
}

/// `seconds` is the time since the last frame.
pub fn steer(context: &Context, navigator: &mut Navigator, mode: Mode, seconds: f32, requests: &mut Requests) {
    let behind_all = |ui: &mut egui::Ui| ui.allocate_response(ui.available_size(), Sense::CLICK | Sense::DRAG);
    let picture = CentralPanel::default().frame(Frame::NONE).show(context, behind_all).inner;
    let drag = if picture.is_pointer_button_down_on() { context.input(drag) } else { Vec2::ZERO };
    let (shift, zoom) = context.input(|it| (it.modifiers.shift, it.zoom_delta() * zoom_of_wheel(it)));
    let pans = shift || !context.input(|it| it.pointer.primary_down());
    if drag != Vec2::ZERO {
        match mode {
            _ if pans => navigator.pan(drag / picture.rect.height()),
            Mode::Orbit => navigator.orbit(drag * RADIANS_PER_POINT),
            Mode::Fly => navigator.look(drag * RADIANS_PER_POINT / 2.0),
        }
    }
    if picture.hovered() && zoom != 1.0 {
        match mode {
            Mode::Orbit => navigator.zoom(zoom),
            Mode::Fly => navigator.scale_pace(zoom),
        }
    }
    let clicked = picture.interact_pointer_pos().filter(|_| picture.double_clicked());
    requests.focus = clicked.map(|place| Vec2::new(place.x, place.y) * context.pixels_per_point());

    let axis = |[less, more]: [Key; 2]| context.input(|it| f32::from(it.key_down(more)) - f32::from(it.key_down(less)));
    let heading = Vec3::from([[Key::A, Key::D], [Key::Q, Key::E], [Key::W, Key::S]].map(axis));
    requests.flying = heading != Vec3::ZERO && !context.wants_keyboard_input();
    if requests.flying {
        navigator.fly(heading.normalize() * FLYING_SPEED * seconds * if shift { HURRY } else { 1.0 });
    }
}

/// egui's own drag leaves out the frame in which the button went down, which in a slow one may be most of the way.
fn drag(input: &InputState) -> Vec2 {
    let pointer = &input.pointer;
    let since_press = pointer.latest_pos().zip(pointer.press_origin()).filter(|_| pointer.any_pressed());
    let drag = since_press.map_or(pointer.delta(), |(now, origin)| now - origin);
    Vec2::new(drag.x, drag.y)
}

fn zoom_of_wheel(input: &InputState) -> f32 {
    (input.smooth_scroll_delta.y * ZOOM_PER_POINT).exp()
}
