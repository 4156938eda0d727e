//! Android's binary XML, with the checks that its parser lacks.

use crate::bytes::number;
use apk_info_axml::AXML;
use std::{error::Error, thread};

/// The parser's tree is freed by recursion, and each 60 bytes of a manifest can add a level.
const STACK_PER_BYTE: usize = 16;
const LEAST_STACK_BYTES: usize = 2 << 20;
const MAX_COPIED_BYTES: usize = 1 << 30;
const ATTRIBUTE_BYTES: usize = 20;
/// The string pool follows the file's header.
const POOL: usize = 8;
const IS_UTF8: usize = 0x100;
/// Longer than a class's name.
const LONGEST_SHORT_BYTES: usize = 512;

fn has_pool(bytes: &[u8]) -> bool {
    bytes.get(POOL..POOL + 2) == Some(&[1, 0])
}

/// The bytes in a unit of its text, and where each string starts and how many units it claims.
fn pool(bytes: &[u8]) -> Option<(usize, impl Iterator<Item = (usize, usize)>)> {
    let count = number(bytes, POOL + 8, 4)?.min(bytes.len() / 4);
    let width = if number(bytes, POOL + 16, 4)? & IS_UTF8 == 0 { 2 } else { 1 };
    let (offsets, strings) = (POOL + number(bytes, POOL + 2, 2)?, number(bytes, POOL + 20, 4)?);
    // A length with its top bit set goes on in a second unit.
    let length = move |at: usize| {
        let (first, top) = (number(bytes, at, width)?, 1 << (8 * width - 1));
        Some(match first & top {
            0 => (at + width, first),
            _ => (at + 2 * width, (first ^ top) << (8 * width) | number(bytes, at + width, width)?),
        })
    };
    let each = (0..count).filter_map(move |index| {
        let offset = number(bytes, offsets + 4 * index, 4)?;
        let (next, letters) = length(strings.checked_add(offset)?.checked_add(POOL)?)?;
        // In UTF-8, the count of bytes follows that of letters.
        if width == 1 { length(next) } else { Some((next, letters)) }
    });
    Some((width, each))
}

/// The parser copies a string for each use of it, so a small file could fill the memory.
fn most_copied(bytes: &[u8]) -> Option<usize> {
    let lengths: Vec<_> = pool(bytes)?.1.map(|(_, units)| units.min(bytes.len())).collect();
    Some(lengths.iter().max()?.saturating_mul(lengths.len() + bytes.len() / ATTRIBUTE_BYTES))
}

/// Nothing if it is not binary XML. Strings may overlap, so no more is read than the file holds.
pub fn short_strings(bytes: &[u8]) -> Vec<String> {
    let Some((width, each)) = pool(bytes).filter(|_| has_pool(bytes)) else { return Vec::new() };
    let texts = each.filter_map(|(at, units)| bytes.get(at..)?.get(..units.checked_mul(width)?));
    let mut read = 0;
    let texts = texts.filter(|text| text.len() <= LONGEST_SHORT_BYTES).take_while(|text| {
        read += text.len();
        read <= bytes.len()
    });
    let decode = |text: &[u8]| match width {
        1 => String::from_utf8_lossy(text).into(),
        _ => {
            let units = text.as_chunks().0.iter().map(|unit| u16::from_le_bytes(*unit));
            String::from_utf16_lossy(&units.collect::<Vec<_>>())
        }
    };
    texts.map(decode).collect()
}

/// What `read` makes of the document.
pub fn parse<T: Send + 'static>(bytes: Vec<u8>, read: fn(&AXML) -> T) -> Result<T, Box<dyn Error>> {
    // The parser would take the part that is there for the whole.
    if bytes.starts_with(&[3, 0]) && number(&bytes, 4, 4) > Some(bytes.len()) {
        return Err("it is cut short".into());
    }
    if has_pool(&bytes) && most_copied(&bytes) > Some(MAX_COPIED_BYTES) {
        return Err("its strings are too long".into());
    }
    let stack = LEAST_STACK_BYTES + STACK_PER_BYTE * bytes.len();
    let parse = move || AXML::new(&mut &bytes[..], None).map(|xml| read(&xml));
    let parsed = thread::Builder::new().stack_size(stack).spawn(parse)?.join();
    Ok(parsed.map_err(|_| "it is malformed")??)
}
