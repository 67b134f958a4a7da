//! `lifeplane search` and `lifeplane soup --catagolue`.

use std::path::Path;
use std::process::Output;

use lifeplane::Pattern;
use lifeplane::search::{Census, Soups};
use serde_json::{Value, json};

use crate::call::call;

fn run(folder: &Path, arguments: &str) -> Output {
    call(folder, arguments, "")
}

fn stdout(folder: &Path, arguments: &str) -> String {
    let output = run(folder, arguments);
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn expected(soups: u64) -> Census {
    Soups::new("k_a").unwrap().census(0..soups).unwrap()
}

#[test]
fn json_has_the_promised_keys() {
    let text = stdout(".".as_ref(), "search --root k_anchor --first 87530 --soups 1 --json");
    let found: Value = text.parse().unwrap();
    let heading = ["root", "rule", "symmetry", "soups", "stopped"].map(|key| &found[key]);
    assert_eq!(json!(heading), json!(["k_anchor", "B3/S23", "C1", 1, null]));
    let first = ["apgcode", "name", "count", "samples"].map(|key| &found["census"][0][key]);
    assert_eq!(json!(first), json!(["xp2_7", "blinker", 4, [87530]]));
    assert_eq!(Census::from_json(&text).unwrap().soup_count(), 1);
}

#[test]
fn a_seed_in_the_table_gives_its_soup_back() {
    let table = stdout(".".as_ref(), "search --root k_a --first 7 --soups 1 --symmetry D4_x1");
    assert!(table.lines().any(|line| line.contains("blinker") && line.contains("k_a7")), "{table}");
    let soup: Pattern = stdout(".".as_ref(), "soup --catagolue k_a7 --symmetry D4_x1").parse().unwrap();
    assert_eq!(soup, Soups::new("k_a").unwrap().with_symmetry("D4_x1".parse().unwrap()).pattern(7).unwrap());
}

#[test]
fn a_checkpoint_resumes_after_the_time_limit() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let path = folder.join("c.json");
    let stopped = run(folder, "search --root k_a --checkpoint c.json --time-limit 0.1s --threads 1");
    assert_eq!(stopped.status.code(), Some(3));
    let total = Census::load(&path).unwrap().soup_count() + 10;
    stdout(folder, &format!("search --checkpoint c.json --soups {total}"));
    assert_eq!(Census::load(&path).unwrap(), expected(total));

    let refused = run(folder, "search --checkpoint c.json --soups 1 --rule B36/S23");
    assert!(String::from_utf8_lossy(&refused.stderr).contains("different rules"));
    assert_eq!(run(folder, "search --checkpoint c.json --soups 1 --csv c.json").status.code(), Some(2));
    assert_eq!(Census::load(&path).unwrap().soup_count(), total);
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_the_result_and_its_files() {
    use rustix::process::{Pid, Signal, kill_process};

    let folder = tempfile::tempdir().unwrap();
    let mut command = std::process::Command::new(crate::call::BINARY);
    command
        .args("search --root k_a --checkpoint c.json --checkpoint-every 0.1s --csv t.csv --json".split(' '));
    let mut child = command.current_dir(&folder).stdout(std::process::Stdio::piped()).spawn().unwrap();
    while !folder.path().join("c.json").exists() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    let printed = Census::from_json(std::str::from_utf8(&output.stdout).unwrap()).unwrap();
    assert_eq!(printed, expected(printed.soup_count()));
    assert_eq!(printed, Census::load(folder.path().join("c.json")).unwrap());
    assert!(folder.path().join("t.csv").exists());
}

#[test]
fn searches_merge_unless_they_overlap() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    stdout(folder, "search --root k_a --soups 10 -o a.json");
    stdout(folder, "search --root k_a --first 10 --soups 15 -o b.json.gz");
    let haul = stdout(folder, "search --merge b.json.gz a.json -o all.json --haul -");
    assert!(haul.starts_with("testing\n") && haul.contains("@NUM_SOUPS 25\n"));
    assert_eq!(Census::load(folder.join("all.json")).unwrap(), expected(25));

    let refused = run(folder, "search --merge a.json all.json");
    assert_eq!(refused.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&refused.stderr).contains("all.json: the searches overlap"));
    assert_eq!(run(folder, "search --first 1 --soups 1 --haul h.txt").status.code(), Some(2));
}

