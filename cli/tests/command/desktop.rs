//! A viewer on an X server of its own, seen and driven through that server as a user's desktop would.

use std::{
    fs::File,
    io::{BufRead, BufReader, IoSlice},
    os::unix::ffi::OsStrExt,
    path::Path,
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver},
    thread,
    time::{Duration, Instant},
};

use image::{Rgba, RgbaImage};
use serde_json::Value;
use x11rb::{
    CURRENT_TIME,
    connection::{Connection, RequestConnection},
    protocol::{Event, xproto::*},
    rust_connection::RustConnection,
    wrapper::ConnectionExt as _,
};

use crate::workshop::Workshop;

/// Only so that a viewer that hangs fails its test.
const PATIENCE: Duration = Duration::from_secs(120);

/// Ends its process, even if the test fails.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub struct Desktop<'a> {
    viewer: Running,
    x: RustConnection,
    _server: Running,
    workshop: &'a Workshop,
    window: Window,
    frames: Receiver<Value>,
}

impl<'a> Desktop<'a> {
    /// Returns once the first frame has been shown.
    pub fn view(workshop: &'a Workshop, line: &str) -> Self {
        let mut xvfb = Command::new("Xvfb");
        xvfb.args("-displayfd 1 -screen 0 800x600x24 -nolisten tcp -noreset".split(' '));
        let mut server = Running(xvfb.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("Xvfb is needed"));
        let number = BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().expect("Xvfb did not start");
        let display = format!(":{}", number.unwrap());
        let (x, _) = RustConnection::connect(Some(&display)).unwrap();

        let mut command = workshop.command(&format!("view {line} --device llvmpipe --validate --log-frames"));
        command.env("DISPLAY", &display).env_remove("WAYLAND_DISPLAY").env("WINIT_X11_SCALE_FACTOR", "1");
        // Mesa looks for Wayland there, and complains if it is not set.
        command.env("XDG_RUNTIME_DIR", workshop.path(""));
        command.stdout(Stdio::piped()).stderr(File::create(workshop.path("stderr.txt")).unwrap());
        let mut viewer = Running(command.spawn().unwrap());
        let (log, frames) = mpsc::channel();
        let mut lines = BufReader::new(viewer.0.stdout.take().unwrap()).lines().map_while(Result::ok);
        thread::spawn(move || lines.try_for_each(|line| log.send(serde_json::from_str(&line).unwrap())));

        let mut desktop = Self { viewer, x, _server: server, workshop, window: 0, frames };
        desktop.await_frame(|frame| frame["shown"] == true);
        let x = &desktop.x;
        let is_shown = |&window: &Window| {
            x.get_window_attributes(window).unwrap().reply().is_ok_and(|it| it.map_state == MapState::VIEWABLE)
        };
        let windows = x.query_tree(desktop.root()).unwrap().reply().unwrap().children;
        desktop.window = windows.into_iter().find(is_shown).unwrap();
        x.set_input_focus(InputFocus::PARENT, desktop.window, CURRENT_TIME).unwrap().check().unwrap();
        desktop
    }

    fn root(&self) -> Window {
        self.x.setup().roots[0].root
    }

    pub fn stderr(&self) -> String {
        String::from_utf8(self.workshop.read("stderr.txt")).unwrap()
    }

    /// The next line of `--log-frames` that is as wanted.
    #[track_caller]
    pub fn await_frame(&self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        let end = Instant::now() + PATIENCE;
        loop {
            match self.frames.recv_timeout(end.saturating_duration_since(Instant::now())) {
                Ok(frame) if is_wanted(&frame) => return frame,
                Ok(_) if Instant::now() < end => {}
                other => panic!("the frame never came: {other:?}\n{}", self.stderr()),
            }
        }
    }

    /// Waits until the X server holds a picture that is as wanted.
    #[track_caller]
    pub fn await_pixels(&mut self, is_wanted: impl Fn(&RgbaImage) -> bool) -> RgbaImage {
        let end = Instant::now() + PATIENCE;
        loop {
            assert!(self.viewer.0.try_wait().unwrap().is_none(), "the viewer has ended\n{}", self.stderr());
            let size = self.x.get_geometry(self.window).unwrap().reply().unwrap();
            let image = self.x.get_image(ImageFormat::Z_PIXMAP, self.window, 0, 0, size.width, size.height, !0);
            let bgr = image.unwrap().reply().unwrap().data;
            let picture = RgbaImage::from_fn(size.width.into(), size.height.into(), |x, y| {
                let at = 4 * (y * u32::from(size.width) + x) as usize;
                Rgba([bgr[at + 2], bgr[at + 1], bgr[at], 255])
            });
            if is_wanted(&picture) {
                return picture;
            }
            if Instant::now() > end {
                let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join("unwanted.png");
                panic!("the window stayed as {kept:?} ({:?})\n{}", picture.save(&kept), self.stderr());
            }
            thread::sleep(Duration::from_millis(10));
        }
    }

    #[track_caller]
    pub fn await_picture(&mut self, wanted: &RgbaImage) {
        self.await_pixels(|picture| picture == wanted);
    }

    /// Returns the first frame that is shown at that size.
    #[track_caller]
    pub fn resize(&self, [width, height]: [u32; 2]) -> Value {
        self.ask_for_size([width, height]);
        self.await_frame(|frame| frame["size"][0] == width && frame["size"][1] == height && frame["shown"] == true)
    }

