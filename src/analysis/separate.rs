//! Splits a board into the parts that evolve independently, by watching it for some generations.
//!
//! Cells that touch, or share a child, are one part. Parts that merely share a dead neighbour stay apart,
//! like the blocks of a bi-block, unless one of them would give birth there without the other, like
//! each half of an aircraft carrier. That is how Catagolue tells an object from a pseudo-object.

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use crate::error::Result;
use crate::rule::{Cell, Rule};

/// The part of each live neighbour of a cell.
type Neighbours = SmallVec<[u32; 8]>;

/// Union-find over the numbers of the first generation's cells.
struct Parts(Vec<u32>);

impl Parts {
    fn find(&mut self, mut part: u32) -> u32 {
        while self.0[part as usize] != part {
            let grandparent = self.0[self.0[part as usize] as usize];
            self.0[part as usize] = grandparent;
            part = grandparent;
        }
        part
    }

    fn merge(&mut self, a: u32, b: u32) -> u32 {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b) as usize] = a.min(b);
        a.min(b)
    }

    /// The current numbers of some parts, in order.
    fn sorted(&mut self, parts: &[u32]) -> Neighbours {
        let mut sorted: Neighbours = parts.iter().map(|&part| self.find(part)).collect();
        sorted.sort_unstable();
        sorted
    }
}

/// The cells of each part after `generations`. `proceed` is asked before each, and may stop the work.
pub(super) fn separate(
    cells: impl Iterator<Item = Cell>,
    rule: Rule,
    generations: u64,
    proceed: impl Fn() -> Result<()>,
) -> Result<Vec<Vec<Cell>>> {
    let mut live: Vec<(Cell, u32)> = cells.zip(0..).collect();
    let mut parts = Parts((0..live.len() as u32).collect());
    // The neighbours of dead cells that stayed dead between several parts.
    let mut contacts = HashSet::new();
    let mut around: HashMap<Cell, (Option<u32>, Neighbours)> = HashMap::new();
    for _ in 0..generations {
        proceed()?;
        around.clear();
        for (cell, part) in live.drain(..) {
            around.entry(cell).or_default().0 = Some(part);
            for neighbour in rule.grid().neighbours(cell) {
                around.entry(neighbour).or_default().1.push(part);
            }
        }
        for (&cell, (own, neighbours)) in &around {
            let lives = rule.next_state(own.is_some(), neighbours.len() as u8);
            if lives || own.is_some() {
                let part = own.iter().chain(neighbours).copied().reduce(|a, b| parts.merge(a, b));
                live.extend(part.filter(|_| lives).map(|part| (cell, part)));
            }
        }
        for (own, neighbours) in around.values() {
            if own.is_none() && neighbours.iter().any(|&part| parts.find(part) != parts.find(neighbours[0])) {
                contacts.insert(parts.sorted(neighbours));
            }
        }
    }
    let mut contacts: Vec<Neighbours> = contacts.into_iter().collect();
    contacts.sort_unstable();
    merge_dependent(&mut parts, &contacts, rule);

    let mut placed: Vec<(u32, Cell)> =
        live.into_iter().map(|(cell, part)| (parts.find(part), cell)).collect();
    placed.sort_unstable();
    Ok(placed.chunk_by(|a, b| a.0 == b.0).map(|part| part.iter().map(|&(_, cell)| cell).collect()).collect())
}

/// Merges each part that would give birth on its own with a part that prevents it.
///
/// Where only one other part is there, the merge is forced. Those go first, as they may settle the rest.
fn merge_dependent(parts: &mut Parts, contacts: &[Neighbours], rule: Rule) {
    loop {
        let (mut forced, mut chosen) = (false, None);
        for contact in contacts {
            let sorted = parts.sorted(contact);
            let shares = || sorted.chunk_by(|a, b| a == b);
            let Some(fertile) = shares().find(|share| rule.next_state(false, share.len() as u8)) else {
                continue;
            };
            let Some(other) = shares().filter(|share| share[0] != fertile[0]).max_by_key(|share| share.len())
            else {
                continue;
            };
            if shares().count() == 2 {
                parts.merge(fertile[0], other[0]);
                forced = true;
            } else {
                chosen = chosen.or(Some((fertile[0], other[0])));
            }
        }
        match chosen {
            _ if forced => {}
            Some((a, b)) => drop(parts.merge(a, b)),
            None => return,
        }
    }
}
