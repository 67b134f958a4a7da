//! Describes a proved model of growth as people would: each engine with its least period, and what that
//! period emits.

use std::collections::BTreeMap;

use super::core::{Core, MAX_WATCHED_CELLS};
use super::{Growth, LINEAR_CODE_SPAN, linear_code};
use crate::analysis::{Identity, Kind, Motion, name_of};
use crate::count::Count;
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::objects::cell_list::{Extent, extent, position_in, rect_of, shifted};
use crate::objects::census::{CensusEntry, census};
use crate::objects::list_stepper::{ListStepper, background_period};
use crate::objects::object_model::saturating_lcm;
use crate::objects::orbit::Object;
use crate::pattern::Pattern;
use crate::rule::{Cell, Grid};
use crate::universe::Universe;

/// A gun, a rake or a puffer.
///
/// ```
/// use lifeplane::{Pattern, Universe};
///
/// let found = Universe::new(Pattern::named("gosper-gun").unwrap()).identify(None)?;
/// let gun = &found.emitters[0];
/// assert_eq!((gun.motion.period, gun.emits[0].name), (30, Some("glider")));
/// assert_eq!(gun.bounds.width, 36);
/// # Ok::<(), lifeplane::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Emitter {
    /// Gun, rake or puffer.
    pub kind: Kind,
    /// The engine's least period, and its displacement in one period.
    pub motion: Motion,
    /// Its `yl` code as Catagolue defines it, unless its population has a period of 4,800 or more.
    pub apgcode: Option<String>,
    /// Its common name, if it is well known.
    pub name: Option<&'static str>,
    /// What each period adds, commonest first.
    pub emits: Vec<CensusEntry>,
    /// A generation from which it repeats.
    pub generation: Count,
    /// A rectangle that holds the engine throughout the period that starts then.
    pub bounds: Rect,
}

/// How an engine moves in some period, and what it emits in that time.
struct PeriodOutput {
    motion: Motion,
    emits: Vec<CensusEntry>,
}

impl PeriodOutput {
    fn kind(&self) -> Kind {
        if !self.motion.is_moving() {
            Kind::Gun
        } else if self.emits.iter().all(|entry| entry.kind == Kind::Spaceship) {
            Kind::Rake
        } else {
            Kind::Puffer
        }
    }
}

impl Growth {
    /// Describes each core. `origin` is the point from which the model counts its positions.
    pub(in crate::analysis) fn emitters(&self, origin: &Point, life: &Universe) -> Result<Vec<Emitter>> {
        let stepper = ListStepper::new(self.start.pattern.rule());
        let emitter = |core: &Core| {
            let output = self.output_of_least_period(core, life)?;
            let apgcode = code_of(std::slice::from_ref(core));
            Ok(Emitter {
                kind: output.kind(),
                motion: output.motion,
                name: apgcode.as_deref().and_then(name_of),
                apgcode,
                emits: output.emits,
                generation: self.start.pattern.generation(),
                bounds: rect_of(engine_extent(core, output.motion, &stepper)).shifted(origin),
            })
        };
        self.cores.iter().map(emitter).collect()
    }

    /// Describes the whole board, whose population is regular from `generation` on. Engines that keep their
    /// distance count as one gun, rake or puffer.
    pub(in crate::analysis) fn identity(
        &self,
        generation: Count,
        origin: &Point,
        life: &Universe,
    ) -> Result<Identity> {
        let emitters = self.emitters(origin, life)?;
        let apgcode = code_of(&self.cores);
        let mut identity = Identity {
            name: apgcode.as_deref().and_then(name_of),
            apgcode,
            ..Identity::bare(Kind::Emitters, generation)
        };
        if self.cores.iter().all(|core| core.motion == self.cores[0].motion) {
            let period = emitters.iter().map(|emitter| emitter.motion.period).fold(1, saturating_lcm);
            let products = self.cores.iter().flat_map(|core| &core.products);
            if let Some(output) = output_of_divisor(self.cores[0].motion, products, period) {
                identity.kind = output.kind();
                identity.motion = Some(output.motion);
                identity.emits = output.emits;
            }
        }
        Ok(Identity { emitters, ..identity })
    }

