//! Prints a command's answer as labelled lines of text, as one JSON object, or as a row for `--each`.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use anyhow::{Context, Result};
use clap::Args;
use clap::builder::styling::{AnsiColor, Style};
use lifeplane::render::DensityMap;
use lifeplane::{Pattern, Rect};
use serde::Serialize;

use crate::dots::DotStyle;
use crate::numbers::{json_integer, json_rect, with_commas};
use crate::stream::Stream;

/// The width of the widest picture beside the text, in characters: half of an ordinary terminal's 80 columns.
const PICTURE_COLUMNS: u32 = 40;
/// The height of the tallest picture, in lines. It is judged to leave the command in sight on a terminal of
/// 24.
const PICTURE_ROWS: u32 = 16;
/// The spaces between the picture and the text.
const PICTURE_MARGIN: usize = 3;

#[derive(Args, Clone, Copy)]
pub(crate) struct ReportOptions {
    /// Print one JSON object instead of text
    #[arg(long)]
    pub(crate) json: bool,
}

/// Whether the terminal has colours, and the user has not asked for plain output through NO_COLOR.
pub(crate) fn wants_color() -> bool {
    let is_dumb = std::env::var_os("TERM").is_some_and(|terminal| terminal == "dumb");
    !is_dumb && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// A command's answer. It is built up in every form at once, and one is then printed.
#[derive(Default)]
pub(crate) struct CommandReport {
    /// The members of the JSON object, each after a comma.
    json: Vec<u8>,
    /// The columns of a row for `--each`, each after a tab.
    row: String,
    /// The text form, as a label and a value for each line.
    lines: Vec<(&'static str, String)>,
    /// The pattern to draw beside the text.
    pictured: Option<Pattern>,
    follows_another: bool,
    /// Whether the text form is left out, as it takes long to build and `--each` never prints it.
    skips_text: bool,
}

impl CommandReport {
    pub(crate) fn without_text() -> Self {
        Self { skips_text: true, ..Self::default() }
    }

    /// Starts a report with a board's generation, population, rule and bounds.
    pub(crate) fn of_board(
        generation: impl Display,
        population: impl Display,
        rule: impl Display,
        bounds: Option<Rect>,
    ) -> Self {
        let mut report = Self::default();
        report.number("generation", generation).number("population", population).text("rule", Some(rule));
        report.key("bounds", bounds.as_ref().map(json_rect));
        report.line("bounds", bounds.map_or("none".into(), |bounds| bounds.to_string()));
        report
    }

    /// Like [`Self::of_board`], with a picture of the pattern.
    pub(crate) fn of_pattern(pattern: &Pattern) -> Self {
        let mut report =
            Self::of_board(pattern.generation(), pattern.population(), pattern.rule(), pattern.bounds());
        report.picture(pattern);
        report
    }

    /// Adds a new key to the JSON only.
    pub(crate) fn key(&mut self, key: &'static str, value: impl Serialize) -> &mut Self {
        for part in [",\"", key, "\":"] {
            self.json.extend_from_slice(part.as_bytes());
        }
        serde_json::to_writer(&mut self.json, &value).expect("a report's values are plain data");
        self
    }

    /// Adds a column to the row only. It is always one word, so that `sort -k` can count the columns.
    pub(crate) fn column(&mut self, value: Option<impl Display>) -> &mut Self {
        let text = value.map_or(String::new(), |value| value.to_string());
        self.row.push('\t');
        self.row.push_str(&text.replace(' ', "-"));
        if text.is_empty() {
            self.row.push('-');
        }
        self
    }

    /// Adds a line to the text only.
    pub(crate) fn line(&mut self, label: &'static str, text: impl Display) -> &mut Self {
        if !self.skips_text {
            self.lines.push((label, text.to_string()));
        }
        self
    }

    /// Adds several lines to the text only, with the label on the first.
    pub(crate) fn lines(
        &mut self,
        label: &'static str,
        texts: impl IntoIterator<Item: Display>,
    ) -> &mut Self {
        let wanted = if self.skips_text { 0 } else { usize::MAX };
        for (i, text) in texts.into_iter().take(wanted).enumerate() {
            self.line(if i == 0 { label } else { "" }, text);
        }
        self
    }

    /// Adds a whole number to both the JSON and the text.
    pub(crate) fn number(&mut self, key: &'static str, value: impl Display) -> &mut Self {
        self.key(key, json_integer(&value)).line(key, with_commas(value))
    }

    /// Adds a string to both forms. A missing value is null in the JSON, and has no line in the text.
    pub(crate) fn text(&mut self, key: &'static str, value: Option<impl Display>) -> &mut Self {
        if let Some(value) = &value {
            self.line(key, value);
        }
        self.key(key, value.map(|value| value.to_string()))
    }

    /// Draws the pattern beside the text, if the pattern is small and the text goes to a terminal.
    pub(crate) fn picture(&mut self, pattern: &Pattern) -> &mut Self {
        self.pictured = Some(pattern.clone());
        self
    }

    /// Adds the keys and lines of `other`, and its picture if this report has none.
    pub(crate) fn append(&mut self, other: &CommandReport) -> &mut Self {
        self.json.extend_from_slice(&other.json);
        self.lines.extend_from_slice(&other.lines);
        self.pictured = self.pictured.take().or(other.pictured.clone());
        self
    }

    /// Starts the text with an empty line if it `follows_another` report.
    pub(crate) fn set_apart(&mut self, follows_another: bool) -> &mut Self {
        self.follows_another = follows_another;
        self
    }

    /// Prints the report to standard output, or to standard error if another output has taken standard
    /// output.
    pub(crate) fn print(&self, options: ReportOptions, stdout_is_taken: bool) -> Result<()> {
        let on_terminal = !stdout_is_taken && io::stdout().is_terminal();
        let text = if options.json {
            self.to_json()
        } else {
            let separator = if self.follows_another { "\n" } else { "" };
            format!("{separator}{}", self.to_text(on_terminal))
        };
        let (out, name) = if stdout_is_taken {
            (Stream::stderr(), "standard error")
        } else {
            (Stream::stdout(), "standard output")
        };
        out.and_then(|mut out| out.write_all(text.as_bytes())).context(name)
    }

    /// The JSON object, as one line.
    pub(crate) fn to_json(&self) -> String {
        let members = self.json.strip_prefix(b",").unwrap_or_default();
        ["{", str::from_utf8(members).unwrap_or_default(), "}\n"].concat()
    }

    /// The columns, each after a tab.
    pub(crate) fn row(&self) -> &str {
        &self.row
    }

    /// Lays the text out in three columns: the picture, the labels and the values.
    fn to_text(&self, on_terminal: bool) -> String {
        let picture = match &self.pictured {
            Some(pattern) if on_terminal => small_picture(pattern).unwrap_or_default(),
            _ => Vec::new(),
        };
        let indent = picture.first().map_or(0, |row| row.chars().count() + PICTURE_MARGIN);
        let label_width = self.lines.iter().map(|(label, _)| label.len()).max().unwrap_or(0);
        let has_color = on_terminal && wants_color();
        let cyan = if has_color { AnsiColor::Cyan.on_default() } else { Style::new() };
        let faint = if has_color { Style::new().dimmed() } else { Style::new() };

        let mut text = String::new();
        for i in 0..self.lines.len().max(picture.len()) {
            let cells = picture.get(i).map_or("", String::as_str);
            let (label, value) = self.lines.get(i).map_or(("", ""), |(label, value)| (label, value));
            // A style prints as the escape code that starts it, and with `#` as the code that ends it.
            let line = format!("{cyan}{cells:indent$}{cyan:#}{faint}{label:label_width$}{faint:#}  {value}");
            text.push_str(line.trim_end());
            text.push('\n');
        }
        text
    }
}

/// Draws `pattern` in the largest style that fits beside a report. Returns `None` if it is empty or too
/// large.
fn small_picture(pattern: &Pattern) -> Option<Vec<String>> {
    let bounds = pattern.bounds()?;
    let width = u32::try_from(bounds.width.to_u64()?).ok()?;
    let height = u32::try_from(bounds.height.to_u64()?).ok()?;
    let draw = |dots: DotStyle, scale: u32| {
        let (across, down) = dots.per_character();
        let columns = width.checked_mul(scale)?.div_ceil(across);
        let rows = height.checked_mul(scale)?.div_ceil(down);
        // Only a tiny pattern is magnified: at twice the size, it must still fit in half the room.
        if columns > PICTURE_COLUMNS / scale || rows > PICTURE_ROWS / scale {
            return None;
        }
        let map = DensityMap::new(pattern, &bounds.x, &bounds.y, 0, width, height).ok()?;
        Some(dots.draw(columns, rows, |x, y| map.get(x / scale, y / scale) > 0.0))
    };
    draw(DotStyle::HalfBlocks, 2)
        .or_else(|| draw(DotStyle::HalfBlocks, 1))
        .or_else(|| draw(DotStyle::Braille, 1))
}
