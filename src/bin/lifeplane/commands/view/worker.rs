//! The thread that owns the universe.

use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use anyhow::Result;
use lifeplane::{CancelToken, Count, Engine, ErrorKind, Options, Pattern, Universe};

/// A step that takes longer than this also shows the generations on its way.
const INTERIM_TIME: Duration = Duration::from_millis(300);

pub(super) struct Frame {
    pub(super) pattern: Pattern,
    pub(super) engine: Engine,
    /// Why the universe cannot go on.
    pub(super) failure: Option<String>,
    /// It answers a request, and is not from the middle of one.
    pub(super) is_answer: bool,
}

impl Frame {
    fn of(life: &Universe, is_answer: bool) -> Self {
        Self { pattern: life.to_pattern(), engine: life.engine(), failure: None, is_answer }
    }
}

pub(super) struct Worker {
    requests: Sender<Count>,
    frames: Receiver<Frame>,
    cancel: CancelToken,
    unanswered: usize,
}

impl Worker {
    pub(super) fn start(pattern: Pattern, options: Options) -> Result<Self> {
        let ((requests, inbox), (outbox, frames)) = (mpsc::channel::<Count>(), mpsc::channel());
        let (cancel, interim, shown_at) =
            (CancelToken::new(), outbox.clone(), std::sync::Arc::new(Mutex::new(Instant::now())));
        let last_shown = shown_at.clone();
        let options = options.cancel_token(cancel.clone()).on_progress(move |life| {
            if let Some(mut shown_at) = last_shown.lock().ok().filter(|at| at.elapsed() >= INTERIM_TIME) {
                let _ = interim.send(Frame::of(life, false));
                *shown_at = Instant::now();
            }
        });
        let (mut life, token) = (Universe::with_options(pattern, options)?, cancel.clone());
        std::thread::Builder::new().stack_size(8 << 20).spawn(move || {
            for generations in inbox {
                token.reset();
                if let Ok(mut shown_at) = shown_at.lock() {
                    *shown_at = Instant::now();
                }
                let failure =
                    life.advance(generations).err().filter(|error| error.kind() != ErrorKind::Cancelled);
                let _ = outbox.send(Frame {
                    failure: failure.map(|error| error.to_string()),
                    ..Frame::of(&life, true)
                });
            }
        })?;
        Ok(Self { requests, frames, cancel, unanswered: 0 })
    }

    pub(super) fn advance(&mut self, generations: Count) {
        self.unanswered += usize::from(self.requests.send(generations).is_ok());
    }

    /// Ends the step in progress where it is.
    pub(super) fn halt(&self) {
        self.cancel.cancel();
    }

    pub(super) fn is_idle(&self) -> bool {
        self.unanswered == 0
    }

    pub(super) fn next_frame(&mut self) -> Option<Frame> {
        self.frames.try_recv().ok().inspect(|frame| self.unanswered -= usize::from(frame.is_answer))
    }
}
