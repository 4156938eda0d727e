//! Numbers in Android's binary formats.

/// Little-endian, of up to four bytes. `None` beyond the end.
pub fn number(bytes: &[u8], at: usize, width: usize) -> Option<usize> {
    let digits = bytes.get(at..)?.get(..width)?;
    Some(digits.iter().rev().fold(0, |number, &digit| number << 8 | usize::from(digit)))
}
