//! The tools, served to one MCP host on standard input and output.

mod stdio;

use std::io;
use std::time::Duration;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig, ToolAnnotations,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tokio::sync::Semaphore;

use crate::error::{Code, Error, Result};
use crate::guide;
use crate::link::Link;
use crate::tool::{Answer, Effect, TOOLS, Tool};

/// Hosts that start their timeout afresh on progress can then wait for as long as a call takes.
const BETWEEN_REPORTS: Duration = Duration::from_secs(1);
/// Each holds a thread and a socket.
const MOST_CALLS: usize = 128;

struct Server {
    link: Link,
    /// For calls that give none.
    timeout: Option<Duration>,
    room: Semaphore,
}

fn failed(error: impl std::fmt::Display) -> Error {
    Code::Unavailable.because(format!("the MCP connection failed: {error}")).with_hint("run this from an MCP host")
}

pub fn serve(link: Link, timeout: Option<Duration>) -> Result<()> {
    tracing_subscriber::fmt().with_writer(io::stderr).with_max_level(tracing::Level::ERROR).init();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(failed)?;
    let server = Server { link: link.for_connection(), timeout, room: Semaphore::new(MOST_CALLS) };
    let served = runtime.block_on(async {
        match server.serve(stdio::Stdio::open()).await {
            Ok(running) => running.waiting().await.map(drop).map_err(failed),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(failed(error)),
        }
    });
    // Ending the process hangs up on whatever is still running.
    runtime.shutdown_background();
    served
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION")))
            .with_instructions(guide::page())
    }

    async fn list_tools(
        &self,
        page: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        if page.and_then(|page| page.cursor).is_some_and(|cursor| !cursor.is_empty()) {
            return Err(ErrorData::invalid_params("the list has one page, and so no cursor", None));
        }
        Ok(ListToolsResult::with_all_items(TOOLS.iter().map(listing).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = Tool::named(&request.name).map_err(|error| ErrorData::invalid_params(error.message, None))?;
        let Ok(_place) = self.room.try_acquire() else {
            let full = Code::Limit.because(format!("nothing was done, because {MOST_CALLS} calls are running"));
            let reply = self.link.render(Err(full.with_hint("wait for one to end, or cancel it")));
            return Ok(result(Answer { reply, picture: None }).into());
        };
        let ((link, cancel), timeout) = (self.link.for_call(), self.timeout);
        let call = move || tool.call(&link, request.arguments.unwrap_or_default(), timeout);
        let answer = tokio::select! {
            answer = tokio::task::spawn_blocking(call) => answer.map_err(|panic| panic.to_string()),
            () = report_progress(&context) => unreachable!("it never ends"),
            () = context.ct.cancelled() => {
                cancel.cancel();
                Err("the call was cancelled".into())
            }
        };
        Ok(result(answer.map_err(|reason| ErrorData::internal_error(reason, None))?).into())
    }
}

fn listing(tool: &Tool) -> rmcp::model::Tool {
    // What is not stated has the protocol's default: it may destroy, and reaches an open world.
    let annotations = match tool.effect {
        Effect::Reads => ToolAnnotations::new().read_only(true),
        Effect::Adds => ToolAnnotations::new().read_only(false).destructive(false),
        Effect::Any => ToolAnnotations::new().read_only(false),
    };
    rmcp::model::Tool::new(tool.name, tool.about, tool.schema()).with_annotations(annotations)
}

/// Counts the seconds, since nothing says how many a wait will take.
async fn report_progress(context: &RequestContext<RoleServer>) {
    let Some(token) = context.meta.get_progress_token() else { return std::future::pending().await };
    let started = std::time::Instant::now();
    loop {
        tokio::time::sleep(BETWEEN_REPORTS).await;
        let report = ProgressNotificationParam::new(token.clone(), started.elapsed().as_secs() as f64);
        let _ = context.peer.notify_progress(report).await;
    }
}

/// A path or a page's own text has a block to itself, and our remarks come in the next.
fn result(Answer { reply, picture }: Answer) -> CallToolResult {
    let texts = [&reply.stdout, &reply.stderr].into_iter().filter(|text| !text.is_empty());
    let mut content: Vec<_> = texts.map(ContentBlock::text).collect();
    if content.is_empty() {
        content.push(ContentBlock::text("# the text is empty"));
    }
    content.extend(picture.map(|picture| ContentBlock::image(picture.data, picture.mime_type)));
    if reply.is_ok() { CallToolResult::success(content) } else { CallToolResult::error(content) }
}
