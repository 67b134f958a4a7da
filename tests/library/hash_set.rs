//! The hash set's use of memory, and its behaviour at the ends of `i64`.

use crate::common::{oracle, pattern};
use lifeplane::engine::Sparse;
use lifeplane::{Engine, ErrorKind, Options, Pattern, Universe};

#[test]
fn a_steady_state_allocates_nothing_for_each_generation() {
    let oscillator = pattern("pentadecathlon");
    let field = (0..50).fold(Pattern::new(), |field, i| field | oscillator.shift(31 * i, -i));
    let on_klein_bottle = pattern("glider").with_rule("B3/S23:K20*,20".parse().unwrap());
    for start in [pattern("glider"), field, on_klein_bottle] {
        let mut life = Sparse::new(&start).unwrap();
        life.advance(300).unwrap();
        // A call may allocate for its counts of generations.
        let [short, long] = [2, 1000].map(|generations| {
            allocation_counter::measure(|| life.advance(generations).unwrap()).count_total
        });
        assert_eq!(short, long, "{start}");
    }
}

#[test]
fn memory_is_given_back_when_the_population_collapses() {
    let lone_cells: Pattern = (0..20_000).map(|i| (-10 - 7 * i, 0)).collect();
    let start = lone_cells | pattern("glider");
    let mut kept = None;
    let used = allocation_counter::measure(|| kept.insert(Sparse::new(&start).unwrap()).advance(4).unwrap());
    assert_eq!(kept.unwrap().to_pattern(), pattern("glider").shift(1, 1));
    assert!(used.bytes_max > 500_000 && used.bytes_current < 10_000, "{used:?}");
}

#[test]
fn the_memory_limit_stops_a_run_at_a_true_generation() {
    for rule in ["B2/S", "B026/S1"] {
        let start = pattern("glider").with_rule(rule.parse().unwrap());
        let options = Options::new().engine(Engine::Sparse).memory(1 << 17);
        let mut life = Universe::with_options(start.clone(), options).unwrap();
        assert_eq!(life.advance(1000).unwrap_err().kind(), ErrorKind::OutOfMemory);
        let reached = life.generation().to_u64().unwrap();
        assert!(reached > 0);
        assert_eq!(life.to_pattern(), oracle(&start, reached));
    }
}

#[test]
fn each_end_of_i64_stops_a_run_until_the_cells_there_are_removed() {
    let dot = Pattern::from_cells([(0, 0)]).with_rule("B1/S".parse().unwrap());
    let far = i64::MAX - 3;
    let near = i64::MIN + 3;
    for (x, y) in [(far, 0), (near, 0), (0, far), (0, near), (near, far)] {
        let mut life = Sparse::new(&dot.shift(x, y)).unwrap();
        assert_eq!(life.advance(10).unwrap_err().kind(), ErrorKind::OutOfRange);
        assert_eq!(life.generation(), 3);
        assert_eq!(life.to_pattern(), oracle(&dot, 3).shift(x, y));

        // The failed step must leave no trace in the next one.
        life.to_pattern().cells().unwrap().for_each(|(x, y)| life.set(x, y, false).unwrap());
        life.set(0, 0, true).and(life.advance(1)).unwrap();
        assert_eq!(life.to_pattern(), oracle(&dot, 1));
    }
}
