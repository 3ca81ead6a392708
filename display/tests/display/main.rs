//! Real apps on private displays, judged by the apps' own state.

mod capture;
mod clipboard;
mod desktop;
mod harness;
mod keyboard;
mod parsing;
mod pointer;
mod typing;
mod windows;
