//! A bar along the bottom of the screen, with a message and one button, that no app can cover.

mod picture;

use x11rb::connection::Connection;
use x11rb::image::{Image, PixelLayout};
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    AtomEnum, ChangeWindowAttributesAux, ConfigureWindowAux, ConnectionExt as _, CreateGCAux, CreateWindowAux,
    EventMask, GcontextWrapper, PixmapWrapper, PropMode, Screen, StackMode, Visibility, WindowClass,
};
use x11rb::wrapper::ConnectionExt as _;

use self::picture::{Painter, Picture};
use crate::x11::{Atoms, Conn, Worker, next_event};
use crate::{Display, Error, Point, Rect, Result};

const LEFT_BUTTON: u8 = 1;

pub struct BarText {
    pub heading: String,
    pub message: String,
    pub button: String,
}

/// It is shown until this is dropped.
pub struct Bar {
    _worker: Worker,
}

impl Display {
    /// Returns once the bar is on the screen. `pressed` is called from another thread.
    /// `None` on a display that can have no bar.
    pub fn show_bar(&self, text: BarText, pressed: impl Fn() + Send + 'static) -> Result<Option<Bar>> {
        let Some(server) = self.backend.as_x11().map(|x11| &x11.server) else { return Ok(None) };
        let conn = server.another_connection()?;
        let screen = conn.setup().roots[usize::from(self.name().screen)].clone();
        let mut windows = Windows::create(&conn, screen, server.atoms, Painter::new(text)?)?;
        windows.fit(&conn)?;
        // The only failure is a lost connection, which takes the windows with it.
        Ok(Some(Bar { _worker: Worker::spawn("x11-bar", conn, move |conn| _ = windows.serve(conn, pressed))? }))
    }
}

/// A window manager puts a full-screen page over any window that it manages, and makes room only for those.
/// So the bar is two.
struct Windows {
    face: u32,
    spacer: u32,
    screen: Screen,
    atoms: Atoms,
    painter: Painter,
    button: Rect,
}

impl Windows {
    fn create(conn: &Conn, screen: Screen, atoms: Atoms, painter: Painter) -> Result<Self> {
        let create = |attributes: CreateWindowAux| -> Result<u32> {
            let window = conn.generate_id()?;
            conn.create_window(0, window, screen.root, 0, 0, 1, 1, 0, WindowClass::INPUT_OUTPUT, 0, &attributes)?;
            let (kind, dock) = (atoms._NET_WM_WINDOW_TYPE, [atoms._NET_WM_WINDOW_TYPE_DOCK]);
            conn.change_property32(PropMode::REPLACE, window, kind, AtomEnum::ATOM, &dock)?;
            let title = painter.text.heading.as_bytes();
            conn.change_property8(PropMode::REPLACE, window, atoms._NET_WM_NAME, atoms.UTF8_STRING, title)?;
            Ok(window)
        };
        let events = EventMask::BUTTON_PRESS | EventMask::BUTTON_RELEASE | EventMask::VISIBILITY_CHANGE;
        let spacer = create(CreateWindowAux::new())?;
        let face = create(CreateWindowAux::new().override_redirect(1).event_mask(events))?;
        let resizes = ChangeWindowAttributesAux::new().event_mask(EventMask::STRUCTURE_NOTIFY);
        conn.change_window_attributes(screen.root, &resizes)?;
        Ok(Self { face, spacer, screen, atoms, painter, button: Rect::default() })
    }

    /// Lays the bar out for the screen as it is now.
    fn fit(&mut self, conn: &Conn) -> Result<()> {
        let root = conn.get_geometry(self.screen.root)?.reply()?;
        let picture = self.painter.paint(root.width);
        self.button = picture.button;
        self.set_background(conn, &picture)?;
        let (width, height) = (u32::from(picture.width), u32::from(picture.height));
        let place = ConfigureWindowAux::new().x(0).y(i32::from(root.height) - i32::from(picture.height));
        let strut = [0, 0, 0, height];
        conn.change_property32(PropMode::REPLACE, self.spacer, self.atoms._NET_WM_STRUT, AtomEnum::CARDINAL, &strut)?;
        conn.configure_window(self.spacer, &place.width(1).height(1))?;
        conn.configure_window(self.face, &place.width(width).height(height))?;
        conn.map_window(self.spacer)?;
        conn.map_window(self.face)?;
        Ok(conn.clear_area(false, self.face, 0, 0, 0, 0)?.check()?)
    }

    /// The server repaints a background by itself.
    fn set_background(&self, conn: &Conn, picture: &Picture) -> Result<()> {
        let &Picture { width, height, .. } = picture;
        let Screen { root, root_depth, root_visual, ref allowed_depths, .. } = self.screen;
        let visual = allowed_depths.iter().flat_map(|depth| &depth.visuals).find(|it| it.visual_id == root_visual);
        let layout = visual.and_then(|visual| PixelLayout::from_visual_type(*visual).ok());
        let (Some(layout), Ok(mut image)) = (layout, Image::allocate_native(width, height, root_depth, conn.setup()))
        else {
            return Err(Error::Unsupported("drawing without true colour"));
        };
        for (row, y) in picture.pixels.chunks(width.into()).zip(0..) {
            for (pixel, x) in row.iter().zip(0..) {
                image.put_pixel(x, y, layout.encode(pixel.map(|channel| u16::from(channel) * 257).into()));
            }
        }
        let pixmap = PixmapWrapper::create_pixmap(conn, root_depth, root, width, height)?;
        let pen = GcontextWrapper::create_gc(conn, pixmap.pixmap(), &CreateGCAux::new())?;
        image.put(conn, pixmap.pixmap(), pen.gcontext(), 0, 0)?;
        conn.change_window_attributes(self.face, &ChangeWindowAttributesAux::new().background_pixmap(pixmap.pixmap()))?;
        Ok(())
    }

    fn serve(mut self, conn: &Conn, pressed: impl Fn()) -> Result<()> {
        let mut is_held = false;
        while let Some(event) = next_event(conn, None)? {
            match event {
                Event::ButtonPress(at) | Event::ButtonRelease(at) if at.detail == LEFT_BUTTON => {
                    let is_over = self.button.contains(Point::new(at.event_x.into(), at.event_y.into()));
                    let is_down = matches!(event, Event::ButtonPress(_));
                    if std::mem::replace(&mut is_held, is_down && is_over) && is_over && !is_down {
                        pressed();
                    }
                }
                Event::VisibilityNotify(seen) if seen.state != Visibility::UNOBSCURED => {
                    conn.configure_window(self.face, &ConfigureWindowAux::new().stack_mode(StackMode::ABOVE))?;
                }
                Event::ConfigureNotify(_) => self.fit(conn)?,
                _ => {}
            }
        }
        Ok(())
    }
}
