//! The viewer under a real terminal. These tests need tmux.

use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use lifeplane::Pattern;

use crate::call::BINARY;

/// A tmux server of its own, with one window of 80 x 24.
struct Terminal(tempfile::TempDir);

impl Terminal {
    /// The shell outlives the terminal, and writes the viewer's exit status to a file.
    fn viewing(arguments: &str) -> Self {
        let terminal = Self(tempfile::tempdir().unwrap());
        let viewer = format!("echo $$ > pid; exec \"{BINARY}\" view {arguments}");
        std::fs::write(terminal.file("view.sh"), viewer).unwrap();
        let script = "trap '' HUP; sh view.sh; echo $? > status; echo back in the shell; read line";
        terminal.tmux(&[
            "-f",
            "/dev/null",
            "-u",
            "new-session",
            "-d",
            "-x",
            "80",
            "-y",
            "24",
            "sh",
            "-c",
            script,
        ]);
        terminal.wait_for("generation");
        terminal
    }

    fn file(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn tmux(&self, arguments: &[&str]) -> String {
        let output =
            Command::new("tmux").current_dir(&self.0).args(["-S", "socket"]).args(arguments).output();
        String::from_utf8_lossy(&output.expect("the viewer's tests need tmux").stdout).into()
    }

    fn send(&self, text: &str) {
        self.tmux(&["send-keys", "-l", text]);
    }

    /// As a terminal reports the mouse: 0 is the left button, 32 a drag with it, and 64 the wheel.
    fn mouse(&self, code: u8, column: u16, row: u16) {
        self.send(&format!("\x1b[<{code};{};{}M", column + 1, row + 1));
    }

    fn wait_until<T>(&self, what: &str, seen: impl Fn() -> Option<T>) -> T {
        let started = Instant::now();
        loop {
            if let Some(found) = seen() {
                return found;
            }
            assert!(started.elapsed().as_secs() < 60, "no {what} in\n{}", self.tmux(&["capture-pane", "-p"]));
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    fn wait_for(&self, text: &str) {
        self.wait_until(text, || self.tmux(&["capture-pane", "-p"]).contains(text).then_some(()));
    }

    fn number_in(&self, name: &str) -> i32 {
        self.wait_until(name, || std::fs::read_to_string(self.file(name)).ok()?.trim().parse().ok())
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        // A second panic would abort the whole program.
        let _ = Command::new("tmux").current_dir(&self.0).args(["-S", "socket", "kill-server"]).output();
    }
}

#[test]
fn a_glider_is_drawn_run_rewound_and_saved() {
    let terminal = Terminal::viewing("block --paused -o drawn.rle");
    terminal.send("X");
    terminal.wait_for("population 0");
    terminal.mouse(64, 40, 11);
    terminal.wait_for("2:1");
    terminal.mouse(0, 40, 11);
    terminal.mouse(32, 44, 11);
    terminal.wait_for("██████");
    terminal.send("dllkxhkx");
    terminal.wait_for("x 2 y -1");
    terminal.send("g1e3\r");
    terminal.wait_for("generation 1000  population 5");
    terminal.send("NNNN");
    terminal.wait_for("generation 996");
    terminal.send("s");
    terminal.wait_for("saved drawn.rle");
    let glider: Pattern = "bo$2bo$3o!".parse().unwrap();
    assert_eq!(Pattern::load(terminal.file("drawn.rle")).unwrap(), glider.shift(250, 248));
    terminal.send("r?");
    terminal.wait_for("undo, redo");
    terminal.wait_for("generation 0  population 5");
    terminal.send(" q");
    terminal.wait_for("back in the shell");
    assert_eq!(terminal.number_in("status"), 0);
    assert_eq!(terminal.tmux(&["display", "-p", "#{mouse_any_flag}#{alternate_on}#{cursor_flag}"]), "001\n");
}

#[test]
fn it_ends_with_its_terminal_even_if_hang_ups_are_ignored() {
    for arguments in ["glider", "glider --paused"] {
        let terminal = Terminal::viewing(arguments);
        terminal.tmux(&["kill-server"]);
        assert_eq!(terminal.number_in("status"), 130);
    }
}

#[test]
fn it_obeys_sigterm_in_the_middle_of_a_step() {
    let terminal = Terminal::viewing("block --rule B2/S -g 1e9");
    let viewer = rustix::process::Pid::from_raw(terminal.number_in("pid")).unwrap();
    rustix::process::kill_process(viewer, rustix::process::Signal::TERM).unwrap();
    terminal.wait_for("back in the shell");
    assert_eq!(terminal.number_in("status"), 130);
}

#[test]
fn a_paste_is_never_taken_for_keys() {
    let terminal = Terminal::viewing("block --paused -o mine.rle");
    terminal.tmux(&["set-buffer", "#CXRLE Pos=0,0\nx = 9, y = 1, rule = B3/S23\no7bo!\n"]);
    terminal.tmux(&["paste-buffer", "-p"]);
    terminal.wait_for("pasted 2 cells");
    terminal.wait_for("generation 0  population 4");
    terminal.tmux(&["send-keys", "Enter"]);
    terminal.wait_for("generation 0  population 6");
    assert!(!terminal.file("mine.rle").exists());
}

#[test]
fn keys_work_when_the_pattern_comes_on_standard_input() {
    let terminal = Terminal::viewing("- --paused <<END\n3o!\nEND");
    terminal.send("n");
    terminal.wait_for("generation 1  population 3");
}
