//! Chooses which lines to show: the changes, their neighbours, and the parents of both.

use super::{Line, Mark};
use crate::render::Context;

#[derive(Clone, Copy, PartialEq)]
enum Shown {
    No,
    AsParent,
    Yes,
}

/// Lines that come in marked as gaps are never shown.
pub fn hunks(lines: Vec<Line>, context: Context) -> Vec<Line> {
    if !lines.iter().any(|line| line.mark.is_change()) {
        return Vec::new();
    }
    let mut shown = match context {
        Context::Whole => vec![Shown::Yes; lines.len()],
        Context::Lines(count) => near_changes(&lines, count),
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

fn near_changes(lines: &[Line], count: usize) -> Vec<Shown> {
    let mut shown = vec![Shown::No; lines.len()];
    let mut sweep = |order: &mut dyn Iterator<Item = usize>| {
        let (mut left, mut scope) = (0, 0);
        for at in order {
            let line = &lines[at];
            if line.mark.is_change() {
                // The lines of a block that is added or removed whole have the context of its first line.
                scope = if left == count && left > 0 { line.scope.min(scope) } else { line.scope };
                (shown[at], left) = (Shown::Yes, count);
            } else if left > 0 && line.depth >= scope {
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
