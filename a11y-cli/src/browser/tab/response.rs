//! The walls that a response's status and headers give away.

use crate::browser::cdp::events::Response;
use crate::command::Challenge;

/// The schemes for which the browser shows its own prompt.
const PROMPTED_SCHEMES: [&str; 4] = ["basic", "digest", "ntlm", "negotiate"];

impl Response {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    pub fn wall(&self) -> Option<Challenge> {
        let says = |name, wanted| self.header(name).is_some_and(|value| value.trim().eq_ignore_ascii_case(wanted));
        // The browser joins repeated headers with line ends.
        let offers = self.header("www-authenticate").into_iter().flat_map(str::lines);
        let mut schemes = offers.filter_map(|offer| offer.split_whitespace().next());
        let is_turned_away = matches!(self.status, 403 | 429);
        if self.status == 401 && schemes.any(|scheme| PROMPTED_SCHEMES.contains(&scheme.to_lowercase().as_str())) {
            Some(Challenge::HttpAuth)
        } else if says("x-amzn-waf-action", "captcha") {
            Some(Challenge::Captcha)
        } else if ["cf-mitigated", "x-vercel-mitigated", "x-amzn-waf-action"].iter().any(|name| says(name, "challenge"))
            || is_turned_away && ["x-dd-b", "x-kpsdk-ct"].iter().any(|name| self.header(name).is_some())
        {
            Some(Challenge::BotCheck)
        } else {
            None
        }
    }
}
