//! A pattern as objects: its code, its parts, and the object that a code stands for.

use super::Snapshot;
use super::cycle::{CycleSearch, PeriodTest, test_period};
use super::snapshot::{MAX_AGE, origin_of};
use crate::error::{Error, Result, quoted};
use crate::format::{Reader, apgcode};
use crate::limits;
use crate::objects::code::prefix;
use crate::objects::orbit::{Object, OrbitCache};
use crate::objects::parts::parts_of;
use crate::pattern::Pattern;
use crate::rule::{Cell, Grid, Rule};
use crate::universe::{Options, Universe};

// The limits below are judgements. Higher ones recognise longer periods and larger objects, and take longer
// to fail.

/// A pattern is first watched for this many generations.
const FIRST_WATCH: u64 = 8;
/// Each watch that fails is followed by one that is this many times as long.
const WATCH_GROWTH: u64 = 8;
/// The watches stop growing at this many generations.
const MAX_WATCH: u64 = 4096;
/// The watches also stop growing at this many live cells, summed over the generations.
const MAX_WATCHED_CELLS: f64 = (1 << 22) as f64;
/// The parts of a pattern that is not periodic are those that keep apart for this many generations.
const APERIODIC_WATCH: u64 = 32;
/// Cells that grow to more than this many are taken not to be the small object that their code says.
const MAX_CODED_POPULATION: f64 = (1 << 20) as f64;
/// A code's period is tested without an engine up to this many live cells, summed over the generations.
const MAX_LISTED_CELLS: f64 = 1024.0;
/// While a code's period is tested, the population is checked at each power of two from this age on.
const FIRST_POPULATION_CHECK: u64 = 256;

impl Pattern {
    /// The code of the still life, oscillator, spaceship, gun, rake or puffer that this is, as Catagolue
    /// defines it. [`Universe::identify`] also says what other patterns become.
    ///
    /// ```
    /// use lifeplane::Pattern;
    ///
    /// assert_eq!("bo$2bo$3o!".parse::<Pattern>()?.apgcode()?.as_deref(), Some("xq4_153"));
    /// assert_eq!("2o$o!".parse::<Pattern>()?.apgcode()?, None);
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`Universe::identify`].
    pub fn apgcode(&self) -> Result<Option<String>> {
        Universe::new(self.clone()).apgcode()
    }

    /// The object that a code stands for, under `rule`.
    ///
    /// Parsing a code takes its cells on trust, as the rule may be set later. This checks the prefix too,
    /// which must be true under `rule` or in Life.
    ///
    /// ```
    /// use lifeplane::{Pattern, Rule};
    ///
    /// assert_eq!(Pattern::from_apgcode("xq4_153", Rule::LIFE)?.population(), 5);
    /// assert!(Pattern::from_apgcode("xq4_33", Rule::LIFE).is_err());
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the text is not a code, its prefix is false, or the cells do not fit the rule's grid.
    pub fn from_apgcode(code: &str, rule: Rule) -> Result<Pattern> {
        Reader::new().rule(rule).read_apgcode(code)
    }

    /// The pattern split into the parts that evolve independently, each in its place.
    ///
    /// Still lifes, oscillators and spaceships are separated as in a census. If anything else is there,
    /// the parts are those that do not affect one another for the next 32 generations.
    ///
    /// ```
    /// use lifeplane::Pattern;
    ///
    /// let (bi_block, carrier): (Pattern, Pattern) = ("2ob2o$2ob2o!".parse()?, "2o$o2bo$2b2o!".parse()?);
    /// let objects = bi_block.union(&carrier.shift(0, 10)).objects()?;
    /// assert_eq!(objects.len(), 3);
    /// assert_eq!(objects[2], carrier.shift(0, 10));
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there are more than [`SURVEYED_CELLS`](limits::SURVEYED_CELLS), they do not fit in memory or on
    /// the grid, or they lie more than 2^61 apart.
    pub fn objects(&self) -> Result<Vec<Pattern>> {
        Universe::new(self.clone()).objects()
    }
}

impl Reader {
    /// As [`Pattern::from_apgcode`], under this reader's rule, or else the one after the code, or else Life.
    pub(crate) fn read_apgcode(&self, code: &str) -> Result<Pattern> {
        let pattern = self.read(code.as_bytes())?;
        let (kind, number) = apgcode::prefix_of(code)
            .ok_or_else(|| Error::invalid(format!("{} is not an apgcode like xq4_153", quoted(code))))?;
        let stated = format!("{kind}{number}");
        // A still life's number is its population.
        let period = if kind == 's' { 1 } else { number };
        let rule = pattern.rule();
        let mut rules = vec![rule.unbounded(), rule, Rule::LIFE];
        rules.dedup();
        let mut options = Options::new();
        options.control.memory = self.memory;
        let mut actual_prefixes = Vec::new();
        for rule in rules {
            let life = Universe::with_options(pattern.clone().with_rule(rule), options.clone())?;
            let actual = actual_prefix(&life, period)?;
            if actual.as_ref() == Some(&stated) {
                return Ok(pattern);
            }
            actual_prefixes.push(actual);
        }
        let truth = match &actual_prefixes[0] {
            Some(actual) => format!("its cells are x{actual}"),
            None => format!("its cells do not repeat with period {period}"),
        };
        Err(Error::invalid(format!("the apgcode's prefix x{stated} is false: under {rule} {truth}")))
    }
}

