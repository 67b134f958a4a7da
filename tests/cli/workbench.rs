//! Building from parts: `find`, and the commands that are joined by pipes.

use std::collections::BTreeSet;

use crate::call::{ask, call, status, text};
use crate::common::{case, pattern};
use lifeplane::{Count, Orientation, Pattern};
use serde_json::{Value, json};

fn built(arguments: &str, input: &str) -> Pattern {
    let done = call(&case(""), arguments, input);
    assert!(done.status.success(), "{arguments}: {}", text(&done.stderr));
    Pattern::read(&done.stdout[..]).unwrap()
}

/// Runs each `$` command of a page, with its `>` lines, and compares the lines below it with its output.
#[cfg(unix)]
#[test]
fn the_manuals_commands_print_what_it_says() {
    let folder = tempfile::tempdir().unwrap();
    let pages = concat!(
        include_str!("../../docs/cookbook.md"),
        include_str!("../../docs/commands.md"),
        include_str!("../../docs/ships.md")
    );
    let blocks = pages.split("```console").skip(1).map(|block| block.split("```").next().unwrap());
    for example in blocks.flat_map(|block| block.split("\n$ ").skip(1)) {
        let example = example.replace("\n> ", "\r");
        let (script, wanted) = example.split_once('\n').unwrap_or((&example, ""));
        let done = crate::call::shell(folder.path(), &script.replace('\r', "\n"));
        assert!(done.status.success(), "{script}: {}", text(&done.stderr));
        assert_eq!(text(&done.stdout).trim_end(), wanted.trim_end(), "{script}");
    }
    assert!(std::fs::read(folder.path().join("gun.gif")).unwrap().starts_with(b"GIF89a"));
}

#[test]
fn each_match_says_how_to_rebuild_it() {
    let ash = pattern("r-pentomino").advance(1103).unwrap();
    for (needle, count) in
        [("glider", 6), ("block", 8), ("blinker", 4), ("beehive", 4), ("lwss", 0), ("o!", 0)]
    {
        let matches = ash.find(&pattern(needle)).unwrap();
        assert_eq!((matches.count(), matches.iter().count() as u64), (count.into(), count), "{needle}");
        for found in matches.iter() {
            let shape = pattern(needle).advance(found.phase).unwrap().orient(found.orientation);
            assert_eq!(shape.move_to(&found.bounds.x, &found.bounds.y).unwrap(), ash.crop(&found.bounds));
        }
    }
    assert!(ash.find(&Pattern::new()).is_err());
}

#[test]
fn find_agrees_with_trying_every_place() {
    let soup = Pattern::soup(150, 150, 0.15, 4).unwrap().shift(-70, 9);
    let needle = pattern("2o$2bo!");
    let mut wanted = BTreeSet::new();
    for turn in Orientation::ALL {
        let cells: Vec<_> = needle.orient(turn).move_to(0, 0).unwrap().cells().unwrap().collect();
        let near = || cells.iter().flat_map(|(x, y)| (0..9).map(move |i| (x + i % 3 - 1, y + i / 3 - 1)));
        for (x, y) in soup.cells().unwrap().map(|(x, y)| (x - cells[0].0, y)) {
            if near().all(|cell| soup.get(x + cell.0, y + cell.1) == cells.contains(&cell)) {
                wanted.insert((x, y, turn.name()));
            }
        }
    }
    let matches = soup.find(&needle).unwrap();
    let found = matches
        .iter()
        .map(|m| (m.bounds.x.to_i64().unwrap(), m.bounds.y.to_i64().unwrap(), m.orientation.name()));
    assert!(wanted.len() > 10);
    assert_eq!(found.collect::<BTreeSet<_>>(), wanted);
}

