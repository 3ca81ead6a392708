//! Making a download of any URL: a hidden page goes there, and the response is marked as an attachment.

use std::rc::Rc;

use url::Url;

use super::Download;
use crate::browser::cdp::events::{Event, Header, Paused};
use crate::browser::cdp::methods::{ContinueRequest, ContinueResponse, EnableFetch, Navigate, RequestPattern};
use crate::browser::instance::Instance;
use crate::error::{Code, Error, Result};
use crate::tree::quote;

const DISPOSITION: &str = "Content-Disposition";

pub struct Fetched {
    pub download: Rc<Download>,
    /// Where a redirect led, if that was to a web page, as it is for a file behind a login.
    pub page_instead: Option<String>,
}

fn not_downloaded(reason: &str) -> Error {
    Code::NotFound.because(format!("nothing was downloaded: {reason}")).with_hint("`browser open URL` shows why")
}

impl Paused {
    fn header(&self, name: &str) -> Option<&str> {
        let header = self.response_headers.iter().find(|header| header.name.eq_ignore_ascii_case(name));
        header.map(|header| header.value.as_str())
    }

    /// Any file name that the server gave stays.
    fn as_attachment(&self, status: u16) -> ContinueResponse {
        let parameters = self.header(DISPOSITION).into_iter().flat_map(|value| value.split_inclusive(';'));
        let parameters: String = parameters.skip_while(|part| !part.contains('=')).collect();
        let others = self.response_headers.iter().filter(|header| !header.name.eq_ignore_ascii_case(DISPOSITION));
        let disposition = Header { name: DISPOSITION.into(), value: format!("attachment;{parameters}") };
        let response_headers = others.cloned().chain([disposition]).collect();
        ContinueResponse { request_id: self.request_id.clone(), response_code: status, response_headers }
    }
}

impl Instance {
    /// Returns when the download has begun. As a navigation, it has the cookies and the proxy of any other.
    pub async fn fetch(&self, url: &Url) -> Result<Fetched> {
        let mut stage = self.backstages.open(&self.session).await?;
        let session = stage.session.clone();
        let response = RequestPattern { request_stage: "Response", resource_type: "Document" };
        session.call(EnableFetch { patterns: [response], handle_auth_requests: false }).await?;
        let (mut is_redirected, mut page_instead, mut at) = (false, None, url.to_string());
        let mut navigating = std::pin::pin!(session.call(Navigate { url: url.to_string() }));
        let navigated = loop {
            let paused = tokio::select! {
                navigated = &mut navigating => break navigated?,
                Some(Event::Paused(paused)) = stage.events.recv() => paused,
            };
            at.clone_from(&paused.request.url);
            match paused.response_status_code {
                Some(status @ (204 | 205 | 400..)) => {
                    return Err(not_downloaded(&format!("the server answered with status {status}")));
                }
                Some(status @ 200..300) => {
                    let is_page = paused.header("Content-Type").is_some_and(|kind| kind.starts_with("text/html"));
                    page_instead = (is_page && is_redirected).then(|| quote(&at));
                    session.call(paused.as_attachment(status)).await?;
                }
                _ => {
                    is_redirected = true;
                    session.tell(ContinueRequest { request_id: paused.request_id });
                }
            }
        };
        if !navigated.is_download {
            let reason = navigated.error_text.unwrap_or("the browser shows it as a page".into());
            return Err(self.proxy.blame(&at, &reason).unwrap_or_else(|| not_downloaded(&reason)));
        }
        let download = self.ledger.downloads.coming(|download| download.frame == stage.target).await;
        let running = download.clone();
        // The response passes through the page's session to its end.
        tokio::task::spawn_local(async move {
            running.ended().await;
            drop(stage);
        });
        Ok(Fetched { download, page_instead })
    }
}
