//! Applies the rules for objects inside an embedded document.

use crate::secret::Place;
use crate::secret::names::place_under;
use crate::secret::search::{Found, Search};
use crate::yaml::located::{self, Node};
use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Range;

pub fn search(search: &mut Search, documents: &[Node]) {
    let mut walk = Walk { search, settings: HashMap::new(), reached: 0 };
    for document in documents.iter().filter(|document| !matches!(document, Node::Scalar { .. })) {
        walk.node(document, Place::Ordinary);
    }
    // The document knows better than a guess from a name alone, or from indentation.
    let settings = walk.settings;
    search.found.retain(|found| match settings.get(&found.span) {
        Some(has_credentials_name) => !has_credentials_name && found.place != Place::Group,
        None => true,
    });
}

/// Returns whether the whole text was read: YAML's parser refuses some JSON, such as a long key.
pub fn search_json(search: &mut Search) -> bool {
    let mut walk = Walk { search, settings: HashMap::new(), reached: 0 };
    for document in located::read(walk.search.text) {
        walk.node(&document, Place::Ordinary);
    }
    let reached = walk.reached;
    !search.text[reached..].contains(char::is_alphanumeric)
}

struct Walk<'s, 'a> {
    search: &'s mut Search<'a>,
    /// The members that are no secret, and whether each has a credential's name even so.
    settings: HashMap<Range<usize>, bool>,
    /// The end of the last scalar.
    reached: usize,
}

impl Walk<'_, '_> {
    fn node(&mut self, node: &Node, place: Place) {
        let text = self.search.text;
        match node {
            _ if place == Place::Schema => {}
            Node::Scalar { span, quote } => self.scalar(span.clone(), *quote, place),
            Node::List(items) => {
                for (at, item) in items.iter().enumerate() {
                    self.node(
                        item,
                        place.of_argument(at, &|at| text_of(&items[at], text).unwrap_or_default()),
                    );
                }
            }
            Node::Map(members) => {
                // XML repeats names, so a search for each member would be quadratic.
                let by_name = OnceCell::<HashMap<&str, &Node>>::new();
                let sibling = |name: &str| {
                    let by_name = by_name
                        .get_or_init(|| members.iter().map(|(key, node)| (&**key, node)).collect());
                    by_name.get(name).map(|node| text_of(node, text).unwrap_or("?"))
                };
                for (key, member) in members {
                    // To YAML, a sentence or a command that holds a colon is a key.
                    let is_sentence = key.contains(['"', '\'', '(']) || key.split(' ').count() > 3;
                    let key = if is_sentence { "" } else { key.as_str() };
                    let inner = place.of_key(key, &sibling);
                    let earlier = self.search.found.len();
                    self.node(member, inner);
                    if let Node::Scalar { span, .. } = member
                        && self.search.found.len() == earlier
                        && !inner.holds_credentials()
                        && !is_sentence
                    {
                        self.settings.insert(span.clone(), place_under(key).holds_credentials());
                    }
                }
            }
        }
    }

    fn scalar(&mut self, span: Range<usize>, quote: Option<char>, place: Place) {
        self.reached = self.reached.max(span.end);
        let written = &self.search.text[span.clone()];
        if written.is_empty() {
            return;
        }
        let unescaped = (quote == Some('"') && written.contains('\\')).then(|| unescape(written));
        let inner = unescaped.as_ref().map_or(written, |(text, _)| text);
        for Found { span: part, place } in self.search.within(inner, place) {
            let part = match &unescaped {
                Some((_, offsets)) => offsets[part.start]..offsets[part.end],
                None => part,
            };
            // A block's indentation stays, so that the document keeps its shape.
            let secret = written[part].trim();
            if !secret.is_empty() {
                self.search.found.push(Found { span: self.search.span_of(secret), place });
            }
        }
    }
}

fn text_of<'a>(node: &Node, text: &'a str) -> Option<&'a str> {
    match node {
        Node::Scalar { span, .. } => Some(&text[span.clone()]),
        _ => None,
    }
}

/// The content of a string in double quotes, and for each of its bytes the offset as written.
fn unescape(written: &str) -> (String, Vec<usize>) {
    let mut text = String::new();
    let mut offsets = Vec::new();
    let mut characters = written.char_indices();
    while let Some((at, mut character)) = characters.next() {
        if character == '\\' {
            character = match characters.next().map_or('\\', |(_, escaped)| escaped) {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                'u' => {
                    let digits: String =
                        characters.by_ref().take(4).map(|(_, digit)| digit).collect();
                    u32::from_str_radix(&digits, 16).ok().and_then(char::from_u32).unwrap_or('?')
                }
                other => other,
            };
        }
        text.push(character);
        offsets.resize(text.len(), at);
    }
    offsets.push(written.len());
    (text, offsets)
}
