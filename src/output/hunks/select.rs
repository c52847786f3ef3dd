//! Chooses which lines to show: the changes, their neighbours, and the parents of both.

use super::{Line, Mark};
use crate::output::Context;

const DEFAULT_CONTEXT: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Shown {
    No,
    AsParent,
    Yes,
}

/// Lines that come in marked as gaps are never shown.
pub fn hunks(lines: Vec<Line>, context: Option<Context>) -> Vec<Line> {
    if !lines.iter().any(|line| line.mark.is_change()) {
        return Vec::new();
    }
    let mut shown = match context {
        Some(Context::Whole) => vec![Shown::Yes; lines.len()],
        Some(Context::Lines(count)) => near_changes(&lines, count, |_, _| true),
        None => near_changes(&lines, DEFAULT_CONTEXT, |at, scope| is_sibling(&lines, at, scope)),
    };
    let mut wanted_above = 0;
    for (line, shown) in lines.iter().zip(&mut shown).rev() {
        if line.mark == Mark::Gap {
            *shown = Shown::No;
        } else if *shown == Shown::Yes {
            wanted_above = line.depth;
        } else if line.depth < wanted_above {
            (*shown, wanted_above) = (Shown::AsParent, line.depth);
        }
    }

    // This is the parent line of a whole object in a list, and only the next line names the object.
    for at in 1..lines.len() {
        if shown[at - 1] != Shown::No
            && shown[at] == Shown::No
            && lines[at].mark == Mark::Same
            && lines[at - 1].text.ends_with("- metadata:")
        {
            shown[at] = Shown::AsParent;
        }
    }

    let (mut kept, mut last, mut skipped) = (Vec::new(), Shown::No, false);
    for (line, shown) in lines.into_iter().zip(shown) {
        if shown == Shown::No {
            skipped = true;
            continue;
        }
        // Below a parent key, a reader takes it for granted that lines are missing.
        if skipped && last == Shown::Yes {
            kept.push(Line::new(Mark::Gap, &format!("{:1$}...", "", line.indent())));
        }
        kept.push(line);
        (last, skipped) = (shown, false);
    }
    kept
}

/// Whether a line is a plain member of the same map, list or string. A piece of another block would
/// only distract.
fn is_sibling(lines: &[Line], at: usize, scope: usize) -> bool {
    let opens_block = lines.get(at + 1).is_some_and(|next| next.scope > scope + 1);
    (scope..=scope + 1).contains(&lines[at].scope) && !opens_block
}

fn near_changes(
    lines: &[Line],
    count: usize,
    is_context: impl Fn(usize, usize) -> bool,
) -> Vec<Shown> {
    let mut shown = vec![Shown::No; lines.len()];
    let mut sweep = |order: &mut dyn Iterator<Item = usize>| {
        let (mut left, mut scope) = (0, 0);
        for at in order {
            let line = &lines[at];
            if line.mark.is_change() {
                // The lines of a block that is added or removed whole have the context of its first
                // line.
                scope = if left == count && left > 0 { line.scope.min(scope) } else { line.scope };
                (shown[at], left) = (Shown::Yes, count);
            } else if left > 0 && is_context(at, scope) {
                (shown[at], left) = (Shown::Yes, left - 1);
            } else {
                left = 0;
            }
        }
    };
    sweep(&mut (0..lines.len()));
    sweep(&mut (0..lines.len()).rev());
    shown
}
