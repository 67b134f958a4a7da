//! Making a stream from its gaps, and reading gaps as people save them.

use crate::common::{in_rule, oracle, pattern, ships_in_other_rules};
use lifeplane::format::Reader;
use lifeplane::{ErrorKind, Pattern};

#[test]
fn a_stream_has_its_gaps() {
    let gaps = [190, 202, 1 << 50, 1000];
    for ship in ["glider", "hwss", "loafer"].map(pattern).into_iter().chain(ships_in_other_rules()) {
        let ship = ship.advance(3).unwrap().shift(-9, 4);
        let ships = ship.stream(&gaps).unwrap().ships().unwrap();
        assert_eq!(ships[0].pattern(), ship);
        assert!(ships.iter().all(|other| other.lane == ships[0].lane));
        let found = ships.windows(2).map(|pair| (&pair[1].timing - &pair[0].timing).to_i64().unwrap() as u64);
        assert_eq!(Vec::from_iter(found), gaps);
    }
}

#[test]
fn a_gap_is_refused_just_if_the_ships_would_interact() {
    for ship in ["glider", "lwss", "hwss", "loafer"].map(pattern).into_iter().chain(ships_in_other_rules()) {
        for gap in (0..100).step_by(if ship.rule().alternates() { 2 } else { 1 }) {
            let leader = oracle(&ship, gap);
            let both = &leader | &ship;
            let keep_apart = |time| {
                let [first, second] = [&leader, &ship].map(|alone| oracle(alone, time));
                (&first & &second).is_empty() && oracle(&both, time) == first | second
            };
            assert_eq!(leader.stream(&[gap]).ok(), (0..=8).all(keep_apart).then_some(both), "{ship:?} {gap}");
        }
    }
}

#[test]
fn a_refusal_names_its_cause() {
    let glider = pattern("glider");
    let pair = glider.stream(&[100]).unwrap();
    for (ship, gaps, words) in [
        (&glider, &[90, 14, 15, 13, 14][..], "gap 4 is 13, which is too short for the glider"),
        (&glider, &[5], "the next gap that works is 14"),
        (&pair, &[40, 61], "not after the gaps before it"),
        (&glider, &[u64::MAX, 20], "2^60"),
        (&in_rule("xq4_27", "B012567/S345"), &[101], "must be even"),
        (&in_rule("glider", "B3/S23:T20,20"), &[400], "grid"),
        (&in_rule("glider", "B3/S23:T20,20").shift(7, 7), &[68], "grid"),
        (&pattern("block"), &[50], "the block is not a spaceship"),
        (&pattern("acorn"), &[50], "not periodic"),
        (&Pattern::new(), &[50], "no live cell"),
    ] {
        let message = ship.stream(gaps).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn gaps_are_read_as_people_save_them() {
    let utf16 = Vec::from_iter("\u{feff}90\r\n91\r\n".encode_utf16().flat_map(u16::to_le_bytes));
    let texts = ["90,91", "\u{feff}90 91\n", "[90, 91]", "# tape\r90;\t91,\r", "\"gap\"\n\"\"\n90.0\n91.0\n"];
    for bytes in texts.map(str::as_bytes).into_iter().chain([&utf16[..]]) {
        assert_eq!(Reader::new().read_gaps(bytes).unwrap(), [90, 91], "{bytes:?}");
    }
    for (text, place) in [
        ("90\n91, 9.5", Some((2, 5))),
        ("90,-91", Some((1, 4))),
        ("90\nend", Some((2, 1))),
        (",gap\n20,90", Some((2, 4))),
        ("", None),
    ] {
        let error = Reader::new().read_gaps(text.as_bytes()).unwrap_err();
        assert_eq!((error.kind(), error.line().zip(error.column())), (ErrorKind::InvalidInput, place));
    }
}
