//! Which of any number of engines should run. It is told times, and never reads a clock.
//!
//! A *steady* engine's price for a generation is easy to measure and changes slowly, so a short *audit* on a
//! copy of the board tells whether it would be faster. The price of an engine with memos cannot be foreseen: it
//! starts a few times slower and may end a billion times faster. So it is given a *stake*, a small share of what
//! the rest of the run would cost. Each generation that it gains earns what its *rival* would have charged, and
//! its own time is taken off. It runs for as long as the stake lasts. All constants are ratios.

mod challenge;
#[cfg(test)]
mod tests;

use std::time::Duration;

use crate::engine::Engine;

/// One steady engine replaces another only at this share of its price, so that they do not take turns.
const CLEARLY_CHEAPER: f64 = 0.85;
/// Starting an engine at all costs about as much as moving this many leaves into it.
const LEAST_SIZE: f64 = 128.0;
/// Generations in which a steady engine is all awake and its memory is cold. They are not measured.
pub(super) const WARM_UP: u64 = 16;

#[derive(Clone, Copy)]
pub(super) struct Contestant {
    pub(super) engine: Engine,
    pub(super) is_steady: bool,
}

/// The state of the board at a review.
pub(super) struct Reading {
    pub(super) population: f64,
    /// How much of it is awake, in any unit, or 0 if the engine cannot tell.
    pub(super) activity: f64,
    /// In leaves.
    pub(super) size: f64,
    pub(super) remaining: f64,
}

#[derive(Debug, PartialEq)]
pub(super) enum Verdict {
    Stay,
    /// Time this engine on a copy of the board, for at most so long.
    Audit(Engine, Duration),
    /// With the reason, in words.
    Switch(Engine, String),
}

/// Some generations, and the seconds that they took.
#[derive(Clone, Copy, Default)]
struct Stretch {
    generations: f64,
    time: f64,
}

struct Account {
    contestant: Contestant,
    /// Seconds for a generation, and the size of the board when that was measured.
    price: Option<f64>,
    priced_size: f64,
    /// Its last stake, and how long the run had taken when it was last audited.
    stake: f64,
    audited_at: f64,
}

/// What the running engine has to beat.
#[derive(Clone, Copy)]
struct Wager {
    rival: usize,
    stake: f64,
    /// What is left of the stake, winnings included.
    balance: f64,
}

#[derive(Default)]
pub(super) struct Ledger {
    accounts: Vec<Account>,
    running: usize,
    wager: Option<Wager>,
    /// The seconds that have gone on lost stakes and on switching.
    lost: f64,
    total: Stretch,
    /// The generations of the calls that have ended.
    earlier_generations: f64,
    /// The seconds that the last switch took, and the leaves that it moved.
    last_switch: (f64, f64),
    /// A steady engine's generations from one review to the next, and what has been run since the last.
    span: u64,
    since_review: Stretch,
    /// A step has just ended, which is when an engine with memos can be priced.
    has_just_gained: bool,
    /// The population, the activity and the time when `is_steadying` was last judged.
    landmark: Option<(f64, f64, f64)>,
    is_steadying: bool,
}

impl Ledger {
    pub(super) fn new(contestants: &[Contestant]) -> Self {
        let account =
            |&contestant| Account { contestant, price: None, priced_size: 0.0, stake: 0.0, audited_at: 0.0 };
        Self { accounts: contestants.iter().map(account).collect(), ..Self::default() }
    }

    fn index_of(&self, engine: Engine) -> usize {
        self.accounts
            .iter()
            .position(|account| account.contestant.engine == engine)
            .expect("only contestants run")
    }

    fn is_running_steady(&self) -> bool {
        self.accounts[self.running].contestant.is_steady
    }

    fn price_of(&self, account: usize) -> f64 {
        self.accounts[account].price.unwrap_or(0.0)
    }

    /// Moving a board to another engine and back.
    fn switch_cost(&self, size: f64) -> f64 {
        let (time, moved) = self.last_switch;
        2.0 * time * size.clamp(LEAST_SIZE, 1e100) / moved
    }

    /// Notes that `engine` runs, and that it took `time` to give it a board of `size`.
    pub(super) fn record_switch(&mut self, engine: Engine, time: Duration, size: f64) {
        self.running = self.index_of(engine);
        self.wager = self.wager.filter(|wager| wager.rival != self.running && !self.is_running_steady());
        self.lost += if self.total.time > 0.0 { time.as_secs_f64() } else { 0.0 };
        self.total.time += time.as_secs_f64();
        self.last_switch = (time.as_secs_f64(), size.max(LEAST_SIZE));
        (self.span, self.since_review, self.landmark) = (WARM_UP, Stretch::default(), None);
    }

    /// The generations that a steady engine should run before the next review.
    pub(super) fn span(&self) -> u64 {
        self.span.saturating_sub(self.since_review.generations as u64)
    }