    pub fn ask_for_size(&self, [width, height]: [u32; 2]) {
        let size = ConfigureWindowAux::new().width(width).height(height);
        self.x.configure_window(self.window, &size).unwrap().check().unwrap();
    }

    /// An X window cannot have no area, so it is told so, as by a window manager, and hidden.
    pub fn minimise(&self) {
        let window = self.window;
        let event =
            ConfigureNotifyEvent { response_type: CONFIGURE_NOTIFY_EVENT, event: window, window, ..Default::default() };
        self.x.unmap_window(window).unwrap();
        self.send(event);
    }

    pub fn restore(&self) {
        self.x.map_window(self.window).unwrap().check().unwrap();
        self.x.set_input_focus(InputFocus::PARENT, self.window, CURRENT_TIME).unwrap().check().unwrap();
    }

    fn send(&self, event: impl Into<[u8; 32]>) {
        self.x.send_event(false, self.window, EventMask::NO_EVENT, event).unwrap().check().unwrap();
    }

    /// XTEST's FakeInput, by hand, since x11rb's feature for it would be built into the command too.
    fn fake(&self, kind: u8, detail: u8, [x, y]: [i16; 2]) {
        let mut request = [0; 36];
        request[..2].copy_from_slice(&[self.x.extension_information("XTEST").unwrap().unwrap().major_opcode, 2]);
        request[2..4].copy_from_slice(&9u16.to_ne_bytes());
        request[4..6].copy_from_slice(&[kind, detail]);
        request[24..28].copy_from_slice(&[x.to_ne_bytes(), y.to_ne_bytes()].concat());
        self.x.send_request_without_reply(&[IoSlice::new(&request)], Vec::new()).unwrap().check().unwrap();
    }

    /// Holds or lets go of the key that has a keysym, which for a small letter is its character.
    pub fn hold(&self, keysym: impl Into<u32>, is_down: bool) {
        let (first, keysym) = (self.x.setup().min_keycode, keysym.into());
        let map = self.x.get_keyboard_mapping(first, self.x.setup().max_keycode - first).unwrap().reply().unwrap();
        let index = map.keysyms.chunks(map.keysyms_per_keycode.into()).position(|key| key[0] == keysym).unwrap();
        self.fake(if is_down { KEY_PRESS_EVENT } else { KEY_RELEASE_EVENT }, first + index as u8, [0; 2]);
    }

    pub fn press(&self, keysym: impl Into<u32> + Copy) {
        [true, false].into_iter().for_each(|is_down| self.hold(keysym, is_down));
    }

    /// With no window manager, the window is at the screen's corner.
    pub fn point_at(&self, pixel: [i16; 2]) {
        self.fake(MOTION_NOTIFY_EVENT, 0, pixel);
    }

    pub fn button(&self, is_down: bool) {
        self.fake(if is_down { BUTTON_PRESS_EVENT } else { BUTTON_RELEASE_EVENT }, 1, [0; 2]);
    }

    /// Plays a file manager's part in XDND.
    pub fn drop_file(&self, name: &str) {
        let x = &self.x;
        let atom = |name: &str| x.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
        let tell = |name, data: [u32; 5]| self.send(ClientMessageEvent::new(32, self.window, atom(name), data));
        let (source, uris) = (x.generate_id().unwrap(), atom("text/uri-list"));
        x.create_window(0, source, self.root(), 0, 0, 1, 1, 0, WindowClass::INPUT_ONLY, 0, &Default::default())
            .unwrap();
        x.set_selection_owner(source, atom("XdndSelection"), CURRENT_TIME).unwrap();
        tell("XdndEnter", [source, 5 << 24, uris, 0, 0]);
        tell("XdndPosition", [source, 0, 0, CURRENT_TIME, atom("XdndActionCopy")]);

        let end = Instant::now() + PATIENCE;
        let SelectionRequestEvent { requestor, selection, target, property, time, .. } = loop {
            match x.poll_for_event().unwrap() {
                Some(Event::SelectionRequest(request)) => break request,
                _ => assert!(Instant::now() < end, "the viewer never asked for the file"),
            }
            thread::sleep(Duration::from_millis(5));
        };
        let list = [b"file://", self.workshop.path(name).as_os_str().as_bytes(), b"\r\n"].concat();
        x.change_property8(PropMode::REPLACE, requestor, property, target, &list).unwrap();
        let response_type = SELECTION_NOTIFY_EVENT;
        self.send(SelectionNotifyEvent { response_type, sequence: 0, time, requestor, selection, target, property });
        tell("XdndDrop", [source, 0, CURRENT_TIME, 0, 0]);
    }

    /// The viewer's own memory, which in software holds the device's too.
    pub fn resident_bytes(&self) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.viewer.0.id())).unwrap();
        let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
        line.trim().trim_end_matches(" kB").parse::<u64>().unwrap() << 10
    }

    /// Presses Escape. Under `--validate`, success means that the layer was silent. Gives standard error.
    #[track_caller]
    pub fn quit(self) -> String {
        self.press(0xff1bu32);
        self.await_exit()
    }

    #[track_caller]
    pub fn await_exit(mut self) -> String {
        let end = Instant::now() + PATIENCE;
        while self.viewer.0.try_wait().unwrap().is_none() {
            assert!(Instant::now() < end, "the viewer never ended\n{}", self.stderr());
            thread::sleep(Duration::from_millis(10));
        }
        assert!(self.viewer.0.wait().unwrap().success(), "{}", self.stderr());
        self.stderr()
    }
}
