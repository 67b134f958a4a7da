//! Says which object keeps a board from being rewound.

use super::RegionObjects;
use crate::count::Count;
use crate::error::Error;
use crate::geometry::Point;
use crate::objects::cell_list::extent;
use crate::objects::hull::{ALL_AXES, TimeInterval};
use crate::objects::orbit::Object;
use crate::objects::parts::BoardPart;
use crate::pattern::Pattern;
use crate::rule::Cell;

/// The most damaged ships whose paths are traced. It is a judgement: each is tested against every object.
const MAX_TRACED_SHIPS: usize = 256;

/// The error for the largest of the parts that are no objects. Each comes with the point from which its
/// positions count.
pub(super) fn not_an_object<'a>(parts: impl Iterator<Item = (&'a BoardPart, &'a Point)>) -> Error {
    let largest = parts.filter(|(part, _)| part.object.is_none()).max_by_key(|(part, _)| part.cells.len());
    let at = largest.map(|(part, origin)| place(&part.cells, origin)).unwrap_or_default();
    let why = "they are not a still life, an oscillator or a spaceship";
    Error::invalid(format!("the cells at {at} cannot be rewound: {why}"))
}

/// The error for objects that were taken back by `generations`, and then left the board wrong in the cells of
/// `changes`.
///
/// Debris may have hit other ships too, so it looks for a damaged one whose own path leads back to an object.
pub(super) fn not_left_alone(regions: &[RegionObjects], changes: &Pattern, generations: &Count) -> Error {
    let refusal =
        |what: &str, why: &str| Error::invalid(format!("{what} cannot be rewound by {generations}: {why}"));
    let cells = |object: &Object| Vec::from_iter(object.cells_at(0, changes.rule().grid()));
    let mut first_damaged = None;
    for RegionObjects { origin, objects } in regions {
        let changes = changes.shifted_by(&(&Point::default() - origin));
        let name = |object: &Object| format!("{} at {}", object.orbit.label(), place(&cells(object), origin));
        let is_damaged_ship = |object: &&Object| {
            object.motion().is_moving() && cells(object).iter().any(|&(x, y)| changes.get(x, y))
        };
        for ship in objects.iter().filter(is_damaged_ship).take(MAX_TRACED_SHIPS) {
            if let Some(other) = first_met(ship, objects, generations) {
                return refusal(&name(ship), &format!("its path leads back into {}", name(other)));
            }
            first_damaged.get_or_insert_with(|| name(ship));
        }
    }
    let what =
        first_damaged.unwrap_or_else(|| format!("the cells in {}", changes.bounds().unwrap_or_default()));
    refusal(&what, "an edge or another object is in the way")
}

/// The object of another velocity whose hull `ship` came within reach of first, in the last `generations`.
fn first_met<'a>(ship: &Object, objects: &'a [Object], generations: &Count) -> Option<&'a Object> {
    let past =
        TimeInterval { first: i64::try_from(generations.clone()).map_or(i64::MIN, |span| -span), last: 0 };
    let hull = ship.hull();
    let others = objects.iter().filter(|other| other.motion().velocity() != ship.motion().velocity());
    let meetings = others.filter_map(|other| {
        let times =
            past.while_within_reach((&hull, ship.motion()), (&other.hull(), other.motion()), &ALL_AXES)?;
        Some((times.first, other))
    });
    meetings.min_by_key(|&(time, _)| time).map(|(_, other)| other)
}

/// The top-left corner of the bounding box of some cells.
fn place(cells: &[Cell], origin: &Point) -> String {
    let [(left, _), (top, _)] = extent(cells);
    format!("({}, {})", &origin.x + left, &origin.y + top)
}
