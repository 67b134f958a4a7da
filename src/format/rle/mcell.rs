//! MCell's files, whose `#L` lines hold runs.

use super::runs::Runs;
use crate::error::{Error, Result, quoted};
use crate::format::draft::Draft;
use crate::format::input::{after, mark};
use crate::format::states::States;
use crate::geometry::{Point, Rect};
use crate::pattern::tree::Tree;
use crate::rule::Grid;

const MARKS: [&str; 6] = ["#GAME", "#RULE", "#GOLLY", "#BOARD", "#WRAP", "#L"];

pub(crate) fn read(draft: &mut Draft) -> Result<Tree> {
    let source = draft.source;
    let marked = |line| MARKS.iter().find_map(|&mark| Some((mark, after(line, mark)?.trim_ascii())));
    let stated = |wanted| source.filled_lines().filter_map(marked).filter(|line| line.0 == wanted).last();
    let [game, rule, golly_rule, board, wrap] =
        ["#GAME", "#RULE", "#GOLLY", "#BOARD", "#WRAP"].map(|mark| stated(mark).map(|(_, value)| value));

    draft.rule = golly_rule.or(rule).or(draft.rule);
    let other_game = game.filter(|game| !game.eq_ignore_ascii_case("Life"));
    if let Some(game) = other_game.filter(|_| golly_rule.is_none() && draft.forced_rule.is_none()) {
        let message = format!("MCell's rule family {} is not supported", quoted(game));
        return Err(source.locate(game, Error::unsupported(message)));
    }
    let rule = draft.resolved_rule()?;
    // In other games the further states are dying cells, not old ones.
    if other_game.is_none() && draft.states() == States::Two {
        draft.own_states = Some(States::Aged);
    }

    let mut runs = Runs::new(draft);
    for line in source.filled_lines().skip(1) {
        match marked(line) {
            Some(("#L", cells)) => drop(runs.feed(draft, cells.split('!').next().unwrap_or(cells))?),
            None if !line.starts_with('#') => return Err(source.stray(line, "an MCell file")),
            None if is_note(line) => draft.hash_note(line),
            _ => {}
        }
    }
    runs.require_no_count(draft)?;
    let tree = runs.finish()?;

    if let Some(board) = board.filter(|_| draft.forced_rule.is_none()) {
        let grid = format!("{}{}", if wrap == Some("1") { 'T' } else { 'P' }, board.replace(['x', 'X'], ","));
        draft.forced_rule = Some(rule.on(grid.parse().map_err(|error| source.locate(board, error))?));
    }
    let grid = draft.resolved_rule()?.grid();
    draft.position = tree.bounds().map(|bounds| centred(&bounds, grid));
    Ok(tree)
}

fn is_note(line: &str) -> bool {
    matches!(mark(line), Some(('D' | 'N', _)))
}

/// Where Golly puts the first cell of the runs, unless that would push cells over the edge.
fn centred(bounds: &Rect, grid: Grid) -> Point {
    let along = |corner: i64, side: u32, start: i64, end: i64| match i64::from(side) {
        0 => 0,
        side => corner.saturating_add(((side + 1 - (end - start)) / 2).min(side - end).max(-start)),
    };
    let (start, end) = bounds.corner().to_i64().zip(bounds.end().to_i64()).unwrap_or_default();
    let (corner, (width, height)) = (grid.corner(), grid.size());
    Point::new(along(corner.0, width, start.0, end.0), along(corner.1, height, start.1, end.1))
}
