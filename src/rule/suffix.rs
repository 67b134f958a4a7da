//! A grid as the suffix of a rule: `:T20,12`, `:T20+3,12`, `:K20*,12`, `:S30`.

use std::fmt;
use std::str::FromStr;

use super::fault::Fault;
use super::grid::{Grid, Topology};
use crate::error::{Error, Result, quoted};

/// One side's length, and what follows it. The marks are kept as text, for a fault to point at.
#[derive(Clone, Copy)]
struct Side<'a> {
    digits: &'a str,
    length: u64,
    star: Option<&'a str>,
    shift: Option<(&'a str, i64)>,
}

impl<'a> Side<'a> {
    fn parse(text: &'a str) -> Result<Self, Fault<'a>> {
        let (digits, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
        if digits.is_empty() {
            return Err(Fault::at_start_of(rest, "should be the length of a side"));
        }
        let (star, rest) = rest.strip_prefix('*').map_or((None, rest), |after| (Some(&rest[..1]), after));
        let shift = match rest.parse() {
            _ if rest.is_empty() => None,
            Ok(shift) if rest.starts_with(['+', '-']) => Some((rest, shift)),
            _ => return Err(Fault::at(rest, "is not a shift such as +3")),
        };
        Ok(Self { digits, length: digits.parse().unwrap_or(u64::MAX), star, shift })
    }

    /// The shift, reduced by the length.
    fn shift(&self) -> i32 {
        self.shift.map_or(0, |(_, shift)| (i128::from(shift) % i128::from(self.length.max(1))) as i32)
    }
}

/// Parses what follows the colon.
impl FromStr for Grid {
    type Err = Error;

    fn from_str(text: &str) -> Result<Grid> {
        if text.is_empty() {
            return Ok(Grid::PLANE);
        }
        let (topology, [width, height]) = parse_parts(text).map_err(|fault| {
            Error::invalid(format!(
                "the rule's grid {} is not like T20,12: {}",
                quoted(text),
                fault.describe(text)
            ))
        })?;
        Grid::with_topology(topology, width, height)
    }
}

fn parse_parts(text: &str) -> Result<(Topology, [u64; 2]), Fault<'_>> {
    let Some(sides) = text.strip_prefix(|c: char| "PTKCS".contains(c.to_ascii_uppercase())) else {
        return Err(Fault::at_start_of(text, "is not P, T, K, C or S"));
    };
    // Golly takes a letter without a size for no grid at all.
    if sides.is_empty() {
        return Ok((Topology::Plane, [0; 2]));
    }
    let (first, second) =
        sides.split_once(',').map_or((sides, None), |(first, second)| (first, Some(second)));
    let width = Side::parse(first)?;
    let height = second.map_or(Ok(Side { star: None, shift: None, ..width }), Side::parse)?;
    let (letter, sides) = (text.as_bytes()[0].to_ascii_uppercase(), [width, height]);

    let refuse = |culprit: Option<_>, why| culprit.map_or(Ok(()), |culprit| Err(Fault::at(culprit, why)));
    let [stars, shifts] = [sides.map(|side| side.star), sides.map(|side| side.shift.map(|(text, _)| text))];
    let infinite = sides.iter().find(|side| side.length == 0).map(|side| side.digits);
    let shift = shifts[0].or(shifts[1]);
    refuse(stars[0].or(stars[1]).filter(|_| letter != b'K'), "belongs only in a Klein bottle")?;
    refuse(stars[0].and(stars[1]), "is a second twist, which makes a cross-surface, C")?;
    refuse(shift.filter(|_| !b"TK".contains(&letter)), "is a shift, which only T and K take")?;
    refuse(shifts[0].and(shifts[1]), "is a second shift")?;
    refuse(infinite.and(shift), "is a shift, which needs two finite sides")?;
    refuse(infinite.filter(|_| !b"PT".contains(&letter)), "is an infinite side, which only P and T take")?;

    let topology = match letter {
        b'P' => Topology::Bounded,
        b'T' => Topology::Torus { shift: sides.map(|side| side.shift()) },
        b'K' => {
            let mirrored = usize::from(width.star.is_none());
            refuse(shifts[1 - mirrored], "is a shift on the side without the twist")?;
            let side = sides[mirrored];
            Topology::KleinBottle { mirrored, is_shifted: side.shift() != 0 && side.length % 2 == 0 }
        }
        b'C' => Topology::CrossSurface,
        _ => {
            refuse(
                second.filter(|_| width.length != height.length),
                "is a second size, but a sphere has one",
            )?;
            Topology::Sphere
        }
    };
    Ok((topology, sides.map(|side| side.length)))
}

/// The rule's suffix, with its colon.
impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (width, height) = self.size();
        let mut marks = [String::new(), String::new()];
        let letter = match self.topology() {
            Topology::Plane => return Ok(()),
            Topology::Sphere => return write!(f, ":S{width}"),
            Topology::Bounded => 'P',
            Topology::CrossSurface => 'C',
            Topology::Torus { shift } => {
                marks = shift.map(|shift| if shift == 0 { String::new() } else { format!("{shift:+}") });
                'T'
            }
            Topology::KleinBottle { mirrored, is_shifted } => {
                marks[mirrored] = if is_shifted { "*+1" } else { "*" }.to_owned();
                'K'
            }
        };
        write!(f, ":{letter}{width}{},{height}{}", marks[0], marks[1])
    }
}
