//! Decides when a search is spending its time on a few soups, for [`Event::Slow`](super::Event::Slow).
//!
//! Batches are sized to take a small part of a second, on any machine. One that runs far longer is *held up*
//! by a slow soup. The search is slow once such batches have taken most of its time.
//!
//! That time is counted in ticks of the thread that watches the search. So it counts while the soup still
//! runs, and not while the whole process is suspended.

use std::time::Duration;

/// The time between ticks. Each is an [`Event::Progress`](super::Event::Progress), whose documentation
/// promises about ten a second.
pub(super) const TICK: Duration = Duration::from_millis(100);
/// A batch is held up after this many ticks, which is ten times as long as it should take. This and the next
/// three are judgements, and decide only a warning.
const HELD_UP_AFTER: u32 = 5;
/// A search is not slow until it has had a batch held up for this long in all.
const MIN_DELAY: Duration = Duration::from_secs(2);
/// On a slow machine, the delay must also be as long as this many ordinary soups take.
const MIN_DELAY_IN_SOUPS: f64 = 5000.0;
/// Held-up batches must have taken this many times as long as all the others.
const HELD_UP_TO_ORDINARY: u32 = 2;

/// Where a search's time has gone.
#[derive(Default)]
pub(super) struct Pace {
    running: Vec<RunningBatch>,
    /// The soups in the finished batches that were not held up, and the time that they took.
    ordinary_soups: u64,
    ordinary_time: Duration,
    /// The time in held-up batches, summed over the threads.
    held_up_time: Duration,
    /// The time for which at least one batch was held up.
    delay: Duration,
}

struct RunningBatch {
    first_soup: u64,
    ticks: u32,
}

impl Pace {
    pub(super) fn begin_batch(&mut self, first_soup: u64) {
        self.running.push(RunningBatch { first_soup, ticks: 0 });
    }

    pub(super) fn end_batch(&mut self, first_soup: u64, soups: u64, elapsed: Duration) {
        for batch in self.running.extract_if(.., |batch| batch.first_soup == first_soup) {
            if batch.ticks <= HELD_UP_AFTER {
                self.ordinary_soups += soups;
                self.ordinary_time += elapsed.min(HELD_UP_AFTER * TICK);
            }
        }
    }

    /// Lets one [`TICK`] pass, and says whether the search is slow.
    pub(super) fn tick(&mut self) -> bool {
        let mut held_up = 0;
        for batch in &mut self.running {
            batch.ticks = batch.ticks.saturating_add(1);
            held_up += u32::from(batch.ticks > HELD_UP_AFTER);
        }
        self.held_up_time += held_up * TICK;
        self.delay += held_up.min(1) * TICK;
        let delay_in_soups = self.ordinary_soups as f64 * self.delay.div_duration_f64(self.ordinary_time);
        self.delay >= MIN_DELAY
            && delay_in_soups >= MIN_DELAY_IN_SOUPS
            && self.held_up_time >= HELD_UP_TO_ORDINARY * self.ordinary_time
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs `batches`, each a number of soups and of milliseconds, on each of `threads` threads. Returns the
    /// time in milliseconds at which the search is first called slow.
    fn first_warning(threads: u64, batches: &[(u64, u64)]) -> Option<u64> {
        let mut pace = Pace::default();
        let mut now = 0;
        for &(soups, milliseconds) in batches {
            (0..threads).for_each(|thread| pace.begin_batch(thread));
            for _ in 0..milliseconds {
                now += 1;
                if now % TICK.as_millis() as u64 == 0 && pace.tick() {
                    return Some(now);
                }
            }
            (0..threads)
                .for_each(|thread| pace.end_batch(thread, soups, Duration::from_millis(milliseconds)));
        }
        None
    }

    #[test]
    fn the_warning_comes_while_the_first_slow_soup_runs() {
        for threads in [1, 64] {
            assert_eq!(first_warning(threads, &[(63, 7), (64, 60_000)]), Some(2500));
        }
    }

    #[test]
    fn shorter_delays_add_up() {
        assert!(first_warning(1, &[(300, 30), (400, 1200)].repeat(4)).is_some());
    }

    #[test]
    fn a_long_search_may_have_the_odd_slow_soup() {
        let minute = [vec![(1000, 50); 1200], vec![(1000, 20_000)]].concat();
        assert_eq!(first_warning(1, &minute.repeat(5)), None);
    }

    #[test]
    fn a_slow_machine_is_not_a_slow_search() {
        assert_eq!(first_warning(2, &[(1, 3000); 20]), None, "every soup is slow");
        assert_eq!(first_warning(1, &[(10, 50), (10, 5000), (5, 25)]), None, "a soup that costs a thousand");
        assert_eq!(first_warning(64, &[(1000, 50), (1000, 1500), (500, 750)]), None, "a sudden load");
    }
}
