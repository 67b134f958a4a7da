//! The spellings of rules and grids.

use lifeplane::{Edges, ErrorKind, Rule};

const LIFE_AS_MAP: &str =
    "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA";

#[test]
fn every_kind_has_one_canonical_spelling() {
    for (text, canonical) in [
        ("b3s2-i34q", "B3/S2-i34q"),
        ("tlife", "B3/S2-i34q"),
        ("Just Friends", "B2-a/S12"),
        ("B2CEIKN/S1ce2", "B2-a/S12"),
        ("B2-aceikn3aceijknqry/S4-aceijk5a5c", "B3/S4nqrtwyz5ac"),
        ("12/2-a", "B2-a/S12"),
        ("b2s34h", "B2/S34H"),
        ("B13/S012v", "B13/S012V"),
        ("B013568/S01", "B013568/S01"),
        (LIFE_AS_MAP, "B3/S23"),
        ("MAPULUupg==", "MAPULUupg"),
        ("MAPFgFoF2gXgH5oF4B+gH4A6A", "B2/S34H"),
        ("Pedestrian Life", "B38/S23"),
        ("LifeSuper", "B3/S23"),
        ("B36/S23History:T9", "B36/S23:T9,9"),
        ("Life:t22-5,16", "B3/S23:T22-5,16"),
        ("Life:T22,16+35", "B3/S23:T22,16+3"),
        ("Life:T22+22,16", "B3/S23:T22,16"),
        ("Life:K22,16", "B3/S23:K22,16*"),
        ("Life:K8*+3,6", "B3/S23:K8*+1,6"),
        ("Life:K7*+1,6", "B3/S23:K7*,6"),
        ("Life:c4,5", "B3/S23:C4,5"),
        ("Life:S30", "B3/S23:S30"),
    ] {
        let rule: Rule = text.parse().unwrap();
        assert_eq!(
            (rule.to_string().as_str(), canonical.parse::<Rule>().unwrap()),
            (canonical, rule),
            "{text}"
        );
    }
}

#[test]
fn a_message_points_at_the_bad_letter_or_number() {
    for (text, message) in [
        ("B39/S23", "'9' at character 3"),
        ("B3/S2-x3", "'x' at character 7"),
        ("B1a/S2", "'a' at character 3 is not one of the letters for 1 neighbours, ce"),
        ("B3/S8e", "'e' at character 6"),
        ("B3-/S2", "'-' at character 3"),
        ("B27/S2H", "'7' at character 3"),
        ("B2/S5V", "'5' at character 5"),
        ("B2o/S2H", "'o' at character 3"),
        ("B3/S2é", "'é' at character 6"),
        ("B3/S2٣", "'٣' at character 6"),
        ("MAPARYX", "not 4"),
        ("MAPUL?upg", "'?' at character 6"),
        ("Life:X3", "'X' at character 1"),
        ("Life:T3,", "the gap at character 4"),
        ("Life:T3*,4", "'*' at character 3"),
        ("Life:T3+1,4+1", "'+1' at character 7"),
        ("Life:T0,4+1", "'+1' at character 5"),
        ("Life:K0,4", "'0' at character 2"),
        ("Life:K4*,4+1", "'+1' at character 6"),
        ("Life:C4+1,4", "'+1' at character 3"),
        ("Life:S4,5", "'5' at character 4"),
    ] {
        let error = text.parse::<Rule>().unwrap_err();
        assert!(error.message().contains(message), "{text}: {error}");
    }
    assert_eq!(Rule::LIFE.with_grid(Edges::Sphere, 4, 5).unwrap_err().kind(), ErrorKind::InvalidInput);
}
