//! Native Wayland apps on headless compositors.

use crate::harness::*;
use crate::matrix;

fn on_sway(toolkit: Toolkit, config: &str) -> Controls {
    let app = Controls::on(Desktop::under(Compositor::sway(config)), toolkit, 1);
    assert!(sway(&app).swaymsg("-t get_tree").contains("\"xdg_shell\""));
    app
}

fn sway(desktop: &Desktop) -> &Compositor {
    desktop.compositor.as_ref().unwrap()
}

const FLOATING: &str = "for_window [app_id=\".*\"] floating enable";

#[test]
fn gtk3_matrix() {
    matrix::run(on_sway(Toolkit::Gtk3, FLOATING), &[]);
}

#[test]
fn gtk4_matrix() {
    matrix::run(on_sway(Toolkit::Gtk4, FLOATING), &[]);
}

#[test]
fn qt6_matrix() {
    matrix::run(on_sway(Toolkit::Qt6, FLOATING), &[]);
}
