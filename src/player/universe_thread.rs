//! Runs the player's universe on a thread of its own.
//!
//! The player sends requests, which are numbered from 1. The thread handles them in order and answers each
//! with exactly one *final* frame, even if the request was cancelled. A slow request also sends *interim*
//! frames before that. By counting final frames, the player knows which request any frame belongs to.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::count::Count;
use crate::engine::Engine;
use crate::error::{Error, ErrorKind, Result};
use crate::pattern::Pattern;
use crate::system::{CancelToken, DEEP_STACK_BYTES};
use crate::universe::{Options, Universe};

/// How often a slow step sends an interim frame. It is a judgement: each frame copies the board, and fewer
/// would make a front end look stuck.
const INTERIM_INTERVAL: Duration = Duration::from_millis(300);
/// The thread waits while this many frames have not been taken. So a slow step uses neither time nor memory
/// once its front end has gone. The number is a judgement.
const MAX_WAITING_FRAMES: usize = 4;

/// A board that the universe has reached.
pub(super) struct Frame {
    pub(super) pattern: Pattern,
    pub(super) engine: Engine,
    /// Why the universe cannot go on, if it cannot.
    pub(super) failure: Option<Error>,
    /// Whether this frame ends a request. An interim frame does not.
    pub(super) is_final: bool,
}

impl Frame {
    fn of(life: &Universe, is_final: bool) -> Self {
        Self { pattern: life.to_pattern(), engine: life.engine(), failure: None, is_final }
    }
}

struct Request {
    /// A board that replaces the present one before the step.
    start: Option<Pattern>,
    generations: Count,
}

/// The player's handle to the thread.
pub(super) struct UniverseThread {
    requests: Sender<Request>,
    frames: Receiver<Frame>,
    cancel: CancelToken,
    /// Requests up to this number are halted.
    halted_through: Arc<AtomicU64>,
    /// How many requests have been sent.
    sent: u64,
    /// How many final frames have been received.
    answered: u64,
    /// Requests up to this number were for a board that has been replaced, so their frames are discarded.
    outdated_through: u64,
}

impl UniverseThread {
    pub(super) fn start(pattern: Pattern, options: Options) -> Result<Self> {
        let (requests, inbox) = mpsc::channel();
        let (outbox, frames) = mpsc::sync_channel(MAX_WAITING_FRAMES);
        let cancel = CancelToken::new();
        let halted_through = Arc::new(AtomicU64::new(0));
        let shown_at = Arc::new(Mutex::new(Instant::now()));

        let on_progress = interim_sender(outbox.clone(), shown_at.clone());
        let options = options.cancel_token(cancel.clone()).on_progress(on_progress);
        let mut handler = RequestHandler {
            life: Universe::with_options(pattern, options.clone())?,
            options,
            cancel: cancel.clone(),
            halted_through: halted_through.clone(),
            shown_at,
        };
        std::thread::Builder::new().stack_size(DEEP_STACK_BYTES).spawn(move || {
            for (number, request) in (1..).zip(inbox) {
                if outbox.send(handler.answer(number, request)).is_err() {
                    break;
                }
            }
        })?;
        Ok(Self { requests, frames, cancel, halted_through, sent: 0, answered: 0, outdated_through: 0 })
    }

    pub(super) fn advance(&mut self, generations: Count) {
        self.send(Request { start: None, generations });
    }

    /// Abandons the board and every request so far, and advances `start` instead.
    pub(super) fn restart(&mut self, start: Pattern, generations: Count) {
        self.halt();
        self.outdated_through = self.sent;
        self.send(Request { start: Some(start), generations });
    }

    fn send(&mut self, request: Request) {
        if self.requests.send(request).is_ok() {
            self.sent += 1;
        }
    }

    /// Ends the step in progress at the generation that it has reached, and skips the steps that are queued.
    pub(super) fn halt(&self) {
        self.halted_through.store(self.sent, Ordering::SeqCst);
        self.cancel.cancel();
    }

    pub(super) fn is_idle(&self) -> bool {
        self.answered == self.sent
    }

    /// Returns the next frame that has arrived for the present board, without waiting.
    pub(super) fn next_frame(&mut self) -> Option<Frame> {
        for frame in self.frames.try_iter() {
            let request = self.answered + 1;
            if frame.is_final {
                self.answered = request;
            }
            if request > self.outdated_through {
                return Some(frame);
            }
        }
        None
    }
}

impl Drop for UniverseThread {
    /// The thread is not waited for: it ends when it finds that its frame cannot be sent.
    fn drop(&mut self) {
        self.halt();
    }
}

/// Makes the progress callback, which sends a frame when [`INTERIM_INTERVAL`] has passed since `shown_at`.
fn interim_sender(outbox: SyncSender<Frame>, shown_at: Arc<Mutex<Instant>>) -> impl Fn(&Universe) {
    move |life| {
        if let Ok(mut shown_at) = shown_at.lock()
            && shown_at.elapsed() >= INTERIM_INTERVAL
        {
            let _ = outbox.send(Frame::of(life, false));
            *shown_at = Instant::now();
        }
    }
}

/// The state that lives on the thread.
struct RequestHandler {
    life: Universe,
    options: Options,
    cancel: CancelToken,
    halted_through: Arc<AtomicU64>,
    /// When the present request began, or last sent an interim frame.
    shown_at: Arc<Mutex<Instant>>,
}

impl RequestHandler {
    /// Carries out a request, and returns its final frame.
    fn answer(&mut self, number: u64, request: Request) -> Frame {
        // This may undo a halt that was meant for this request, which `halted_through` then catches.
        self.cancel.reset();
        if let Ok(mut shown_at) = self.shown_at.lock() {
            *shown_at = Instant::now();
        }
        let failure = self.run(number, request).err().filter(|error| error.kind() != ErrorKind::Cancelled);
        Frame { failure, ..Frame::of(&self.life, true) }
    }

    fn run(&mut self, number: u64, request: Request) -> Result<()> {
        // Even a halted request replaces the board, because later requests go on from it.
        if let Some(start) = request.start {
            self.life = Universe::with_options(start, self.options.clone())?;
        }
        if number <= self.halted_through.load(Ordering::SeqCst) {
            return Ok(());
        }
        self.life.advance(&request.generations)
    }
}
