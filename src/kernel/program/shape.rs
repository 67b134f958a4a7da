//! Six bits that describe the shape of a cell's live neighbours, whichever way it is turned or flipped.
//!
//! An isotropic rule treats all orientations of a shape alike, but gates that read the cells must test each
//! orientation on its own. These bits do that work once, in registers. With the neighbour count they tell all
//! 51 shapes of Hensel's notation apart, so any isotropic rule is a short circuit on them.
//!
//! The eight neighbours form a *ring*, in which *edges* and *corners* alternate:
//!
//! ```text
//! nw  n  ne
//! w   .   e
//! sw  s  se
//! ```

use super::gate::{Bitwise, SHAPE_BITS};

/// Masks of the shape bits, in the order of [`shape_bits`]. The last two bits take most of the gates.
pub(super) const ALL_SHAPES: u8 = (1 << SHAPE_BITS) - 1;
pub(super) const PAIRS: u8 = 1 << 4;
pub(super) const THREE_IN_A_ROW: u8 = 1 << 5;

/// The shape bits of a square, whose cells are given row by row.
#[inline(always)]
pub(super) fn shape_bits<T: Bitwise>([[nw, n, ne], [w, _, e], [sw, s, se]]: [[T; 3]; 3]) -> [T; SHAPE_BITS] {
    let odd_number_of_edges = (n ^ s) ^ (w ^ e);
    let two_edges_at_a_right_angle = (n ^ s) & (w ^ e);
    let one_pair_of_opposite_edges = (n & s) ^ (w & e);
    let any_opposite_corners = (nw & se) | (ne & sw);
    // A pair is a live edge and a live corner beside it.
    let odd_number_of_pairs = (n & (nw ^ ne)) ^ (e & (ne ^ se)) ^ (s & (se ^ sw)) ^ (w & (sw ^ nw));
    let three_in_a_row_on_the_ring =
        (nw & n & (w | ne)) | (ne & e & (n | se)) | (se & s & (e | sw)) | (sw & w & (s | nw));
    [
        odd_number_of_edges,
        two_edges_at_a_right_angle,
        one_pair_of_opposite_edges,
        any_opposite_corners,
        odd_number_of_pairs,
        three_in_a_row_on_the_ring,
    ]
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn the_count_and_the_shape_bits_name_each_shape_in_all_its_orientations() {
        let describe = |square: [[bool; 3]; 3]| {
            (square.as_flattened().iter().filter(|&&alive| alive).count(), shape_bits(square))
        };
        let mut descriptions = BTreeSet::new();
        for bits in (0..512).filter(|bits| bits & 0b000_010_000 == 0) {
            let square = [0, 1, 2].map(|y| [0, 1, 2].map(|x| bits >> (3 * y + x) & 1 == 1));
            // These two reflections generate all eight orientations.
            let flipped = [square[2], square[1], square[0]];
            let transposed = [0, 1, 2].map(|x| square.map(|row| row[x]));
            assert_eq!([describe(flipped), describe(transposed)], [describe(square); 2]);
            descriptions.insert(describe(square));
        }
        assert_eq!(descriptions.len(), 51);
    }
}
