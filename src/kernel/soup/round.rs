//! Steps the due units of a tray.

use bytemuck::{Pod, Zeroable};

use super::{BANDS, HALO, Marks, OWN, Plane, STRIDE, STRIPS, Tray, Units, WIDTH};
use super::{as_planes, band_rows, place, register_rows};
use crate::kernel::circuit::{Circuit, Patches};
use crate::kernel::set_bits;
use crate::kernel::simd::Simd;
use crate::kernel::vector::Vector;

/// The units of the round in hand, with room to write eight too many.
pub(super) type List = [Unit; STRIPS * BANDS + 8];

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(4))]
pub(super) struct Unit {
    /// The unit to its left: half the place of its first row.
    beside: u16,
    /// One less than its band and its strip. Those at the edges are never stepped.
    above: u8,
    left: u8,
}

/// Units add up as integers. This much lies between a unit and the one below it, and the one to its right.
const fn one_band<S: Simd>() -> u32 {
    band_rows::<S>() as u32 / 2 + (1 << 16)
}
const ONE_STRIP: u32 = STRIDE as u32 / 2 + (1 << 24);
const FIRST_UNIT: u32 = 0u32.wrapping_sub(1 << 16 | 1 << 24);

/// For each byte, a unit for each set bit: that many bands down the first strip.
const fn bands_down<S: Simd>() -> [[u32; 8]; 256] {
    let (mut table, mut i) = ([[0; 8]; 256], 0_usize);
    while i < 256 * 8 {
        let (byte, bit) = (i / 8, i % 8);
        if byte >> bit & 1 == 1 {
            let unit = FIRST_UNIT.wrapping_add(bit as u32 * one_band::<S>());
            table[byte][(byte & ((1 << bit) - 1)).count_ones() as usize] = unit;
        }
        i += 1;
    }
    table
}

/// For each set of lanes without a change, in register `part` of a band: whether the changes reach the band above,
/// their own, and the one below. A lane is as many rows as a change can travel.
const fn reach<S: Simd>(part: usize) -> [u8; 256] {
    const { assert!(HALO == 2) };
    let (mut table, mut unchanged) = ([0; 256], 0);
    while unchanged < 256 {
        let lanes = (!unchanged % (1 << S::LANES)) << (part * S::LANES);
        table[unchanged] =
            (lanes & 1 | ((lanes != 0) as usize) << 1 | lanes >> (band_rows::<S>() / 2 - 1) << 2) as u8;
        unchanged += 1;
    }
    table
}

impl Tray {
    /// Runs up to `rounds`, and gives how many it ran. It stops after one that leaves a fenced unit due.
    ///
    /// No unit at the edge of a board may be due at the start.
    pub(crate) fn run(&mut self, rounds: u32) -> u32 {
        let (planes, marks, list) = (as_planes(&mut self.planes), &mut self.marks, &mut *self.list);
        with_circuit!(self.kernel, circuit => run(circuit, planes, marks, list, rounds))
    }
}

#[inline(always)]
fn run<S: Simd>(
    circuit: &impl Circuit<S>,
    [even, odd]: &mut [Plane; 2],
    marks: &mut Marks,
    list: &mut List,
    rounds: u32,
) -> u32 {
    let (simd, mut done) = (circuit.simd(), 0);
    while done < rounds {
        let is_fenced = marks.survey(simd);
        if is_fenced && done > 0 {
            return done;
        }
        let count = marks.take_due::<S>(list);
        let work = Work { simd, units: &list[..count] };
        circuit.advance_patches(&mut ToOdd { work, even, odd }, false);
        circuit.advance_patches(&mut ToEven { work, even, odd, due: &mut marks.due }, true);
        done += 1;
    }
    marks.survey(simd);
    done
}

impl Marks {
    /// Finds the busy strips. Says whether a due unit is fenced.
    #[inline(always)]
    fn survey<S: Simd>(&mut self, simd: S) -> bool {
        let (mut idle, mut fenced) = (0, Vector::splat(simd, 0));
        for first in (0..STRIPS).step_by(S::LANES) {
            let due = Vector::from_words(simd, &self.due[first..]);
            idle |= u64::from(simd.zero_lanes(due.raw)) << first;
            fenced |= due & Vector::from_words(simd, &self.fenced[first..]);
        }
        self.busy_strips = !idle;
        !fenced.is_zero()
    }

