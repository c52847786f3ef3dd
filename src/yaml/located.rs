//! Reads YAML or JSON for where each scalar stands, so that a text can be edited in place.

use super::events::{Event, Events};
use std::collections::HashMap;
use std::ops::Range;

/// Reading stops at this depth, which bounds the recursion of whoever walks the result.
const MAX_DEPTH: usize = 120;

pub enum Node {
    /// A scalar's bytes in the text, without its quotes, tag, anchor or block header.
    Scalar {
        span: Range<usize>,
        quote: Option<char>,
    },
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
}

/// The documents of a text, as far as it is well-formed.
pub fn read(text: &str) -> Vec<Node> {
    let body = text.trim_start_matches('\u{feff}');
    let mut reader = Reader {
        text,
        skipped: text.len() - body.len(),
        events: Events::new(body),
        anchors: HashMap::new(),
        stopped: false,
    };
    let mut documents = Vec::new();
    while matches!(reader.next(), Some(Event::Document)) {
        documents.extend(reader.node(0));
    }
    documents
}

struct Reader<'a> {
    text: &'a str,
    /// The length of a byte order mark, which the parser does not count.
    skipped: usize,
    events: Events<'a>,
    /// Only the first alias of a scalar is followed, so that a small text cannot expand.
    anchors: HashMap<String, (Range<usize>, Option<char>)>,
    stopped: bool,
}

impl Reader<'_> {
    fn next(&mut self) -> Option<Event> {
        if self.stopped {
            return None;
        }
        let event = self.events.next().ok();
        self.stopped = event.is_none();
        event
    }

    /// `None` at the end of a list, a map or the readable text.
    fn node(&mut self, depth: usize) -> Option<Node> {
        self.stopped |= depth > MAX_DEPTH;
        match self.next()? {
            Event::Scalar { tag, anchor, .. } => {
                let properties = usize::from(tag.is_some()) + usize::from(anchor.is_some());
                let (span, quote) = self.content(properties)?;
                if let Some(anchor) = anchor {
                    self.anchors.insert(anchor, (span.clone(), quote));
                }
                Some(Node::Scalar { span, quote })
            }
            Event::Alias(name) => {
                let (span, quote) = self.anchors.remove(&name).unwrap_or_default();
                Some(Node::Scalar { span, quote })
            }
            Event::List { .. } => {
                Some(Node::List(std::iter::from_fn(|| self.node(depth + 1)).collect()))
            }
            Event::Map { .. } => {
                let mut members = Vec::new();
                while let Some(key) = self.node(depth + 1)
                    && let Some(member) = self.node(depth + 1)
                {
                    let key = match key {
                        Node::Scalar { span, .. } => self.text[span].to_owned(),
                        _ => String::new(),
                    };
                    members.push((key, member));
                }
                Some(Node::Map(members))
            }
            Event::Close | Event::Document | Event::StreamEnd => None,
        }
    }

    /// The content of the latest scalar, which opens with this many tags and anchors.
    fn content(&self, properties: usize) -> Option<(Range<usize>, Option<char>)> {
        let end = self.text.len().min(self.skipped + self.events.span.end);
        let start = end.min(self.skipped + self.events.span.start);
        let mut rest = self.text.get(start..end)?;
        for _ in 0..properties {
            rest = rest.trim_start_matches(|c: char| !c.is_whitespace()).trim_start();
        }
        let mut quote = None;
        if rest.starts_with(['|', '>']) {
            rest = rest.trim_start_matches(|c| c != '\n').trim_start_matches(['\r', '\n']);
        } else if rest.len() >= 2 && rest.starts_with(['"', '\'']) {
            quote = rest.chars().next();
        }
        let start = end - rest.len();
        match quote {
            Some(_) => Some((start + 1..end - 1, quote)),
            None => Some((start..start + rest.trim_end().len(), None)),
        }
    }
}
