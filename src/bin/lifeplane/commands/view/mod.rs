//! The terminal viewer. The universe runs on a thread of its own, so keys answer at once.

mod screen;
mod state;
mod worker;

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use clap::{Args, ValueHint};
use crossterm::event::{self, Event, KeyEventKind};
use lifeplane::format::OutputFile;
use lifeplane::{Count, ErrorKind, Pattern};

use crate::dots::Dots;
use crate::input::Input;
use crate::output::label;
use crate::supervisor::{self, EngineOptions};
use crate::{Status, values};
use screen::Screen;
use state::{Action, State};
use worker::Worker;

/// How long to wait for a key before looking at the worker again.
const POLL_TIME: Duration = Duration::from_millis(8);

/// Play a pattern in the terminal
///
/// Keys: space plays and pauses, n steps, + and - change the speed, the arrows or hjkl pan, i and o zoom,
/// f fits, c follows, b switches to braille, s saves, and q quits.
#[derive(Args)]
#[command(after_help = "Examples:
  lifeplane view gosper-gun
  lifeplane view acorn --paused --braille
  lifeplane soup --size 64x64 --seed 3 --edges wrap | lifeplane view -")]
pub(crate) struct View {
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

    /// The file that s saves to [default: a new generation-N.rle]
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    output: Option<PathBuf>,

    #[command(flatten)]
    engine: EngineOptions,
}

impl View {
    pub(crate) fn run(&self) -> Result<Status> {
        if !io::stdout().is_terminal() {
            bail!("view needs a terminal; `lifeplane render` draws to a file");
        }
        self.output.as_ref().map(OutputFile::prepare).transpose()?;
        let pattern = self.input.load()?;
        let mut worker = Worker::start(pattern.clone(), self.engine.options())?;
        supervisor::catch_signals()?;
        let mut screen = Screen::open()?;
        let dots = if self.braille { Dots::Braille } else { Dots::HalfBlocks };
        let mut state = State::new(pattern, screen.size()?, dots, !self.paused);
        if let Some(generations) = &self.generations {
            state.fit_next_frame();
            worker.advance(generations.clone());
        }
        let mut saving = None;
        let status = self.play(&mut state, &mut worker, &mut screen, &mut saving);
        drop(screen);
        // A save that is under way is finished, but a step is not waited for.
        if let Some(Ok(message)) = saving.map(JoinHandle::join) {
            crate::tell(message);
        }
        status
    }

    fn play(
        &self,
        state: &mut State,
        worker: &mut Worker,
        screen: &mut Screen,
        saving: &mut Option<JoinHandle<String>>,
    ) -> Result<Status> {
        let (mut asked_at, mut is_stale) = (Instant::now(), true);
        while !supervisor::is_interrupted() {
            while let Some(frame) = worker.next_frame() {
                state.show(frame);
                is_stale = true;
            }
            if let Some(Ok(message)) = saving.take_if(|save| save.is_finished()).map(JoinHandle::join) {
                state.message = Some(message);
                is_stale = true;
            }
            if state.is_playing && worker.is_idle() && asked_at.elapsed() >= state.frame_time() {
                asked_at = Instant::now();
                worker.advance(state.step());
            }
            if std::mem::take(&mut is_stale) {
                screen.draw(&state.lines())?;
            }
            let mut patience = POLL_TIME;
            while event::poll(std::mem::take(&mut patience))? {
                is_stale = true;
                match event::read()? {
                    Event::Resize(columns, rows) => state.resize((columns, rows)),
                    Event::Key(key) if key.kind != KeyEventKind::Release => match state.press(key) {
                        Action::None => {}
                        Action::Halt => worker.halt(),
                        Action::Step(generations) => worker.advance(generations),
                        Action::Save if saving.is_some() => {}
                        Action::Save => {
                            let (pattern, path) = (state.pattern().clone(), self.output.clone());
                            *saving = Some(std::thread::spawn(move || save(&pattern, path)));
                        }
                        Action::Quit => return Ok(Status::Done),
                        Action::Interrupt => return Ok(Status::Interrupted),
                    },
                    _ => {}
                }
            }
        }
        Ok(Status::Interrupted)
    }
}

/// Returns what to tell the user. A name that is made up here never replaces a file.
fn save(pattern: &Pattern, chosen: Option<PathBuf>) -> String {
    let generation = pattern.generation().to_u64().map_or("far".into(), |generation| generation.to_string());
    let unused = |ending: &str| {
        let copy = |n: u32| if n == 1 { String::new() } else { format!("-{n}") };
        let mut names =
            (1..u32::MAX).map(|n| PathBuf::from(format!("generation-{generation}{}.{ending}", copy(n))));
        names.find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
    };
    let save_as = |path: PathBuf| pattern.save(&path).map(|()| path);
    let saved = match chosen {
        Some(path) => save_as(path),
        None => save_as(unused("rle")).or_else(|error| {
            if error.kind() == ErrorKind::TooLarge { save_as(unused("mc")) } else { Err(error) }
        }),
    };
    saved.map_or_else(|error| error.to_string(), |path| format!("saved {}", label(&path)))
}
