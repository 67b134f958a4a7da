//! The ground and the fleet that one thread works on.

use super::STEP;
use super::area::Area;
use super::envelope::Sweep;
use super::ground::Ground;
use super::repeat::RepeatSearch;
use super::schedule::Schedule;
use super::step::Overflight;
use crate::engine::filter::PositionFilter;
use crate::error::Result;
use crate::kernel::{GenerationSpan, Kernel};
use crate::objects::ship::ShipKind;
use crate::objects::ship_catalogue::ShipCatalogue;

pub(super) struct Subdomain {
    /// The area whose cells it answers for, and that of the other half if the board is [cut](super::halves).
    pub(super) own: Area,
    pub(super) foreign: Option<Area>,
    pub(super) ground: Ground,
    /// The fleet, with what is known of each ship's future.
    pub(super) schedule: Schedule,
    /// The sweep of each phase of each kind of ship.
    pub(super) sweeps: Vec<Vec<Sweep>>,
    /// The generations since the board was loaded.
    pub(super) now: i64,
    /// A count of the steps, the squares computed and the ships tested, by which other jobs are paced.
    pub(super) work: u64,
    pub(super) repeats: RepeatSearch,
    /// Scratch for the step: where the near ships are, and the indices and sides of those that need a closer
    /// look.
    pub(super) overflights: Vec<Overflight>,
    pub(super) close_passes: Vec<(usize, usize)>,
    pub(super) filter: PositionFilter,
}

/// How far a subdomain is to be run.
#[derive(Clone, Copy)]
pub(super) struct Run {
    /// It stops at this time, or sooner if it has done `most_work` more.
    pub(super) end: i64,
    pub(super) most_work: u64,
    /// Whether the rule has B0, and whether it starts in an odd generation of such a rule.
    pub(super) alternates: bool,
    pub(super) starts_odd: bool,
}

impl Subdomain {
    /// An empty subdomain for the whole plane, at time 0.
    pub(super) fn new(kernel: &Kernel, kinds: &[ShipKind]) -> Result<Self> {
        let mut subdomain = Self {
            own: Area::EVERYWHERE,
            foreign: None,
            ground: Ground::new(kernel.clone())?,
            schedule: Schedule::default(),
            sweeps: Vec::new(),
            now: 0,
            work: 0,
            repeats: RepeatSearch::default(),
            overflights: Vec::new(),
            close_passes: Vec::new(),
            filter: PositionFilter::default(),
        };
        subdomain.add_kinds(kinds);
        Ok(subdomain)
    }

    /// Prepares for the kinds of ship that the catalogue has gained.
    pub(super) fn add_kinds(&mut self, kinds: &[ShipKind]) {
        self.schedule.fleet.add_kinds(kinds);
        for kind in &kinds[self.sweeps.len()..] {
            self.sweeps.push((0..kind.phases.len()).map(|phase| Sweep::of(kind, phase)).collect());
        }
    }

    /// Takes steps, and skips the time that it can.
    pub(super) fn run(&mut self, run: Run, catalogue: &ShipCatalogue) {
        let Run { end, most_work, alternates, starts_odd } = run;
        let work_before = self.work;
        while self.now < end && self.work - work_before < most_work {
            let span = GenerationSpan { generations: STEP.min(end - self.now) as u32, starts_odd };
            let ends_odd = alternates && starts_odd != (span.generations % 2 == 1);
            self.step(span, !ends_odd, catalogue);
            self.skip_repeats(span, end);
        }
    }
}
