//! An X server of the test's own, with windows whose pixels can be read.

#![allow(unsafe_code, dead_code, reason = "window handles are raw, and each test uses a part")]

use std::{
    ffi::CString,
    io::{BufRead, BufReader},
    num::NonZeroU32,
    process::{Child, Command, Stdio},
    ptr::NonNull,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use dapple_rhi::raw_window_handle::{
    DisplayHandle, HandleError, HasDisplayHandle, HasWindowHandle, WindowHandle, XcbDisplayHandle, XcbWindowHandle,
};
use x11rb::{
    connection::Connection,
    protocol::xproto::{ConfigureWindowAux, ConnectionExt, ImageFormat, WindowClass},
    xcb_ffi::XCBConnection,
};

pub struct Screen {
    /// For `DISPLAY`.
    pub name: String,
    connection: XCBConnection,
    _server: Server,
}

struct Server(Child);

impl Screen {
    /// Starts Xvfb on a free display.
    pub fn start() -> Arc<Self> {
        let arguments = ["-displayfd", "1", "-screen", "0", "800x600x24", "-nolisten", "tcp", "-terminate"];
        let started = Command::new("Xvfb").args(arguments).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let (mut server, mut number) = (Server(started.expect("Xvfb must be installed")), String::new());
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        let name = format!(":{}", number.trim().parse::<u32>().expect("Xvfb did not start"));
        let (connection, _) = XCBConnection::connect(Some(&CString::new(name.clone()).unwrap())).unwrap();
        Arc::new(Self { name, connection, _server: server })
    }

    /// Opens a window whose top left corner is `x` pixels along the top of the screen.
    pub fn window(self: &Arc<Self>, x: i16, size: [u32; 2]) -> Arc<Window> {
        let (connection, [width, height]) = (&self.connection, size.map(|side| side as u16));
        let (id, class, plain) = (connection.generate_id().unwrap(), WindowClass::INPUT_OUTPUT, Default::default());
        connection.create_window(0, id, self.root(), x, 0, width, height, 0, class, 0, &plain).unwrap();
        connection.map_window(id).unwrap().check().unwrap();
        Arc::new(Window { screen: Arc::clone(self), id, x })
    }

    /// Waits for opaque RGBA pixels to appear along the top of the screen, since presenting does not.
    pub fn comes_to_show(&self, x: i16, size: [u32; 2], expected: &[u8]) -> bool {
        (0..3000).any(|_| {
            self.pixels(x, size) == expected || {
                thread::sleep(Duration::from_millis(10));
                false
            }
        })
    }

    /// Watches a program until it has shown `wanted` different frames that `is_right`, and then ends it. Gives how many
    /// there were.
    pub fn distinct_frames(&self, program: &mut Child, wanted: usize, is_right: impl Fn(&[u8]) -> bool) -> usize {
        let (mut frames, started) = (Vec::new(), Instant::now());
        while frames.len() < wanted && started.elapsed().as_secs() < 300 && program.try_wait().unwrap().is_none() {
            thread::sleep(Duration::from_millis(200));
            let pixels = self.pixels(0, [640, 480]);
            if is_right(&pixels) && !frames.contains(&pixels) {
                frames.push(pixels);
            }
        }
        program.kill().and_then(|()| program.wait()).unwrap();
        frames.len()
    }

    pub fn pixels(&self, x: i16, size: [u32; 2]) -> Vec<u8> {
        let [width, height] = size.map(|side| side as u16);
        let image = self.connection.get_image(ImageFormat::Z_PIXMAP, self.root(), x, 0, width, height, !0).unwrap();
        image.reply().unwrap().data.chunks(4).flat_map(|bgr| [bgr[2], bgr[1], bgr[0], 255]).collect()
    }

    fn root(&self) -> u32 {
        self.connection.setup().roots[0].root
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // It ends with its last client, and tidies up its socket, which it cannot do if it is killed.
        for _ in 0..200 {
            if !matches!(self.0.try_wait(), Ok(None)) {
                return;
            }
            thread::sleep(Duration::from_millis(10));
        }
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub struct Window {
    screen: Arc<Screen>,
    id: u32,
    x: i16,
}

impl Window {
    pub fn resize(&self, [width, height]: [u32; 2]) {
        let size = ConfigureWindowAux::new().width(width).height(height);
        self.screen.connection.configure_window(self.id, &size).unwrap().check().unwrap();
    }

    pub fn comes_to_show(&self, size: [u32; 2], expected: &[u8]) -> bool {
        self.screen.comes_to_show(self.x, size, expected)
    }
}

impl HasDisplayHandle for Window {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        let connection = NonNull::new(self.screen.connection.get_raw_xcb_connection());
        // SAFETY: the window keeps its connection open.
        Ok(unsafe { DisplayHandle::borrow_raw(XcbDisplayHandle::new(connection, 0).into()) })
    }
}

impl HasWindowHandle for Window {
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        let id = NonZeroU32::new(self.id).ok_or(HandleError::Unavailable)?;
        // SAFETY: the window lasts as long as its connection.
        Ok(unsafe { WindowHandle::borrow_raw(XcbWindowHandle::new(id).into()) })
    }
}
