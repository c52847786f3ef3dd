//! Reads XML as a tree of maps. Charts hold fragments and unescaped passwords, which a conforming
//! parser would stop at, so this reader takes whatever is not a tag for text.

use crate::yaml::located::Node;
use std::ops::Range;

const MAX_DEPTH: usize = 100;

/// An element whose end tag has not been read.
struct Element<'a> {
    name: &'a str,
    /// Its attributes and children.
    members: Vec<(String, Node)>,
    has_children: bool,
    content_start: usize,
}

pub fn read(text: &str) -> Node {
    let mut open =
        vec![Element { name: "", members: Vec::new(), has_children: true, content_start: 0 }];
    let mut at = 0;
    while let Some(found) = text[at..].find('<') {
        let start = at + found;
        at = start + 1;
        if text[at..].starts_with("![CDATA[") {
            at += text[at..].find("]]>").unwrap_or(text.len() - at);
            continue;
        }
        let Some(length) = text[at..].find(['<', '>']) else { break };
        if text.as_bytes()[at + length] == b'<' {
            continue;
        }
        let tag = &text[at..at + length];
        let end = at + length + 1;
        if let Some(name) = tag.strip_prefix('/') {
            // Elements that were never closed were part of this one's text.
            if let Some(depth) = open
                .iter()
                .rposition(|element| element.name == name.trim())
                .filter(|depth| *depth > 0)
            {
                for unclosed in open.split_off(depth + 1) {
                    open[depth].members.extend(unclosed.members);
                }
                close(&mut open, text, start);
            }
        } else if tag.starts_with(char::is_alphabetic) && open.len() < MAX_DEPTH {
            let name = tag.split(|c: char| c.is_whitespace() || c == '/').next().unwrap_or(tag);
            let members = attributes(&tag[name.len()..], at + name.len());
            open.push(Element { name, members, has_children: false, content_start: end });
            if tag.ends_with('/') {
                close(&mut open, text, end);
            }
        }
        at = end;
    }
    Node::Map(open.into_iter().flat_map(|element| element.members).collect())
}

/// Ends the innermost element. Its text becomes its member `value`, as in a name-value pair.
fn close(open: &mut Vec<Element>, text: &str, content_end: usize) {
    let Some(mut element) = open.pop() else { return };
    let content =
        Node::Scalar { span: content(text, element.content_start..content_end), quote: None };
    let node = if element.members.is_empty() {
        content
    } else {
        if !element.has_children {
            element.members.push(("value".to_owned(), content));
        }
        Node::Map(element.members)
    };
    if let Some(parent) = open.last_mut() {
        parent.has_children = true;
        let name = match (
            element.name.rsplit(':').next().unwrap_or(element.name),
            parent.members.last(),
        ) {
            ("param-name", _) => "name",
            ("param-value", _) => "value",
            // In a property list, a key stands before its value.
            ("string", Some((before, Node::Scalar { span, .. }))) if before == "key" => {
                &text[span.clone()]
            }
            (name, _) => name,
        };
        parent.members.push((name.to_owned(), node));
    }
}

fn content(text: &str, span: Range<usize>) -> Range<usize> {
    let written = text[span.clone()].trim_start();
    let start = span.end - written.len();
    match written.trim_end().strip_prefix("<![CDATA[").and_then(|rest| rest.strip_suffix("]]>")) {
        Some(data) => start + "<![CDATA[".len()..start + "<![CDATA[".len() + data.len(),
        None => start..start + written.trim_end().len(),
    }
}

/// The attributes in the rest of a tag, which starts at `offset` in the text.
fn attributes(tag: &str, offset: usize) -> Vec<(String, Node)> {
    let mut members = Vec::new();
    let mut at = 0;
    while let Some(found) = tag[at..].find(['"', '\'']) {
        let start = at + found + 1;
        let Some(length) = tag[start..].find(char::from(tag.as_bytes()[start - 1])) else { break };
        let name = tag[at..start - 1].trim_matches(|c: char| c.is_whitespace() || c == '=');
        let span = offset + start..offset + start + length;
        members.push((name.to_owned(), Node::Scalar { span, quote: None }));
        at = start + length + 1;
    }
    members
}
