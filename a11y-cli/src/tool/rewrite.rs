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
/// Reads as a ref or a tab, so that a command can be checked before its prelude gives the real one.
const STAND_IN: &str = "1";

/// The verb of a tool that has no argument to name one.
pub fn implied_verb<'t>(tool: &'t Tool, arguments: &mut Arguments) -> Result<&'t str> {
    if tool.name == "browser_hand_to_user" && arguments.switch("cancel")? == Some(true) {
        // There is one request at a time, so whatever describes it says nothing more.
        arguments.0.retain(|name, _| name == "timeout");
        return Ok("handoff_cancel");
    }
    if tool.name != "browser_proxy" {
        return Ok(&tool.verbs()[0].name);
    }
    if ["url", "host", "port", "bypass"].into_iter().any(|name| arguments.has(name)) {
        return Ok("proxy_set");
    }
    arguments.0.remove("type");
    Ok(arguments.switch("enabled")?.map_or("proxy", |is_on| if is_on { "proxy_on" } else { "proxy_off" }))
}

pub fn rewrite(verb: &Verb, arguments: &mut Arguments) -> Result<Extras> {
    let mut extras = Extras { wants_picture: arguments.switch("image")? == Some(true), ..Extras::default() };
    extras.flags.extend(point(verb, arguments)?);
    let flag_if_false = |switch: Option<bool>, flag: &str| (switch == Some(false)).then(|| flag.to_owned());
    match verb.path()[..] {
        [.., "key"] => split_keys(arguments),
        [.., "wait"] => time_to_wait(arguments)?,
        [.., "drag"] => extras.prelude = destination(arguments)?,
        ["browser", "tab", _] => extras.prelude = tab_by_index(arguments)?,
        ["browser", "open"] if verb.name == "tab_new" && !arguments.has("url") => arguments.set("url", "about:blank"),
        ["browser", "open"] => extras.flags.extend(flag_if_false(arguments.switch("headless")?, "--show")),
        ["browser", "remote", "create"] => {
            extras.prelude = arguments.text("url")?.map(|url| prelude(arguments, &["open", "--", &url], None));
        }
        ["browser", "proxy", "set"] => {
            extras.flags.extend(flag_if_false(arguments.switch("enabled")?, "--off"));
            proxy_address(arguments)?;
        }
        _ => {}
    }
    Ok(extras)
}

/// A command in the same browser and tab, to run first.
fn prelude(arguments: &Arguments, words: &[&str], gives: Option<(String, String)>) -> Prelude {
    let flag = |(name, flag): (&str, &str)| {
        let value = arguments.0.get(name).filter(|_| arguments.has(name))?;
        Some(format!("{flag}={}", super::scalar(name, value.clone()).ok()?))
    };
    let scope = [("cdp", "--cdp"), ("tab_id", "--tab")].into_iter().filter_map(flag);
    let words = ["browser".into()].into_iter().chain(scope).chain(words.iter().map(|&word| word.into()));
    Prelude { words: words.collect(), gives }
}

/// The flag that `x` and `y` become.
fn point(verb: &Verb, arguments: &mut Arguments) -> Result<Option<String>> {
    let Some(point) = arguments.point("x", "y")? else { return Ok(None) };
    if verb.name == "window_move" {
        if !arguments.has("value") {
            arguments.set("value", point);
        }
        return Ok(None);
    }
    let is_aimed = ["ref", "name", "selector"].into_iter().any(|name| arguments.has(name));
    let needs_no_target = matches!(verb.path()[..], [.., "type" | "key" | "scroll" | "menu"]);
    Ok((point != ORIGIN || !is_aimed && !needs_no_target).then(|| format!("--at={point}")))
}

/// A space alone is a key.
fn split_keys(arguments: &mut Arguments) {
    let keys = arguments.0.get("key").and_then(|keys| keys.as_str()).unwrap_or_default();
    let keys: Vec<_> = keys.split_whitespace().map(String::from).collect();
    if !keys.is_empty() {
        arguments.set("key", keys);
    }
}

/// With no condition to meet, a `timeout` is the time to wait.
fn time_to_wait(arguments: &mut Arguments) -> Result<()> {
    let given = arguments.integer("amount")?;
    let mut amount = given.filter(|&amount| amount != 0);
    if amount.is_none() && !["text", "gone", "window", "idle"].into_iter().any(|name| arguments.has(name)) {
        let usual = arguments.has("selector").then_some(USUAL_TIMEOUT.as_millis() as i64);
        amount = arguments.integer("timeout")?.filter(|&timeout| timeout != 0).or(usual).or(given);
    }
    arguments.set("amount", amount);
    Ok(())
}

fn destination(arguments: &mut Arguments) -> Result<Option<Prelude>> {
    let (point, selector) = (arguments.point("to_x", "to_y")?, arguments.text("target_selector")?);
    let point = point.filter(|point| point != ORIGIN || selector.is_none() && !arguments.has("target_ref"));
    match (arguments.has("target_ref"), selector, point) {
        (true, None, None) => {}
        (false, None, Some(point)) => arguments.set("target_ref", point),
        (false, Some(selector), None) => {
            arguments.set("target_ref", STAND_IN);
            let gives = ("/ref".into(), "`target_selector` matches nothing that has a ref".into());
            return Ok(Some(prelude(arguments, &["inspect", &format!("--selector={selector}")], Some(gives))));
        }
        _ => {
            return Err(
                Code::Invalid.because("a drag ends at one of `target_ref`, `target_selector` or `to_x` and `to_y`")
            );
        }
    }
    Ok(None)
}

fn tab_by_index(arguments: &mut Arguments) -> Result<Option<Prelude>> {
    let Some(index) = arguments.integer("tab_index")?.filter(|_| !arguments.has("tab_id")) else { return Ok(None) };
    let gives = (format!("/tabs/{index}/tab_id"), format!("no tab has the index {index}; the first has 0"));
    let listing = prelude(arguments, &["tabs"], Some(gives));
    arguments.set("tab_id", STAND_IN);
    Ok(Some(listing))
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
