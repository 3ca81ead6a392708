//! A tool's input schema: one flat object, with no keyword that a strict host would refuse.

use serde_json::{Map, Value, json};

use super::verb::{Kind, Parameter};
use super::{TOOLS, Tool};

impl Tool {
    pub fn schema(&self) -> Map<String, Value> {
        let mut properties = Map::new();
        if let Some(choice) = self.choice {
            let names: Vec<_> = self.listed().map(|verb| &verb.name).collect();
            properties.insert(choice.into(), json!({"type": "string", "enum": names}));
        }
        let earlier = || TOOLS.iter().take_while(|tool| tool.name != self.name).flat_map(Tool::parameters);
        for Parameter { name, kind, .. } in self.parameters() {
            let property = properties.entry(name).or_insert_with(|| kind.schema());
            // A model reads the list on every turn, so an argument is explained in the first tool that has it.
            if let Some(gloss) = gloss(name).filter(|_| !earlier().any(|known| known.name == *name)) {
                property["description"] = gloss.into();
            }
        }
        let mut schema = Map::from_iter([("type".into(), "object".into()), ("properties".into(), properties.into())]);
        schema.extend(self.choice.map(|choice| ("required".into(), json!([choice]))));
        schema
    }

    pub(super) fn parameters(&self) -> impl Iterator<Item = &Parameter> {
        self.listed().flat_map(|verb| &verb.parameters)
    }
}

/// For the arguments whose names do not say enough.
fn gloss(name: &str) -> Option<&'static str> {
    Some(match name {
        "app" => "Only this app's windows",
        "full" => "Hidden things too",
        "interactive" => "Controls only",
        "diff" => "Only what changed since the last snapshot",
        "limit" => "Lines",
        "region" => "X,Y,W,H",
        "annotate" => "Draw the refs",
        "image" => "Return the picture, not only its path",
        "out" => "A new file's path",
        "timeout" => "ms",
        "name" => "The target's whole name; role narrows it",
        "value" => "For select, set_value, action (its name), window_resize (WxH)",
        "args" => "A program's arguments, a menu's path, or several options",
        "key" => "Such as Enter or ctrl+s; several with spaces between",
        "amount" => "Pixels to scroll, or ms to wait",
        "direction" => "up, down, left or right",
        "button" => "left, middle or right",
        "button_mask" => "RFB bits, for pointer",
        "hold" => "Keys held for a click",
        "gone" => "Wait until this text is gone",
        "window" => "Wait for this title",
        "secret" => "Keep text out of the reply",
        "target_ref" => "Where a drag ends",
        "steps" => r#"For batch: command lines, such as ["fill e2 'Ann Lee'","click --name Save"]"#,
        "selector" => "CSS, in place of ref",
        "cdp" => "Port or URL of another, running browser",
        "page" => "Of long content, from 1",
        "tab_index" => "From 0",
        "headless" => "Default true: a background tab",
        "bypass" => "Hosts, with commas between",
        _ => return None,
    })
}

impl Kind {
    fn schema(&self) -> Value {
        match self {
            Self::Switch => json!({"type": "boolean"}),
            Self::Integer => json!({"type": "integer"}),
            Self::Text => json!({"type": "string"}),
            Self::Choice(choices) => json!({"type": "string", "enum": choices}),
            Self::List => json!({"type": "array", "items": {"type": "string"}}),
        }
    }
}
