//! The spellings of a rule, and the names of the kinds that are refused.

use std::str::FromStr;

use super::{Grid, Rule};
use crate::error::{Error, Result, quoted};

/// Names, in lower case and without punctuation.
const NAMES: &[(&str, &str)] = &[
    ("life", "b3s23"),
    ("conway", "b3s23"),
    ("conwaylife", "b3s23"),
    ("conwayslife", "b3s23"),
    ("gameoflife", "b3s23"),
    ("conwaysgameoflife", "b3s23"),
    ("lifehistory", "b3s23"),
    ("highlife", "b36s23"),
    ("seeds", "b2s"),
    ("daynight", "b3678s34678"),
    ("dayandnight", "b3678s34678"),
    ("lifewithoutdeath", "b3s012345678"),
    ("morley", "b368s245"),
    ("2x2", "b36s125"),
];

fn letters_and_digits(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).collect::<String>().to_ascii_lowercase()
}

/// Whether a file with this rule holds LifeHistory's seven states.
pub(crate) fn is_life_history(text: &str) -> bool {
    text[..text.floor_char_boundary(32)]
        .split(':')
        .next()
        .is_some_and(|name| letters_and_digits(name) == "lifehistory")
}

impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Rule> {
        let compact: String = text.chars().filter(|c| !c.is_whitespace()).collect();
        let (counts, grid) = compact.split_once(':').unwrap_or((&compact, ""));
        let name = letters_and_digits(counts);
        let counts = match NAMES.iter().find(|(known, _)| *known == name) {
            Some((_, counts)) => counts.to_string(),
            None => counts.to_ascii_lowercase(),
        };
        let refuse = |kind| {
            let rule = quoted(text.trim());
            Error::unsupported(format!("the rule {rule} is {kind}, which is not supported"))
        };
        let Some((birth, survival)) = birth_and_survival(&counts) else {
            return Err(foreign_kind(&counts).map(refuse).unwrap_or_else(|| {
                Error::unsupported(format!("unknown rule {}; expected one like B3/S23", quoted(text.trim())))
            }));
        };
        if birth & 1 == 1 {
            return Err(refuse("a B0 rule"));
        }
        Ok(Rule { birth, survival, grid: grid.parse::<Grid>()? })
    }
}

/// Splits `b3/s23`, `s23b3`, `b3/23`, `23/3` and the like.
fn birth_and_survival(text: &str) -> Option<(u16, u16)> {
    let (first, second) = match text.split_once(['/', '_', '\\']) {
        Some(parts) => parts,
        None if text.starts_with('b') => text.split_at(text.find('s').unwrap_or(text.len())),
        None if text.starts_with('s') => text.split_at(text.find('b').unwrap_or(text.len())),
        None => return None,
    };
    // With no letters, survival comes first.
    let birth_first = first.starts_with('b') || second.starts_with('s');
    let (birth, survival) = if birth_first { (first, second) } else { (second, first) };
    let counts = |list: &str, letter: char| {
        let digits = list.strip_prefix(letter).unwrap_or(list);
        digits.chars().try_fold(0u16, |counts, digit| Some(counts | 1 << digit.to_digit(9)?))
    };
    counts(birth, 'b').zip(counts(survival, 's'))
}

fn foreign_kind(text: &str) -> Option<&'static str> {
    let numbered = |letter| text.strip_prefix(letter).is_some_and(|rest| rest.starts_with(char::is_numeric));
    let without_suffix = |suffix| text.strip_suffix(suffix).and_then(birth_and_survival).is_some();
    let made_of = |others: &str| text.chars().all(|c| c.is_ascii_digit() || others.contains(c));
    Some(if text.starts_with("map") {
        "a MAP rule"
    } else if numbered('w') {
        "a one-dimensional rule"
    } else if numbered('r') && text.contains(',') {
        "a Larger than Life rule"
    } else if without_suffix('v') {
        "a von Neumann rule"
    } else if without_suffix('h') {
        "a hexagonal rule"
    } else if text.matches('/').count() == 2 || numbered('g') {
        "a multi-state Generations rule"
    } else if (numbered('b') || numbered('s')) && !text.contains('9') && made_of("bs/_-aceijknqrtwyz") {
        "an isotropic rule"
    } else {
        return None;
    })
}
