//! Parses the values of options. `clap` prints an error from here after the name of the option.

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

/// Parses a number of generations, such as `1000`, `1e12` or `2^40`, up to the library's limit.
pub(crate) fn generations(text: &str) -> Parsed<Count> {
    let count = parse::<Count>(text)?;
    let bits = limits::GENERATION_BITS;
    if count > Count::power_of_two(bits) { Err(format!("the limit is 2^{bits}")) } else { Ok(count) }
}

/// Like [`generations`], but answers a negative number with the way to go back.
pub(crate) fn forward_generations(text: &str) -> Parsed<Count> {
    match text.trim().strip_prefix('-').filter(|back| generations(back).is_ok()) {
        Some(back) => Err(format!("it must not be negative; `transform --rewind {back}` goes back in time")),
        None => generations(text),
    }
}

/// Like [`generations`], but refuses 0.
pub(crate) fn interval(text: &str) -> Parsed<Count> {
    let count = generations(text)?;
    if count > 0 { Ok(count) } else { Err("it must be at least 1".into()) }
}

/// Parses a `u64` in any notation that [`generations`] takes.
pub(crate) fn number(text: &str) -> Parsed<u64> {
    parse::<Count>(text)?.to_u64().ok_or("it must be below 2^64".into())
}

/// Parses a width and a height such as `640x480`, or one number for a square.
pub(crate) fn size(text: &str) -> Parsed<(u32, u32)> {
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    let side = |side| u32::try_from(number(side).ok()?).ok().filter(|&side| side > 0);
    side(width).zip(side(height)).ok_or("expected a width and a height above 0, like 640x480".into())
}

/// Parses `dx,dy`.
pub(crate) fn offset(text: &str) -> Parsed<(Coord, Coord)> {
    let (dx, dy) = text.split_once(',').ok_or("expected dx,dy, like 20,-5")?;
    Ok((parse(dx)?, parse(dy)?))
}

/// Parses `x,y,width,height`.
pub(crate) fn region(text: &str) -> Parsed<Rect> {
    let [x, y, width, height] = text.split(',').collect::<Vec<_>>()[..] else {
        return Err("expected x,y,width,height, like -20,-20,64,48".into());
    };
    let side = |text| -> Parsed<Count> {
        let side = parse::<Count>(text)?;
        if side > 0 { Ok(side) } else { Err("a side must not be 0".into()) }
    };
    Ok(Rect::new(parse::<Coord>(x)?, parse::<Coord>(y)?, side(width)?, side(height)?))
}

/// Parses a number from 0 to 1.
pub(crate) fn fraction(text: &str) -> Parsed<f64> {
    match text.parse() {
        Ok(fraction) if (0.0..=1.0).contains(&fraction) => Ok(fraction),
        _ => Err("expected a number from 0 to 1".into()),
    }
}

/// Parses an amount of memory such as `48M`, `1.5G` or `512KiB`. Every unit is a power of 1024.
pub(crate) fn bytes(text: &str) -> Parsed<usize> {
    let upper = text.to_ascii_uppercase();
    let (number, unit) = upper.split_at(upper.find(char::is_alphabetic).unwrap_or(upper.len()));
    let power = ["", "K", "M", "G", "T"]
        .iter()
        .position(|prefix| matches!(unit.strip_prefix(prefix), Some("" | "B" | "IB")));
    match (number.trim().parse::<f64>(), power) {
        (Ok(amount), Some(power)) if amount > 0.0 => Ok((amount * 1024f64.powi(power as i32)) as usize),
        _ => Err("expected an amount like 48M or 2G".into()),
    }
}

/// Parses a time such as `0.2s`, `5m` or `1h 30m`, or a bare number of seconds.
pub(crate) fn duration(text: &str) -> Parsed<Duration> {
    let bare_seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    match bare_seconds.or_else(|| humantime::parse_duration(text).ok()) {
        Some(duration) if !duration.is_zero() => Ok(duration),
        _ => Err("expected a time above 0, like 0.2s, 5m or 1h".into()),
    }
}

/// Makes a parser for a fixed set of named choices, which `--help` and completions then list.
fn one_of<T: Copy + Send + Sync + 'static>(
    choices: Vec<(&'static str, T)>,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|&(name, _)| name)).try_map(move |given| {
        let chosen = choices.iter().find(|&&(name, _)| name == given);
        chosen.map(|&(_, value)| value).ok_or("not one of the choices")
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

/// Parses any name of a soup's symmetry that the library knows. `--help` and completions list only those of
/// [`Symmetry::ALL`].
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
