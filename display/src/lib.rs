//! The display.
