//! Steps the due units of a tray.

use bytemuck::{Pod, Zeroable};

use super::{BANDS, HALO, Marks, OWN, PLACES, Plane, STRIDE, STRIPS, Tray, Units, WIDTH};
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
    /// The place of the same rows in the strip to its left, counted in bands.
    beside: u16,
    band: u8,
    strip: u8,
}

/// For each byte, a unit for each set bit: that many bands down the first strip. Units add up as integers.
static BANDS_DOWN: [[u32; 8]; 256] = {
    let (mut table, mut i) = ([[0; 8]; 256], 0_usize);
    while i < 256 * 8 {
        let (byte, bit) = (i / 8, i % 8);
        if byte >> bit & 1 == 1 {
            table[byte][(byte & ((1 << bit) - 1)).count_ones() as usize] = bit as u32 * ONE_BAND;
        }
        i += 1;
    }
    table
};
const ONE_BAND: u32 = 1 | 1 << 16;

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
    let simd = circuit.simd();
    for done in 0..rounds {
        let (count, is_fenced) = marks.take_due::<S>(list);
        let units = &list[..count];
        if is_fenced && done > 0 {
            for unit in units {
                marks.due[usize::from(unit.strip)] |= 1 << unit.band;
            }
            return done;
        }
        let work = Work { simd, units };
        circuit.advance_patches(&mut ToOdd { work, even, odd }, false);
        circuit.advance_patches(&mut ToEven { work, even, odd, due: &mut marks.due }, true);
    }
    rounds
}

impl Marks {
    /// Moves the due units to `list`. Gives their number, and whether any is fenced.
    #[inline(always)]
    fn take_due<S: Simd>(&mut self, list: &mut List) -> (usize, bool) {
        let (mut count, mut fenced, mut busy) = (0, 0, 0_u64);
        for strip in set_bits(self.busy_strips) {
            let mut bands = std::mem::take(&mut self.due[strip]);
            self.touched[strip] |= bands;
            fenced |= self.fenced[strip] & bands;
            busy |= u64::from(bands != 0) << strip;
            // Eight bands at a time: a branch for each would be mispredicted.
            loop {
                let first = bands.trailing_zeros() % BANDS as u32;
                let eight = (bands >> first) as u8;
                let one_strip = (STRIDE / band_rows::<S>()) as u32 | 1 << 24;
                let (base, mut units) =
                    (strip as u32 * one_strip + first * ONE_BAND, BANDS_DOWN[usize::from(eight)]);
                for unit in &mut units {
                    *unit += base;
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
        self.busy_strips = busy << 1 | busy | busy >> 1;
        (count, fenced != 0)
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

    /// The strip and the band of register `i`, and its first row within the band.
    #[inline(always)]
    fn locate(self, i: usize) -> (usize, usize, usize) {
        let unit = &self.units[i / Self::PER_UNIT];
        (unit.strip.into(), unit.band.into(), i % Self::PER_UNIT * register_rows::<S>())
    }

    #[inline(always)]
    fn place(self, i: usize) -> usize {
        let ((strip, band, row), beside) =
            (self.locate(i), usize::from(self.units[i / Self::PER_UNIT].beside));
        let at = beside * band_rows::<S>() % PLACES + STRIDE + row;
        debug_assert_eq!(at, place(strip, band * band_rows::<S>() + row));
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
        let ((strip, band, row), at) = (self.work.locate(i), self.work.place(i));
        let changes = (cells ^ self.work.load(self.even, at)) & (u64::from(OWN) << 32 | u64::from(OWN));
        let above = (band as u32).wrapping_sub(1);
        let sides =
            [changes.shift_halves_left(WIDTH as u32), changes, changes.shift_halves_right(WIDTH as u32)];
        for (side, changes) in sides.into_iter().enumerate() {
            let reached = self.toggle(at - STRIDE + side * STRIDE, row, changes);
            self.due[strip.wrapping_sub(1) % STRIPS + side] |= reached.wrapping_shl(above);
        }
    }
}
