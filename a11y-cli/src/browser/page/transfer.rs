//! Files into a page, and out of it.

use std::path::PathBuf;

use super::{Element, Page};
use crate::browser::cdp::methods::{DescribeBackendNode, DomNode, SetFiles};
use crate::browser::scripts::SaveLink;
use crate::browser::tab::FileInput;
use crate::error::{Code, Result};
use crate::tree::ElementId;

impl DomNode {
    fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.as_chunks().0.iter().find(|[key, _]| key == name).map(|[_, value]| value.as_str())
    }

    fn is_file_input(&self) -> bool {
        self.local_name == "input" && self.attribute("type").is_some_and(|kind| kind.eq_ignore_ascii_case("file"))
    }
}

impl Page {
    /// The element, if it is one. Giving files to anything else can crash the page.
    pub async fn file_input(&self, id: &ElementId) -> Result<Option<FileInput>> {
        let Element { world, node } = self.element(id)?;
        let described =
            self.tab.unless_stopped(world.describe_node(node)).await?.map_err(|error| self.failure(error))?;
        let input = FileInput { session: world.session.clone(), node: described.backend_node_id };
        Ok(described.is_file_input().then_some(input))
    }

    pub async fn give_files(&self, input: &FileInput, files: &[PathBuf]) -> Result<()> {
        let backend_node_id = input.node;
        let described = self.tab.unless_stopped(input.session.call(DescribeBackendNode { backend_node_id })).await?;
        let node = described.ok().map(|described| described.node).filter(DomNode::is_file_input).ok_or_else(|| {
            Code::StaleRef.because("the file input has gone, so nothing was done").with_hint("open its chooser again")
        })?;
        let has = |name| node.attribute(name).is_some();
        let refusal = if has("disabled") {
            Code::Disabled.because("the file input is disabled, so nothing was done")
        } else if has("webkitdirectory") && (files.len() > 1 || !files[0].is_dir()) {
            Code::Invalid.because("this input takes one directory")
        } else if !has("webkitdirectory") && files.iter().any(|file| file.is_dir()) {
            Code::Invalid.because("this input takes files, not a directory")
        } else if !has("multiple") && files.len() > 1 {
            Code::Invalid.because(format!("this input takes one file, and {} were given", files.len()))
        } else {
            // A dialog that the page answers with is the upload's effect, not its failure.
            let setting = input.session.call(SetFiles { backend_node_id, files: files.into() });
            return Ok(self.tab.unless_stopped(setting).await.map_or(Ok(()), |set| set.map(drop))?);
        };
        Err(refusal)
    }

    /// Begins the download of a URL that only this page can read.
    pub async fn save_link(&self, url: &str) -> Result<()> {
        self.ask(&*self.top().await?, SaveLink { url: url.into() }).await
    }
}
