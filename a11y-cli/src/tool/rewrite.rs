//! Turning the arguments that `dialect` adds into those that the commands have.

use super::Tool;
use super::arguments::{Arguments, fold};
use super::verb::Verb;
use crate::batch::Prelude;
use crate::command::USUAL_TIMEOUT;
use crate::error::{Code, Result};

#[derive(Default)]
pub struct Extras {
    pub flags: Vec<String>,
    pub prelude: Option<Prelude>,
    pub wants_picture: bool,
}

/// What a model sends for a point that it does not mean to use.
const ORIGIN: &str = "0,0";

/// The verb of a tool that has no argument to name one.
pub fn implied_verb<'t>(tool: &'t Tool, arguments: &mut Arguments) -> Result<&'t str> {
    if tool.name == "browser_hand_to_user" && arguments.switch("cancel")? == Some(true) {
        // There is one request at a time, so whatever describes it says nothing more.
        arguments.0.retain(|name, _| name == "timeout");
        return Ok("handoff_cancel");
    }
    if tool.name != "browser_proxy" {
        return Ok(&tool.verbs[0].name);
    }
    if ["url", "host", "port", "bypass"].into_iter().any(|name| arguments.has(name)) {
        return Ok("proxy_set");
    }
    arguments.0.remove("type");
    Ok(arguments.switch("enabled")?.map_or("proxy", |is_on| if is_on { "proxy_on" } else { "proxy_off" }))
}

pub fn rewrite(verb: &Verb, arguments: &mut Arguments) -> Result<Extras> {
    let mut extras = Extras { wants_picture: arguments.switch("image")? == Some(true), ..Extras::default() };
    // A command in the same browser and tab, to run first.
    let before = |arguments: &Arguments, words: &[&str], gives| {
        let scope = [("cdp", "--cdp"), ("tab_id", "--tab")].into_iter().filter(|(name, _)| arguments.has(name));
        let scope = scope
            .filter_map(|(name, flag)| Some(format!("{flag}={}", super::scalar("", arguments.0[name].clone()).ok()?)));
        let words = ["browser".into()].into_iter().chain(scope).chain(words.iter().map(|&word| word.into()));
        Some(Prelude { words: words.collect(), gives })
    };
    let is_aimed = ["ref", "name", "selector"].into_iter().any(|name| arguments.has(name));
    let needs_no_target = matches!(verb.path()[..], [.., "type" | "key" | "scroll" | "menu"]);
    let point = arguments.point("x", "y")?;
    if verb.name == "window_move" {
        if let Some(point) = point.filter(|_| !arguments.has("value")) {
            arguments.set("value", point);
        }
    } else {
        let point = point.filter(|point| point != ORIGIN || !is_aimed && !needs_no_target);
        extras.flags.extend(point.map(|point| format!("--at={point}")));
    }
    match verb.path()[..] {
        [.., "key"] => {
            if let Some(keys) =
                arguments.0.get("key").and_then(|keys| keys.as_str()).filter(|keys| !keys.trim().is_empty())
            {
                arguments.set("key", keys.split_whitespace().map(String::from).collect::<Vec<_>>());
            }
        }
        [.., "wait"] if !arguments.has("amount") => {
            let has_condition = ["text", "gone", "window", "idle"].into_iter().any(|name| arguments.has(name));
            let mut amount = None;
            if !has_condition {
                let usual = arguments.has("selector").then_some(USUAL_TIMEOUT.as_millis() as i64);
                amount = arguments.integer("timeout")?.filter(|&timeout| timeout != 0).or(usual);
                amount = amount.or(arguments.integer("amount")?);
            }
            arguments.set("amount", amount);
        }
        [.., "drag"] => {
            let (point, selector) = (arguments.point("to_x", "to_y")?, arguments.text("target_selector")?);
            let point = point.filter(|point| point != ORIGIN || selector.is_none() && !arguments.has("target_ref"));
            match (arguments.has("target_ref"), selector, point) {
                (true, None, None) => {}
                (false, None, Some(point)) => arguments.set("target_ref", point),
                (false, Some(selector), None) => {
                    let gives = ("/ref".into(), "`target_selector` matches nothing that has a ref".into());
                    extras.prelude = before(arguments, &["inspect", &format!("--selector={selector}")], Some(gives));
                    arguments.set("target_ref", "e1");
                }
                _ => {
                    return Err(Code::Invalid
                        .because("a drag ends at one of `target_ref`, `target_selector` or `to_x` and `to_y`"));
                }
            }
        }
        ["browser", "tab", _] => {
            if let Some(index) = arguments.integer("tab_index")?.filter(|_| !arguments.has("tab_id")) {
                let gives = (format!("/tabs/{index}/tab_id"), format!("no tab has the index {index}; the first has 0"));
                extras.prelude = before(arguments, &["tabs"], Some(gives));
                arguments.set("tab_id", "t1");
            }
        }
        ["browser", "open"] if verb.name == "tab_new" && !arguments.has("url") => arguments.set("url", "about:blank"),
        ["browser", "open"] => {
            extras.flags.extend((arguments.switch("headless")? == Some(false)).then(|| "--show".into()))
        }
        ["browser", "remote", "create"] => {
            extras.prelude = arguments.text("url")?.and_then(|url| before(arguments, &["open", "--", &url], None));
        }
        ["browser", "proxy", "set"] => {
            extras.flags.extend((arguments.switch("enabled")? == Some(false)).then(|| "--off".into()));
            proxy_address(arguments)?;
        }
        _ => {}
    }
    Ok(extras)
}

fn proxy_address(arguments: &mut Arguments) -> Result<()> {
    let scheme = arguments.text("type")?.map_or("http".into(), |kind| fold(&kind));
    let scheme = if scheme == "socks" { "socks5" } else { &scheme };
    match (arguments.text("host")?, arguments.integer("port")?.filter(|&port| port != 0), arguments.has("url")) {
        (None, None, _) => {}
        (Some(host), Some(port), false) => {
            let host = host.trim();
            let host = host.parse::<std::net::Ipv6Addr>().map_or(host.to_owned(), |address| format!("[{address}]"));
            arguments.set("url", format!("{scheme}://{host}:{port}"));
        }
        _ => return Err(Code::Invalid.because("a proxy is given by `host` and `port`, or else by `url`")),
    }
    Ok(())
}
