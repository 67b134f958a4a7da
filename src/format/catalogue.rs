//! The built-in patterns, and the common names of objects.

use std::sync::LazyLock;

use hashbrown::HashMap;

use crate::pattern::Pattern;

/// Each name, what it is, and its runs.
const CATALOGUE: &[(&str, &str, &str)] = &[
    ("block", "The commonest still life.", "2o$2o!"),
    ("beehive", "The second commonest still life.", "b2o$o2bo$b2o!"),
    ("blinker", "The smallest oscillator, of period 2.", "3o!"),
    ("toad", "An oscillator of period 2.", "b3o$3o!"),
    ("beacon", "An oscillator of period 2.", "2o$o$3bo$2b2o!"),
    (
        "pulsar",
        "An oscillator of period 3.",
        "2b3o3b3o2$o4bobo4bo$o4bobo4bo$o4bobo4bo$2b3o3b3o2$2b3o3b3o$o4bobo4bo$o4bobo4bo$o4bobo4bo2$2b3o3b3o!",
    ),
    ("pentadecathlon", "An oscillator of period 15.", "2bo4bo$2ob4ob2o$2bo4bo!"),
    ("glider", "The smallest spaceship, at c/4 diagonally.", "bo$2bo$3o!"),
    ("lwss", "The lightweight spaceship, at c/2.", "bo2bo$o$o3bo$4o!"),
    ("mwss", "The middleweight spaceship, at c/2.", "3bo$bo3bo$o$o4bo$5o!"),
    ("hwss", "The heavyweight spaceship, at c/2.", "3b2o$bo4bo$o$o5bo$6o!"),
    ("r-pentomino", "Five cells that settle at generation 1103.", "b2o$2o$bo!"),
    ("diehard", "Seven cells that vanish at generation 130.", "6bo$2o$bo3b3o!"),
    ("acorn", "Seven cells that settle at generation 5206.", "bo$3bo$2o2b3o!"),
    ("rabbits", "Nine cells that settle at generation 17331.", "o3b3o$3o2bo$bo!"),
    ("lidka", "Thirteen cells that settle at generation 29055.", "bo$obo$bo8$8bo$6bobo$5b2obo2$4b3o!"),
    (
        "gosper-gun",
        "The first known gun: a glider every 30 generations.",
        "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!",
    ),
    ("switch-engine", "A 5 x 5 seed that lays blocks for ever.", "3obo$o$3b2o$b2obo$obobo!"),
];

/// Each common name, its apgcode, and text that parses as the object.
fn common_names() -> impl DoubleEndedIterator<Item = (&'static str, &'static str, &'static str)> {
    include_str!("names.tsv").lines().filter_map(|line| {
        let (name, rest) = line.split_once('\t')?;
        let (apgcode, cells) = rest.split_once('\t').unwrap_or((rest, rest));
        Some((name, apgcode, cells))
    })
}

/// The common name of the object with this code.
pub(crate) fn name_of(apgcode: &str) -> Option<&'static str> {
    // Read backwards, so that the first name of a code replaces its others.
    static NAMES: LazyLock<HashMap<&str, &str>> =
        LazyLock::new(|| common_names().rev().map(|(name, apgcode, _)| (apgcode, name)).collect());
    NAMES.get(apgcode).copied()
}

fn is_same_name(a: &str, b: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars().filter(|c| !" _-'".contains(*c)).map(|c| c.to_ascii_lowercase())
    }
    letters(a).eq(letters(b))
}

impl Pattern {
    /// A built-in pattern: one of the [`names`](Self::names), or any of some 400 still lifes, oscillators
    /// and spaceships by its common name. Case, spaces, `-`, `_` and apostrophes do not matter.
    ///
    /// ```
    /// use lifeplane::Pattern;
    ///
    /// assert_eq!(Pattern::named("acorn").map(|acorn| acorn.population()), Some(7.into()));
    /// assert_eq!(Pattern::named("koks-galaxy").unwrap().name(), Some("Kok's galaxy"));
    /// assert!(Pattern::names().any(|name| name == "gosper-gun"));
    /// ```
    pub fn named(name: &str) -> Option<Pattern> {
        if let Some((name, about, runs)) = CATALOGUE.iter().find(|known| is_same_name(known.0, name)) {
            return Some(runs.parse::<Pattern>().ok()?.with_name(name).with_comment(about));
        }
        let (name, _, cells) = common_names().find(|known| is_same_name(known.0, name))?;
        Some(cells.parse::<Pattern>().ok()?.with_name(name))
    }

    /// The names of a few classic patterns. [`named`](Self::named) knows many more.
    pub fn names() -> impl Iterator<Item = &'static str> {
        CATALOGUE.iter().map(|(name, ..)| *name)
    }
}
