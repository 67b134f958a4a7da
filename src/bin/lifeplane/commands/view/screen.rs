//! The terminal: taken over, drawn on, and given back on every exit.

use std::io::{self, Write};

use crossterm::style::{Attribute, Color, Print, SetAttribute, SetForegroundColor};
use crossterm::{cursor, execute, queue, terminal};

use crate::report::wants_color;

pub(super) struct Screen {
    /// The size and lines on the terminal, so that only changed lines are sent.
    shown: ((u16, u16), Vec<String>),
}

fn restore() {
    if terminal::is_raw_mode_enabled().unwrap_or(true) {
        let _ =
            execute!(io::stdout(), terminal::EnableLineWrap, cursor::Show, terminal::LeaveAlternateScreen);
        let _ = terminal::disable_raw_mode();
    }
}

impl Screen {
    pub(super) fn open() -> io::Result<Self> {
        // The hook runs before a panic's message is printed, and for the worker's thread too.
        let report_panic = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            restore();
            report_panic(panic);
            std::process::exit(101);
        }));
        terminal::enable_raw_mode()?;
        let screen = Self { shown: ((0, 0), Vec::new()) };
        execute!(io::stdout(), terminal::EnterAlternateScreen, cursor::Hide, terminal::DisableLineWrap)?;
        Ok(screen)
    }

    /// Columns and rows. A terminal that does not know its size is taken for an ordinary one.
    pub(super) fn size(&self) -> io::Result<(u16, u16)> {
        terminal::size().map(|size| if size.0 == 0 || size.1 == 0 { (80, 24) } else { size })
    }

    /// Draws the cells, then the status line, then the keys.
    pub(super) fn draw(&mut self, lines: &[String]) -> io::Result<()> {
        let (size, mut out) = (self.size()?, Vec::new());
        if size != self.shown.0 || lines.len() != self.shown.1.len() {
            self.shown = (size, Vec::new());
            queue!(out, terminal::Clear(terminal::ClearType::All))?;
        }
        for (row, line) in lines.iter().enumerate().filter(|&(row, line)| self.shown.1.get(row) != Some(line))
        {
            queue!(out, cursor::MoveTo(0, row as u16))?;
            match lines.len() - row {
                2 => queue!(out, SetAttribute(Attribute::Reverse))?,
                3.. if wants_color() => queue!(out, SetForegroundColor(Color::Cyan))?,
                _ => {}
            }
            queue!(out, Print(line), SetAttribute(Attribute::Reset))?;
        }
        self.shown.1 = lines.to_vec();
        io::stdout().write_all(&out).and_then(|()| io::stdout().flush())
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
    }
}
