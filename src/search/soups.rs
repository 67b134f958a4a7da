//! The series of soups that a search runs, named as on Catagolue.

use std::ops::Range;

use super::symmetry::needs_flip;
use super::{Census, Search, Symmetry};
use crate::analysis::{DEFAULT_GENERATIONS, DEFAULT_POPULATION};
use crate::error::{Error, Result, is_control, quoted};
use crate::pattern::Pattern;
use crate::rule::Rule;

/// An endless series of soups, numbered from 0: a root, a symmetry, a rule and the limits on one soup.
///
/// A soup's seed is the root followed by its number, as on Catagolue.
///
/// ```
/// use lifeplane::search::Soups;
///
/// let soups = Soups::new("k_abc")?.with_symmetry("D2_+1".parse()?).with_rule("B36/S23".parse()?);
/// assert_eq!(soups.seed(17), "k_abc17");
/// assert_eq!(soups.pattern(17)?.rule(), soups.rule());
/// # Ok::<(), lifeplane::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Soups {
    root: String,
    symmetry: Symmetry,
    rule: Rule,
    /// Whether the cells are flipped left to right. The rule decides that, except in a census saved by
    /// release 1.1.
    pub(super) is_flipped: bool,
    /// Each limit is `None` at its default, even if that was stated, so that equal limits compare equal.
    pub(crate) max_generations: Option<u64>,
    pub(crate) max_population: Option<u64>,
}

impl Soups {
    /// The default of [`max_generations`](Self::max_generations), which is that of `settle` on the plane.
    /// Saved censuses leave out a default limit, so it cannot change.
    pub const DEFAULT_MAX_GENERATIONS: u64 = DEFAULT_GENERATIONS;
    /// The default of [`max_population`](Self::max_population), which likewise cannot change.
    pub const DEFAULT_MAX_POPULATION: u64 = DEFAULT_POPULATION;

    /// The C1 soups of a root, in Life.
    ///
    /// # Errors
    /// If the root holds a control character, such as a line break.
    pub fn new(root: &str) -> Result<Self> {
        if root.chars().any(is_control) {
            return Err(Error::invalid(format!("the root {} holds a control character", quoted(root))));
        }
        Ok(Self::of_root(root.into()))
    }

    fn of_root(root: String) -> Self {
        Self {
            root,
            symmetry: Symmetry::C1,
            rule: Rule::LIFE,
            is_flipped: false,
            max_generations: None,
            max_population: None,
        }
    }

    /// As [`new`](Self::new), with a fresh root of the form that apgsearch makes.
    pub fn random() -> Self {
        const CHARACTERS: &[u8] = b"abcdefghijkmnpqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ23456789";
        const LENGTH: usize = 12;
        let drawn = (0..LENGTH).map(|_| char::from(CHARACTERS[fastrand::usize(..CHARACTERS.len())]));
        Self::of_root("k_".chars().chain(drawn).collect())
    }

    /// The same root in another symmetry.
    #[must_use]
    pub fn with_symmetry(self, symmetry: Symmetry) -> Self {
        Self { symmetry, ..self }
    }

    /// The same root under another rule.
    #[must_use]
    pub fn with_rule(self, rule: Rule) -> Self {
        Self { rule, is_flipped: needs_flip(rule), ..self }
    }

    /// The same soups, each run for at most this many generations.
    ///
    /// A soup that passes a limit, and has earned no code, is [unfinished](Census::unfinished). So the limits
    /// are part of a census, and censuses with different ones do not merge.
    ///
    /// ```
    /// use lifeplane::search::Soups;
    ///
    /// let soups = Soups::new("k_abc")?;
    /// let limited = soups.clone().with_max_generations(30_000).with_max_population(5000);
    /// assert!(soups.census(0..5)?.merge(&limited.census(5..10)?).is_err());
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    #[must_use]
    pub fn with_max_generations(self, generations: u64) -> Self {
        let max_generations = (generations != Self::DEFAULT_MAX_GENERATIONS).then_some(generations);
        Self { max_generations, ..self }
    }

    /// The same soups, each given up once it has more than this many live cells. See
    /// [`with_max_generations`](Self::with_max_generations).
    #[must_use]
    pub fn with_max_population(self, cells: u64) -> Self {
        let max_population = (cells != Self::DEFAULT_MAX_POPULATION).then_some(cells);
        Self { max_population, ..self }
    }

    /// The same soups, flipped or not whatever the rule calls for.
    pub(super) fn flipped(self, is_flipped: bool) -> Self {
        Self { is_flipped, ..self }
    }

    /// What every seed begins with.
    pub fn root(&self) -> &str {
        &self.root
    }

    /// The shape of the soups.
    pub fn symmetry(&self) -> Symmetry {
        self.symmetry
    }

    /// The rule that they run in.
    pub fn rule(&self) -> Rule {
        self.rule
    }

    /// The generations that one soup gets to settle in.
    pub fn max_generations(&self) -> u64 {
        self.max_generations.unwrap_or(Self::DEFAULT_MAX_GENERATIONS)
    }

    /// The population past which a soup is given up.
    pub fn max_population(&self) -> u64 {
        self.max_population.unwrap_or(Self::DEFAULT_MAX_POPULATION)
    }

    /// Whether both limits on a soup are at their defaults.
    pub fn has_default_limits(&self) -> bool {
        self.max_generations.is_none() && self.max_population.is_none()
    }

    /// Whether these are the mirror images of Catagolue's soups, as in a hexagonal census saved by release
    /// 1.1.
    ///
    /// Such a census can be read and resumed. It merges only with others like it, and makes no haul.
    pub fn are_mirror_images(&self) -> bool {
        self.is_flipped != needs_flip(self.rule)
    }

    /// The seed of one soup.
    pub fn seed(&self, number: u64) -> String {
        format!("{}{number}", self.root)
    }

    /// The cells of one soup.
    ///
    /// # Errors
    /// As [`Symmetry::soup`].
    pub fn pattern(&self, number: u64) -> Result<Pattern> {
        self.symmetry.pattern(&self.seed(number), self.rule, self.is_flipped)
    }

    /// Counts a range of the soups, on every core. A [`Search`] has more options.
    ///
    /// # Errors
    /// As [`Search::run`].
    pub fn census(&self, numbers: Range<u64>) -> Result<Census> {
        let mut census = Census::new(self.clone());
        Search::new().run(&mut census, numbers)?;
        Ok(census)
    }

    /// Fails, and names the difference, unless the two are the same soups.
    pub(super) fn require_same(&self, other: &Soups) -> Result<()> {
        let difference = if self.rule != other.rule {
            format!("rules, {} and {}", self.rule, other.rule)
        } else if self.symmetry != other.symmetry {
            format!("symmetries, {} and {}", self.symmetry, other.symmetry)
        } else if self.root != other.root {
            format!("roots, {} and {}", quoted(&self.root), quoted(&other.root))
        } else if self.max_generations != other.max_generations {
            format!(
                "limits on a soup, {} and {} generations",
                self.max_generations(),
                other.max_generations()
            )
        } else if self.max_population != other.max_population {
            format!("limits on a soup, {} and {} cells", self.max_population(), other.max_population())
        } else if self.is_flipped != other.is_flipped {
            "soups: those of release 1.1 were mirror images in a hexagonal rule".into()
        } else {
            return Ok(());
        };
        Err(Error::invalid(format!("the searches have different {difference}")))
    }
}
