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
pub fn pack(values: &[u8], width: u32, out: &mut Vec<u8>) {
    debug_assert!(width <= 8 && values.iter().all(|&value| width_of(value.into()) <= width));
    let (whole, rest) = values.as_chunks::<8>();
    let mut last = [0; 8];
    last[..rest.len()].copy_from_slice(rest);

    // Each store is of eight bytes, and the next overwrites those that were not needed.
    let mut end = out.len();
    out.resize(end + values.len().div_ceil(8) * width as usize + 8, 0);
    let room = out.as_mut_slice();
    let mut store = |eight: [u8; 8]| {
        room[end..end + 8].copy_from_slice(&pack_eight(eight, width).to_le_bytes());
        end += width as usize;
    };
    for &eight in whole {
        store(eight);
    }
    if !rest.is_empty() {
        store(last);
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
pub fn put_run(values: &[u8], width: u32, out: &mut Vec<u8>) {
    debug_assert!(width > 0);
    match values.first() {
        Some(&first) if values.iter().all(|&value| value == first) => {
            put_varint((values.len() as u64) << 1, out);
            out.push(first);
        }
        _ => {
            put_packed_run_header(values.len(), out);
            pack(values, width, out);
        }
    }
}
