//! `ships` and `collide`, and the steps of `transform` that take ships.

use crate::call::{ask, call, status, text};
use crate::common::{case, pattern};
use serde_json::{Value, json};
use tempfile::tempdir;

#[test]
fn ships_has_the_promised_keys_and_all_digits() {
    let far = call(&case(""), "transform glider --shift 2^70,0", "");
    let listed: Value =
        serde_json::from_slice(&call(&case(""), "ships - --json", text(&far.stdout)).stdout).unwrap();
    let x: Value = (1u128 << 70).to_string().parse().unwrap();
    let glider = json!({
        "apgcode": "xq4_153", "name": "glider", "direction": "SE", "lane": x, "timing": -11,
        "x": x, "y": 0, "rle": "bo$2bo$3o!", "period": 4, "dx": 1, "dy": 1,
    });
    assert_eq!(listed, json!({"count": 1, "ships": [glider]}));
    assert_eq!(ask(&case(""), "ships block"), json!({"count": 0, "ships": []}));
}

#[test]
fn collisions_keep_their_rule_down_a_pipe() {
    let collisions = call(&case(""), "collide glider block --rule HighLife", "");
    let described = call(&case(""), "info --each -", text(&collisions.stdout));
    let rules = Vec::from_iter(text(&described.stdout).lines().map(|row| row.split('\t').nth(4).unwrap()));
    assert_eq!(rules, ["B36/S23"; 6]);
}

#[test]
fn gaps_come_from_a_list_a_file_or_standard_input() {
    let folder = tempdir().unwrap();
    std::fs::write(folder.path().join("gaps.txt"), "40\r\n80\r\n").unwrap();
    let wanted = pattern("glider").stream(&[40, 80]).unwrap();
    for gaps in ["40,80", "gaps.txt", "-"] {
        let done = call(folder.path(), &format!("transform glider --stream {gaps}"), "40 80");
        assert_eq!(pattern(text(&done.stdout)), wanted, "{gaps}");
    }
}

#[test]
fn refusals_have_their_statuses_and_causes() {
    for (arguments, wanted, words) in [
        ("transform glider --advance -4", 2, "--rewind 4"),
        ("transform glider --advance=-2^9", 2, "--rewind 2^9"),
        ("transform glider --stream 90,5", 1, "gap 2"),
        ("transform glider --stream missing.txt", 1, "missing.txt"),
        ("transform - --stream -", 2, "only once"),
        ("transform acorn --rewind 1", 1, "cannot be rewound"),
        ("collide glider acorn", 1, "not periodic"),
        ("collide - -", 2, "only once"),
        ("collide sir-robin 2-engine-cordership --time-limit 0.05s", 3, "time limit"),
    ] {
        let done = call(&case(""), arguments, "");
        assert_eq!(done.status.code(), Some(wanted), "{arguments}");
        assert!(text(&done.stderr).contains(words), "{arguments}: {}", text(&done.stderr));
    }
    assert_eq!(status(&case(""), "transform glider --rewind 2^80 --advance 2^80"), 0);
}
