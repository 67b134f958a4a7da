//! Files that each release wrote. They must open whole in every later one.

use crate::common::{at_origin, case, oracle, pattern};
use lifeplane::search::{Census, Soups};
use lifeplane::{Count, Pattern, Rule};

const MAP: &str = "MAPAR+XfhZo//gWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA";

#[test]
fn every_format_keeps_opening() {
    let torus = "B36/S23:T64,48".parse::<Rule>().unwrap();
    let extensions = ["rle", "mc", "mc.gz", "lif", "cells", "json", "csv"];
    for file in ["1.0", "1.2"].iter().flat_map(|release| extensions.map(|end| format!("{release}.{end}"))) {
        let read = Pattern::load(case("saved").join(&file)).unwrap();
        assert_eq!(at_origin(&read), pattern("acorn"), "{file}");
        if file.contains("rle") || file.contains("mc") {
            assert_eq!(
                (&read, read.rule(), read.generation()),
                (&pattern("acorn").shift(-20, 9), torus, Count::power_of_two(70))
            );
            assert_eq!(
                (read.name(), read.author(), read.comments()),
                (Some("Acorn"), Some("Charles Corderman"), &["A note.".to_owned()][..])
            );
        }
    }
}

/// Each file began as an acorn in the middle of its grid.
#[test]
fn rules_grids_and_checkpoints_keep_opening() {
    for (file, rule, generation) in [
        ("1.1-map.rle", &*format!("{MAP}:T24+5,20"), 0),
        ("1.1-isotropic.mc", "B3/S2-i34q:C24,20", 0),
        ("1.1-hexagonal.lif", "B2/S34H:S20", 0),
        ("1.1-von-neumann.rle", "B2/S013V:P24,0", 0),
        ("1.1-checkpoint.mc.gz", "B03/S23:K24*+1,20", 7),
        ("1.2-checkpoint.mc.gz", "B03/S23:K24*+1,20", 9),
    ] {
        let read = Pattern::load(case("saved").join(file)).unwrap();
        let rule = rule.parse().unwrap();
        assert_eq!((read.rule(), read.generation()), (rule, generation.into()), "{file}");
        assert_eq!(read, oracle(&pattern("acorn").shift(-3, -1).with_rule(rule), generation), "{file}");
    }
}

/// The censuses of 1.1 are in `search.rs`, which also resumes them.
#[test]
fn censuses_keep_opening() {
    let life = Soups::new("k_saved").unwrap();
    for (file, soups) in [
        ("1.2-census.json", life.clone()),
        ("1.2-hexagonal-census.json", life.clone().with_rule("B2/S34H".parse().unwrap())),
        ("1.2-limited-census.json", life.with_max_generations(500).with_max_population(5000)),
    ] {
        assert_eq!(Census::load(case("saved").join(file)).unwrap(), soups.census(0..20).unwrap(), "{file}");
    }
}
