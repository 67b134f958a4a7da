//! The range of rules that `identify` gives, against running the pattern in other rules.

use crate::common::{in_rule, oracle, pattern};
use lifeplane::analysis::RuleRange;
use lifeplane::{Pattern, Rule, Universe};

fn range_of(pattern: &Pattern) -> Option<RuleRange> {
    Universe::new(pattern.clone()).identify(None).unwrap().rule_range
}

fn evolves_the_same(start: &Pattern, rule: Rule) -> bool {
    let other = start.clone().with_rule(rule);
    (1..=20).chain([400]).all(|generations| oracle(&other, generations) == oracle(start, generations))
}

#[test]
fn the_glider_has_its_published_range() {
    let RuleRange { min, max, .. } = range_of(&pattern("glider")).unwrap();
    assert_eq!([min.to_string(), max.to_string()], ["B3aijn/S2ae3jnr", "B2ikn34-r5-n678/S0234-k5678"]);
}

#[test]
fn a_pattern_evolves_the_same_at_both_ends_of_its_range() {
    let in_life = ["block", "lwss", "pulsar", "diehard", "3o$bo!", "gosper-gun"].map(pattern);
    let others = [in_rule("2o!", "B2/S34H"), in_rule("2o$2o!", "B3/S2V"), in_rule("glider", "B3/S23:T6,5")];
    for start in in_life.iter().chain(&others) {
        let RuleRange { min, max, .. } = range_of(start).unwrap();
        assert!(evolves_the_same(start, min) && evolves_the_same(start, max), "{start:?}");
        assert_eq!(range_of(&start.clone().with_rule(max)), range_of(start), "{start:?}");
    }
}

#[test]
fn a_predecessor_needs_more_than_its_object() {
    assert_eq!(range_of(&pattern("block")).unwrap().min.to_string(), "B/S3a");
    assert_eq!(range_of(&pattern("2o$o!")).unwrap().min.to_string(), "B3a/S2ae3a");
}

#[test]
fn there_is_no_range_for_what_is_unknown_or_in_a_rule_outside_any() {
    for start in [pattern("r-pentomino"), in_rule("o!", "B03/S23:T4,4"), in_rule("o!", "W30:T4,4")] {
        assert_eq!(range_of(&start), None, "{start:?}");
    }
}
