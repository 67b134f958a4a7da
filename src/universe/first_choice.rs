//! The engine on which a run on the infinite plane starts.
//!
//! Nothing has been timed yet, so the choice comes from the pattern's tree and the length of the run. Tiles
//! are the default: they are the best for chaos, and they give a later trial its baseline. But to time them
//! and then move the board can take a third of a run. So a board that will plainly end in flight or in
//! HashLife starts there. If that was wrong, a probe finds it out.
//!
//! The numbers here are judgements. They affect speed, never a result.

use crate::engine::{Countdown, Engine, Flight, Setup, Tiles};
use crate::pattern::tree::Tree;

/// A board is repetitive if it has more than this many leaves for each one that its tree stores. A lower
/// ratio would start more chaos in HashLife, and a higher one would write out more large machines as tiles.
const REPETITIVE_LEAF_RATIO: f64 = 8.0;
/// The same ratio for a sparse board in a long run. Random cells hardly ever fill two leaves alike, so it
/// need only be clearly above 1.
const SPARSE_REPETITIVE_LEAF_RATIO: f64 = 1.25;
/// A board is sparse if its leaves have fewer cells than this on average. It is about half of what Life's ash
/// has.
const SPARSE_LEAF_POPULATION: f64 = 16.0;
/// A board may be a young soup if its leaves have this many cells on average, which is a sixteenth of them.
/// In Life a thinner soup dies down almost at once.
const SOUP_LEAF_POPULATION: f64 = 64.0;
/// In a run of fewer generations than this, few memos are used again.
const LONG_RUN: f64 = 1024.0;
/// Hardly any pattern stays chaotic for this many generations.
const VERY_LONG_RUN: f64 = (1 << 20) as f64;

/// The engine to start on, and the reason.
pub(super) fn first_choice(tree: &Tree, countdown: &Countdown, setup: &Setup) -> (Engine, &'static str) {
    let generations = countdown.remaining_f64();
    let leaves = tree.root.leaf_count();
    let population = tree.root.approx_population();
    let is_sparse = population < SPARSE_LEAF_POPULATION * leaves;
    let repetitive_ratio = if is_sparse && generations >= LONG_RUN {
        SPARSE_REPETITIVE_LEAF_RATIO
    } else {
        REPETITIVE_LEAF_RATIO
    };

    if Flight::suits(tree, countdown.is_odd(), setup) {
        (Engine::Flight, "the board is mostly ships")
    } else if !Tiles::might_hold(tree, setup) {
        (Engine::HashLife, "the board is too large or too spread out for tiles")
    } else if leaves > repetitive_ratio * tree.stored_leaves() as f64 {
        (Engine::HashLife, "the board has many identical parts")
    } else if generations >= VERY_LONG_RUN && population < SOUP_LEAF_POPULATION * leaves {
        (Engine::HashLife, "the run is very long, and the board is no soup")
    } else {
        (Engine::Tiles, "it is quick to start, and the board has few identical parts")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pattern::Pattern;
    use crate::pattern::tree::Node;
    use crate::rule::Rule;

    /// The choice for so many `copies` of a soup.
    fn choice(density: f64, copies: usize, generations: u32) -> Engine {
        let soup = Pattern::soup(256, 256, density, 1).unwrap().tree;
        let root = Node::branch_of(|i| if i < copies { soup.root.clone() } else { Node::Empty });
        let tree = Tree { root, level: soup.level + 1, ..soup };
        let countdown = Countdown::new(&0.into(), generations.into());
        first_choice(&tree, &countdown, &Setup::new(Rule::LIFE, 1, None)).0
    }

    #[test]
    fn a_sparse_board_with_a_few_copies_starts_a_long_run_in_hashlife() {
        assert_eq!(choice(0.01, 2, 5000), Engine::HashLife);
        assert_eq!(choice(0.01, 2, 10), Engine::Tiles);
        assert_eq!(choice(0.01, 1, 5000), Engine::Tiles);
        assert_eq!(choice(0.5, 2, 5000), Engine::Tiles);
    }

    #[test]
    fn only_a_soup_starts_a_very_long_run_on_tiles() {
        assert_eq!(choice(0.03, 1, 1 << 30), Engine::HashLife);
        assert_eq!(choice(0.3, 1, 1 << 30), Engine::Tiles);
    }
}
