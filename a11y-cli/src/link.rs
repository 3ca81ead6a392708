//! The way from a checked command to its reply, which the command line, batches and tools all take.

use std::sync::Arc;
use std::time::Duration;

use crate::command::{Caller, Command, Rendered, Reply};
use crate::daemon::{self, Cancel, Lease, Request, Tether};
use crate::deadline::Deadline;
use crate::error::Result;
use crate::runtime;

#[derive(Clone)]
pub struct Link {
    caller: Caller,
    tether: Tether,
    pub json: bool,
}

impl Link {
    pub fn new(caller: Caller, json: bool) -> Self {
        Self { caller, tether: Tether::default(), json }
    }

    /// As a new client, which lasts as long as this link and its copies do.
    pub fn for_connection(mut self) -> Self {
        self.caller.client = self.lease("mcp");
        self
    }

    /// For the steps of one batch, whose changes the daemon keeps until the end.
    pub fn for_batch(&self) -> Self {
        let mut link = self.clone();
        link.caller.batch = Some(link.lease("batch"));
        link
    }

    /// For one call, with the means to stop it.
    pub fn for_call(&self) -> (Self, Arc<Cancel>) {
        let (mut link, cancel) = (self.clone(), Arc::<Cancel>::default());
        link.tether.cancel = cancel.clone();
        (link, cancel)
    }

    pub fn in_json(&self) -> Self {
        Self { json: true, ..self.clone() }
    }

    fn lease(&mut self, kind: &str) -> String {
        let lease = Arc::new(Lease::new(kind));
        self.tether.leases.push(lease.clone());
        lease.name.clone()
    }

    pub fn run(&self, command: Command, timeout: Option<Duration>) -> Rendered {
        self.render(self.send(command, timeout))
    }

    /// A failure in the form of a reply.
    pub fn render(&self, outcome: Result<Rendered>) -> Rendered {
        outcome.unwrap_or_else(|error| Reply::Failure(error.into()).render(self.json))
    }

    fn send(&self, command: Command, timeout: Option<Duration>) -> Result<Rendered> {
        let timeout = timeout.unwrap_or(command.default_timeout());
        let deadline = Deadline::after(timeout);
        self.tether.cancel.check()?;
        let display = runtime::display_for(command.starts_display(), deadline)?;
        // Rounded up, so that an error names the time that was given.
        let timeout = timeout.min(deadline.remaining() + Duration::from_millis(1));
        daemon::send(
            &display,
            &Request { command, caller: self.caller.clone(), timeout, json: self.json },
            &self.tether,
        )
    }
}
