//! Answers for many patterns at once: on every core, in order, and in memory that does not grow with their
//! number.

use super::Fate;
use crate::error::Result;
use crate::pattern::Pattern;
use crate::system::{Each, Workers};
use crate::universe::{MemoryShares, Options, Universe};

/// How many results for each thread may wait for their turn. The value is a judgement: more would keep the
/// threads busy for longer behind a slow pattern, but each result takes about a kilobyte.
const LOOK_AHEAD: usize = 4096;

/// The [`fate`](Universe::fate) of each pattern, in order.
///
/// The patterns are shared among the threads of `options`, whose memory limit, cancel token and deadline
/// cover all the work. The threads read the patterns themselves, at most a few thousand each ahead of the
/// answers that have been taken. So the patterns may be endless, or come slowly through a channel.
///
/// ```
/// use lifeplane::analysis::{Fate, settle_each};
/// use lifeplane::{Options, Pattern};
///
/// let rows = (1..).map(|length| Pattern::from_cells((0..length).map(|x| (x, 0))));
/// let mut lifespans = Vec::new();
/// for fate in settle_each(rows, None, Options::new())?.take(5) {
///     if let Fate::Settled(settled) = fate? {
///         lifespans.push(settled.lifespan);
///     }
/// }
/// assert_eq!(lifespans, [1, 1, 0, 2, 6]);
/// # Ok::<(), lifeplane::Error>(())
/// ```
///
/// # Errors
/// If no thread can be started. Each answer may be an error of [`fate`](Universe::fate).
pub fn settle_each(
    patterns: impl IntoIterator<Item = Pattern, IntoIter: Send + 'static>,
    limit: Option<u64>,
    options: Options,
) -> Result<Each<Fate>> {
    map_each(patterns, options, move |pattern, memory| {
        memory.run(|options| Universe::with_options(pattern.clone(), options.clone())?.fate(limit))
    })
}

/// As [`settle_each`], for any `job` on any items. The job gets its [`Options`] from [`MemoryShares::run`].
///
/// ```
/// use lifeplane::analysis::map_each;
/// use lifeplane::{Options, Pattern, Universe};
///
/// let names = map_each(["3o!", "2o$2o!"], Options::new(), |text, memory| {
///     let pattern: Pattern = text.parse()?;
///     let found = memory.run(|options| Universe::with_options(pattern.clone(), options.clone())?.identify(None))?;
///     Ok(found.name)
/// })?;
/// assert_eq!(names.collect::<Result<Vec<_>, _>>()?, [Some("blinker"), Some("block")]);
/// # Ok::<(), lifeplane::Error>(())
/// ```
///
/// # Errors
/// If no thread can be started.
pub fn map_each<T, R: Send + 'static>(
    items: impl IntoIterator<Item = T, IntoIter: Send + 'static>,
    options: Options,
    job: impl Fn(T, &MemoryShares) -> Result<R> + Send + Sync + 'static,
) -> Result<Each<R>> {
    let items = items.into_iter();
    let workers =
        Workers::up_to(options.threads).limited_by_work(items.size_hint().1.unwrap_or(usize::MAX), 1);
    let memory = MemoryShares::new(options, workers);
    Each::start(items, memory.threads, LOOK_AHEAD, memory.control().clone(), move |tasks| {
        tasks.serve(|item| job(item, &memory))
    })
}
