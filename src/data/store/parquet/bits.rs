//! Parquet's ways of packing integers: variable-length, bit-packed, and runs of either.

use std::io;

use super::{cut_short, invalid};

/// A value this wide still fits one 64-bit load, wherever in a byte it starts.
const WIDEST: u32 = 56;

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

pub fn take_varint(input: &mut &[u8]) -> io::Result<u64> {
    let mut value = 0;
    for shift in (0..u64::BITS).step_by(7) {
        let byte = take(input, 1)?[0];
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok(value);
        }
    }
    Err(invalid("a number is too long"))
}

/// Zigzag encoding puts the sign in the lowest bit.
pub fn take_zigzag(input: &mut &[u8]) -> io::Result<i64> {
    let value = take_varint(input)?;
    Ok((value >> 1).cast_signed() ^ -(value & 1).cast_signed())
}

pub fn put_zigzag(value: u64, out: &mut Vec<u8>) {
    put_varint(value << 1, out);
}

pub fn take<'a>(input: &mut &'a [u8], length: usize) -> io::Result<&'a [u8]> {
    input.split_off(..length).ok_or_else(cut_short)
}

pub fn take_length(input: &mut &[u8]) -> io::Result<usize> {
    let (length, rest) = input.split_first_chunk().ok_or_else(cut_short)?;
    *input = rest;
    Ok(u32::from_le_bytes(*length) as usize)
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

/// Appends the first `count` packed values.
fn unpack(packed: &[u8], width: u32, count: usize, out: &mut Vec<i64>) {
    let width = width as usize;
    let mask = (1 << width) - 1;
    let end = out.len() + count;
    if width <= 8 {
        let eight = |index: usize| {
            let word = load(packed, index * width);
            std::array::from_fn::<i64, 8, _>(|place| (word >> (place * width) & mask).cast_signed())
        };
        out.extend((0..count.div_ceil(8)).flat_map(eight));
        out.truncate(end);
    } else {
        let value = |bit: usize| (load(packed, bit / 8) >> (bit % 8) & mask).cast_signed();
        out.extend((0..count).map(|index| value(index * width)));
    }
}

/// Eight bytes from `start` on, with zeros past the end.
#[inline(always)]
fn load(bytes: &[u8], start: usize) -> u64 {
    let rest = bytes.get(start..).unwrap_or_default();
    match rest.first_chunk() {
        Some(&eight) => u64::from_le_bytes(eight),
        None => rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}

/// Takes a block of `size` packed values, and appends the first `count`. The padding after them may
/// be absent.
pub fn take_packed(
    input: &mut &[u8],
    width: u32,
    size: usize,
    count: usize,
    out: &mut Vec<i64>,
) -> io::Result<()> {
    if width > WIDEST {
        return Err(invalid("its values are too wide"));
    }
    let bytes = |values: usize| values.saturating_mul(width as usize).div_ceil(8);
    if input.len() < bytes(count) {
        return Err(cut_short());
    }
    unpack(input, width, count, out);
    *input = input.get(bytes(size)..).unwrap_or_default();
    Ok(())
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

/// Appends `count` values from runs of the hybrid encoding.
pub fn take_runs(mut input: &[u8], width: u32, count: usize, out: &mut Vec<i64>) -> io::Result<()> {
    let end = out.len() + count;
    while out.len() < end {
        let header = take_varint(&mut input)?;
        let length = usize::try_from(header >> 1).map_err(invalid)?;
        let wanted = end - out.len();
        if header & 1 == 1 {
            let size = length.saturating_mul(8);
            take_packed(&mut input, width, size, size.min(wanted), out)?;
        } else {
            let value = load(take(&mut input, width.div_ceil(8) as usize)?, 0);
            out.resize(out.len() + length.min(wanted), value.cast_signed());
        }
    }
    Ok(())
}
