//! What only the Browser commands answer.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{DownloadFacts, DownloadState, ProxyStatus, Rendered, Reply, TabId};
use crate::tree::{quote, quote_up_to};

/// Any reply, with the tab that it is about and what else has happened in the browser.
#[derive(Debug, Serialize)]
pub struct InBrowser {
    /// Written by the caller, beside these fields.
    #[serde(skip)]
    pub reply: Reply,
    #[serde(flatten)]
    pub tab: Option<TabFacts>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<String>,
    /// Those that have begun or ended since the caller's last reply.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub downloads: Vec<DownloadFacts>,
    /// Whether the text form names the tab, which the caller may not know to be at this URL.
    #[serde(skip)]
    pub names_tab: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct TabFacts {
    pub tab_id: TabId,
    pub url: String,
    pub title: String,
    #[serde(flatten)]
    pub wall: Option<Wall>,
}

/// What stands between the agent and a page.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Wall {
    /// Always true: a tab that is not blocked has no wall.
    needs_user: bool,
    pub user_reason: &'static str,
    pub challenge: Challenge,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Challenge {
    Captcha,
    BotCheck,
    Login,
    Otp,
    HttpAuth,
}

impl fmt::Display for Wall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "needs_user {}: {}; `browser hand-to-user` asks a person", self.challenge, self.user_reason)
    }
}

impl From<Challenge> for Wall {
    fn from(challenge: Challenge) -> Self {
        let user_reason = match challenge {
            Challenge::Captcha => "the page asks for a CAPTCHA to be solved",
            Challenge::BotCheck => "the site is checking for bots, or has turned this browser away",
            Challenge::Login => "the page asks for a login",
            Challenge::Otp => "the page asks for a one-time code",
            Challenge::HttpAuth => "the browser's own prompt asks for a user name and password",
        };
        Self { needs_user: true, user_reason, challenge }
    }
}

#[derive(Debug, Serialize)]
pub struct ListedTab {
    #[serde(flatten)]
    pub facts: TabFacts,
    pub states: Vec<&'static str>,
}

#[derive(Clone, Debug, Serialize)]
pub struct RemoteSession {
    pub session_id: String,
    pub ws_endpoint: String,
    pub connections: usize,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum BrowserReply {
    Tabs { tabs: Vec<ListedTab> },
    Paged { text: String, page: usize, pages: usize },
    Value { value: serde_json::Value },
    File { path: PathBuf },
    Download(DownloadFacts),
    Downloads { downloads: Vec<DownloadFacts> },
    Proxy(ProxyStatus),
    Remote(RemoteSession),
    Remotes { sessions: Vec<RemoteSession> },
}

impl From<BrowserReply> for Reply {
    fn from(reply: BrowserReply) -> Self {
        Self::Browser(reply)
    }
}

impl InBrowser {
    /// Where standard output is a page's own text or a path, it holds nothing else.
    pub fn render_text(&self) -> Rendered {
        let mut rendered = self.reply.render(false);
        let is_listing = matches!(
            self.reply,
            Reply::Page(_) | Reply::Acted(_) | Reply::Done { .. } | Reply::Browser(BrowserReply::Tabs { .. })
        );
        let stream = if is_listing { &mut rendered.stdout } else { &mut rendered.stderr };
        let place = self.tab.iter().filter(|_| self.names_tab).map(TabFacts::place);
        // A caller that is filling in the form has no use for the advice.
        let is_filling =
            matches!(&self.reply, Reply::Acted(acted) if ["fill", "type"].contains(&acted.action.as_str()));
        let wall = self.tab.iter().flat_map(|tab| &tab.wall).filter(|_| !is_filling).map(Wall::to_string);
        let downloads = self.downloads.iter().map(|download| {
            let hint = if download.state == DownloadState::Running { "; `browser download` waits for it" } else { "" };
            download.news() + hint
        });
        for notice in place.chain(wall).chain(self.notices.iter().cloned()).chain(downloads) {
            *stream += if stream.is_empty() { "# " } else { "\n# " };
            *stream += &notice;
        }
        rendered
    }
}

impl TabFacts {
    /// The tab and its URL, cut where a data URL would flood the reply.
    pub fn place(&self) -> String {
        const LONGEST_URL: usize = 500;
        format!("{} {}", self.tab_id, quote_up_to(&self.url, LONGEST_URL))
    }
}

impl fmt::Display for BrowserReply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<String> = match self {
            Self::Paged { text, .. } | Self::Value { value: serde_json::Value::String(text) } => vec![text.clone()],
            Self::Value { value } => vec![value.to_string()],
            Self::File { path } => vec![path.display().to_string()],
            Self::Tabs { tabs } if tabs.is_empty() => vec!["# no tab is open; `browser open URL` opens one".into()],
            Self::Tabs { tabs } => tabs
                .iter()
                .map(|tab| {
                    let states: String = tab.states.iter().map(|state| format!(" [{state}]")).collect();
                    format!("{} {}{states}", tab.facts.place(), quote(&tab.facts.title))
                })
                .collect(),
            Self::Download(download) => download.path.iter().map(|path| path.display().to_string()).collect(),
            Self::Downloads { downloads } if downloads.is_empty() => vec!["# nothing has been downloaded".into()],
            Self::Downloads { downloads } => downloads.iter().map(ToString::to_string).collect(),
            Self::Proxy(status) => vec![status.to_string()],
            Self::Remote(session) => vec![format!("{} {}", session.session_id, session.ws_endpoint)],
            Self::Remotes { sessions } if sessions.is_empty() => vec!["# no remote session is open".into()],
            Self::Remotes { sessions } => sessions
                .iter()
                .map(|session| {
                    format!("{} {} ({} connected)", session.session_id, session.ws_endpoint, session.connections)
                })
                .collect(),
        };
        f.write_str(&lines.join("\n"))
    }
}
