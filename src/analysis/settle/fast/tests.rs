//! Checks the fast path against the prover and the hash set, on every instruction set.

use hashbrown::HashSet;

use super::FastPath;
use crate::analysis::settle::{HeadStart, SettleLimit};
use crate::engine::Engine;
use crate::kernel::InstructionSet;
use crate::kernel::soup::SoupBoard;
use crate::pattern::Pattern;
use crate::rule::Cell;
use crate::universe::{Options, Universe};

/// Runs patterns of one rule together, and returns how each ended. Their corners must be at (0, 0).
fn head_starts(patterns: &[Pattern], instruction_set: InstructionSet, cache_bytes: usize) -> Vec<HeadStart> {
    let mut fast = FastPath::new(patterns[0].rule(), instruction_set, cache_bytes).unwrap();
    let limit = SettleLimit::of(&Universe::default(), None);
    let draw = |&index: &usize, board: &mut SoupBoard| {
        let area = board.middle(64, 64);
        for (x, y) in patterns[index].cells().unwrap() {
            board.set_row((area.left + x as i32, area.top + y as i32), 1, true);
        }
        area
    };
    let mut found = Vec::from_iter(patterns.iter().map(|_| HeadStart::NONE));
    fast.run(0..patterns.len(), limit, draw, |index, ended| {
        found[index] = ended.head_start();
        Ok(())
    })
    .unwrap();
    found
}

fn universe(pattern: &Pattern, engine: Engine) -> Universe {
    Universe::with_options(pattern.clone(), Options::new().engine(engine).threads(1)).unwrap()
}

fn cells_of(life: &Universe) -> HashSet<Cell> {
    life.to_pattern().cells().unwrap().collect()
}

#[test]
fn soups_settle_into_the_true_cells_at_the_true_lifespan() {
    let mut random = fastrand::Rng::with_seed(21);
    for rule in ["B3/S23", "B38/S23", "B2/S34H", "B013468/S02"] {
        let mut soup = || {
            let cells = (0..40).map(|_| (random.i64(0..9), random.i64(0..9)));
            Pattern::from_iter(cells).with_rule(rule.parse().unwrap()).move_to(0, 0).unwrap()
        };
        let soups: Vec<Pattern> = (0..16).map(|_| soup()).collect();
        let truth = |soup: &Pattern| {
            let lifespan = universe(soup, Engine::Tiles).settle(Some(5000)).unwrap()?.lifespan;
            let mut life = universe(soup, Engine::Sparse);
            life.advance(lifespan.clone()).unwrap();
            Some((lifespan, cells_of(&life)))
        };
        let truths: Vec<_> = soups.iter().map(truth).collect();
        // A cache of no bytes is emptied at every turn.
        for (instruction_set, cache_bytes) in
            InstructionSet::available().flat_map(|set| [(set, 0), (set, 1 << 20)])
        {
            let mut settled = 0;
            for (head_start, truth) in head_starts(&soups, instruction_set, cache_bytes).iter().zip(&truths) {
                if let (HeadStart::Settled { model, lifespan }, Some(truth)) = (head_start, truth) {
                    let found = ((*lifespan).into(), model.cells_at(*lifespan).collect());
                    assert_eq!(&found, truth, "{rule} on {}", instruction_set.name());
                    settled += 1;
                }
            }
            assert!(settled >= 12, "{rule} on {}: {settled}", instruction_set.name());
        }
    }
}

#[test]
fn a_gun_is_handed_over_with_its_gliders_by_the_time_that_the_prover_looks_for_growth() {
    // From this phase, no two stops in a row have the same population, which would pass for a flight.
    let gun =
        Pattern::named("gosper-gun").unwrap().advance(1).unwrap().with_generation(0).move_to(0, 0).unwrap();
    for instruction_set in InstructionSet::available() {
        let found = head_starts(std::slice::from_ref(&gun), instruction_set, 1 << 20);
        let [HeadStart::Handover { boards, .. }] = &found[..] else { panic!("a gun does not settle") };
        let (age, board) = boards.last().unwrap();
        let mut life = universe(&gun, Engine::Sparse);
        life.advance(*age).unwrap();
        assert!((500..=2382).contains(age), "{age}");
        assert_eq!(cells_of(&life), board.cells().unwrap().collect());
    }
}
