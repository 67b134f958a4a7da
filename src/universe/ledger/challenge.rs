//! When another engine is worth an audit or a trial.

use std::time::Duration;

use super::{Ledger, Reading, Verdict, Wager};
use crate::engine::Engine;

/// The share of a run that trials may lose, and that one audit may take.
const TRIAL_SHARE: f64 = 0.08;
const AUDIT_SHARE: f64 = 0.03;
/// A stake that is worth fewer generations of a steady engine is gone before any memo has been used again.
const LEAST_TRIAL: f64 = 256.0;
/// An engine that has lost is tried again only with this many times the stake.
const RAISE: f64 = 3.0;
/// A price is trusted to hold for this many times as long as the run has taken so far: a steady engine's, and
/// that of an engine with memos.
const FORESIGHT: [f64; 2] = [1000.0, 3.0];
/// An engine whose last price was this many times the running one's is not audited.
const CLEAR_LEAD: f64 = 16.0;

/// What a challenge is judged by, in seconds.
struct Outlook {
    /// The rest of the run, at the running engine's price.
    forecast: f64,
    /// What trials and audits may take a share of.
    basis: f64,
    switch_cost: f64,
    /// The next step of a running engine with memos. A challenger takes that step on credit.
    step_cost: f64,
}

impl Ledger {
    /// A soup that is dying down is the worst case for memos, and its price today says little of the rest.
    pub(super) fn judge_trend(&mut self, now: &Reading) {
        if self.landmark.is_none_or(|(.., time)| self.total.time >= 1.25 * time) {
            let holds = |(population, activity, _)| {
                now.population >= 0.96 * population && now.activity >= 0.92 * activity
            };
            self.is_steadying = self.landmark.is_some_and(holds);
            self.landmark = Some((now.population, now.activity, self.total.time));
        }
    }

    /// The first engine that is worth an audit or a trial now.
    pub(super) fn challenge(&mut self, now: &Reading, step: f64, suits: impl Fn(Engine) -> bool) -> Verdict {
        let outlook = self.outlook(now, step);
        let running = self.running;
        let mut others = (0..self.accounts.len()).filter(|&account| account != running);
        let verdict = others.find_map(|account| match self.accounts[account].contestant.is_steady {
            true => self.consider_audit(account, &outlook, &suits),
            false => self.consider_trial(account, &outlook, &suits),
        });
        verdict.unwrap_or(Verdict::Stay)
    }

    fn outlook(&self, now: &Reading, step: f64) -> Outlook {
        // A caller who has asked for many generations, a few at a time, will likely ask for as many again.
        let forecast = (now.remaining + self.earlier_generations) * self.price_of(self.running);
        let (elapsed, foresight) = (self.total.time, FORESIGHT[usize::from(!self.is_running_steady())]);
        let basis =
            if self.is_steadying { elapsed + forecast.min(foresight * elapsed) } else { elapsed / 4.0 };
        let step_cost = step.min(1e100) * self.price_of(self.running);
        Outlook { forecast, basis, switch_cost: self.switch_cost(now.size), step_cost }
    }

    fn consider_audit(
        &mut self,
        account: usize,
        outlook: &Outlook,
        suits: impl Fn(Engine) -> bool,
    ) -> Option<Verdict> {
        let (elapsed, price, account) =
            (self.total.time, self.price_of(self.running), &mut self.accounts[account]);
        let allowance = AUDIT_SHARE * outlook.basis.clamp(elapsed, 4.0 * elapsed);
        let is_close = account.price.is_none_or(|own| own < CLEAR_LEAD * price);
        let is_affordable = allowance >= outlook.switch_cost && outlook.forecast > 4.0 * allowance;
        if !is_close || !is_affordable || elapsed < 2.0 * account.audited_at {
            return None;
        }
        account.audited_at = elapsed;
        let engine = account.contestant.engine;
        suits(engine).then(|| Verdict::Audit(engine, Duration::from_secs_f64(allowance / 2.0)))
    }

    fn consider_trial(
        &mut self,
        account: usize,
        outlook: &Outlook,
        suits: impl Fn(Engine) -> bool,
    ) -> Option<Verdict> {
        let (stake, forecast) = (TRIAL_SHARE * outlook.basis - self.lost, outlook.forecast);
        let fair_chance = (2.0 * outlook.switch_cost).max(LEAST_TRIAL * self.price_of(self.running));
        let (least_stake, least_forecast) = match self.is_running_steady() {
            true if self.is_steadying => (fair_chance, 2.0 * stake),
            true => (fair_chance, 2.0 * self.total.time),
            // Between memos only the distinct squares move, and the new ones take a while to catch up.
            false => (4.0 * self.last_switch.0 + outlook.step_cost, FORESIGHT[1] * self.total.time),
        };
        let account = &mut self.accounts[account];
        let engine = account.contestant.engine;
        if stake < least_stake.max(RAISE * account.stake) || forecast <= least_forecast || !suits(engine) {
            return None;
        }
        account.stake = stake;
        self.wager = Some(Wager { rival: self.running, stake, balance: stake });
        Some(Verdict::Switch(
            engine,
            format!("on trial with {stake:.1e} s to lose, since the rest would take {forecast:.1e} s"),
        ))
    }
}
