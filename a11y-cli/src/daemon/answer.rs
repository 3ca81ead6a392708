//! One connection to the daemon: its request, and the reply or the reason that there is none.

use std::rc::Rc;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::sync::Notify;

use super::dispatch::Dispatcher;
use super::journal;
use super::wire::{Build, Envelope, Files, Form, Hold, LONGEST_REQUEST, Request, Response};
use crate::command::Reply;
use crate::deadline::Deadline;
use crate::error::Code;
use crate::progress::Progress;

/// For a client to send its request, or to take its reply.
const PATIENCE_FOR_CLIENT: Duration = Duration::from_secs(30);

pub struct Daemon {
    pub dispatcher: Dispatcher,
    pub files: Files,
    pub build: Build,
    /// Told when another build is to take over.
    pub outdated: Notify,
}

impl Daemon {
    pub async fn answer(self: Rc<Self>, mut socket: UnixStream) {
        let (reader, mut writer) = socket.split();
        let mut reader = BufReader::new(reader.take(LONGEST_REQUEST + 1));
        let mut line = Vec::new();
        if !matches!(Deadline::after(PATIENCE_FOR_CLIENT).run(reader.read_until(b'\n', &mut line)).await, Some(Ok(1..)))
        {
            return;
        }
        if let Ok(Hold { client }) = serde_json::from_slice(&line) {
            // A task of its own, because leaving does not wait for it.
            let daemon = Rc::downgrade(&self);
            return drop(tokio::task::spawn_local(async move {
                let _ = socket.read_u8().await;
                daemon.upgrade().and_then(|daemon| daemon.dispatcher.clients.forget(&client));
            }));
        }
        let mut send = async |response: Response| {
            let mut line = serde_json::to_vec(&response).expect("a response is only text");
            line.push(b'\n');
            Deadline::after(PATIENCE_FOR_CLIENT).run(writer.write_all(&line)).await;
        };
        let responding =
            Progress::following(self.respond(&line), async |progress| send(Response::Progress(progress)).await);
        let response = tokio::select! {
            biased;
            response = responding => response,
            // The caller has gone, and no longer wants what it asked for.
            _ = reader.read_u8() => return,
        };
        send(response).await;
    }

    async fn respond(&self, line: &[u8]) -> Response {
        let (build, request) = match serde_json::from_slice::<Envelope<Request>>(line) {
            Ok(Envelope { build, request }) => (build, request),
            Err(error) => return self.refuse(line, &error),
        };
        // An older client is served for as long as it is understood, so that two copies do not take turns.
        if build > self.build && !self.dispatcher.is_needed() {
            return self.leave();
        }
        let mut entry = journal::Entry::begin(&self.files, &request);
        let reply = self.dispatcher.reply_to(&request).await;
        entry.conclude(&reply);
        Response::Reply(reply.render(request.json))
    }

    /// Another build's request may be sound, and need a daemon of that build.
    fn refuse(&self, line: &[u8], fault: &serde_json::Error) -> Response {
        let (error, json) = match serde_json::from_slice::<Envelope<Form>>(line) {
            Ok(Envelope { build, .. }) if build != self.build && !self.dispatcher.is_needed() => return self.leave(),
            Ok(Envelope { build, request }) if build != self.build => {
                let complaint = "nothing was done: another version of a11y-cli has tabs or a hand-off on this \
                                 display, and does not know this command";
                let hint = "`browser close` and `handoff cancel` let this version take over, as does `display down`";
                (Code::Unavailable.because(complaint).with_hint(hint), request.json)
            }
            _ => (Code::Invalid.because(format!("the request is malformed: {fault}")), true),
        };
        Response::Reply(Reply::Failure(error.into()).render(json))
    }

    fn leave(&self) -> Response {
        let _ = std::fs::remove_file(self.files.socket());
        self.outdated.notify_one();
        Response::Leaving
    }
}
