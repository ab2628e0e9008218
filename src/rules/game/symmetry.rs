//! The eight symmetries of a square board.

/// Swaps the `mask` bits with those `distance` above them.
#[inline]
const fn swap_bits(bits: u64, mask: u64, distance: u32) -> u64 {
    let differing = (bits ^ (bits >> distance)) & mask;
    bits ^ differing ^ (differing << distance)
}

/// Swaps rows with columns.
#[inline]
const fn transpose(bits: u64) -> u64 {
    let bits = swap_bits(bits, 0x0000_0000_f0f0_f0f0, 28);
    let bits = swap_bits(bits, 0x0000_cccc_0000_cccc, 14);
    swap_bits(bits, 0x00aa_00aa_00aa_00aa, 7)
}

/// A bitboard under every symmetry, always in the same order, itself first.
#[inline]
pub const fn images(bits: u64) -> [u64; 8] {
    let turned = bits.reverse_bits();
    let across = transpose(bits);
    let turned_across = across.reverse_bits();
    [
        bits,
        bits.swap_bytes(),
        turned,
        turned.swap_bytes(),
        across,
        across.swap_bytes(),
        turned_across,
        turned_across.swap_bytes(),
    ]
}

/// The one image of a pair of bitboards that stands for all eight.
#[inline]
pub fn canonical(black: u64, white: u64) -> u128 {
    let black = images(black);
    let white = images(white);
    (0..8).map(|i| u128::from(black[i]) << 64 | u128::from(white[i])).fold(u128::MAX, u128::min)
}

/// As [`images`], for bits within the top left `rows` x `columns`. Each image is moved back there.
#[inline]
pub fn images_within(bits: u64, rows: u32, columns: u32) -> [u64; 8] {
    let images = images(bits);
    let below = 8 - rows;
    let beside = 8 - columns;
    let shifts = [0, 8 * below, 8 * below + beside, beside, 0, 8 * beside, 8 * beside + below, below];
    std::array::from_fn(|image| images[image] >> shifts[image])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::Stream;

    #[test]
    fn images_move_each_square_as_coordinates_say() {
        for (row, column) in (0..64).map(|index| (index / 8, index % 8)) {
            let flips = |r: u32, c: u32| [(r, c), (7 - r, c), (7 - r, 7 - c), (r, 7 - c)];
            let expected = [flips(row, column), flips(column, row)].concat();
            let expected: Vec<u64> = expected.iter().map(|(r, c)| 1 << (8 * r + c)).collect();
            assert_eq!(images(1 << (8 * row + column)).to_vec(), expected);
        }
    }

    #[test]
    fn all_images_share_one_canonical_form() {
        let mut stream = Stream::for_test(0);
        for _ in 0..100 {
            let (black, white) = (stream.bits(), stream.bits());
            for (b, w) in images(black).into_iter().zip(images(white)) {
                assert_eq!(canonical(b, w), canonical(black, white));
            }
            assert_ne!(canonical(white, black), canonical(black, white));
        }
    }
}
