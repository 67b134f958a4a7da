//! The packed cells of a dense board: loading, stepping and reading them.

use super::part::Part;
use super::shape::{Layout, Place, Shape};
use crate::count::Count;
use crate::engine::{Board, Setup};
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::kernel::{Kernel, Lanes};
use crate::pattern::tree::{Builder, Tree};
use crate::rule::Cell;
use crate::system::Workers;

/// Cell updates in one stride: a few milliseconds' work.
const STRIDE_UPDATES: f64 = (1u64 << 31) as f64;

pub(crate) struct Packed {
    layout: Layout,
    parts: Vec<Part>,
    /// Each part's outbox from the pass before.
    mail: Vec<Vec<u64>>,
    kernel: Kernel,
}

impl Packed {
    /// `shape` must hold every cell of `tree`.
    pub(crate) fn new(tree: &Tree, shape: Shape, setup: &Setup) -> Result<Self> {
        setup.require_memory(shape.bytes())?;
        let layout = Layout::new(shape, setup.workers);
        let parts = Part::all(&layout)?;
        let mut packed =
            Self { layout, mail: vec![Vec::new(); parts.len()], parts, kernel: setup.kernel.clone() };
        packed.load(tree)?;
        Ok(packed)
    }

    /// Writes the cells as plain words, then deals each row out to its strips.
    fn load(&mut self, tree: &Tree) -> Result<()> {
        let Layout { shape, columns, rows, .. } = self.layout;
        for strip in tree.strips(&Point::new(shape.corner.0, shape.corner.1))? {
            for (x, y, bits) in strip.into_words() {
                let Place { slab, row, lane } = self.layout.place_of(y as usize);
                // A leaf may begin left of the board, but its cells do not.
                let (x, bits) = (x.max(0) as usize, u128::from(bits) >> (-x).max(0));
                let (words, bits) = (&mut self.parts[slab].row_mut(row)[x / 64..], bits << (x % 64));
                words[0].0[lane] |= bits as u64;
                words[1].0[lane] |= (bits >> 64) as u64;
            }
        }
        let mut plain = vec![Lanes::default(); columns.stride()];
        for part in &mut self.parts {
            for row in 0..rows as isize {
                if !is_blank(part.row(row)) {
                    plain.copy_from_slice(part.row(row));
                    columns.deal(&self.kernel, &plain, part.row_mut(row));
                }
            }
        }
        Ok(())
    }

    pub(crate) fn shape(&self) -> Shape {
        self.layout.shape
    }

    pub(crate) fn workers(&self) -> Workers {
        self.layout.workers
    }

    /// Advances by a few milliseconds' worth of generations, up to `most`, and returns how many.
    pub(crate) fn stride(&mut self, most: u64) -> u64 {
        let Layout { shape, halo, .. } = self.layout;
        let passes = (STRIDE_UPDATES / (8.0 * shape.bytes() * halo as f64)).ceil() as u64;
        let generations = most.min(passes * halo as u64);
        self.parts.iter_mut().for_each(Part::send);
        for done in (0..generations).step_by(halo) {
            for (part, mail) in self.parts.iter_mut().zip(&mut self.mail) {
                std::mem::swap(&mut part.outbox, mail);
            }
            let depth = (generations - done).min(halo as u64) as usize;
            Workers::for_each(&mut self.parts, &|part| part.pass(&self.kernel, &self.mail, depth));
        }
        generations
    }

    /// Each row of vectors, with the y of every lane that is on the board.
    fn rows(&self) -> impl Iterator<Item = (&[Lanes], impl Iterator<Item = (usize, usize)>)> {
        let layout = &self.layout;
        self.parts.iter().enumerate().flat_map(move |(slab, part)| {
            (0..layout.rows as isize).map(move |row| {
                let places = (0..8).map(move |lane| Place { slab, row, lane });
                let on_board = places.filter(|&place| layout.is_on_board(place));
                (part.row(row), on_board.map(|place| (place.lane, layout.y_of(place) as usize)))
            })
        })
    }

