//! A rule from any of its spellings, and the names of the kinds that are refused.

use std::str::FromStr;

use super::fault::Fault;
use super::table::{Neighbourhood, Table};
use super::{Rule, counts, map, names};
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

impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Rule> {
        let compact: String = text.chars().filter(|c| !c.is_whitespace()).collect();
        let (name, grid) = compact.split_once(':').unwrap_or((&compact, ""));
        let (table, neighbourhood) = parse_name(without_marks(name).unwrap_or(name)).map_err(|fault| {
            Error::unsupported(match (fault, foreign_kind(&name.to_ascii_lowercase())) {
                (_, Some(kind)) => {
                    format!("the rule {} is {kind}, which is not supported", quoted(text.trim()))
                }
                (Some(fault), _) => {
                    format!("unknown rule {}: {}", quoted(&compact), fault.describe(&compact))
                }
                (None, _) => format!("unknown rule {}; expected one like B3/S23", quoted(text.trim())),
            })
        })?;
        Ok(Rule { table, neighbourhood, grid: grid.parse()? })
    }
}

/// The error is `None` if the text is nothing like a rule.
fn parse_name(name: &str) -> Result<(Table, Neighbourhood), Option<Fault<'_>>> {
    match name.split_at_checked(3) {
        Some((start, digits)) if start.eq_ignore_ascii_case("MAP") => map::parse(digits).map_err(Some),
        _ => counts::parse(names::resolve(name)).ok_or(None)?.map_err(Some),
    }
}

fn foreign_kind(text: &str) -> Option<&'static str> {
    let numbered = |letter| text.strip_prefix(letter).is_some_and(|rest| rest.starts_with(char::is_numeric));
    Some(if numbered('w') {
        "a one-dimensional rule"
    } else if numbered('r') && text.contains(',') {
        "a Larger than Life rule"
    } else if text.matches('/').count() == 2 && !text.starts_with("map") || numbered('g') {
        "a multi-state Generations rule"
    } else {
        return None;
    })
}
