//! How a circuit reads and writes cells, and the circuit for Life.
//!
//! A cell's 3 x 3 square is three parallel *lines* of three cells. A circuit sweeps along a sequence of lines
//! and keeps a sliding window of their sums, as a separable box filter does. So each line is read and summed
//! once, and serves three cells. With rows as the lines:
//!
//! ```text
//! behind      o      o      o       summed two steps ago
//! here      before  cell  after     summed one step ago
//! ahead       o      o      o       read and summed in this step
//!
//! neighbours = sum(behind) + before + after + sum(ahead)
//! ```
//!
//! Every value is bit-sliced: it is a register that holds the same thing for hundreds of different squares.
//! The circuit does not know which squares those are. A data layout decides that by implementing [`Lines`],
//! or [`Patches`] if its registers form no sequence. A rule implements [`Circuit`], so any rule runs on any
//! layout.
//!
//! A sweep reads each line before it writes the line behind, so a layout can be updated in place.
//!
//! Life takes 19 two-input gates, a count due to Tomas Rokicki. With the three-input gates of AVX-512 it
//! takes 8, a count due to Dijkstra and Brouwer. Both are the best known, and include the sum of the line
//! ahead.

use super::simd::Simd;
use super::vector::Vector;

/// A sequence of lines whose middle cells are to be advanced.
///
/// A layout may offer `TRACKS` adjacent sequences at once, so that the cells they share are loaded only once.
pub(super) trait Lines<S: Simd, const TRACKS: usize = 1> {
    /// Whether the lines are columns, from left to right. Otherwise they are rows, from the top down.
    const ARE_COLUMNS: bool;

    /// The number of lines to advance. They are lines `1..=inner()`; one more line at each end is only read.
    fn inner_len(&self) -> usize;

    /// The three cells of line `i` on each track: from the left in a row, and from the top in a column.
    fn read(&self, i: usize) -> [[Vector<S>; 3]; TRACKS];

    /// Stores the next state of the middle cell of line `i`. The lines up to `i + 1` will not be read again.
    fn write(&mut self, i: usize, cells: [Vector<S>; TRACKS]);

    /// The `length` lines from line `start` on. With a constant length, they need no further bounds checks.
    fn slice(&mut self, start: usize, length: usize) -> impl Lines<S, TRACKS>;
}

/// A list of *patches*: registers of cells from unrelated places, which share no lines.
///
/// Within a patch, a cell's left and right neighbours are the adjacent bits.
pub(super) trait Patches<S: Simd> {
    fn count(&self) -> usize;

    /// Three registers: the cells just above those of patch `i`, the patch itself, and the cells just below.
    fn read(&self, i: usize) -> [Vector<S>; 3];

    /// Stores the next state of patch `i`. Storing it must not change what any patch reads.
    fn write(&mut self, i: usize, cells: Vector<S>);
}

/// A rule as logic gates, on the instruction set `S`.
pub(super) trait Circuit<S: Simd> {
    /// Whether there are registers enough to sweep two tracks at once. If not, `TRACKS` must be 1.
    const TAKES_TWO_TRACKS: bool;

    fn simd(&self) -> S;

    /// Whether a line takes so many gates that it pays to find those that cannot change. It must be false if
    /// even and odd generations have different tables, since any line may then change.
    fn skips_still_rows(&self) -> bool;

    /// Advances `lines` by one generation. `is_odd` is the parity of the generation that they hold.
    fn sweep<const TRACKS: usize>(&self, lines: &mut impl Lines<S, TRACKS>, is_odd: bool);

    /// Advances `patches` by one generation. `is_odd` is the parity of the generation that they hold.
    fn advance_patches(&self, patches: &mut impl Patches<S>, is_odd: bool);
}

/// A bit-sliced number from 0 to 3: in each bit position it is `low + 2 * high`.
#[derive(Clone, Copy)]
pub(super) struct Sum<S: Simd> {
    pub(super) low: Vector<S>,
    pub(super) high: Vector<S>,
}

/// A cell, the two cells beside it, and the sum of all three.
#[derive(Clone, Copy)]
pub(super) struct SummedLine<S: Simd> {
    pub(super) cell: Vector<S>,
    pub(super) sides: [Vector<S>; 2],
    pub(super) sum: Sum<S>,
}

impl<S: Simd> SummedLine<S> {
    #[inline(always)]
    pub(super) fn new([before, cell, after]: [Vector<S>; 3]) -> Self {
        Self { cell, sides: [before, after], sum: full_adder(before, after, cell) }
    }

    /// The reverse of [`Self::new`].
    #[inline(always)]
    pub(super) fn cells(self) -> [Vector<S>; 3] {
        [self.sides[0], self.cell, self.sides[1]]
    }

    /// The sums of the columns to the left and to the right, for a line that is a column of a patch.
    #[inline(always)]
    pub(super) fn sums_beside(self) -> [Sum<S>; 2] {
        let Sum { low, high } = self.sum;
        [Sum { low: low << 1, high: high << 1 }, Sum { low: low >> 1, high: high >> 1 }]
    }
}

// The truth tables of Life's three-input gates. The output for inputs (a, b, c) is bit 4a + 2b + c.
// The last four come from an exhaustive search.

/// `a ^ b ^ c`.
const XOR: i32 = 0x96;
/// The carry of a full adder whose inputs include `a` and `b`, and whose low bit is `c`.
const CARRY_FROM_SUM: i32 = 0xd4;
/// `a + b == 1`, or else `a + b == 0` and `c`.
const ONE_OR_NONE_AND_THIRD: i32 = 0x3e;
/// `if c { a } else { b & !a }`.
const KEEP_OR_INVERT: i32 = 0xa4;
/// `a + b + c == 1`.
const EXACTLY_ONE: i32 = 0x16;
/// `a & (b | c)`.
const FIRST_AND_EITHER: i32 = 0xe0;

