//! Parquet's ways of packing integers: variable-length, bit-packed, and runs of either.

/// The bits that values up to `largest` need.
pub fn width_of(largest: u32) -> u32 {
    u32::BITS - largest.leading_zeros()
}

/// Unsigned LEB128: seven bits a byte, lowest first.
pub fn put_varint(mut value: u64, out: &mut Vec<u8>) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

/// Zigzag encoding puts the sign in the lowest bit.
pub fn put_zigzag(value: u64, out: &mut Vec<u8>) {
    put_varint(value << 1, out);
}

/// Packs values of `width` bits, at most 8, padded with zeros to a multiple of eight values.
#[inline(always)]
pub fn pack(values: &[u8], width: u32, out: &mut Vec<u8>) {
    /// So many values are packed in a loop of their own, which the compiler can vectorise.
    const BLOCK: usize = 256;
    debug_assert!(width <= 8 && values.iter().all(|&value| width_of(value.into()) <= width));
    let (blocks, rest) = values.as_chunks::<BLOCK>();
    let mut last = [0; BLOCK];
    last[..rest.len()].copy_from_slice(rest);
    let last = (!rest.is_empty()).then_some(&last);

    let step = width as usize;
    let end = out.len() + values.len().div_ceil(8) * step;
    let mut packed = [0; BLOCK + 8];
    for block in blocks.iter().chain(last) {
        let mut words = [0; BLOCK / 8];
        for (word, &eight) in words.iter_mut().zip(block.as_chunks::<8>().0) {
            *word = pack_eight(eight, width);
        }
        // Each store is of eight bytes, and the next overwrites those that were not needed.
        for (index, word) in words.into_iter().enumerate() {
            packed[index * step.min(8)..][..8].copy_from_slice(&word.to_le_bytes());
        }
        out.extend_from_slice(&packed[..words.len() * step]);
    }
    out.truncate(end);
}

/// Closes the gaps between neighbouring bytes, then between pairs, then between halves.
#[inline(always)]
fn pack_eight(values: [u8; 8], width: u32) -> u64 {
    let close = |word: u64, lower: u64, gap: u32| word & lower | (word & !lower) >> gap;
    let gap = 8 - width;
    let pairs = close(u64::from_le_bytes(values), 0x00ff_00ff_00ff_00ff, gap);
    let halves = close(pairs, 0x0000_ffff_0000_ffff, 2 * gap);
    close(halves, 0x0000_0000_ffff_ffff, 4 * gap)
}

/// The header of a run of the hybrid encoding in which `count` values are packed.
pub fn put_packed_run_header(count: usize, out: &mut Vec<u8>) {
    put_varint((count.div_ceil(8) as u64) << 1 | 1, out);
}

/// Values in the hybrid encoding, as a single run: repeated if they are all alike, or else packed.
#[inline(always)]
pub fn put_run(values: &[u8], width: u32, out: &mut Vec<u8>) {
    debug_assert!(width > 0);
    match values.first() {
        Some(&first) if values[1..] == values[..values.len() - 1] => {
            put_varint((values.len() as u64) << 1, out);
            out.push(first);
        }
        _ => {
            put_packed_run_header(values.len(), out);
            pack(values, width, out);
        }
    }
}
