//! A search against the prover alone, soup by soup.

use std::collections::BTreeMap;
use std::ops::Range;

use lifeplane::search::{Census, Search, Soups, Symmetry};

use crate::fast_path::prover_alone;

/// Counts and samples, by code.
type Counts = BTreeMap<String, (u64, Vec<u64>)>;

/// A soup of the root `k_race` that makes a block-laying switch engine.
const SWITCH_ENGINE: u64 = 125_870;

fn soups(root: &str, symmetry: &str, rule: &str) -> Soups {
    Soups::new(root).unwrap().with_symmetry(symmetry.parse().unwrap()).with_rule(rule.parse().unwrap())
}

/// Compares short stretches, so that errors cannot cancel out and most samples are seen. Soups that do not
/// settle soon are left out. Gives how many were compared.
fn compare(soups: &Soups, numbers: Range<u64>) -> u64 {
    let mut census = Census::new(soups.clone());
    let mut expected = Counts::new();
    let mut first = numbers.start;
    let mut compared = 0;
    for number in numbers.clone() {
        let ash = prover_alone(soups.pattern(number).unwrap()).settle(Some(20_000)).unwrap();
        for entry in ash.iter().flat_map(|ash| &ash.census) {
            let (count, samples) = expected.entry(entry.apgcode.clone()).or_default();
            *count += entry.count;
            samples.extend((samples.len() < 10).then_some(number));
        }
        if ash.is_none() || number + 1 == numbers.end || number % 100 == 99 {
            Search::new().threads(1).run(&mut census, first..number + u64::from(ash.is_some())).unwrap();
            let objects = census.objects().into_iter().filter(|entry| !entry.apgcode.starts_with("me"));
            let found: Counts =
                objects.map(|entry| (entry.apgcode.into(), (entry.count, entry.samples.into()))).collect();
            assert_eq!(found, expected, "{soups:?}, {first} to {number}");
            compared += census.soup_count();
            census = Census::new(soups.clone());
            expected = Counts::new();
            first = number + 1;
        }
    }
    compared
}

/// Outer totalistic, isotropic, hexagonal, von Neumann, and with B0.
const RULES: [&str; 10] = [
    "B36/S23",
    "B38/S23",
    "B3678/S34678",
    "B368/S245",
    "B36/S125",
    "B3/S2-i34q",
    "B2-a/S12",
    "B2/S34H",
    "B3/S12V",
    "B013468/S02",
];

#[test]
fn life_soups_are_counted_as_settle_counts_them() {
    assert_eq!(compare(&soups("k_exact", "C1", "B3/S23"), 0..600), 600);
}

/// Otherwise the other tests would compare the prover with itself.
#[test]
fn most_soups_are_counted_without_the_prover() {
    for rule in RULES.into_iter().chain(["B3/S23"]) {
        // The prover needs an engine, for which one byte is too little.
        let is_counted = |number: &u64| {
            let mut census = Census::new(soups("k_exact", "C1", rule));
            let outcome = Search::new().threads(1).memory(1).run(&mut census, *number..number + 1);
            outcome.is_ok() && census.soup_count() == 1
        };
        let counted = (0..40).filter(is_counted).count();
        assert!(counted >= 30, "{rule}: {counted}");
    }
    let mut always_proved = Census::new(soups("k_exact", "C1", "B3/S23:T256,256"));
    assert!(Search::new().threads(1).memory(1).run(&mut always_proved, 0..1).is_err());
}

#[test]
fn so_are_those_of_every_symmetry() {
    for symmetry in Symmetry::ALL.iter().map(|symmetry| symmetry.name()).chain(["iC1"]) {
        assert_eq!(compare(&soups("k_exact", symmetry, "B3/S23"), 0..20), 20);
    }
}

#[test]
fn so_are_those_of_other_rules() {
    for rule in RULES.into_iter().chain(["B01245/S0125", "B3/S23:T32,32", "B3/S23:P40,40"]) {
        let compared: u64 =
            ["C1", "D2_+1"].iter().map(|symmetry| compare(&soups("k_exact", symmetry, rule), 0..40)).sum();
        assert!(compared >= 40, "{rule}: {compared}");
    }
}

#[test]
fn so_are_soups_that_strain_the_shortcuts() {
    // Gliders in one another's wake, ash that outgrows the board, and large ash.
    for number in [1396, 1813, 20_485, 8884, 13_503, 670] {
        assert_eq!(compare(&soups("k_race", "C1", "B3/S23"), number..number + 1), 1);
    }
}

#[test]
fn the_longest_life_is_noted() {
    let record = soups("k_race", "C1", "B3/S23").census(6800..7500).unwrap().longest_lived().unwrap();
    assert_eq!((record.soup, record.lifespan), (7412, 13_282));
}

#[test]
fn a_soup_is_unfinished_exactly_if_it_outlives_the_limit() {
    let soups = soups("k_exact", "C1", "B3/S23");
    let lifespan =
        |number| prover_alone(soups.pattern(number).unwrap()).settle(None).unwrap().unwrap().lifespan;
    let lifespans: Vec<u64> = (0..60).map(|number| lifespan(number).to_u64().unwrap()).collect();
    for limit in [0, 300, lifespans[7] - 1, lifespans[7], 2000] {
        let census = soups.clone().with_max_generations(limit).census(0..60).unwrap();
        let outliving: Vec<u64> = (0..60).filter(|&number| lifespans[number as usize] > limit).collect();
        assert_eq!(census.unfinished(), outliving, "{limit}");
    }
}

#[test]
fn a_limit_on_the_population_gives_up_on_the_larger_soups() {
    let soups = soups("k_exact", "C1", "B3/S23");
    let unfinished = soups.clone().with_max_population(300).census(0..100).unwrap().unfinished().to_vec();
    assert!((5..50).contains(&unfinished.len()), "{unfinished:?}");
    for number in unfinished {
        let mut life = prover_alone(soups.pattern(number).unwrap());
        let passes_limit = (0..10_000).any(|_| life.advance(1).is_ok() && life.population() > 300);
        assert!(passes_limit, "{number}");
    }
}

#[test]
fn replicators_are_given_up_whatever_the_threads_and_growth_keeps_its_code() {
    let limited = |rule| soups("k_race", "C1", rule).with_max_generations(10_000).with_max_population(3000);
    let [one, two] = [1, 2].map(|threads| {
        let mut census = Census::new(limited("B36/S23"));
        Search::new().threads(threads).run(&mut census, 0..600).unwrap();
        census
    });
    assert!(one == two && one.unfinished() == [75, 568]);

    let switch_engine = limited("B3/S23").census(SWITCH_ENGINE..SWITCH_ENGINE + 1).unwrap();
    assert!(switch_engine.objects().iter().any(|entry| entry.apgcode.starts_with("yl144_")));
}

#[test]
#[ignore = "takes minutes, even in release"]
fn sweep() {
    assert!(compare(&soups("k_sweep", "C1", "B3/S23"), 0..20_000) > 19_990);
    for symmetry in Symmetry::ALL {
        assert!(compare(&soups("k_sweep", symmetry.name(), "B3/S23"), 0..500) > 490);
    }
    for rule in RULES {
        for symmetry in ["C1", "C2_4", "D4_+2", "D8_1"] {
            assert!(compare(&soups("k_sweep", symmetry, rule), 0..500) > 250, "{rule} {symmetry}");
        }
    }
}
