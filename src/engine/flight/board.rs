//! Loading, reading and editing the whole board.

use super::area::Area;
use super::halves::Halves;
use super::subdomain::Subdomain;
use super::upkeep::EXPORTED_BYTES;
use super::{Flight, RANGE_BITS, out_of_range};
use crate::count::Count;
use crate::engine::{Board, Setup};
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::kernel::Leaf;
use crate::objects::cell_list::{Extent, extent, rect_of};
use crate::objects::ship_catalogue::ShipCatalogue;
use crate::objects::ship_search::ShipsAndRest;
use crate::pattern::tree::{Builder, Tree};
use crate::rule::Cell;
use crate::system::Workers;

/// Estimates of what a ship takes in the fleet, and what a leaf of other cells takes after the first step: a
/// square on each lattice, with their cells and results. Each also needs room to be exported.
const BYTES_PER_SHIP: f64 = 150.0 + EXPORTED_BYTES;
const BYTES_PER_GROUND_LEAF: f64 = 700.0 + EXPORTED_BYTES;
/// The ships around this many cells are learned before a board is loaded. It is a judgement: a ship that they
/// miss is too rare to matter much, and is learned during the run.
const CELLS_SAMPLED_ON_LOADING: u32 = 64;

impl Flight {
    /// Loads a board. `is_odd` says whether its generation is, which matters in a B0 rule.
    pub(crate) fn from_tree(tree: &Tree, is_odd: bool, setup: &Setup) -> Result<Self> {
        Self::from_tree_cut_by(tree, is_odd, setup, |board| {
            if setup.workers.count() > 1 { Halves::of(board) } else { None }
        })
    }

    /// Loads a board in the halves that `choose_halves` gives for it, if any.
    pub(super) fn from_tree_cut_by(
        tree: &Tree,
        is_odd: bool,
        setup: &Setup,
        choose_halves: impl FnOnce(&ShipsAndRest) -> Option<Halves>,
    ) -> Result<Self> {
        let tree = tree.trimmed();
        if tree.level > RANGE_BITS {
            return Err(out_of_range());
        }
        Self::require_room_for(&tree, setup)?;
        let mut catalogue = ShipCatalogue::new(setup.rule);
        if !(is_odd && setup.rule.alternates()) {
            catalogue.learn_from_sample(&tree, CELLS_SAMPLED_ON_LOADING);
        }
        let board = catalogue.split(&tree);
        setup.require_memory(
            board.ships.len() as f64 * BYTES_PER_SHIP + board.rest.len() as f64 * BYTES_PER_GROUND_LEAF,
        )?;
        let halves = choose_halves(&board);
        let empty = || Subdomain::new(&setup.kernel, catalogue.kinds());
        let mut subdomains = match halves.map(|halves| Area::beside(halves.cut)) {
            Some([before, after]) => vec![
                Subdomain { own: before, foreign: Some(after), ..empty()? },
                Subdomain { own: after, foreign: Some(before), ..empty()? },
            ],
            None => vec![empty()?],
        };
        let halo = halves.map_or(0, |halves| halves.halo);
        Workers::for_each(&mut subdomains, &|subdomain| {
            subdomain.load(subdomain.own.grown(halo), &board, &catalogue)
        });
        Ok(Self {
            subdomains,
            halves,
            catalogue,
            origin: tree.origin.clone(),
            loaded_ships: board.ships.len(),
            upkeep: Default::default(),
            setup: setup.clone(),
        })
    }

    /// Fails if the board would not fit even if each leaf were one ship.
    pub(super) fn require_room_for(tree: &Tree, setup: &Setup) -> Result<()> {
        setup.require_memory(tree.root.leaf_count() * BYTES_PER_SHIP)
    }

    /// The position of a cell of the plane, or `None` if it is out of range.
    fn locate(&self, (x, y): Cell) -> Option<Cell> {
        let (x, y) = (&Point::new(x, y) - &self.origin).to_i64()?;
        (x.unsigned_abs().max(y.unsigned_abs()) <= 4 << RANGE_BITS).then_some((x, y))
    }
}

impl Board for Flight {
    fn tree(&self) -> Tree {
        let mut parts: Vec<(&Leaf, Cell, &Area)> = Vec::new();
        for subdomain in &self.subdomains {
            let with_own_area = |(cells, corner)| (cells, corner, &subdomain.own);
            parts.extend(subdomain.parts(self.catalogue.kinds()).map(with_own_area));
        }
        // In this order the builder's batches hardly overlap, so uniting them costs little. Each lane is in
        // order already, which the stable sort gains from.
        parts.sort_by_key(|&(_, (_, y), _)| y);
        let mut builder = Builder::default();
        for (cells, (x, y), own) in parts {
            let cells = own.crop(cells, (x, y));
            let height = cells.0.iter().rposition(|&row| row != 0).map_or(0, |last| last + 1);
            builder.rows(x, y, &cells.0.map(u64::from)[..height]);
        }
        builder.finish().shifted(&self.origin)
    }

    fn live_cells(&self) -> Count {
        self.total(|subdomain| subdomain.population(self.catalogue.kinds())).into()
    }

    fn bounding_box(&self) -> Option<Rect> {
        let union = |a: Extent, b: Extent| [0, 1].map(|i| (a[i].0.min(b[i].0), a[i].1.max(b[i].1)));
        let boxes = self.subdomains.iter().flat_map(|subdomain| subdomain.boxes(self.catalogue.kinds()));
        Some(rect_of(boxes.reduce(union)?).shifted(&self.origin))
    }

    fn is_alive(&self, cell: Cell) -> bool {
        let Some(cell) = self.locate(cell) else { return false };
        let owner = self.subdomains.iter().find(|subdomain| subdomain.own.contains(extent(&[cell])));
        owner.is_some_and(|owner| owner.is_alive(cell, self.catalogue.kinds()))
    }

    fn edit(&mut self, cell: Cell, alive: bool) -> Result<()> {
        let cell = self.locate(cell).ok_or_else(out_of_range)?;
        let halo = self.halves.map_or(0, |halves| halves.halo);
        for subdomain in &mut self.subdomains {
            if subdomain.own.grown(halo).contains(extent(&[cell])) {
                subdomain.edit(cell, alive, &self.catalogue);
            }
        }
        Ok(())
    }
}
