//! Which top-level windows exist, and in what order.
//!
//! Each step sends all its requests before it reads a reply, so the number of round trips does not
//! grow with the number of windows.

use x11rb::protocol::xproto::{ConnectionExt, InputFocus, MapState, WindowClass};

use super::describe::Question;
use super::{Server, X11, optional, words};
use crate::backend::Windows;
use crate::{Point, Rect, Result, Window, WindowId};

/// A top-level window, before its properties are read.
#[derive(Clone, Copy)]
pub struct TopLevel {
    pub client: u32,
    /// The child of the root that holds the client: its frame, or the client itself.
    pub outer: u32,
    pub managed: bool,
    pub mapped: bool,
    pub override_redirect: bool,
}

impl Server {
    /// Managed windows and mapped children of the root, front to back.
    fn top_levels(&self) -> Result<Vec<TopLevel>> {
        let tree = self.conn.query_tree(self.root)?;
        let clients = self.property(self.root, self.atoms._NET_CLIENT_LIST)?;
        let (outers, clients) = (tree.reply()?.children, words(clients)?);
        let attributes = outers.iter().map(|&outer| self.conn.get_window_attributes(outer));
        let attributes = attributes.collect::<Result<Vec<_>, _>>()?;
        let frames = self.frames(&clients, &outers)?;

        let mut found = Vec::new();
        for (&outer, attributes) in outers.iter().zip(attributes) {
            let Some(attributes) = optional(attributes.reply())? else {
                continue;
            };
            let mapped = attributes.map_state == MapState::VIEWABLE;
            let top = |client, managed: bool| {
                let override_redirect = attributes.override_redirect && !managed;
                TopLevel { client, outer, managed, mapped, override_redirect }
            };
            let before = found.len();
            let inside = frames.iter().filter(|&&(_, frame)| frame == outer);
            found.extend(inside.map(|&(client, _)| top(client, true)));
            if found.len() == before && mapped && attributes.class != WindowClass::INPUT_ONLY {
                found.push(top(outer, false));
            }
        }
        found.reverse();
        Ok(found)
    }

    /// Pairs each client with its ancestor among `outers`.
    fn frames(&self, clients: &[u32], outers: &[u32]) -> Result<Vec<(u32, u32)>> {
        let mut frames = Vec::new();
        let mut climbing: Vec<_> = clients.iter().map(|&client| (client, client)).collect();
        while !climbing.is_empty() {
            let mut asked = Vec::new();
            for (client, ancestor) in climbing.drain(..) {
                if outers.contains(&ancestor) {
                    frames.push((client, ancestor));
                } else if ancestor != self.root && ancestor != x11rb::NONE {
                    asked.push((client, self.conn.query_tree(ancestor)?));
                }
            }
            for (client, tree) in asked {
                climbing.extend(optional(tree.reply())?.map(|tree| (client, tree.parent)));
            }
        }
        Ok(frames)
    }

    /// The child of the root that gets keys.
    fn focused_outer(&self) -> Result<Option<u32>> {
        let mut window = self.conn.get_input_focus()?.reply()?.focus;
        if window == u32::from(InputFocus::POINTER_ROOT) || window == self.root {
            return Ok(Some(self.conn.query_pointer(self.root)?.reply()?.child));
        }
        while let Some(tree) = optional(self.conn.query_tree(window)?.reply())? {
            if tree.parent == self.root {
                return Ok(Some(window));
            }
            window = tree.parent;
        }
        Ok(None)
    }

    /// Every window, with the child of the root that holds it.
    fn stack(&self) -> Result<Vec<(u32, Window)>> {
        let screen = self.conn.get_geometry(self.root)?;
        let active = self.property(self.root, self.atoms._NET_ACTIVE_WINDOW)?;
        let tops = self.top_levels()?;
        let questions = tops.iter().map(|&top| Question::ask(self, top));
        let questions = questions.collect::<Result<Vec<_>>>()?;
        let managed = self.has_window_manager()?;
        let active = if managed { words(active)?.first().copied() } else { self.focused_outer()? };
        let screen = screen.reply()?;
        let screen = Rect::new(0, 0, screen.width.into(), screen.height.into());

        let mut windows = Vec::new();
        for (top, question) in tops.iter().zip(questions) {
            let Some(window) = question.answer(self, active)? else {
                continue;
            };
            let speck = window.client.width <= 1 && window.client.height <= 1;
            let helper = !top.managed && window.client.intersect(screen).is_none();
            // A frame is on the screen a moment before its client is listed, and after.
            let bare_frame = managed && !top.managed && !top.override_redirect && window.class.is_empty();
            if !(speck || helper || bare_frame) {
                windows.push((top.outer, window));
            }
        }
        Ok(windows)
    }
}

impl Windows for X11 {
    fn check_positions(&self) -> Result<()> {
        Ok(())
    }

    fn windows(&self) -> Result<Vec<Window>> {
        Ok(self.server.stack()?.into_iter().map(|(_, window)| window).collect())
    }

    fn window_at(&self, point: Point) -> Result<Option<WindowId>> {
        let (Ok(x), Ok(y)) = (point.x.try_into(), point.y.try_into()) else {
            return Ok(None);
        };
        let Server { conn, root, .. } = &self.server;
        // The server's own hit test honours shaped windows and shadows that let clicks through.
        let hit = conn.translate_coordinates(*root, *root, x, y)?;
        let mut stack = self.server.stack()?;
        let hit = hit.reply()?.child;
        stack.retain(|(_, window)| !window.minimized);
        let exact = stack.iter().find(|(outer, _)| *outer == hit);
        let under_helper = || stack.iter().find(|(_, window)| window.frame.contains(point));
        Ok(exact.or_else(under_helper).map(|(_, window)| window.id))
    }

    fn owner(&self, id: WindowId) -> Result<Option<u32>> {
        Ok(Server::pid(self.server.ask_pid(id.0)?)?.filter(|_| self.server.extensions.res))
    }

    fn focused_window(&self) -> Result<Option<WindowId>> {
        let Some(focused) = self.server.focused_outer()? else {
            return Ok(None);
        };
        let found = self.server.stack()?.into_iter().find(|(outer, _)| *outer == focused);
        Ok(found.map(|(_, window)| window.id))
    }
}