    /// Moves the due units to `list`, and gives their number.
    #[inline(always)]
    fn take_due<S: Simd>(&mut self, list: &mut List) -> usize {
        let (bands_down, mut count) = (&const { bands_down::<S>() }, 0);
        for strip in set_bits(self.busy_strips) {
            let mut bands = std::mem::take(&mut self.due[strip]);
            self.touched[strip] |= bands;
            // Eight bands at a time: a branch for each would be mispredicted.
            loop {
                let first = bands.trailing_zeros() % BANDS as u32;
                let eight = (bands >> first) as u8;
                let (base, mut units) =
                    (strip as u32 * ONE_STRIP + first * one_band::<S>(), bands_down[usize::from(eight)]);
                for unit in &mut units {
                    *unit = unit.wrapping_add(base);
                }
                *list[count..].first_chunk_mut().expect("the list has room") =
                    bytemuck::cast::<_, [Unit; 8]>(units);
                count += eight.count_ones() as usize;
                bands ^= u64::from(eight) << first;
                if bands == 0 {
                    break;
                }
            }
        }
        count
    }
}

/// The registers of the listed units.
#[derive(Clone, Copy)]
struct Work<'a, S: Simd> {
    simd: S,
    units: &'a [Unit],
}

impl<S: Simd> Work<'_, S> {
    const PER_UNIT: usize = band_rows::<S>() / register_rows::<S>();

    #[inline(always)]
    fn count(self) -> usize {
        self.units.len() * Self::PER_UNIT
    }

    /// The unit of register `i`, and its first row within the band.
    #[inline(always)]
    fn locate(&self, i: usize) -> (&Unit, usize) {
        (&self.units[i / Self::PER_UNIT], i % Self::PER_UNIT * register_rows::<S>())
    }

    #[inline(always)]
    fn place(self, i: usize) -> usize {
        let (unit, row) = self.locate(i);
        let at = 2 * usize::from(unit.beside) + STRIDE + row;
        debug_assert_eq!(
            at,
            place(usize::from(unit.left) + 1, (usize::from(unit.above) + 1) * band_rows::<S>() + row)
        );
        at
    }

    #[inline(always)]
    fn read(self, plane: &Plane, i: usize) -> [Vector<S>; 3] {
        let at = self.place(i);
        [self.load(plane, at - 1), self.load(plane, at), self.load(plane, at + 1)]
    }

    #[inline(always)]
    fn load(self, plane: &Plane, at: usize) -> Vector<S> {
        Vector::from_halves(self.simd, &plane[at..])
    }
}

/// The first generation of a round. It spoils the outer cell at each end of a row.
struct ToOdd<'a, S: Simd> {
    work: Work<'a, S>,
    even: &'a Plane,
    odd: &'a mut Plane,
}

impl<S: Simd> Patches<S> for ToOdd<'_, S> {
    #[inline(always)]
    fn count(&self) -> usize {
        self.work.count()
    }

    #[inline(always)]
    fn read(&self, i: usize) -> [Vector<S>; 3] {
        self.work.read(self.even, i)
    }

    #[inline(always)]
    fn write(&mut self, i: usize, cells: Vector<S>) {
        cells.to_halves(&mut self.odd[self.work.place(i)..]);
    }
}

/// The second, which changes a row's own cells and their copies, and marks the units in reach of a change.
struct ToEven<'a, S: Simd> {
    work: Work<'a, S>,
    even: &'a mut Plane,
    odd: &'a Plane,
    due: &'a mut Units,
}

impl<S: Simd> ToEven<'_, S> {
    /// Toggles cells of the register at `at`, which starts at `row` of its band. Gives the bands in reach, as
    /// three bits from the one above.
    #[inline(always)]
    fn toggle(&mut self, at: usize, row: usize, changes: Vector<S>) -> u64 {
        (self.work.load(self.even, at) ^ changes).to_halves(&mut self.even[at..]);
        let reach = &const { [reach::<S>(0), reach::<S>(1), reach::<S>(2), reach::<S>(3)] }
            [row / register_rows::<S>()];
        reach[usize::from(self.work.simd.zero_lanes(changes.raw))].into()
    }
}

impl<S: Simd> Patches<S> for ToEven<'_, S> {
    #[inline(always)]
    fn count(&self) -> usize {
        self.work.count()
    }

    #[inline(always)]
    fn read(&self, i: usize) -> [Vector<S>; 3] {
        self.work.read(self.odd, i)
    }

    #[inline(always)]
    fn write(&mut self, i: usize, cells: Vector<S>) {
        let ((&Unit { above, left, .. }, row), at) = (self.work.locate(i), self.work.place(i));
        let changes = (cells ^ self.work.load(self.even, at)) & (u64::from(OWN) << 32 | u64::from(OWN));
        let sides =
            [changes.shift_halves_left(WIDTH as u32), changes, changes.shift_halves_right(WIDTH as u32)];
        for (side, changes) in sides.into_iter().enumerate() {
            let reached = self.toggle(at - STRIDE + side * STRIDE, row, changes);
            self.due[usize::from(left) + side] |= reached.wrapping_shl(above.into());
        }
    }
}