impl Universe {
    /// As [`Pattern::apgcode`], under this universe's options.
    ///
    /// ```
    /// use lifeplane::{Pattern, Universe};
    ///
    /// let mut life = Universe::new("2o$o!".parse::<Pattern>()?);
    /// life.advance(1)?;
    /// assert_eq!(life.apgcode()?.as_deref(), Some("xs4_33"));
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`identify`](Self::identify).
    pub fn apgcode(&self) -> Result<Option<String>> {
        let found = self.identify(None)?;
        if self.population() == 0 {
            return Ok(Some("xs0_0".into()));
        }
        // A pattern that only becomes periodic later has no code of its own.
        let is_itself = found.generation == self.generation() || !found.emitters.is_empty();
        Ok(found.apgcode.filter(|_| is_itself))
    }

    /// As [`Pattern::objects`], under this universe's options.
    ///
    /// ```
    /// use lifeplane::{Pattern, Universe};
    ///
    /// let mut life = Universe::new("3o$bo!".parse::<Pattern>()?);
    /// life.advance(10)?;
    /// assert_eq!(life.objects()?.len(), 4);
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`Pattern::objects`], and if it is cancelled.
    pub fn objects(&self) -> Result<Vec<Pattern>> {
        let pattern = self.to_pattern();
        let mut orbits = OrbitCache::new(self.rule());
        pattern.require_on_grid()?;
        pattern.tree.require_listable(limits::SURVEYED_CELLS, "a census")?;
        let origin = origin_of(self);
        let board = Snapshot::of(self, 0).relative_to(&origin);
        board.require_in_range()?;
        let placed = |cells: Vec<Cell>| {
            pattern.with_tree(Pattern::from_cells(cells).tree).with_name("").shifted_by(&origin)
        };
        let mut objects_after_watch = |watch: u64| -> Result<Option<Vec<Pattern>>> {
            let Some(model) = board.model(watch, &mut orbits, self)? else { return Ok(None) };
            // The model is of the board after the watch, which may have become periodic only in that time.
            if !board.matches(&model) {
                return Ok(None);
            }
            let cells = |object: &Object| object.cells_at(model.time_at(0), model.grid).collect();
            Ok(Some(model.objects.iter().map(cells).map(placed).collect()))
        };
        let longest_watch = ((MAX_WATCHED_CELLS / board.population()) as u64).clamp(FIRST_WATCH, MAX_WATCH);
        let mut watch = FIRST_WATCH;
        while watch <= longest_watch {
            if let Some(objects) = objects_after_watch(watch)? {
                return Ok(objects);
            }
            watch *= WATCH_GROWTH;
        }
        // An object with a long signal path is seen whole only after a multiple of its period.
        if let Some(period) = CycleSearch::new(self).period_within(longest_watch)?
            && let Some(objects) = objects_after_watch(2 * period)?
        {
            return Ok(objects);
        }
        let parts = parts_of(&board.cell_list(self)?, APERIODIC_WATCH, &mut orbits, self.control())?;
        Ok(parts.into_iter().map(|part| placed(part.cells)).collect())
    }
}

/// The prefix that the board's code should have, if it repeats after `period`.
fn actual_prefix(life: &Universe, period: u64) -> Result<Option<String>> {
    let start = Snapshot::of(life, 0);
    if start.pattern.is_empty() {
        return Ok(Some("s0".into()));
    }
    // Most codes are of small objects, which are run sooner than an engine is started.
    if start.population() * period as f64 <= MAX_LISTED_CELLS && !life.rule().grid().is_bounded() {
        let orbits = OrbitCache::new(life.rule());
        if let Some((motion, _)) =
            orbits.find_motion(Grid::PLANE, &start.cell_list(life)?, period, life.control())?
        {
            return Ok(period.is_multiple_of(motion.period).then(|| prefix(motion, life.population())));
        }
    }
    // A false code may state a huge period for cells that explode, which must not be run for all of it.
    let mut run = start.run(life);
    for exponent in FIRST_POPULATION_CHECK.ilog2()..period.max(1).ilog2() {
        if run.advance_to(1 << exponent)?.life.population().to_f64() > MAX_CODED_POPULATION {
            return Ok(None);
        }
    }
    if !(1..=MAX_AGE).contains(&period) {
        return Ok(None);
    }
    Ok(match test_period(&start, period, life)? {
        PeriodTest::Repeats(motion) => Some(prefix(motion, life.population())),
        PeriodTest::Becomes(_) => None,
    })
}