    /// How much longer an engine with memos may run without gaining a generation, while on a `step` of so many.
    pub(super) fn patience(&self, step: f64) -> Duration {
        let left = |wager: Wager| wager.balance + step.min(1e100) * self.price_of(wager.rival);
        Duration::from_secs_f64(self.wager.map_or(f64::INFINITY, left).clamp(0.0, 1e6))
    }

    pub(super) fn record(&mut self, gained: f64, time: Duration) {
        let (gained, time) = (gained.min(1e200), time.as_secs_f64());
        for stretch in [&mut self.total, &mut self.since_review] {
            *stretch = Stretch { generations: stretch.generations + gained, time: stretch.time + time };
        }
        self.has_just_gained = gained > 0.0;
        self.wager = self.wager.map(|wager| {
            // Old winnings are capped, so that a pattern which turns chaotic does not stay for long.
            let balance = wager.balance + gained * self.price_of(wager.rival) - time;
            Wager { balance: balance.min(wager.stake.max(self.total.time / 4.0)), ..wager }
        });
    }

    pub(super) fn end_call(&mut self) {
        self.earlier_generations = self.total.generations;
    }

    /// What to do next. `read` is called only when a review is due, and `suits` only to confirm a choice.
    pub(super) fn review(
        &mut self,
        step: f64,
        read: impl FnOnce() -> Reading,
        suits: impl Fn(Engine) -> bool,
    ) -> Verdict {
        if let Some(wager) = self.wager.filter(|_| self.patience(step).is_zero()) {
            return self.settle(wager, read().size, suits);
        }
        let is_due = match self.is_running_steady() {
            true => self.span() == 0,
            false => self.has_just_gained && self.since_review.time >= self.total.time / 4.0,
        };
        if !is_due {
            return Verdict::Stay;
        }
        let (stretch, was_warming_up) = (std::mem::take(&mut self.since_review), self.span == WARM_UP);
        if was_warming_up || stretch.time < self.total.time / 8.0 && self.span < 1 << 50 {
            self.span *= 2;
        }
        if was_warming_up && self.is_running_steady() {
            return Verdict::Stay;
        }
        let (now, account) = (read(), &mut self.accounts[self.running]);
        (account.price, account.priced_size) = (Some(stretch.time / stretch.generations), now.size);
        self.judge_trend(&now);
        self.challenge(&now, step, suits)
    }

    /// Takes the outcome of an audit: `engine` ran a board of `size` at `price`, and it all took `time`.
    pub(super) fn record_audit(&mut self, engine: Engine, price: f64, size: f64, time: Duration) -> Verdict {
        let (audited, own) = (self.index_of(engine), self.price_of(self.running));
        let old = self.accounts[audited].price.replace(price);
        self.accounts[audited].priced_size = size;
        self.total.time += time.as_secs_f64();
        if self.is_running_steady() {
            let reason = format!("it ran a copy {:.1} times as fast", own / price);
            return if price < CLEARLY_CHEAPER * own {
                Verdict::Switch(engine, reason)
            } else {
                Verdict::Stay
            };
        }
        self.wager = match self.wager {
            // The stake was a share of a price that may have turned out too high.
            Some(wager) if wager.rival == audited => {
                let stake = wager.stake * (price / old.unwrap_or(price)).min(1.0);
                Some(Wager { stake, balance: wager.balance - (wager.stake - stake), ..wager })
            }
            Some(wager) if self.price_of(wager.rival) <= price => Some(wager),
            _ => Some(self.fresh_wager(audited)),
        };
        Verdict::Stay
    }

    fn fresh_wager(&self, rival: usize) -> Wager {
        Wager { rival, stake: self.total.time / 4.0, balance: self.total.time / 4.0 }
    }

    /// The stake is used up: goes back to the rival, or else stakes the running engine again.
    fn settle(&mut self, wager: Wager, size: f64, suits: impl Fn(Engine) -> bool) -> Verdict {
        let is_affordable = self.switch_cost(size) <= 2.0 * self.total.time;
        let rival = &mut self.accounts[wager.rival];
        let (engine, growth) =
            (rival.contestant.engine, (size / rival.priced_size.max(LEAST_SIZE)).min(1e12));
        if growth > 4.0 {
            // The price is that of a far smaller board. What has been added may be awake or asleep.
            (rival.price, rival.priced_size) = (rival.price.map(|price| price * growth.sqrt()), size);
        } else if !rival.contestant.is_steady || is_affordable && suits(engine) {
            (self.wager, self.lost) = (None, self.lost + wager.stake - wager.balance);
            return Verdict::Switch(
                engine,
                format!("{} has lost its stake", self.accounts[self.running].contestant.engine),
            );
        }
        self.wager = Some(self.fresh_wager(wager.rival));
        Verdict::Stay
    }
}
