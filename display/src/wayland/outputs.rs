//! Monitors. The screen is the box round them all, in the compositor's logical pixels.

use wayland_client::protocol::wl_output::{self, Transform, WlOutput};
use wayland_client::{Connection, Dispatch, Proxy, QueueHandle, WEnum, delegate_noop};
use wayland_protocols::xdg::xdg_output::zv1::client::zxdg_output_manager_v1::ZxdgOutputManagerV1;
use wayland_protocols::xdg::xdg_output::zv1::client::zxdg_output_v1::{self, ZxdgOutputV1};

use super::link::{Link, State};
use crate::{Error, Rect, Result};

#[derive(Clone)]
pub struct Output {
    /// Its number among the globals.
    pub name: u32,
    pub proxy: WlOutput,
    pub area: Rect,
    pub transform: Transform,
}

impl Link {
    /// The box round all outputs as they are now. It need not start at 0,0.
    pub fn layout(&mut self) -> Result<Rect> {
        self.sync()?;
        let is_new = |name: &u32| self.state.outputs.iter().all(|output| output.name != *name);
        let outputs = self.state.globals.iter().filter(|global| global.interface == WlOutput::interface().name);
        for name in outputs.map(|global| global.name).filter(is_new).collect::<Vec<_>>() {
            let manager: ZxdgOutputManagerV1 = self.bind("measuring the screen")?;
            let proxy = self.registry.bind(name, 1, &self.handle, name);
            manager.get_xdg_output(&proxy, &self.handle, name);
            manager.destroy();
            self.state.outputs.push(Output { name, proxy, area: Rect::default(), transform: Transform::Normal });
            self.sync()?;
        }
        let areas = self.state.outputs.iter().map(|output| output.area);
        areas.reduce(Rect::enclose).ok_or(Error::Unsupported("working with no monitor"))
    }
}

impl State {
    fn output(&mut self, name: u32) -> Option<&mut Output> {
        self.outputs.iter_mut().find(|output| output.name == name)
    }
}

impl Dispatch<WlOutput, u32> for State {
    fn event(
        state: &mut Self,
        _: &WlOutput,
        event: wl_output::Event,
        name: &u32,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        if let (wl_output::Event::Geometry { transform: WEnum::Value(transform), .. }, Some(output)) =
            (event, state.output(*name))
        {
            output.transform = transform;
        }
    }
}

impl Dispatch<ZxdgOutputV1, u32> for State {
    fn event(
        state: &mut Self,
        _: &ZxdgOutputV1,
        event: zxdg_output_v1::Event,
        name: &u32,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        let Some(Output { area, .. }) = state.output(*name) else { return };
        match event {
            zxdg_output_v1::Event::LogicalPosition { x, y } => (area.x, area.y) = (x, y),
            zxdg_output_v1::Event::LogicalSize { width, height } => (area.width, area.height) = (width, height),
            _ => {}
        }
    }
}

delegate_noop!(State: ZxdgOutputManagerV1);
