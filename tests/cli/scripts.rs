//! The command as scripts see it: JSON, exit statuses, and never losing work.

use std::fs;
use std::path::Path;

use crate::call::{BINARY, ask, call, status, text};
use crate::common::{case, pattern, stripes};
use lifeplane::{Orientation, Pattern};
use serde_json::{Value, json};
use tempfile::tempdir;

#[test]
fn json_has_the_promised_keys_and_all_digits() {
    let here = case("");
    let bounds = json!({"x": -240, "y": -258, "width": 501, "height": 525});
    assert_eq!(
        ask(&here, "run r-pentomino -g 1103"),
        json!({"generation": 1103, "population": 116, "rule": "B3/S23", "bounds": bounds})
    );
    assert_eq!(
        ask(&here, "run gosper-gun -g 2^100")["population"].to_string(),
        "211275100038038233582783867604"
    );
    assert_eq!(ask(&here, "run diehard -g 1e3")["bounds"], Value::Null);
    assert_eq!(ask(&here, "info good/rle_cxrle.rle")["generation"], 5_000_000_000u64);

    let glider = ask(&here, "identify glider");
    let answer = ["kind", "period", "dx", "dy", "apgcode", "name"].map(|key| glider[key].clone());
    assert_eq!(json!(answer), json!(["spaceship", 4, 1, 1, "xq4_153", "glider"]));
    assert_eq!(ask(&here, "identify xs4_33")["kind"], "still life");
    let ash = ask(&here, "settle r-pentomino");
    let block = &ash["census"][0];
    let answer = [
        &ash["settled"],
        &ash["lifespan"],
        &ash["population"],
        &block["apgcode"],
        &block["name"],
        &block["count"],
    ];
    assert_eq!(json!(answer), json!([true, 1103, 116, "xs4_33", "block", 8]));
    assert_eq!(ask(&here, "settle gosper-gun --limit 1000")["settled"], false);
}

#[test]
fn steps_an_array_through_pipes() {
    for (edges, next) in [("dead", json!([[0, 1, 0]])), ("grow", json!([[1], [1], [1]]))] {
        let done = call(&case(""), &format!("run - -g 1 --edges {edges} -o - --format json"), "[[1,1,1]]");
        assert_eq!(serde_json::from_slice::<Value>(&done.stdout).unwrap(), next);
        assert!(text(&done.stderr).contains("population"));
    }
}

#[test]
fn an_array_under_a_blinking_background_is_stepped_from_its_generation() {
    let step = |options: &str, array: &str| {
        let arguments = format!("run - --rule B03/S23 --edges klein-bottle -o - --format json {options}");
        String::from_utf8(call(&case(""), &arguments, array).stdout).unwrap()
    };
    let array = "[[0,0,0,0],[1,1,1,0],[0,0,0,0],[0,0,0,0]]";
    let once = step("-g 1", array);
    let twice = step("-g 2", array);
    assert_eq!(step("-g 1 --start-generation 1", &once), twice);
    assert_ne!(step("-g 1", &once), twice);
}

#[test]
fn exit_statuses_and_messages() {
    let here = case("");
    for (arguments, wanted, word) in [
        ("run glider --generations=1.5", 2, "1.5"),
        ("run glider --generations=-3", 2, "-3"),
        ("run glider --generations=", 2, "whole number"),
        ("run glider -g 2^99999999999", 2, "too large"),
        ("run glider", 2, "--to"),
        ("render glider -o glider.bmp", 2, ".png"),
        ("run glider -g 1 --series s.csv -o ./s.csv", 2, "share"),
        ("run nothing.rle -g 1", 1, "nothing.rle"),
        ("info bad/rle_stray_character.rle", 1, "rle_stray_character.rle: line 2, column 6"),
        ("run glider -g 1 --rule 345/2/4", 1, "Generations"),
        ("run good/rle_cxrle.rle --to 5", 1, "past"),
        ("view glider", 1, "terminal"),
        ("run acorn --rule B2/S -g 1e9 --memory 2M", 3, "memory"),
        ("run acorn --rule B2/S -g 1e9 --time-limit 0.05s", 3, "time limit"),
        ("settle gosper-gun --limit 1000", 3, ""),
        ("identify gosper-gun --limit 100", 3, ""),
        ("run acorn -g 1e9 --verbose", 0, "hashlife engine"),
        ("convert good/rle_cxrle.rle - --format cells", 0, "does not keep the position, generation"),
    ] {
        let done = call(&here, arguments, "");
        assert_eq!(done.status.code(), Some(wanted), "{arguments}");
        assert!(text(&done.stderr).contains(word), "{arguments}: {}", text(&done.stderr));
    }
}