#[test]
fn a_checkpoint_serves_one_run_at_a_time() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    for (name, arguments) in [("c.json", "search --soups 5"), ("c.mc", "run glider -g 4")] {
        let arguments = format!("{arguments} --checkpoint {name}");
        let held = lifeplane::format::OutputFile::prepare(folder.join(name)).unwrap().locked().unwrap();
        let refused = run(folder, &arguments);
        assert_eq!(refused.status.code(), Some(1));
        assert!(
            String::from_utf8_lossy(&refused.stderr).contains("another run") && !folder.join(name).exists()
        );
        drop(held);
        stdout(folder, &arguments);
    }
}

#[test]
fn a_checkpoint_without_soups_resumes_from_its_first() {
    let folder = tempfile::tempdir().unwrap();
    let mut census = expected(0);
    census.begin_at(700);
    census.save(folder.path().join("c.json")).unwrap();
    let resumed = stdout(folder.path(), "search --checkpoint c.json --soups 5 --json");
    assert_eq!(Census::from_json(&resumed).unwrap(), census.soups().census(700..705).unwrap());
}

#[test]
fn a_checkpoint_keeps_its_limits() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let limits = "--max-generations 3e4 --max-population 5000";
    let summary = stdout(folder, &format!("search --root k_a --soups 2 --checkpoint c.json {limits}"));
    assert!(summary.contains("30,000 generations and 5000 cells"), "{summary}");
    let resumed: Value = stdout(folder, "search --soups 4 --checkpoint c.json --json").parse().unwrap();
    assert_eq!(json!([resumed["max_generations"], resumed["max_population"]]), json!([30_000, 5000]));

    stdout(folder, "search --root k_a --first 4 --soups 1 --json -o plain.json");
    for arguments in ["--soups 5 --checkpoint c.json --max-generations 1e6", "--merge c.json plain.json"] {
        let refused = run(folder, &format!("search {arguments}"));
        assert!(String::from_utf8_lossy(&refused.stderr).contains("different limits"), "{refused:?}");
    }
    for arguments in ["--soups 1 --max-population 0", "--merge c.json --max-generations 5"] {
        assert_eq!(run(folder, &format!("search {arguments}")).status.code(), Some(2));
    }
}

#[test]
fn the_summary_has_the_time_and_the_table_has_speeds() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let text = stdout(folder, "search --root k_a --soups 10 --checkpoint c.json");
    assert!(text.lines().any(|line| line.contains("c/4 diagonal") && line.ends_with("xq4_153")), "{text}");
    assert!(text.lines().any(|line| line.starts_with("time") && line.ends_with("soups/s")), "{text}");

    let resumed: Value = stdout(folder, "search --soups 15 --checkpoint c.json --json").parse().unwrap();
    let [seconds, rate] = ["seconds", "soups_per_second"].map(|key| resumed[key].as_f64().unwrap());
    assert_eq!((seconds * rate).round(), 5.0);
    for entry in resumed["census"].as_array().unwrap() {
        assert_eq!(entry["speed"] == "c/4 diagonal", entry["apgcode"] == "xq4_153");
    }
    let merged: Value = stdout(folder, "search --merge c.json --json").parse().unwrap();
    assert!(merged["seconds"].is_null() && merged["soups_per_second"].is_null());
}

#[test]
fn a_warning_of_slowness_names_the_limits_even_in_a_quiet_pipe() {
    let output = run(".".as_ref(), "search --root k_a --rule B2/S --soups 2 --quiet");
    let warning = String::from_utf8_lossy(&output.stderr);
    assert!(warning.contains("--max-generations and --max-population"), "{output:?}");
}
