//! The protocol's methods, with only the fields that we use.

use std::path::PathBuf;

use serde::de::IgnoredAny as Nothing;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::events::{ExceptionDetails, Header, RemoteObject, TargetInfo};
use super::requests;

requests! {
    "Browser.close" CloseBrowser {} -> Nothing;
    "Browser.setDownloadBehavior" SetDownloads {
        behavior: &'static str,
        #[serde(skip_serializing_if = "Option::is_none")]
        download_path: Option<PathBuf>,
        events_enabled: bool,
    } -> Nothing;
    "Extensions.loadUnpacked" LoadExtension { path: PathBuf, enable_in_incognito: bool } -> Extension;
    "Target.attachToTarget" Attach { target_id: String, flatten: bool } -> NewSession;
    "Target.setDiscoverTargets" Discover { discover: bool, filter: [TargetFilter; 1] } -> Nothing;
    "Target.setAutoAttach" AutoAttach {
        auto_attach: bool, wait_for_debugger_on_start: bool, flatten: bool, filter: Vec<TargetFilter>,
    } -> Nothing;
    "Target.attachToBrowserTarget" AttachToBrowser {} -> NewSession;
    "Target.detachFromTarget" Detach { session_id: String } -> Nothing;
    "Target.createTarget" CreateTarget { url: String, background: bool, hidden: bool } -> NewTarget;
    "Target.activateTarget" ActivateTarget { target_id: String } -> Nothing;
    "Page.bringToFront" BringToFront {} -> Nothing;
    "Target.closeTarget" CloseTarget { target_id: String } -> Nothing;
    "Target.getTargets" GetTargets {} -> Targets;

    #[derive(Default)]
    "Page.enable" EnablePage { enable_file_chooser_opened_event: bool } -> Nothing;
    "Page.setInterceptFileChooserDialog" InterceptChooser { enabled: bool } -> Nothing;
    "Page.navigate" Navigate { url: String } -> Navigated;
    "Page.reload" Reload {} -> Nothing;
    "Page.stopLoading" StopLoading {} -> Nothing;
    "Page.getNavigationHistory" GetHistory {} -> History;
    "Page.navigateToHistoryEntry" GoToEntry { entry_id: i64 } -> Nothing;
    "Page.createIsolatedWorld" CreateWorld { frame_id: String, world_name: String } -> NewWorld;
    "Page.handleJavaScriptDialog" HandleDialog { accept: bool, prompt_text: String } -> Nothing;
    "Page.getLayoutMetrics" GetMetrics {} -> Metrics;
    "Page.printToPDF" PrintToPdf { print_background: bool } -> Data;
    "Page.captureScreenshot" Capture {
        format: &'static str,
        quality: u8,
        optimize_for_speed: bool,
        capture_beyond_viewport: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        clip: Option<Clip>,
    } -> Data;

    "Runtime.enable" EnableRuntime {} -> Nothing;
    "Runtime.runIfWaitingForDebugger" Resume {} -> Nothing;
    "Runtime.queryObjects" QueryObjects { prototype_object_id: String } -> Objects;
    "Runtime.releaseObject" Release { object_id: String } -> Nothing;
    "Runtime.releaseObjectGroup" ReleaseGroup { object_group: &'static str } -> Nothing;
    "Runtime.terminateExecution" Terminate {} -> Nothing;
    #[derive(Default)]
    "Runtime.evaluate" Evaluate {
        expression: String,
        repl_mode: bool,
        await_promise: bool,
        user_gesture: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        context_id: Option<i64>,
        /// Milliseconds after which the script is stopped.
        #[serde(skip_serializing_if = "Option::is_none")]
        timeout: Option<u64>,
    } -> Evaluated;
    "Runtime.callFunctionOn" CallFunction {
        object_id: String,
        function_declaration: &'static str,
        arguments: Vec<Argument>,
        return_by_value: bool,
        await_promise: bool,
    } -> Evaluated;

    "DOM.describeNode" DescribeNode { object_id: String, pierce: bool } -> Described;
    "DOM.resolveNode" ResolveNode {
        backend_node_id: i64,
        #[serde(skip_serializing_if = "Option::is_none")]
        execution_context_id: Option<i64>,
    } -> Resolved;
    "DOM.describeNode" DescribeBackendNode { backend_node_id: i64 } -> Described;
    "DOM.resolveNode" KeepNode { backend_node_id: i64 } -> Nothing;
    "DOM.setFileInputFiles" SetFiles { backend_node_id: i64, files: Vec<PathBuf> } -> Nothing;
    "DOMDebugger.getEventListeners" GetListeners { object_id: String, depth: i32, pierce: bool } -> Listeners;
    "Log.enable" EnableLog {} -> Nothing;
    "Network.enable" EnableNetwork {
        max_total_buffer_size: u32,
        max_resource_buffer_size: u32,
        /// With 0, every request's whole body would come with its event.
        max_post_data_size: u32,
    } -> Nothing;
    "Network.setCookie" SetCookie { name: &'static str, value: &'static str, url: &'static str } -> Nothing;
    "Network.deleteCookies" DeleteCookies { name: &'static str, url: &'static str } -> Nothing;
    "Fetch.enable" EnableFetch { patterns: [RequestPattern; 1], handle_auth_requests: bool } -> Nothing;
    "Fetch.continueWithAuth" ContinueWithAuth { request_id: String, auth_challenge_response: AuthAnswer } -> Nothing;
    "Fetch.continueRequest" ContinueRequest { request_id: String } -> Nothing;
    "Fetch.continueResponse" ContinueResponse {
        request_id: String, response_code: u16, response_headers: Vec<Header>,
    } -> Nothing;
    "Emulation.setFocusEmulationEnabled" EmulateFocus { enabled: bool } -> Nothing;

    "Input.insertText" InsertText { text: String } -> Nothing;
    "Input.setInterceptDrags" InterceptDrags { enabled: bool } -> Nothing;
    "Input.dispatchDragEvent" DragEvent { r#type: &'static str, x: f64, y: f64, data: Value } -> Nothing;
    #[derive(Default)]
    "Input.dispatchMouseEvent" MouseEvent {
        r#type: &'static str,
        x: f64,
        y: f64,
        modifiers: u8,
        button: &'static str,
        buttons: u8,
        click_count: u8,
        force: f64,
        delta_x: f64,
        delta_y: f64,
    } -> Nothing;
    #[derive(Default)]
    "Input.dispatchKeyEvent" KeyEvent {
        r#type: &'static str,
        modifiers: u8,
        key: String,
        code: String,
        text: String,
        unmodified_text: String,
        windows_virtual_key_code: u32,
        /// 1 for the left one of a pair.
        location: u8,
        is_keypad: bool,
    } -> Nothing;
}

impl AutoAttach {
    /// New targets wait for us, so that nothing they do at once is missed.
    pub fn to(types: &[&'static str]) -> Self {
        let filter = types.iter().map(|&r#type| TargetFilter { r#type }).collect();
        Self { auto_attach: true, wait_for_debugger_on_start: true, flatten: true, filter }
    }
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RequestPattern {
    pub request_stage: &'static str,
    pub resource_type: &'static str,
}

#[derive(Clone, Debug, Serialize)]
pub struct AuthAnswer {
    pub response: &'static str,
}

#[derive(Clone, Debug, Serialize)]
pub struct TargetFilter {
    pub r#type: &'static str,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Argument {
    Value(Value),
    ObjectId(String),
}

/// From the top left of the document, in CSS pixels times the page's zoom.
#[derive(Clone, Debug, Serialize)]
pub struct Clip {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
    pub scale: f64,
}

/// Declares answers and events, whose fields are all public and in camel case.
macro_rules! records {
    ($($type:ident { $($(#[$attribute:meta])* $field:ident: $kind:ty),* $(,)? })*) => {$(
        #[derive(Clone, Debug, Deserialize)]
        #[serde(rename_all = "camelCase")]
        pub struct $type { $($(#[$attribute])* pub $field: $kind),* }
    )*};
}
pub(in crate::browser) use records;

records! {
    NewSession { session_id: String }
    Extension { id: String }
    Objects { objects: RemoteObject }
    NewTarget { target_id: String }
    NewWorld { execution_context_id: i64 }
    Targets { target_infos: Vec<TargetInfo> }
    Navigated { error_text: Option<String>, #[serde(default)] is_download: bool }
    History { current_index: usize, entries: Vec<HistoryEntry> }
    HistoryEntry { id: i64, url: String }
    Metrics { css_visual_viewport: VisualViewport }
    VisualViewport { zoom: Option<f64> }
    Data { data: String }
    Evaluated { result: RemoteObject, exception_details: Option<ExceptionDetails> }
    Described { node: DomNode }
    DomNode {
        backend_node_id: i64,
        local_name: String,
        /// Names and values in turn.
        #[serde(default)]
        attributes: Vec<String>,
        frame_id: Option<String>,
        shadow_root_type: Option<String>,
        #[serde(default)]
        shadow_roots: Vec<DomNode>,
    }
    Resolved { object: RemoteObject }
    Listeners { listeners: Vec<Listener> }
    Listener { r#type: String, backend_node_id: Option<i64> }
}
