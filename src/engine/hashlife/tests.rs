//! Tests of threads and garbage collection, with the tile engine as the reference.

use std::panic::{self, AssertUnwindSafe};

use proptest::prelude::*;

use super::step_size::BRIEF_STEP;
use super::value::TableValue;
use super::*;
use crate::engine::tests::{advance, config};
use crate::engine::{Board, Tiles};
use crate::pattern::Pattern;
use crate::rule::Rule;
use crate::system::Workers;

fn on_tiles(start: &Pattern, generations: u64) -> Pattern {
    let mut tiles = Tiles::from_tree(&start.tree, &Setup::new(start.rule(), 1, None)).unwrap();
    advance(&mut tiles, generations).unwrap();
    Pattern::from_tree(tiles.tree())
}

fn on_threads(start: &Pattern, threads: usize) -> HashLife {
    let setup = Setup { workers: Workers::exactly(threads), ..Setup::new(Rule::LIFE, 1, None) };
    HashLife::from_tree(&start.tree, &setup).unwrap()
}

fn has_shared_work(life: &HashLife) -> bool {
    life.worker_states.iter().filter(|state| state.squares_computed > 0).count() > 1
}

proptest! {
    #![proptest_config(config(6))]

    #[test]
    fn a_tiny_memory_limit_changes_nothing(seed: u64, generations in 2000u64..6000) {
        let soup = Pattern::soup(150, 150, 0.4, seed).unwrap();
        let setup = Setup::new(Rule::LIFE, 1, Some(1 << 20));
        let mut life = HashLife::from_tree(&soup.tree, &setup).unwrap();
        advance(&mut life, generations).unwrap();
        prop_assert!(life.store.bytes() < 1 << 20);
        prop_assert_eq!(Pattern::from_tree(life.tree()), on_tiles(&soup, generations));
    }

    #[test]
    fn more_threads_than_cores_change_nothing(seed: u64, threads in 2usize..9, is_tight: bool) {
        let soup = Pattern::soup(400, 400, 0.4, seed).unwrap();
        // The other threads may be late, or busy with other tests. So the run goes on until they have had a
        // part, and starts again if the soup has died down by then.
        let attempt = |_| {
            let mut life = on_threads(&soup, threads);
            life.setup.memory = if is_tight { 3 << 20 } else { 1 << 30 };
            life.review_budget();
            let generations = (1024..=1 << 16).step_by(1024).find(|_| {
                advance(&mut life, 1024).unwrap();
                has_shared_work(&life) && (!is_tight || life.compactions > 0)
            })?;
            Some((life, generations))
        };
        let (life, generations) = (0..200).find_map(attempt).expect("work is shared, and a collection runs");
        prop_assert_eq!(Pattern::from_tree(life.tree()), on_tiles(&soup, generations));
    }
}

#[test]
fn a_collection_between_steps_leaves_no_stale_pins() {
    let soup = Pattern::soup(200, 200, 0.4, 1).unwrap();
    let mut life = on_threads(&soup, 2);
    advance(&mut life, 256).unwrap();
    // As after a pause. The second thread takes no part in a brief step, so it keeps its pins.
    let newest = life.store.branches.len() as Id - 1;
    life.worker_states[1].pinned.push(newest);
    life.retry_after_collection(|life| if life.compactions == 0 { Err(Pause::Full) } else { Ok(()) })
        .unwrap();
    assert!(life.store.branches.len() < newest as usize);

    life.start_collection(true, 0);
    advance(&mut life, 256).unwrap();
    assert_eq!(Pattern::from_tree(life.tree()), on_tiles(&soup, 512));
}

#[test]
fn a_panic_on_one_thread_ends_the_step_on_all() {
    let soup = Pattern::soup(400, 400, 0.4, 1).unwrap();
    let mut life = on_threads(&soup, 4);
    // The first branch is a block. Giving it leaves that do not exist makes the thread that reads them panic.
    let block = life.store.children(1);
    life.store.branches.values[1].fill(&[node::LITERAL - 1; 4]);
    // A step starts on one thread until it is known not to be brief.
    life.sizer.record(BRIEF_STEP, 0);

    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        assert!(panic::catch_unwind(AssertUnwindSafe(|| advance(&mut life, 64))).is_err());
        life.store.branches.values[1].fill(&block);
        advance(&mut life, 64).unwrap();
        sender.send(Pattern::from_tree(life.tree())).unwrap();
    });
    assert_eq!(receiver.recv_timeout(std::time::Duration::from_secs(120)), Ok(on_tiles(&soup, 64)));
}

/// With no limit on their size, each batch is a stage that needs the one before, so their number bounds the
/// critical path.
#[test]
#[ignore = "a measurement, of the file in PATTERN for GENERATIONS"]
fn work_and_critical_path() {
    let [path, generations] = ["PATTERN", "GENERATIONS"].map(|name| std::env::var(name).unwrap());
    let start = Pattern::load(path).unwrap();
    let mut life = HashLife::from_tree(&start.tree, &Setup::new(start.rule(), 1, None)).unwrap();
    life.batch_size = usize::MAX / 8;
    let mut countdown = Countdown::new(&start.generation(), generations.parse::<crate::Count>().unwrap().0);
    life.run(&mut countdown, Instant::now() + std::time::Duration::from_secs(3600)).unwrap();
    assert!(countdown.is_done());
    let stages: u64 = life.worker_states.iter().map(|state| state.batches_computed).sum();
    let squares: u64 = life.worker_states.iter().map(|state| state.squares_computed).sum();
    println!("(squares, stages) = ({squares}, {stages})");
}