#[test]
fn find_counts_on_a_vast_board_and_across_a_torus() {
    let gliders = |generations: u64| {
        pattern("gosper-gun").advance(generations).unwrap().find(&pattern("glider")).unwrap().count()
    };
    assert_eq!(gliders(30 << 58), gliders(30) + Count::from((1 << 58) - 1));

    for grid in ["T16,12", "T16+5,12", "T16,12-3", "T16,0"] {
        let start = pattern("glider").with_rule(format!("B3/S23:{grid}").parse().unwrap());
        for generation in (0..120).step_by(3) {
            assert_eq!(
                start.advance(generation).unwrap().find(&start).unwrap().count(),
                1,
                "{grid} {generation}"
            );
        }
    }
}

#[test]
fn transform_takes_its_steps_in_order() {
    let glider = pattern("glider");
    let wanted = glider.shift(-10, 2).flip_horizontal().advance(3).unwrap().rotate_clockwise().shift(1, 0);
    assert_eq!(
        built("transform bo$2bo$3o! --shift -10,2 --flip x --advance 3 --rotate 90 --shift 1,0", ""),
        wanted
    );
    assert_eq!(built("transform - --crop -1,2,3,1", "bo$2bo$3o!"), pattern("2$2o!"));
    assert_eq!(
        built("transform glider --shift 2^80,0 --rotate 180 --shift 2^80,0", ""),
        glider.orient(Orientation::Rotate180)
    );
    assert_eq!(built("transform 3o! --rule B3/S23:T20,20", ""), pattern("3o!"));
    assert!(text(&call(&case(""), "transform 3o! --rule B2/S34H --flip x", "").stderr).contains("symmetry"));
}

#[test]
fn a_vast_pattern_goes_down_a_pipe() {
    let moved = call(&case(""), "transform bad/mc_huge_square.mc --rotate 180 --rotate 180 --shift 0,1", "");
    let rim = built("combine bad/mc_huge_square.mc - --mode xor", text(&moved.stdout));
    assert_eq!(rim.population(), 1 << 31);
}

#[test]
fn combine_has_four_modes() {
    for (mode, wanted) in
        [("union", "5o!"), ("intersection", "2bo!"), ("difference", "o!"), ("xor", "obobo!")]
    {
        assert_eq!(built(&format!("combine 3o! - 2b3o! --mode {mode}"), "b3o!"), pattern(wanted), "{mode}");
    }
    assert_eq!([status(&case(""), "combine - -"), status(&case(""), "find - -")], [2, 2]);
}

#[test]
fn find_lists_in_reading_order_up_to_a_limit() {
    let found = ask(&case(""), "find 3o! 5b3o2$o$o$o!");
    let first = json!({"x": 5, "y": 0, "width": 3, "height": 1, "phase": 0, "orientation": "identity"});
    assert_eq!(
        (&found["count"], &found["matches"][0], &found["matches"][1]["y"]),
        (&json!(2), &first, &json!(2))
    );
    let found = ask(&case(""), "find 3o! 5b3o2$o$o$o! --limit 1");
    assert_eq!((&found["count"], found["matches"].as_array().unwrap().len()), (&json!(2), 1));
}

#[test]
fn a_region_keeps_an_array_its_size() {
    let next = |generations: u64| {
        let arguments = format!("run - -g {generations} --region 0,0,4,3 --format json");
        serde_json::from_slice::<Value>(
            &call(&case(""), &arguments, "[[0,1,0,0],[0,0,1,0],[1,1,1,0]]").stdout,
        )
        .unwrap()
    };
    assert_eq!(next(4), json!([[0, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]));
    assert_eq!(next(400), json!([[0, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]]));
}

#[test]
fn info_gives_a_line_for_each_input_even_past_a_bad_one() {
    let done = call(&case(""), "info good/rle_crlf.rle bad/prose.txt 3o! --json", "");
    let lines: Vec<Value> = text(&done.stdout).lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!((done.status.code(), lines.len()), (Some(1), 3));
    assert!(
        lines[1]["file"] == "bad/prose.txt" && lines[1]["error"].is_string() && lines[2]["population"] == 3
    );
}
