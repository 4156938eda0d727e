//! The tables of a DEX file. Every call gives `None` where the file is malformed.
//!
//! The crates that read DEX allocate what a header claims, panic, or decode no instructions.

mod instructions;

pub use instructions::{Instruction, Op, Reference};

use crate::bytes::number;
use std::{borrow::Cow, cell::Cell};

/// Parts of a file may point at the same bytes any number of times, so reading stops after so many
/// times its size. Compilers share only small methods.
const MOST_READINGS: usize = 16;
/// No name or key is longer, and each use of a string may copy it.
const LONGEST_STRING: usize = 1024;
const IS_STATIC: usize = 8;

/// Where the header has a table's count and offset, and the size of its rows.
struct Table(usize, usize);
const STRINGS: Table = Table(0x38, 4);
const TYPES: Table = Table(0x40, 4);
const FIELDS: Table = Table(0x50, 8);
const METHODS: Table = Table(0x58, 8);
const CLASSES: Table = Table(0x60, 32);

pub struct Dex<'a> {
    bytes: &'a [u8],
    /// One that is too long is empty.
    strings: Vec<Cow<'a, str>>,
    /// As Java names them, such as `a.b.Outer$Inner`.
    pub types: Vec<String>,
    bytes_left: Cell<usize>,
}

pub struct Class<'a> {
    pub name: &'a str,
    pub superclass: Option<&'a str>,
    members_at: usize,
}

pub struct Method<'a> {
    pub name: &'a str,
    pub is_static: bool,
    pub code: &'a [u8],
}

/// Takes an unsigned LEB128 off the front.
fn take_number(bytes: &mut &[u8]) -> Option<usize> {
    let width = 1 + bytes.iter().take(5).position(|byte| byte & 0x80 == 0)?;
    let digits = bytes.split_off(..width)?.iter().rev();
    Some(digits.fold(0u32, |number, digit| number << 7 | u32::from(digit & 0x7f)) as usize)
}

/// Java's modified UTF-8 encodes UTF-16 units, and so differs only for NUL and surrogates.
fn decode(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map(Cow::Borrowed).unwrap_or_else(|_| {
        let mut units: Vec<u16> = Vec::new();
        for &byte in bytes {
            match (byte, units.last_mut()) {
                (0x80..0xc0, Some(unit)) => *unit = *unit << 6 | u16::from(byte & 0x3f),
                (0xc0.., _) => units.push((byte & 0x1f).into()),
                _ => units.push(byte.into()),
            }
        }
        String::from_utf16_lossy(&units).into()
    })
}

impl<'a> Dex<'a> {
    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        // From version 041 a file may hold several, and only the first would be read.
        if !bytes.starts_with(b"dex\n") || number(bytes, 0x20, 4)? != bytes.len() {
            return None;
        }
        let bytes_left = Cell::new(bytes.len().saturating_mul(MOST_READINGS));
        let mut dex = Self { bytes, strings: Vec::new(), types: Vec::new(), bytes_left };
        let string = |row: &[u8]| {
            let mut rest = bytes.get(number(row, 0, 4)?..)?;
            take_number(&mut rest)?;
            let length = rest.iter().take(LONGEST_STRING).position(|&byte| byte == 0);
            dex.spend(length.unwrap_or(LONGEST_STRING))?;
            Some(decode(&rest[..length.unwrap_or(0)]))
        };
        dex.strings = dex.rows(STRINGS)?.map(string).collect::<Option<_>>()?;
        let type_name = |row: &[u8]| {
            let descriptor = dex.string(number(row, 0, 4)?)?;
            dex.spend(descriptor.len())?;
            let class = descriptor.strip_prefix('L').and_then(|name| name.strip_suffix(';'));
            Some(class.unwrap_or(descriptor).replace('/', "."))
        };
        dex.types = dex.rows(TYPES)?.map(type_name).collect::<Option<_>>()?;
        Some(dex)
    }

    pub fn spend(&self, bytes: usize) -> Option<()> {
        self.bytes_left.set(self.bytes_left.get().saturating_sub(bytes));
        (self.bytes_left.get() > 0).then_some(())
    }

    fn rows(&self, Table(at, width): Table) -> Option<std::slice::ChunksExact<'a, u8>> {
        let (count, offset) = (number(self.bytes, at, 4)?, number(self.bytes, at + 4, 4)?);
        Some(self.bytes.get(offset..)?.get(..count.checked_mul(width)?)?.chunks_exact(width))
    }

    pub fn strings(&self) -> impl Iterator<Item = &str> {
        self.strings.iter().map(|string| &**string)
    }

    pub fn string(&self, index: usize) -> Option<&str> {
        self.strings.get(index).map(|string| &**string)
    }

    /// The index of the type that is referred to, or that has the field or the method.
    pub fn type_of(&self, reference: Reference) -> Option<usize> {
        match reference {
            Reference::Type(index) => Some(index),
            Reference::Field(index) => number(self.rows(FIELDS)?.nth(index)?, 0, 2),
            Reference::Method(index) => number(self.rows(METHODS)?.nth(index)?, 0, 2),
        }
    }

    pub fn field_type(&self, index: usize) -> Option<&str> {
        Some(self.types.get(number(self.rows(FIELDS)?.nth(index)?, 2, 2)?)?)
    }

    /// The class and the name of each method that this one calls.
    pub fn calls(&self, method: &Method) -> impl Iterator<Item = (&str, &str)> {
        method.instructions().filter_map(|instruction| match instruction?.op {
            Op::Call { method, .. } => self.method(method),
            _ => None,
        })
    }

    /// Its class and its name.
    pub fn method(&self, index: usize) -> Option<(&str, &str)> {
        let row = self.rows(METHODS)?.nth(index)?;
        Some((self.types.get(number(row, 0, 2)?)?, self.string(number(row, 4, 4)?)?))
    }

    pub fn classes(&self) -> Option<Vec<Class<'_>>> {
        let class = |row: &[u8]| {
            Some(Class {
                name: self.types.get(number(row, 0, 4)?)?,
                superclass: self.types.get(number(row, 8, 4)?).map(String::as_str),
                members_at: number(row, 24, 4)?,
            })
        };
        self.rows(CLASSES)?.map(class).collect()
    }

    /// Those that have code.
    pub fn methods(&self, class: &Class) -> Option<Vec<Method<'_>>> {
        let mut methods = Vec::new();
        if class.members_at == 0 {
            return Some(methods);
        }
        let mut rest = self.bytes.get(class.members_at..)?;
        let mut next = || self.spend(1).and(take_number(&mut rest));
        let (fields, lists) = ([next()?, next()?], [next()?, next()?]);
        for _ in fields.into_iter().flat_map(|count| 0..count) {
            let _index_and_flags = (next()?, next()?);
        }
        for count in lists {
            let mut index = 0usize;
            for _ in 0..count {
                index = index.checked_add(next()?)?;
                let (flags, code_at) = (next()?, next()?);
                if code_at != 0 {
                    let item = self.bytes.get(code_at..)?;
                    let code = item.get(16..)?.get(..number(item, 12, 4)?.checked_mul(2)?)?;
                    self.spend(code.len())?;
                    let (name, is_static) = (self.method(index)?.1, flags & IS_STATIC != 0);
                    methods.push(Method { name, is_static, code });
                }
            }
        }
        Some(methods)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn modified_utf8_is_decoded() {
        assert_eq!(decode(b"a\xc0\x80\xe5\x85\xb3\xed\xa0\xbd\xed\xb8\x80"), "a\0关😀");
    }
}
