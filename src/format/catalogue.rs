//! The built-in patterns.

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

impl Pattern {
    /// A built-in pattern. Case does not matter, and a space or `_` may stand for `-`.
    ///
    /// ```
    /// use lifeplane::Pattern;
    ///
    /// assert_eq!(Pattern::named("acorn").map(|acorn| acorn.population()), Some(7.into()));
    /// assert!(Pattern::names().any(|name| name == "gosper-gun"));
    /// ```
    pub fn named(name: &str) -> Option<Pattern> {
        let wanted = name.replace([' ', '_'], "-");
        let (name, about, runs) = CATALOGUE.iter().find(|(name, ..)| name.eq_ignore_ascii_case(&wanted))?;
        Some(runs.parse::<Pattern>().ok()?.with_name(name).with_comment(about))
    }

    /// The names of the built-in patterns.
    pub fn names() -> impl Iterator<Item = &'static str> {
        CATALOGUE.iter().map(|(name, ..)| *name)
    }
}