    /// Equal for equal boards, and hardly ever otherwise.
    pub(crate) fn fingerprint(&self) -> u64 {
        let mut hash = 0u64;
        for (row, lanes) in self.rows() {
            let mut mixed = [0u64; 8];
            for vector in row {
                for (mixed, word) in mixed.iter_mut().zip(vector.0) {
                    *mixed = (*mixed ^ *mixed >> 7).wrapping_add(*mixed << 9) ^ word;
                }
            }
            for (lane, _) in lanes {
                hash = (hash.rotate_left(29) ^ mixed[lane]).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            }
        }
        hash
    }

    /// The row, the index in it and the bit of a cell on the board.
    fn locate(&self, (x, y): Cell) -> Option<(Place, usize, usize)> {
        let Shape { corner, width, height, .. } = self.layout.shape;
        let along = |position: i64, first, side| {
            usize::try_from(position.checked_sub(first)?).ok().filter(|&v| v < side)
        };
        let (index, bit) = self.layout.columns.place(along(x, corner.0, width)?);
        Some((self.layout.place_of(along(y, corner.1, height)?), index, bit))
    }
}

fn is_blank(row: &[Lanes]) -> bool {
    row.iter().all(|vector| vector.0.iter().fold(0, |any, word| any | word) == 0)
}

impl Board for Packed {
    fn tree(&self) -> Tree {
        let Layout { shape, columns, .. } = self.layout;
        let mut plain = vec![Lanes::default(); columns.stride()];
        let mut builder = Builder::default();
        for (row, lanes) in self.rows().filter(|(row, _)| !is_blank(row)) {
            columns.collect(&self.kernel, row, &mut plain);
            for (lane, y) in lanes {
                for (i, vector) in plain.iter().enumerate() {
                    builder.word(64 * i as i64, y as i64, vector.0[lane]);
                }
            }
        }
        builder.finish().shifted(&Point::new(shape.corner.0, shape.corner.1))
    }

    fn live_cells(&self) -> Count {
        let mut total = 0;
        for (row, lanes) in self.rows() {
            let populations = self.layout.columns.populations(&self.kernel, row);
            total += lanes.map(|(lane, _)| populations[lane]).sum::<u64>();
        }
        total.into()
    }

    fn bounding_box(&self) -> Option<Rect> {
        let Layout { shape, columns, .. } = self.layout;
        let mut occupied = vec![0; columns.stride() - 2];
        let (mut top, mut bottom) = (usize::MAX, 0);
        for (row, lanes) in self.rows().filter(|(row, _)| !is_blank(row)) {
            for (lane, y) in lanes {
                let mut any = 0;
                for (occupied, vector) in occupied.iter_mut().zip(&row[1..]) {
                    *occupied |= vector.0[lane];
                    any |= vector.0[lane];
                }
                if any != 0 {
                    (top, bottom) = (top.min(y), bottom.max(y));
                }
            }
        }
        let (left, right) = columns.extent(&occupied)?;
        let inside = Rect::between(Point::new(left, top), Point::new(right + 1, bottom + 1));
        Some(inside.shifted(&Point::new(shape.corner.0, shape.corner.1)))
    }

    fn is_alive(&self, cell: Cell) -> bool {
        self.locate(cell)
            .is_some_and(|(at, index, bit)| self.parts[at.slab].row(at.row)[index].0[at.lane] >> bit & 1 == 1)
    }

    fn edit(&mut self, cell: Cell, alive: bool) -> Result<()> {
        let (at, index, bit) =
            self.locate(cell).ok_or_else(|| Error::out_of_range("the cell is not on the board"))?;
        let row = self.parts[at.slab].row_mut(at.row);
        row[index].0[at.lane] = row[index].0[at.lane] & !(1 << bit) | u64::from(alive) << bit;
        self.layout.columns.reseal(&self.kernel, row);
        Ok(())
    }
}
