//! `--each`: many patterns in one command.

use serde_json::{Value, json};

use crate::call::{ask, call, text};

/// The exit status, the standard output and the standard error.
fn each(arguments: &str, input: &str) -> (i32, String, String) {
    let done = call(".".as_ref(), &format!("{arguments} --each -"), input);
    (done.status.code().unwrap(), text(&done.stdout).into(), text(&done.stderr).into())
}

fn objects(out: &str) -> Vec<Value> {
    out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn each_answer_is_the_single_commands() {
    let patterns = ["bo$2bo2bo$3o2b2o$4bobo3$b3o$3bo$2bo!", "xq4_153", "gosper-gun", "o!", "b2o$2o$bo!"];
    for command in
        ["settle", "settle --rule B3/S23:T64,64 --limit 99", "identify --limit 200", "info --edges wrap"]
    {
        let answers = objects(&each(&format!("{command} --json"), &patterns.join("\n")).1);
        assert_eq!(answers.len(), patterns.len());
        for (index, (answer, pattern)) in answers.iter().zip(patterns).enumerate() {
            let mut alone = ask(".".as_ref(), &format!("{command} {pattern}"));
            alone["index"] = index.into();
            assert_eq!(*answer, alone, "{command} {pattern}");
        }
    }
}

#[test]
fn a_bad_pattern_outranks_an_unsettled_one_and_spoils_no_other() {
    assert_eq!(each("settle", "3o!\n").0, 0);
    assert_eq!(each("settle", "gosper-gun\n3o!\n").0, 3);
    let (status, out, errors) = each("settle --json", "3o!\r\n3o?!\r\n\r\ngosper-gun\r\n");
    let answers = objects(&out);
    assert!(status == 1 && errors.contains("pattern 1: line 2"), "{errors}");
    assert_eq!(answers[1].as_object().unwrap().keys().collect::<Vec<_>>(), ["index", "error"]);
    assert_eq!(json!([answers[2]["index"], answers[2]["obstacle"]]), json!([2, "growth"]));
}

#[test]
fn rows_have_the_same_columns_whatever_the_input_holds() {
    let input = "#N a\tb\nx = 2, y = 2\n2o$\n2o!\n3o!\tblink\x1b[2J\nwhat\tnow\ngosper-gun\n";
    for (command, columns) in [("settle", 7), ("identify", 8), ("info", 7)] {
        let (_, out, _) = each(command, input);
        assert_eq!(out.lines().map(|row| row.split('\t').count()).collect::<Vec<_>>(), [columns; 4], "{out}");
        assert!(out.contains("\tx = 2, y = 2 2o$ 2o!\t") && !out.contains('\x1b'), "{out}");
    }
}

#[test]
fn each_pattern_has_the_time_and_memory_limits_to_itself() {
    let input = "x = 2, y = 2, rule = B2/S 2o$2o!\n3o!\n";
    for (limit, stopped) in [("--time-limit 1s", "time limit"), ("--memory 1M", "memory limit")] {
        let (status, out, _) = each(&format!("settle --json --threads 1 --limit 1e9 {limit}"), input);
        let answers = objects(&out);
        assert_eq!(json!([status, answers[0]["stopped"], answers[1]["settled"]]), json!([3, stopped, true]));
    }
}

#[test]
fn options_for_one_pattern_are_refused() {
    for arguments in ["settle -o ash.rle", "settle --format rle", "identify --verbose", "info glider"] {
        let (status, _, errors) = each(arguments, "");
        assert!(status == 2 && errors.contains("--each"), "{arguments}: {errors}");
    }
}

#[test]
fn a_file_of_many_gets_a_hint() {
    for (input, wanted) in [
        ("3o!\n2o$2o!", 0),
        ("2o$2o!\nxs4_33", 0),
        ("xs4_33\nxp2_7", 1),
        ("x = 1, y = 1\no\nx = 1, y = 1\no!", 1),
    ] {
        let done = call(".".as_ref(), "settle -", input);
        assert!(done.status.code() == Some(wanted) && text(&done.stderr).contains("--each"), "{input:?}");
    }
}

#[cfg(unix)]
#[test]
fn an_endless_input_ends_quietly_with_the_reader() {
    let done =
        crate::call::shell(".".as_ref(), "(yes 3o! || true) | lifeplane info --each - | head -2 | cut -f1,2");
    assert_eq!((done.status.code(), text(&done.stdout), text(&done.stderr)), (Some(0), "0\t3\n1\t3\n", ""));
}

#[cfg(unix)]
#[test]
fn a_slow_pipe_is_answered_line_by_line_until_a_signal() {
    use std::io::{BufRead, BufReader, Write};
    use std::process::{Command, Stdio};

    use rustix::process::{Pid, Signal, kill_process};

    let mut command = Command::new(crate::call::BINARY);
    command
        .args(["settle", "--each", "-"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut rows = BufReader::new(child.stdout.take().unwrap()).lines();
    for index in 0..3 {
        writeln!(input, "3o!").unwrap();
        assert_eq!(rows.next().unwrap().unwrap(), format!("{index}\tsettled\t0\t3\txp2_7:1\t3o!\t-"));
    }
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert!(rows.next().is_none());
}
