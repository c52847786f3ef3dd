//! The parser's events, in our own terms. No other file imports the parser.

use super::error::Error;
use libyaml_safer::{EventData, Parser, ScalarStyle};
use std::io::{BufReader, Chain, Read};
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

const CHUNK: usize = 4 << 10;

pub enum Event {
    Scalar {
        text: String,
        plain: bool,
        tag: Option<String>,
        anchor: Option<String>,
    },
    List {
        anchor: Option<String>,
    },
    Map {
        anchor: Option<String>,
    },
    Alias(String),
    /// The end of a list or map.
    Close,
    Document,
    StreamEnd,
}

pub struct Events<'a> {
    parser: Parser<BufReader<Chain<&'a [u8], &'static [u8]>>>,
    /// Where the latest event began.
    pub line: usize,
    /// The bytes that the latest event was read from.
    pub span: Range<usize>,
    /// The line after the last, if that one has text but no newline.
    past_open_line: Option<usize>,
}

impl<'a> Events<'a> {
    pub fn new(text: &'a str) -> Self {
        // The parser panics on a block scalar that ends without a newline.
        let ending: &[u8] = if text.ends_with('\n') { b"" } else { b"\n" };
        let mut parser = Parser::new();
        // It decodes all that it is offered at once, into four bytes for each character.
        parser.set_input(BufReader::with_capacity(CHUNK, text.as_bytes().chain(ending)));
        Self { parser, line: 1, span: 0..0, past_open_line: None }
    }

    /// For a text that is no manifest. Kubernetes adds the newline that a manifest's last line
    /// lacks, but in any other file a block scalar that ends there has none.
    pub fn of_file(text: &'a str) -> Self {
        let is_open = text.rsplit('\n').next().is_some_and(|last| !last.trim().is_empty());
        Self { past_open_line: is_open.then(|| text.lines().count() + 1), ..Self::new(text) }
    }

    pub fn next(&mut self) -> Result<Event, Error> {
        loop {
            // The parser panics on some malformed tags.
            let event = match catch_unwind(AssertUnwindSafe(|| self.parser.parse())) {
                Ok(Ok(event)) => event,
                Ok(Err(error)) => return Err(self.explain(&error)),
                Err(_) => return Err(Error::at(self.line, "malformed YAML")),
            };
            self.line = event.start_mark.line as usize + 1;
            self.span = event.start_mark.index as usize..event.end_mark.index as usize;
            return Ok(match event.data {
                EventData::StreamStart { .. } | EventData::DocumentEnd { .. } => continue,
                EventData::StreamEnd => Event::StreamEnd,
                EventData::DocumentStart { .. } => Event::Document,
                EventData::Alias { anchor } => Event::Alias(anchor),
                EventData::Scalar { anchor, tag, mut value, style, .. } => {
                    if self.past_open_line == Some(event.end_mark.line as usize + 1)
                        && value.ends_with('\n')
                    {
                        value.pop();
                    }
                    // The parser's buffer has room to spare, which a copy does without.
                    let text = value.as_str().to_owned();
                    Event::Scalar { text, plain: style == ScalarStyle::Plain, tag, anchor }
                }
                EventData::SequenceStart { anchor, .. } => Event::List { anchor },
                EventData::MappingStart { anchor, .. } => Event::Map { anchor },
                EventData::SequenceEnd | EventData::MappingEnd => Event::Close,
            });
        }
    }

    fn explain(&self, error: &libyaml_safer::Error) -> Error {
        let line = error.problem_mark().map_or(self.line, |mark| mark.line as usize + 1);
        if error.problem().contains("cannot start any token") {
            return Error::at(
                line,
                "a tab is used to indent, or a value that starts with @, ` or % needs quotes",
            );
        }
        let problem = format!("{} {}", error.problem(), error.context().unwrap_or_default());
        Error::at(line, problem.trim_end())
    }
}
