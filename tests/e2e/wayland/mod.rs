//! Native Wayland apps on headless compositors.

mod lacking;
mod screen;
mod session;

use crate::harness::*;
use crate::matrix;

const FLOATING: &str = "for_window [app_id=\".*\"] floating enable";

fn on_sway(toolkit: Toolkit, config: &str) -> Controls {
    let app = Controls::on(Desktop::under(Compositor::sway(config)), toolkit, 1);
    assert_native(&app);
    app
}

fn compositor(desktop: &Desktop) -> &Compositor {
    desktop.compositor.as_ref().unwrap()
}

#[track_caller]
fn assert_native(desktop: &Desktop) {
    let tree = compositor(desktop).tree();
    assert!(tree.contains("\"xdg_shell\"") && !tree.contains("\"xwayland\""), "{tree}");
}

#[test]
fn gtk3_matrix_in_a_floating_window() {
    matrix::run(on_sway(Toolkit::Gtk3, FLOATING), &[]);
}

#[test]
fn gtk4_matrix_in_a_floating_window() {
    matrix::run(on_sway(Toolkit::Gtk4, FLOATING), &[]);
}

#[test]
fn qt6_matrix_in_a_tile_at_scale_2() {
    matrix::run(on_sway(Toolkit::Qt6, "output HEADLESS-1 resolution 2000x1200 scale 2"), &[]);
}
