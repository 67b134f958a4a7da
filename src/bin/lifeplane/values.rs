//! Parsers for the values of options.

use std::ffi::OsStr;
use std::str::FromStr;
use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use lifeplane::format::Format;
use lifeplane::render::Theme;
use lifeplane::search::Symmetry;
use lifeplane::{Coord, Count, Edges, Engine, Rect, limits};

type Parsed<T> = Result<T, String>;

fn parse<T: FromStr<Err = lifeplane::Error>>(text: &str) -> Parsed<T> {
    text.trim().parse().map_err(|error: lifeplane::Error| error.to_string())
}

pub(crate) fn generations(text: &str) -> Parsed<Count> {
    let (count, bits) = (parse::<Count>(text)?, limits::GENERATION_BITS);
    if count > Count::power_of_two(bits) { Err(format!("the limit is 2^{bits}")) } else { Ok(count) }
}

pub(crate) fn interval(text: &str) -> Parsed<Count> {
    Some(generations(text)?).filter(|count| *count > 0).ok_or("it must be at least 1".into())
}

pub(crate) fn number(text: &str) -> Parsed<u64> {
    parse::<Count>(text)?.to_u64().ok_or("it must be below 2^64".into())
}

/// `640x480`, or one number for a square.
pub(crate) fn size(text: &str) -> Parsed<(u32, u32)> {
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    let side = |side| u32::try_from(number(side).ok()?).ok().filter(|&side| side > 0);
    side(width).zip(side(height)).ok_or("expected a width and a height above 0, like 640x480".into())
}

pub(crate) fn offset(text: &str) -> Parsed<(Coord, Coord)> {
    let (dx, dy) = text.split_once(',').ok_or("expected dx,dy, like 20,-5")?;
    Ok((parse(dx)?, parse(dy)?))
}

pub(crate) fn region(text: &str) -> Parsed<Rect> {
    match text.split(',').collect::<Vec<_>>()[..] {
        [x, y, width, height] => {
            let side = |side| {
                Some(parse::<Count>(side)?).filter(|side| *side > 0).ok_or("a side must not be 0".to_owned())
            };
            Ok(Rect::new(parse::<Coord>(x)?, parse::<Coord>(y)?, side(width)?, side(height)?))
        }
        _ => Err("expected x,y,width,height, like -20,-20,64,48".into()),
    }
}

pub(crate) fn share(text: &str) -> Parsed<f64> {
    text.parse()
        .ok()
        .filter(|share| (0.0..=1.0).contains(share))
        .ok_or("expected a number from 0 to 1".into())
}

/// `48M`, `1.5G`, `512KiB`: all in powers of 1024.
pub(crate) fn bytes(text: &str) -> Parsed<usize> {
    let upper = text.to_ascii_uppercase();
    let (number, unit) = upper.split_at(upper.find(char::is_alphabetic).unwrap_or(upper.len()));
    let power = ["", "K", "M", "G", "T"]
        .iter()
        .position(|prefix| matches!(unit.strip_prefix(prefix), Some("" | "B" | "IB")));
    let amount = number.trim().parse::<f64>().ok().filter(|&amount| amount > 0.0);
    let bytes = amount.zip(power).map(|(amount, power)| (amount * 1024f64.powi(power as i32)) as usize);
    bytes.ok_or("expected an amount like 48M or 2G".into())
}

/// `0.2s`, `5m`, `1h 30m`, or a bare number of seconds.
pub(crate) fn duration(text: &str) -> Parsed<Duration> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let duration =
        seconds.or_else(|| humantime::parse_duration(text).ok()).filter(|duration| !duration.is_zero());
    duration.ok_or("expected a time above 0, like 0.2s, 5m or 1h".into())
}

/// A parser that lists its names in `--help` and in completions.
fn one_of<T: Copy + Send + Sync + 'static>(
    choices: Vec<(&'static str, T)>,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|choice| choice.0)).try_map(move |name| {
        choices.iter().find(|choice| choice.0 == name).map(|choice| choice.1).ok_or("not one of the choices")
    })
}

pub(crate) fn engine() -> impl TypedValueParser<Value = Engine> {
    one_of(Engine::ALL.iter().map(|&engine| (engine.name(), engine)).collect())
}

pub(crate) fn format() -> impl TypedValueParser<Value = Format> {
    one_of(Format::ALL.iter().map(|&format| (format.name(), format)).collect())
}

pub(crate) fn edges() -> impl TypedValueParser<Value = Edges> {
    let choice = |edges: &Edges| PossibleValue::new(edges.names()[0]).aliases(&edges.names()[1..]);
    PossibleValuesParser::new(Edges::ALL.iter().map(choice)).try_map(|name| name.parse::<Edges>())
}

pub(crate) fn theme() -> impl TypedValueParser<Value = Theme> {
    one_of(vec![("light", Theme::Light), ("dark", Theme::Dark)])
}

/// Takes every name that the library does, and lists the plain ones in `--help` and in completions.
#[derive(Clone)]
pub(crate) struct SymmetryParser;

impl TypedValueParser for SymmetryParser {
    type Value = Symmetry;

    fn parse_ref(
        &self,
        command: &clap::Command,
        option: Option<&clap::Arg>,
        name: &OsStr,
    ) -> Result<Symmetry, clap::Error> {
        parse::<Symmetry>.parse_ref(command, option, name)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue>>> {
        Some(Box::new(Symmetry::ALL.iter().map(|symmetry| PossibleValue::new(symmetry.name()))))
    }
}
