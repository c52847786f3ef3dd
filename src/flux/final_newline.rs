//! Helm 4.2 cuts a template at each `---` before it post-renders, and the newline before the cut
//! goes too. Flux always post-renders, so a text block at the end of such a document loses that
//! newline.

use crate::model::resource::Resource;
use crate::yaml::{self, located, located::Node};
use regex::Regex;
use std::sync::{Arc, LazyLock};

/// The header of a block that keeps its final newline, at the end of a line.
static HEADER: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"[|>][0-9]?(\+?)[0-9]?([ \t]+#.*)?\s*$").ok());

/// `ending` is how the document's text ends in a plain render if it was the last of its template.
pub fn drop_final_newline(resource: &mut Resource, ending: &str) -> Option<()> {
    let text = &*resource.text;
    if resource.in_list || text.ends_with(ending) || !text.contains(['|', '>']) {
        return None;
    }
    let documents = located::read(text);
    let Node::Scalar { span, quote: None } = last_of(documents.last()?)? else { return None };
    if span.end < text.trim_end().len() || !text[..span.start].ends_with('\n') {
        return None;
    }
    let indicator = HEADER.as_ref()?.captures(&text[..span.start])?.get(1)?;
    let stripped = format!("{}-{}", &text[..indicator.start()], &text[indicator.end()..]);
    resource.body = Arc::new(yaml::load_first(&stripped).ok()?);
    resource.text = stripped.into();
    Some(())
}

fn last_of(node: &Node) -> Option<&Node> {
    match node {
        Node::Scalar { .. } => Some(node),
        Node::List(items) => last_of(items.last()?),
        Node::Map(members) => last_of(&members.last()?.1),
    }
}