/// Adds three bits in each bit position.
#[inline(always)]
pub(super) fn full_adder<S: Simd>(a: Vector<S>, b: Vector<S>, c: Vector<S>) -> Sum<S> {
    if S::HAS_TERNARY {
        // The instruction overwrites its first input. Taking the carry from `low`, not from `c`, saves a copy
        // of `c`.
        let low = c.ternary::<XOR>(a, b);
        return Sum { low, high: a.ternary::<CARRY_FROM_SUM>(b, low) };
    }
    Sum { low: a ^ b ^ c, high: (a & b) | ((a ^ b) & c) }
}

/// The circuit for B3/S23.
pub(super) struct LifeCircuit<S>(pub(super) S);

impl<S: Simd> LifeCircuit<S> {
    /// The next state of `here.cell`, given the sums of the lines on either side.
    #[inline(always)]
    pub(super) fn next(behind: Sum<S>, here: SummedLine<S>, ahead: Sum<S>) -> Vector<S> {
        let [before, after] = here.sides;
        let cell = here.cell;
        if S::HAS_TERNARY {
            // There are ones + 2 * twos neighbours, where ones = partial.low + ahead.low and
            // twos = partial.high + behind.high + ahead.high. The cell is alive next in two cases:
            //   A. twos = 1, and either ones = 1, or ones = 0 and the cell is alive;
            //   B. twos = 0, ones = 2 and the cell is alive.
            // No later gate needs the first input of any of the last four, so each can overwrite it.
            let partial = full_adder(before, after, behind.low);
            let ones_suit_a = partial.low.ternary::<ONE_OR_NONE_AND_THIRD>(ahead.low, cell);
            // In case A this is `partial.high`. In case B it is the inverse, so that twos = 0 counts as 1.
            let adjusted_high = partial.high.ternary::<KEEP_OR_INVERT>(cell, ones_suit_a);
            let twos_suit = behind.high.ternary::<EXACTLY_ONE>(adjusted_high, ahead.high);
            // Unless the ones suit case A, the single bit that was set must be the inverted one.
            return twos_suit.ternary::<FIRST_AND_EITHER>(adjusted_high, ones_suit_a);
        }
        // There are 2 or 3 neighbours when exactly one of the four bits of weight 2 is set.
        // `before ^ after` and `before & after` cost nothing, since the line's own adder has computed them.
        let ones = full_adder(behind.low, ahead.low, before ^ after);
        let sides_high = before & after;
        let in_one_half_only = (ones.high | sides_high) ^ (behind.high | ahead.high);
        let is_odd_number = (ones.high ^ sides_high) ^ (behind.high ^ ahead.high);
        let two_or_three = in_one_half_only & is_odd_number;
        two_or_three & (ones.low | cell)
    }

    /// Advances line `i`. `window` holds lines `i - 1` and `i` on entry, and lines `i` and `i + 1` on return.
    #[inline(always)]
    fn advance_line<const TRACKS: usize>(
        lines: &mut impl Lines<S, TRACKS>,
        i: usize,
        window: &mut [[SummedLine<S>; TRACKS]; 2],
    ) {
        let [behind, here] = *window;
        let ahead = summed(lines.read(i + 1));
        let mut cells = [here[0].cell; TRACKS];
        for track in 0..TRACKS {
            cells[track] = Self::next(behind[track].sum, here[track], ahead[track].sum);
        }
        lines.write(i, cells);
        *window = [here, ahead];
    }
}

/// Sums one line on each track.
#[inline(always)]
fn summed<S: Simd, const TRACKS: usize>(cells: [[Vector<S>; 3]; TRACKS]) -> [SummedLine<S>; TRACKS] {
    let mut lines = [SummedLine::new(cells[0]); TRACKS];
    for track in 1..TRACKS {
        lines[track] = SummedLine::new(cells[track]);
    }
    lines
}

impl<S: Simd> Circuit<S> for LifeCircuit<S> {
    // The processors that have three-input gates also have 32 vector registers.
    const TAKES_TWO_TRACKS: bool = S::HAS_TERNARY;

    #[inline(always)]
    fn simd(&self) -> S {
        self.0
    }

    #[inline(always)]
    fn skips_still_rows(&self) -> bool {
        false
    }

    #[inline(always)]
    fn sweep<const TRACKS: usize>(&self, lines: &mut impl Lines<S, TRACKS>, _is_odd: bool) {
        let mut window = [summed(lines.read(0)), summed(lines.read(1))];
        let mut done = 0;
        // The loop is unrolled so that the window slides without copying its sums between registers.
        while done + 4 <= lines.inner_len() {
            let lines = &mut lines.slice(done + 1, 5);
            Self::advance_line(lines, 0, &mut window);
            Self::advance_line(lines, 1, &mut window);
            Self::advance_line(lines, 2, &mut window);
            Self::advance_line(lines, 3, &mut window);
            done += 4;
        }
        for done in done..lines.inner_len() {
            Self::advance_line(lines, done + 1, &mut window);
        }
    }

    #[inline(always)]
    fn advance_patches(&self, patches: &mut impl Patches<S>, _is_odd: bool) {
        for i in 0..patches.count() {
            let column = SummedLine::new(patches.read(i));
            let [left, right] = column.sums_beside();
            patches.write(i, Self::next(left, column, right));
        }
    }
}
