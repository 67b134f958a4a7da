//! `lifeplane view`: plays and edits a pattern in the terminal.
//!
//! The library's [`Player`] runs and edits the board, so keys answer at once however slow a step is. The
//! event loop in this file joins the terminal to it:
//!
//! ```text
//!          keys, mouse, pastes
//! Screen ----------------------> ViewerState, with a Player and a Viewport
//!        <----------------------
//!             lines of text
//! ```
//!
//! [`ViewerState`] does not touch the terminal, so it is tested without one.

mod screen;
mod state;
mod viewport;

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::{Result, bail};
use clap::{Args, ValueHint};
use crossterm::event::{Event, KeyEventKind};
use lifeplane::format::OutputFile;
use lifeplane::{Count, ErrorKind, Pattern, Player};

use crate::dots::DotStyle;
use crate::input::Input;
use crate::output::{is_unused, printable};
use crate::supervisor::{EngineOptions, memory_limited_options};
use crate::{Status, stop, values};
use screen::Screen;
use state::{ViewerAction, ViewerState};

/// How long to wait for input before checking for a new frame. About a quarter of the shortest frame time is
/// judged to keep the pace even.
const POLL_TIME: Duration = Duration::from_millis(8);

/// Play and edit a pattern in the terminal
///
/// Press space to play or pause, the arrows to pan, i and o to zoom, d to draw, u to undo, s to save, q to
/// quit, and ? to list every key. The mouse draws and zooms too. A pasted pattern can be moved and
/// turned before it is stamped on the board.
#[derive(Args)]
#[command(after_help = "Examples:
  lifeplane view gosper-gun
  lifeplane view acorn --paused --braille
  lifeplane view 'b!' --paused -o mine.rle
  lifeplane soup --size 64x64 --seed 3 --edges wrap | lifeplane view -")]
pub(crate) struct ViewCommand {
    #[command(flatten)]
    input: Input,

    /// Advance by this many generations first
    #[arg(short, long, value_name = "N", value_parser = values::generations)]
    generations: Option<Count>,

    /// Start paused
    #[arg(long)]
    paused: bool,

    /// Draw with braille, which shows four times as many cells
    #[arg(long)]
    braille: bool,

    /// The file that the s key saves to [default: a new generation-N.rle]
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    output: Option<PathBuf>,

    #[command(flatten)]
    engine: EngineOptions,
}

/// The message for the user after a save, as `Ok` if the save succeeded.
type SaveOutcome = Result<String, String>;

impl ViewCommand {
    pub(crate) fn run(&self) -> Result<Status> {
        if !io::stdout().is_terminal() {
            bail!("view needs a terminal; `lifeplane render` draws to a file");
        }
        // A bad path is refused before the user has drawn anything.
        if let Some(path) = &self.output {
            OutputFile::prepare(path)?;
        }
        let player = Player::new(self.input.load()?, self.engine.apply(memory_limited_options()))?;
        stop::catch_signals()?;
        let mut screen = Screen::open()?;
        let dots = if self.braille { DotStyle::Braille } else { DotStyle::HalfBlocks };
        let mut state = ViewerState::new(player, screen.size()?, dots);
        state.start(self.generations.as_ref(), !self.paused);
        let mut saving = None;
        let status = self.event_loop(&mut state, &mut screen, &mut saving);
        // If the terminal has closed, there is nowhere to show an error.
        let status = if screen.is_closed() { Ok(Status::Interrupted) } else { status };
        drop(screen);
        // A save that is under way is finished, but a step is not waited for.
        if let Some(Ok(Ok(message) | Err(message))) = saving.map(JoinHandle::join) {
            crate::tell(message);
        }
        status
    }

    /// Runs until the user quits, a signal comes or the terminal closes. `saving` is the thread of the latest
    /// save.
    fn event_loop(
        &self,
        state: &mut ViewerState,
        screen: &mut Screen,
        saving: &mut Option<JoinHandle<SaveOutcome>>,
    ) -> Result<Status> {
        let mut needs_redraw = true;
        while !stop::is_interrupted() && !screen.is_closed() {
            needs_redraw |= state.poll();
            if let Some(Ok(outcome)) = saving.take_if(|save| save.is_finished()).map(JoinHandle::join) {
                state.finish_save(outcome);
                needs_redraw = true;
            }
            if std::mem::take(&mut needs_redraw) {
                screen.draw(&state.lines())?;
            }
            // Only the first event is waited for. Any that are queued behind it are handled before the next
            // redraw.
            let mut timeout = POLL_TIME;
            while let Some(event) = screen.next_event(std::mem::take(&mut timeout))? {
                needs_redraw = true;
                match event {
                    Event::Key(key) if key.kind != KeyEventKind::Release => match state.handle_key(key) {
                        ViewerAction::None => {}
                        ViewerAction::Save => {
                            *saving = Some(self.start_save(state.pattern().clone(), saving.take()))
                        }
                        ViewerAction::Quit => return Ok(Status::Done),
                        ViewerAction::Interrupt => return Ok(Status::Interrupted),
                    },
                    Event::Mouse(mouse) => state.handle_mouse(mouse),
                    Event::Paste(text) => state.handle_paste(&text),
                    Event::Resize(..) => state.resize(screen.size()?),
                    _ => {}
                }
            }
        }
        Ok(Status::Interrupted)
    }

    /// Saves on a new thread. That thread first waits for any `earlier` save, so that the last one wins.
    fn start_save(
        &self,
        pattern: Pattern,
        earlier: Option<JoinHandle<SaveOutcome>>,
    ) -> JoinHandle<SaveOutcome> {
        let path = self.output.clone();
        std::thread::spawn(move || {
            if let Some(earlier) = earlier {
                let _ = earlier.join();
            }
            match save(&pattern, path) {
                Ok(path) => Ok(format!("saved {}", printable(&path))),
                Err(error) => Err(error.to_string()),
            }
        })
    }
}

/// Saves to the `chosen` path, or else to a new RLE file, or to a new macrocell file if the pattern is too
/// large for RLE. Returns the path that was written.
fn save(pattern: &Pattern, chosen: Option<PathBuf>) -> lifeplane::Result<PathBuf> {
    let save_as = |path: PathBuf| pattern.save(&path).map(|()| path);
    if let Some(path) = chosen {
        return save_as(path);
    }
    match save_as(unused_name(pattern, "rle")) {
        Err(error) if error.kind() == ErrorKind::TooLarge => save_as(unused_name(pattern, "mc")),
        saved => saved,
    }
}

/// The first of `generation-N.rle`, `generation-N-2.rle` and so on that does not exist yet.
fn unused_name(pattern: &Pattern, extension: &str) -> PathBuf {
    let generation = pattern.generation().to_u64().map_or("far".into(), |generation| generation.to_string());
    let name = |copy: u32| {
        let suffix = if copy == 1 { String::new() } else { format!("-{copy}") };
        PathBuf::from(format!("generation-{generation}{suffix}.{extension}"))
    };
    (1..u32::MAX).map(name).find(|path| is_unused(path)).unwrap_or_default()
}
