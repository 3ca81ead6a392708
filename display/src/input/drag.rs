//! Dragging, at a pace that toolkits take for drag-and-drop.

use std::sync::atomic::AtomicBool;
use std::thread;
use std::time::{Duration, Instant};

use crate::{Button, Display, Error, Point, Result, WindowId};

/// How long each stage of a drag waits for an app that is busy.
const APP_PATIENCE: Duration = Duration::from_secs(2);

/// GTK 4 starts no drag-and-drop until the button has been down for 100 ms, by its own timer.
const DRAG_HOLD: Duration = Duration::from_millis(120);

/// Toolkits merge the motion within one frame, so each step of a drag gets a frame of its own.
/// No event tells when that has come: an app answers a ping, and rests, while it holds motion back.
const DRAG_FRAME: Duration = Duration::from_millis(17);
const DRAG_STEPS: i32 = 10;

impl Display {
    /// Presses at `from`, moves to `to` in steps and releases. The button is up after an error too.
    pub fn drag(&self, from: Point, to: Point, button: Button, deadline: Instant) -> Result<()> {
        let mut held = self.begin_input()?;
        self.check_on_screen(from)?;
        self.check_on_screen(to)?;
        held.buttons.remove(&button);
        let (source, target) = (self.window_at(from)?, self.window_at(to)?);
        self.backend.send_motion(from)?;
        self.backend.send_button(button, true)?;
        let moved = self.drag_along(from, to, [source, target], deadline);
        self.backend.send_button(button, false)?;
        self.backend.sync().and(moved)
    }

    fn drag_along(
        &self,
        from: Point,
        to: Point,
        [source, target]: [Option<WindowId>; 2],
        deadline: Instant,
    ) -> Result<()> {
        self.backend.await_delivery()?;
        self.await_apps(&[source], deadline)?;
        thread::sleep(DRAG_HOLD);
        let between = |a: i32, b: i32, step| a + (b - a) * step / DRAG_STEPS;
        let path =
            (1..=DRAG_STEPS).map(|step| (step, Point::new(between(from.x, to.x, step), between(from.y, to.y, step))));
        // A source ignores motion while it awaits the target's answer, so the end is visited again. Qt
        // also ignores motion that goes nowhere, hence the step back.
        let back = Point::new(to.x + (from.x - to.x).signum(), to.y + (from.y - to.y).signum());
        for (step, point) in path.chain([(DRAG_STEPS, back), (DRAG_STEPS, to)]) {
            self.backend.send_motion(point)?;
            self.backend.sync()?;
            thread::sleep(DRAG_FRAME);
            match step {
                // The source notices the drag and starts it.
                1 | 2 => self.await_apps(&[source], deadline)?,
                // It tells the target where the pointer is, and drops only once that has answered.
                DRAG_STEPS if source != target => self.await_apps(&[source, target, source], deadline)?,
                DRAG_STEPS => self.await_apps(&[source], deadline)?,
                _ => self.await_apps(&[], deadline)?,
            }
        }
        Ok(())
    }

    /// Browsers decide about a drag in other processes, so a ping alone is not enough.
    fn await_apps(&self, windows: &[Option<WindowId>], deadline: Instant) -> Result<()> {
        let never = AtomicBool::new(false);
        for &window in windows.iter().flatten() {
            if self.backend.await_receipt(window, deadline, &never)? {
                self.backend.await_rest(window, true, deadline.min(Instant::now() + APP_PATIENCE), &never)?;
            }
        }
        (Instant::now() < deadline).then_some(()).ok_or(Error::Timeout("the app to follow the drag"))
    }
}
