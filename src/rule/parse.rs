//! A rule from any of its spellings, and the names of the kinds that are refused.

use std::str::FromStr;

use super::fault::Fault;
use super::table::{Neighbourhood, Table};
use super::{Rule, counts, map, names, wolfram};
use crate::error::{Error, Result, quoted};

/// No rule is longer, so the rest of a longer text need not be looked at.
const LONGEST_RULE: usize = 400;

/// Whether a file with this rule has extra states that only mark cells, as LifeHistory and LifeSuper do.
pub(crate) fn has_marked_states(text: &str) -> bool {
    let name = text[..text.floor_char_boundary(LONGEST_RULE)].split(':').next().unwrap_or_default();
    without_marks(name.trim_end()).is_some()
}

/// The rule before a final `History` or `Super`.
fn without_marks(name: &str) -> Option<&str> {
    let before = |ending: &str| {
        let (rule, end) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
        end.eq_ignore_ascii_case(ending).then_some(rule)
    };
    before("History").or_else(|| before("Super"))
}

/// A Generations rule of two states, such as `23/36/2` or `g2b36s23`, as the ordinary rule that it is.
fn without_two_states(name: &str) -> Option<String> {
    if let Some(rule) = name.strip_prefix(['g', 'G']).and_then(|rest| rest.strip_prefix('2')) {
        let rule = rule.strip_prefix('/').unwrap_or(rule);
        return rule.starts_with(['b', 'B']).then(|| rule.to_owned());
    }
    let (lists, states) = name.rsplit_once('/').filter(|(lists, _)| lists.matches('/').count() == 1)?;
    let suffix = states.strip_prefix(['C', 'c', 'G', 'g']).unwrap_or(states).strip_prefix('2')?;
    matches!(suffix, "" | "H" | "h" | "V" | "v").then(|| format!("{lists}{suffix}"))
}

impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Rule> {
        let compact: String = text.chars().filter(|c| !c.is_whitespace()).collect();
        let (name, grid) = compact.split_once(':').unwrap_or((&compact, ""));
        let spelling = names::resolve(without_marks(name).unwrap_or(name));
        let is_map = map::digits_of(spelling).is_some();
        let ordinary = without_two_states(spelling).filter(|_| !is_map);
        let spelling = ordinary.as_deref().unwrap_or(spelling);

        let refusal = |fault: Option<Fault>| match (foreign_kind(spelling).filter(|_| !is_map), fault) {
            (Some(kind), _) => format!("the rule {} is {kind}, which is not supported", quoted(text.trim())),
            (_, Some(fault)) => format!("unknown rule {}: {}", quoted(&compact), fault.describe(spelling)),
            (None, None) => format!("unknown rule {}; expected one like B3/S23", quoted(text.trim())),
        };
        let (table, neighbourhood) =
            parse_spelling(spelling).map_err(|fault| Error::unsupported(refusal(fault)))?;
        Ok(Rule { table, neighbourhood, grid: grid.parse()? })
    }
}

/// The error is `None` if the text is nothing like a rule.
fn parse_spelling(spelling: &str) -> Result<(Table, Neighbourhood), Option<Fault<'_>>> {
    if let Some(digits) = map::digits_of(spelling) {
        return Ok(map::parse(digits)?);
    }
    if let Some(table) = wolfram::parse(spelling) {
        return Ok((table?, Neighbourhood::Moore));
    }
    Ok(counts::parse(spelling).ok_or(None)??)
}

fn foreign_kind(spelling: &str) -> Option<&'static str> {
    let numbered = |letter: [char; 2]| {
        spelling.strip_prefix(letter).is_some_and(|rest| rest.starts_with(char::is_numeric))
    };
    Some(if spelling.contains('|') {
        "a pair of rules that alternate"
    } else if numbered(['R', 'r']) && spelling.contains(',') {
        "a Larger than Life rule"
    } else if spelling.matches('/').count() == 2 || numbered(['G', 'g']) {
        "a multi-state Generations rule"
    } else {
        return None;
    })
}