    /// Finds the least divisor of the model's period after which everything within the core's hull repeats.
    fn output_of_least_period(&self, core: &Core, life: &Universe) -> Result<PeriodOutput> {
        // The test is made past the horizon, when the streams reach beyond the hull.
        let periods = self.confirmed_periods;
        let whole = core.motion;
        let age = self.start.age + periods * whole.period;
        let mature = self.start.with_cells_at(age, &core.cells_after(periods).collect());
        // The cells within the hull once it has moved a further (dx, dy), with that move undone.
        let within_hull = |pattern: &Pattern, (dx, dy): Cell| {
            let shift = (periods as i64 * whole.dx + dx, periods as i64 * whole.dy + dy);
            pattern.crop(&rect_of(shifted(core.hull.extent(), shift))).shift(-dx, -dy)
        };
        let mut run = mature.run(life);
        let unit = background_period(mature.pattern.rule());
        let divisors =
            (unit..whole.period).step_by(unit as usize).filter(|&period| whole.period.is_multiple_of(period));
        for output in divisors.filter_map(|period| output_of_divisor(whole, &core.products, period)) {
            let later = run.advance_to(age + output.motion.period)?.life.to_pattern();
            if within_hull(&later, output.motion.shift()) == within_hull(&mature.pattern, (0, 0)) {
                return Ok(output);
            }
        }
        Ok(PeriodOutput { motion: whole, emits: census(&core.products, 0) })
    }
}

/// Scales the motion and the products of the `whole` period down to `period`, which divides it. Returns
/// `None` unless the displacement and the count of each kind of product divide evenly.
fn output_of_divisor<'a>(
    whole: Motion,
    products: impl IntoIterator<Item = &'a Object>,
    period: u64,
) -> Option<PeriodOutput> {
    let repeats = (whole.period / period) as i64;
    let mut by_kind: BTreeMap<(&str, Motion), Vec<&Object>> = BTreeMap::new();
    for product in products {
        by_kind.entry((&product.orbit.apgcode, product.motion())).or_default().push(product);
    }
    let counts = by_kind.values().map(|alike| alike.len() as i64);
    let divides_evenly = counts.chain([whole.dx, whole.dy]).all(|number| number % repeats == 0);
    if !divides_evenly {
        return None;
    }
    let share = by_kind.values().flat_map(|alike| alike.iter().copied().step_by(repeats as usize));
    let motion = Motion { period, dx: whole.dx / repeats, dy: whole.dy / repeats };
    Some(PeriodOutput { motion, emits: census(share, 0) })
}

/// The `yl` code of the population that the cores would have on their own. It is computed without running
/// them.
fn code_of(cores: &[Core]) -> Option<String> {
    let period = cores[0].populations.len();
    if period == 0 {
        // The period was too long for its populations to be recorded.
        return None;
    }
    let mut populations: Vec<i64> = Vec::with_capacity(LINEAR_CODE_SPAN);
    for time in 0..LINEAR_CODE_SPAN {
        populations.push(match time.checked_sub(period) {
            None => cores.iter().map(|core| core.populations[time]).sum(),
            // The board is that of a period earlier, moved, plus the products of the first period.
            Some(earlier) => {
                let products = cores.iter().flat_map(|core| &core.products);
                let added: i64 = products.map(|product| product.population_at(earlier as i64) as i64).sum();
                populations[earlier] + added
            }
        });
    }
    linear_code(&populations)
}

/// The bounding box of an engine over one period of `motion`. Its products are left out as soon as they have
/// formed, unless finding them would cost too much.
fn engine_extent(core: &Core, motion: Motion, stepper: &ListStepper) -> Extent {
    if motion.period as f64 * core.first.cells.len() as f64 > MAX_WATCHED_CELLS {
        return core.hull.union(core.hull.shifted(motion.shift())).extent();
    }
    let mut corners = Vec::new();
    let phases = stepper.phases(Grid::PLANE, &core.first.cells, core.first.is_odd);
    for (time, phase) in (0..motion.period as i64).zip(phases) {
        let mut is_engine = vec![true; phase.cells.len()];
        for product in &core.products {
            // A copy has formed once all its cells are alive.
            let indices_if_formed = |k: i64| -> Option<Vec<usize>> {
                core.copy_of(product, k, time).map(|cell| position_in(&phase.cells, cell)).collect()
            };
            for index in (0..).map_while(indices_if_formed).flatten() {
                is_engine[index] = false;
            }
        }
        let engine: Vec<Cell> = phase
            .cells
            .iter()
            .zip(is_engine)
            .filter(|&(_, is_engine)| is_engine)
            .map(|(&cell, _)| cell)
            .collect();
        let [(left, right), (top, bottom)] = extent(if engine.is_empty() { &phase.cells } else { &engine });
        corners.extend([(left, top), (right, bottom)]);
    }
    extent(&corners)
}