#[test]
fn help_lists_patterns_and_examples() {
    for command in [
        "run",
        "info",
        "convert",
        "transform",
        "combine",
        "find",
        "ships",
        "collide",
        "identify",
        "settle",
        "render",
        "view",
        "soup",
        "completions",
    ] {
        assert!(
            text(&call(&case(""), &format!("{command} --help"), "").stdout)
                .contains(&format!("  lifeplane {command}"))
        );
    }
    assert!(text(&call(&case(""), "--help", "").stdout).contains("gosper-gun"));
    assert!(text(&call(&case(""), "completions bash", "").stdout).contains("--checkpoint-every"));
}

#[test]
fn a_file_wins_over_a_built_in_name_and_a_soup_keeps_its_size() {
    let folder = tempdir().unwrap();
    assert_eq!(status(folder.path(), "soup --size 9x7 --seed 3 --density 0.02 -o glider"), 0);
    assert_eq!(ask(folder.path(), "info glider --edges wrap")["rule"], "B3/S23:T9,7");
}

#[test]
fn a_failure_leaves_the_old_file_whole() {
    let folder = tempdir().unwrap();
    let here = folder.path();
    let old = folder.path().join("old.json");
    fs::write(&old, "precious").unwrap();
    assert_eq!(call(here, "run - -g 1 -o old.json", "not a pattern").status.code(), Some(1));
    assert_eq!(status(here, "run r-pentomino -g 1e12 -o old.json"), 1);
    assert_eq!(
        (fs::read_to_string(&old).unwrap().as_str(), fs::read_dir(here).unwrap().count()),
        ("precious", 1)
    );
    // These would run for ever if the path were not checked first.
    for option in [
        "-o missing/out.rle",
        "-o .",
        "--checkpoint missing/out.mc",
        "--series missing/s.csv",
        "--plot missing/p.svg",
    ] {
        assert_eq!(
            status(here, &format!("run acorn --rule B2/S -g 1e12 --time-limit 20s {option}")),
            1,
            "{option}"
        );
    }
}

#[test]
fn a_resumed_run_equals_the_straight_one_and_continues_its_series() {
    let folder = tempdir().unwrap();
    let here = folder.path();
    for edges in ["grow", "wrap", "dead"] {
        assert_eq!(status(here, &format!("soup --size 41x30 --seed 1 --edges {edges} -o soup.rle")), 0);
        assert_eq!(status(here, "run soup.rle --to 400 -o straight.rle --series straight.csv --every 50"), 0);
        assert_eq!(
            status(here, "run soup.rle --to 150 --checkpoint state.mc.gz --series resumed.csv --every 50"),
            0
        );
        assert_eq!(
            status(here, "run state.mc.gz --to 400 -o resumed.rle --series resumed.csv --every 50"),
            0
        );
        let read = |name: &str| fs::read_to_string(here.join(name)).unwrap();
        assert_eq!((read("resumed.rle"), read("resumed.csv")), (read("straight.rle"), read("straight.csv")));
        assert!(
            read("straight.csv").starts_with("generation,population,x,y,width,height\n0,")
                && read("straight.csv").lines().count() == 10
        );
    }
}

#[test]
fn starting_afresh_keeps_the_checkpoint_that_was_furthest() {
    let folder = tempdir().unwrap();
    for generations in [1000, 10, 5] {
        assert_eq!(status(folder.path(), &format!("run acorn -g {generations} --checkpoint state.mc")), 0);
    }
    assert_eq!(
        ["state.mc", "state.mc.bak"]
            .map(|file| ask(folder.path(), &format!("info {file}"))["generation"].clone()),
        [5, 1000]
    );
}

/// The saved state is the generation that it says it is.
fn assert_true_checkpoint(path: &Path) {
    let saved = Pattern::load(path).unwrap();
    let reached = saved.generation().to_u64().unwrap();
    assert!(reached > 0);
    assert_eq!(saved, crate::common::after(&pattern("acorn").with_rule("B2/S".parse().unwrap()), reached));
}

