//! The protocol's events that we listen to.

use std::collections::HashMap;
use std::path::PathBuf;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::methods::records;

macro_rules! events {
    ($($($name:literal)|+ $variant:ident($params:ty),)*) => {
        #[derive(Debug)]
        pub enum Event { $($variant($params)),* }

        impl Event {
            pub(super) fn parse(method: &str, params: &str) -> Option<Self> {
                let parsed = match method {
                    $($($name)|+ => super::parse(params).map(Self::$variant),)*
                    _ => return None,
                };
                parsed.inspect_err(|error| tracing::warn!("{method} was not understood: {error}")).ok()
            }
        }
    };
}

events! {
    "Target.attachedToTarget" Attached(Attached),
    "Target.detachedFromTarget" Detached(Detached),
    "Target.targetInfoChanged" TargetChanged(TargetChanged),
    "Inspector.targetCrashed" Crashed(IgnoredAny),
    "Inspector.targetReloadedAfterCrash" Revived(IgnoredAny),
    "Page.javascriptDialogOpening" DialogOpened(Dialog),
    "Page.javascriptDialogClosed" DialogClosed(DialogClosed),
    "Page.frameRequestedNavigation" NavigationRequested(NavigationRequested),
    "Page.frameStartedNavigating" | "Page.frameStartedLoading" NavigationStarted(InFrame),
    "Page.frameNavigated" Committed(Committed),
    "Page.navigatedWithinDocument" | "Page.frameStoppedLoading" NavigationEnded(InFrame),
    "Page.frameDetached" FrameDetached(FrameDetached),
    "Network.requestWillBeSent" RequestSent(RequestSent),
    "Network.responseReceived" Responded(Responded),
    "Network.loadingFinished" | "Network.loadingFailed" RequestEnded(RequestEnded),
    "Runtime.consoleAPICalled" Console(ConsoleCall),
    "Runtime.exceptionThrown" Thrown(Thrown),
    "Log.entryAdded" Logged(Logged),
    "Input.dragIntercepted" DragStarted(DragStarted),
    "Page.fileChooserOpened" ChooserOpened(ChooserOpened),
    "Browser.downloadWillBegin" DownloadBegun(DownloadBegun),
    "Browser.downloadProgress" DownloadProgress(DownloadProgress),
    "Fetch.requestPaused" Paused(Paused),
    "Fetch.authRequired" AuthRequired(AuthRequired),
}

records! {
    Attached { session_id: String, target_info: TargetInfo }
    Detached { session_id: String }
    TargetChanged { target_info: TargetInfo }
    TargetInfo {
        target_id: String,
        r#type: String,
        subtype: Option<String>,
        url: String,
        title: String,
        opener_id: Option<String>,
    }
    Dialog { r#type: String, message: String, #[serde(default)] default_prompt: String }
    DialogClosed { result: bool }
    InFrame { frame_id: String }
    NavigationRequested { frame_id: String, disposition: String }
    FrameDetached { frame_id: String, reason: String }
    Committed { frame: Frame }
    Frame { id: String, unreachable_url: Option<String> }
    RequestSent { request_id: String, r#type: Option<String>, frame_id: Option<String> }
    Responded { request_id: String, r#type: String, frame_id: Option<String>, response: Response }
    Response { status: u16, headers: HashMap<String, String> }
    RequestEnded { request_id: String, error_text: Option<String> }
    ConsoleCall { r#type: String, args: Vec<RemoteObject> }
    Thrown { exception_details: ExceptionDetails }
    ExceptionDetails { text: String, exception: Option<RemoteObject> }
    Logged { entry: LogEntry }
    LogEntry { level: String, text: String, url: Option<String> }
    DragStarted { data: Value }
    ChooserOpened { backend_node_id: Option<i64> }
    DownloadBegun { guid: String, frame_id: String, suggested_filename: String }
    DownloadProgress { guid: String, state: String, received_bytes: f64, total_bytes: f64, file_path: Option<PathBuf> }
    Paused {
        request_id: String,
        request: PausedRequest,
        response_status_code: Option<u16>,
        #[serde(default)]
        response_headers: Vec<Header>,
    }
    AuthRequired { request_id: String, frame_id: String, auth_challenge: AuthChallenge }
    AuthChallenge { source: Option<String> }
    PausedRequest { url: String }
    RemoteObject {
        r#type: String,
        subtype: Option<String>,
        value: Option<Value>,
        unserializable_value: Option<String>,
        description: Option<String>,
        object_id: Option<String>,
        preview: Option<Preview>,
    }
    Preview { properties: Vec<Property> }
    Property { name: String, #[serde(default)] value: String }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Header {
    pub name: String,
    pub value: String,
}

impl RemoteObject {
    /// As a console would show it on one line.
    pub fn summary(&self) -> String {
        let parts = |preview: &Preview, write: fn(&Property) -> String| {
            preview.properties.iter().map(write).collect::<Vec<_>>().join(", ")
        };
        match (&self.value, &self.preview, self.subtype.as_deref()) {
            (Some(Value::String(text)), ..) => text.clone(),
            (Some(value), ..) => value.to_string(),
            (_, Some(preview), Some("array")) => format!("[{}]", parts(preview, |item| item.value.clone())),
            (_, Some(preview), None) => {
                format!("{{{}}}", parts(preview, |field| format!("{}: {}", field.name, field.value)))
            }
            _ => self.description.clone().or(self.subtype.clone()).unwrap_or_else(|| self.r#type.clone()),
        }
    }
}

impl ExceptionDetails {
    pub fn summary(&self) -> String {
        self.exception.as_ref().map_or_else(|| self.text.clone(), RemoteObject::summary)
    }
}
