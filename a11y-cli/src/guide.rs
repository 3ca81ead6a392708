//! The one page that a model needs. It is written once, as an Agent Skill.

pub fn skill() -> &'static str {
    include_str!("../../skills/a11y-cli/SKILL.md").trim_end()
}

/// The skill without its front matter.
pub fn page() -> &'static str {
    skill().split_once("\n---\n").map_or(skill(), |(_, page)| page.trim_start())
}
