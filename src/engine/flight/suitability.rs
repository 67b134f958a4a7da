//! Tells from what a board is made of whether this engine is likely to be the fastest on it.
//!
//! The ratios here are judgements. A wrong guess costs only time.

use super::{Flight, RANGE_BITS};
use crate::engine::Setup;
use crate::objects::ship_catalogue::ShipCatalogue;
use crate::objects::ship_sample::Composition;
use crate::pattern::tree::Tree;

/// A board of fewer leaves than this is quick in any engine, and is not worth the sample.
const MIN_LEAVES: f64 = 256.0;
/// Nor is one with more live cells than this in its average leaf, which is too crowded to be ships.
const MAX_CELLS_PER_LEAF: f64 = 64.0;
/// The live cells that are sampled. A small sample comes first, which rules out most boards quickly.
const SMALL_SAMPLE: u32 = 16;
const FULL_SAMPLE: u32 = 256;
/// At least this share of the live cells must be in ships.
const MIN_SHIP_SHARE: f64 = 0.5;
/// There must be this many cells in ships for each that is reacting. A board with many reactions is nearly
/// always periodic, as the Waterbear is, and then HashLife is the faster.
const MIN_SHIP_CELLS_PER_REACTING: f64 = 10.0;
/// A board is *regular* if it has more than this many leaves for each branch that its tree stores. The
/// streams of guns and breeders are, and HashLife is exponentially faster on them.
const MAX_LEAVES_PER_BRANCH: f64 = 64.0;
/// With fewer ships than this for each square that is awake, most of the cost is the ground's.
const MIN_SHIPS_PER_AWAKE_SQUARE: usize = 4;
/// A run is *long* if it would take more than this much [work](super::Subdomain::work) for each ship that was
/// loaded. That is enough for a tape to go round its machine twice: one period of Gemini takes about 4,000.
const LONG_RUN_WORK_PER_SHIP: f64 = (1 << 13) as f64;
/// The rest of a run is forecast only after this much work for each ship. Reactions that end by themselves,
/// as when a tape runs into an eater, are usually over by then.
const MIN_WORK_PER_SHIP_FOR_FORECAST: f64 = 256.0;

impl Flight {
    /// Whether the board is mostly ships, at irregular distances. `is_odd` says whether its generation is.
    pub(crate) fn suits(tree: &Tree, is_odd: bool, setup: &Setup) -> bool {
        let leaves = tree.root.leaf_count();
        let can_recognise_ships = !(is_odd && setup.rule.alternates());
        can_recognise_ships
            && leaves >= MIN_LEAVES
            && tree.root.approx_population() <= MAX_CELLS_PER_LEAF * leaves
            && tree.level <= RANGE_BITS
            && Self::require_room_for(tree, setup).is_ok()
            && is_mostly_ships(tree, setup)
            && leaves <= MAX_LEAVES_PER_BRANCH * tree.node_counts().branches as f64
    }

    /// Whether the board is still mostly ships in flight, so that stepping every cell would be hopeless.
    pub(crate) fn is_mostly_in_flight(&self) -> bool {
        self.ships() >= MIN_SHIPS_PER_AWAKE_SQUARE * self.total(|subdomain| subdomain.ground.awake().len())
    }

    /// Whether so many more `generations` make this a long run. The ground is then probably repeating itself,
    /// which only HashLife gains from.
    pub(crate) fn is_long_run(&self, generations: f64) -> bool {
        let work_per_ship = self.work() as f64 / self.loaded_ships.max(1) as f64;
        let forecast = work_per_ship * (self.now() as f64 + generations) / self.now().max(1) as f64;
        work_per_ship > MIN_WORK_PER_SHIP_FOR_FORECAST && forecast > LONG_RUN_WORK_PER_SHIP
    }

    /// Roughly how many leaves its tree would have.
    pub(crate) fn estimated_leaves(&self) -> f64 {
        (self.ships() + self.squares() / 2) as f64
    }
}

fn is_mostly_ships(tree: &Tree, setup: &Setup) -> bool {
    let mut catalogue = ShipCatalogue::new(setup.rule);
    if catalogue.learn_from_sample(tree, SMALL_SAMPLE).in_ships < MIN_SHIP_SHARE / 2.0 {
        return false;
    }
    let Composition { in_ships, reacting } = catalogue.learn_from_sample(tree, FULL_SAMPLE);
    in_ships >= MIN_SHIP_SHARE && in_ships >= MIN_SHIP_CELLS_PER_REACTING * reacting
}
