//! `eval`: the caller's own script, in the page's own world.

use serde_json::Value;

use super::Page;
use crate::browser::cdp::events::RemoteObject;
use crate::browser::cdp::methods::{CallFunction, Evaluate, Evaluated, Release};
use crate::deadline::Deadline;
use crate::error::{Code, Result};
use crate::tree::quote;

/// Of a value as JSON.
const LONGEST_VALUE: usize = 1 << 20;
/// Awaits a promise, calls a function, and writes what JSON has no form for as a console would.
const AS_JSON: &str = "async function () {
    let value = await this;
    if (typeof value === 'function') value = await value();
    return JSON.stringify(value, (_, part) =>
        part instanceof Node ? `<${part.nodeName.toLowerCase()}>`
        : part instanceof Map ? Object.fromEntries(part)
        : part instanceof Set || part instanceof NodeList || part instanceof HTMLCollection ? [...part]
        : part instanceof Error || typeof part === 'bigint' ? String(part)
        : part);
}";

fn unless_thrown(evaluated: Evaluated) -> Result<RemoteObject> {
    match evaluated.exception_details {
        Some(thrown) => {
            let complaint = format!("the script threw {}", quote(thrown.summary().lines().next().unwrap_or_default()));
            Err(Code::NoEffect.because(complaint).with_hint("what it did before that stands; correct the script"))
        }
        None => Ok(evaluated.result),
    }
}

impl Page {
    pub async fn evaluate(&self, script: &str, deadline: Deadline) -> Result<Value> {
        // A script that loops for ever is stopped, or it would take the tab with it.
        let limit = deadline.share(0.9);
        let run = async |expression: String| {
            let timeout = Some(limit.remaining().as_millis() as u64);
            let evaluate = Evaluate {
                expression,
                repl_mode: true,
                await_promise: true,
                user_gesture: true,
                timeout,
                context_id: None,
            };
            self.has_looked_for_wall.set(false);
            self.with_wall_behind(self.tab.call(evaluate), limit).await.map_err(|error| {
                if limit.passed() { Code::Timeout.because("the script ran too long, and was stopped") } else { error }
            })
        };
        let mut evaluated = run(script.into()).await?;
        // Nothing of a script that does not parse has run.
        if evaluated
            .exception_details
            .as_ref()
            .is_some_and(|thrown| thrown.summary() == "SyntaxError: Illegal return statement")
        {
            evaluated = run(format!("(async () => {{\n{script}\n}})()")).await?;
        }
        let result = unless_thrown(evaluated)?;
        if result.r#type == "function" || result.subtype.as_deref() == Some("promise") {
            self.has_looked_for_wall.set(false);
        }
        let value = match result.object_id {
            None => result.value.or(result.unserializable_value.map(Value::from)).unwrap_or_default(),
            Some(object_id) => self.as_json(object_id).await?,
        };
        if value.to_string().len() > LONGEST_VALUE {
            return Err(
                Code::Limit.because(format!("the script ran, and its value is over {} MB", LONGEST_VALUE >> 20))
            );
        }
        Ok(value)
    }

    async fn as_json(&self, object_id: String) -> Result<Value> {
        let call = CallFunction {
            object_id: object_id.clone(),
            function_declaration: AS_JSON,
            arguments: Vec::new(),
            return_by_value: true,
            await_promise: true,
        };
        let written = self.tab.call(call).await;
        self.tab.session.tell(Release { object_id });
        let json = unless_thrown(written?)?.value;
        crate::browser::cdp::parse(json.as_ref().and_then(Value::as_str).unwrap_or("null"))
            .map_err(|error| Code::Limit.because(format!("the script ran, and its value cannot be read: {error}")))
    }
}