#[test]
fn a_limit_saves_a_checkpoint() {
    let folder = tempdir().unwrap();
    for limit in ["--memory 2M", "--time-limit 0.1s"] {
        assert_eq!(
            status(folder.path(), &format!("run acorn --rule B2/S -g 1e9 --checkpoint state.mc {limit}")),
            3
        );
        assert_true_checkpoint(&folder.path().join("state.mc"));
    }
}

#[cfg(unix)]
mod unix {
    use std::io::{BufRead, BufReader};
    use std::os::unix::fs::{PermissionsExt, symlink};
    use std::process::{Child, Command, Stdio};

    use super::*;

    fn spawn(folder: &Path, arguments: &str) -> Child {
        Command::new(BINARY)
            .current_dir(folder)
            .args(arguments.split(' '))
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    }

    #[test]
    fn a_signal_leaves_a_true_checkpoint() {
        for (signal, every, code) in
            [("INT", "1h", Some(130)), ("TERM", "1h", Some(130)), ("KILL", "0.05s", None)]
        {
            let folder = tempdir().unwrap();
            let state = folder.path().join("state.mc");
            let arguments = format!(
                "run acorn --rule B2/S -g 1e9 --time-limit 1m --series - --every 16 --checkpoint state.mc --checkpoint-every {every}"
            );
            let mut child = spawn(folder.path(), &arguments);
            let mut rows = BufReader::new(child.stdout.take().unwrap()).lines().skip(3);
            assert!(rows.any(|_| code.is_some() || state.exists()));
            assert!(
                Command::new("sh")
                    .args(["-c", &format!("kill -{signal} {}", child.id())])
                    .status()
                    .unwrap()
                    .success()
            );
            rows.for_each(drop);
            assert_eq!(child.wait().unwrap().code(), code);
            assert_true_checkpoint(&state);
        }
    }

    #[test]
    fn a_closed_pipe_ends_quietly() {
        let mut child = spawn(&case(""), "soup --size 2000x2000");
        drop(child.stdout.take());
        let done = child.wait_with_output().unwrap();
        assert_eq!((done.status.code(), text(&done.stderr)), (Some(0), ""));
    }

    #[test]
    fn devices_pipes_links_and_permissions_are_respected() {
        let folder = tempdir().unwrap();
        let here = folder.path();
        let path = |name| folder.path().join(name);
        let mode = |name| fs::metadata(path(name)).unwrap().permissions().mode();
        assert_eq!(status(here, "run glider -g 4 -o /dev/null"), 0);

        assert!(Command::new("mkfifo").arg(path("pipe")).status().unwrap().success());
        let mut writer = spawn(here, "convert glider pipe");
        assert_eq!(Pattern::load(path("pipe")).unwrap(), pattern("glider"));
        assert!(writer.wait().unwrap().success());

        fs::write(path("plain"), "").unwrap();
        assert_eq!((status(here, "convert glider new.rle"), mode("new.rle")), (0, mode("plain")));
        fs::set_permissions(path("new.rle"), fs::Permissions::from_mode(0o640)).unwrap();
        symlink("new.rle", path("link.rle")).unwrap();
        assert_eq!((status(here, "convert acorn link.rle"), mode("new.rle") & 0o777), (0, 0o640));
        assert!(path("link.rle").is_symlink() && Pattern::load(path("new.rle")).unwrap() == pattern("acorn"));
    }
}

#[test]
fn the_building_commands_stop_at_a_limit_and_write_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let vertical = stripes(16);
    let path = folder.path();
    vertical.save(path.join("v.mc")).unwrap();
    vertical.orient(Orientation::Transpose).save(path.join("h.mc")).unwrap();
    Pattern::soup(6000, 6000, 0.5, 1).unwrap().save(path.join("soup.mc")).unwrap();
    for arguments in [
        "combine v.mc h.mc -o out.mc --memory 16M",
        "combine v.mc h.mc -o out.mc --time-limit 0.05s",
        "find block soup.mc --memory 18M",
    ] {
        assert_eq!(status(path, arguments), 3, "{arguments}");
        assert!(!path.join("out.mc").exists(), "{arguments}");
    }
}
