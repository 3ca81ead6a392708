//! A call's arguments, read as models really send them.

use serde_json::{Map, Value};

use crate::error::{Code, Error, Result};

/// Reading an argument takes it out, so that what is left over can be named.
pub struct Arguments(pub Map<String, Value>);

/// A name in the one form that tools and verbs are known by.
pub fn fold(name: &str) -> String {
    name.trim().to_lowercase().replace(['-', ' '], "_")
}

/// What a model sends for an argument that it does not mean to use.
pub fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Number(number) => number.as_f64() == Some(0.0),
        _ => false,
    }
}

pub fn scalar(what: &str, value: Value) -> Result<String> {
    match value {
        Value::String(text) => Ok(text),
        Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
        _ => Err(Code::Invalid.because(format!("{what} must be one string"))),
    }
}

fn not_a(kind: &str, name: &str, text: &str) -> Error {
    Code::Invalid.because(format!("`{name}` must be {kind}, not {text:?}"))
}

impl Arguments {
    pub fn has(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|value| !is_blank(value))
    }

    pub fn set(&mut self, name: &str, value: impl Into<Value>) {
        self.0.insert(name.to_owned(), value.into());
    }

    /// Even an empty one.
    pub fn exact_text(&mut self, name: &str) -> Result<Option<String>> {
        let value = self.0.remove(name).filter(|value| !value.is_null());
        value.map(|value| scalar(&format!("`{name}`"), value)).transpose()
    }

    pub fn text(&mut self, name: &str) -> Result<Option<String>> {
        Ok(self.exact_text(name)?.filter(|text| !text.is_empty()))
    }

    /// A fraction, as the middle of a box often has, is rounded.
    pub fn integer(&mut self, name: &str) -> Result<Option<i64>> {
        let Some(text) = self.text(name)? else { return Ok(None) };
        let number = text.trim().parse::<f64>().ok().filter(|number| number.is_finite());
        Ok(Some(number.ok_or_else(|| not_a("a number", name, &text))?.round() as i64))
    }

    pub fn switch(&mut self, name: &str) -> Result<Option<bool>> {
        let Some(text) = self.text(name)? else { return Ok(None) };
        match fold(&text).as_str() {
            "true" | "1" => Ok(Some(true)),
            "false" | "0" => Ok(Some(false)),
            _ => Err(not_a("true or false", name, &text)),
        }
    }

    /// One value stands for a list of one, and a list may come encoded as a string.
    pub fn list(&mut self, name: &str) -> Result<Vec<String>> {
        if let Some(Value::Array(items)) = self.0.get_mut(name).filter(|value| value.is_array()).map(Value::take) {
            self.0.remove(name);
            return items.into_iter().map(|item| scalar(&format!("each of `{name}`"), item)).collect();
        }
        Ok(self.text(name)?.map(|text| serde_json::from_str(&text).unwrap_or(vec![text])).unwrap_or_default())
    }

    /// As the command line spells it.
    pub fn point(&mut self, x: &str, y: &str) -> Result<Option<String>> {
        match (self.integer(x)?, self.integer(y)?) {
            (Some(x), Some(y)) => Ok(Some(format!("{x},{y}"))),
            (None, None) => Ok(None),
            _ => Err(Code::Invalid.because(format!("`{x}` and `{y}` go together, and one is missing"))),
        }
    }
}
