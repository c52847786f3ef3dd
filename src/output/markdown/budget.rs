//! Fits a document into a size, by choosing for each of its parts how much of it to show.

/// The rounds in which parts grow. Within a round they grow in the order of the document.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Round {
    Frame,
    Findings,
    Sections,
    ImportantExcerpts,
    Lists,
    Headings,
    Excerpts,
    ImportantWholes,
    Wholes,
}

/// Ever fuller versions of one part, each with the round in which it is wanted.
pub type Part = Vec<(Round, String)>;

pub struct Fitted {
    pub text: String,
    pub shortened: usize,
    pub dropped: usize,
}

pub fn fit(parts: &[Part], size: usize) -> Fitted {
    let mut steps: Vec<(Round, usize, usize)> = Vec::new();
    for (at, part) in parts.iter().enumerate() {
        steps.extend(part.iter().enumerate().map(|(version, (round, _))| (*round, at, version)));
    }
    steps.sort();

    let mut chosen: Vec<Option<usize>> = vec![None; parts.len()];
    let text_of = |at: usize, version: Option<usize>| {
        version.map_or("", |version| parts[at][version].1.as_str())
    };
    let mut used = 0;
    for (round, at, version) in steps {
        let grown = used + text_of(at, Some(version)).len() - text_of(at, chosen[at]).len();
        if grown <= size {
            (used, chosen[at]) = (grown, Some(version));
        } else if round <= Round::Sections {
            // What follows would stand under the wrong heading.
            break;
        }
    }
    let is_shortened = |(at, version): (usize, &Option<usize>)| {
        version.is_some_and(|version| version + 1 < parts[at].len())
    };
    Fitted {
        text: chosen.iter().enumerate().map(|(at, version)| text_of(at, *version)).collect(),
        shortened: chosen.iter().enumerate().filter(|part| is_shortened(*part)).count(),
        dropped: chosen.iter().filter(|version| version.is_none()).count(),
    }
}

/// Texts of at most `size`, which together have every part in its fullest version that fits one.
pub fn split(parts: &[Part], size: usize) -> Vec<String> {
    let mut texts = vec![String::new()];
    for (_, part) in
        parts.iter().filter_map(|part| part.iter().rfind(|(_, text)| text.len() <= size))
    {
        match texts.last_mut() {
            Some(text) if text.len() + part.len() <= size => text.push_str(part),
            _ => texts.push(part.clone()),
        }
    }
    texts
}
