//! Dalvik's instructions, as far as they move objects and control. Places count 16-bit units.

use super::Method;
use crate::bytes::number;

pub struct Instruction {
    pub at: usize,
    pub op: Op,
    pub reference: Option<Reference>,
}

/// An index into one of the file's tables.
#[derive(Clone, Copy)]
pub enum Reference {
    Type(usize),
    Field(usize),
    Method(usize),
}

/// `to` and `from` are registers.
pub enum Op {
    Text {
        to: usize,
        string: usize,
    },
    Class {
        to: usize,
        class: usize,
    },
    Move {
        to: usize,
        from: usize,
    },
    /// Keeps the object that the last call gave.
    Result {
        to: usize,
    },
    /// Any other change of a register.
    Write {
        to: usize,
    },
    /// Into a field or an array.
    Store {
        from: usize,
    },
    Call {
        method: usize,
        arguments: Arguments,
    },
    Branch {
        target: usize,
    },
    Goto {
        target: usize,
    },
    Switch {
        table: usize,
    },
    Return {
        from: Option<usize>,
    },
    Other,
}

/// The registers of a call. The object that is called comes first.
#[derive(Clone, Copy)]
pub enum Arguments {
    /// Four bits each, the first lowest.
    Listed {
        count: usize,
        digits: usize,
    },
    Range {
        count: usize,
        first: usize,
    },
}

impl Arguments {
    pub fn registers(self) -> impl Iterator<Item = usize> {
        let (Self::Listed { count, .. } | Self::Range { count, .. }) = self;
        (0..count).map(move |index| match self {
            Self::Listed { digits, .. } => digits >> (4 * index) & 0xf,
            Self::Range { first, .. } => first + index,
        })
    }
}

const PACKED_SWITCH: usize = 0x100;
const SPARSE_SWITCH: usize = 0x200;
const ARRAY_DATA: usize = 0x300;

fn width(opcode: usize) -> usize {
    match opcode {
        0x18 => 5,
        0xfa | 0xfb => 4,
        0x03 | 0x06 | 0x09 | 0x14 | 0x17 | 0x1b | 0x24..=0x26 | 0x2a..=0x2c => 3,
        0x6e..=0x72 | 0x74..=0x78 | 0xfc | 0xfd => 3,
        0x02 | 0x05 | 0x08 | 0x13 | 0x15 | 0x16 | 0x19 | 0x1a | 0x1c | 0x1f | 0x20 | 0x22 => 2,
        0x23 | 0x29 | 0x2d..=0x3d | 0x44..=0x6d | 0x90..=0xaf | 0xd0..=0xe2 | 0xfe | 0xff => 2,
        _ => 1,
    }
}

impl Method<'_> {
    fn units(&self, at: usize, count: usize) -> Option<usize> {
        number(self.code, at.checked_mul(2)?, 2 * count)
    }

    /// Ends with a `None` if one is cut short.
    pub fn instructions(&self) -> impl Iterator<Item = Option<Instruction>> {
        let (mut at, end) = (0, self.code.len() / 2);
        std::iter::from_fn(move || {
            (at < end).then(|| {
                let (start, width) = (at, self.width_at(at).filter(|width| *width <= end - at));
                at = width.map_or(end, |width| at + width);
                width.and_then(|_| self.decode(start))
            })
        })
    }

    /// Tables lie among the instructions, and look like a `nop`.
    fn width_at(&self, at: usize) -> Option<usize> {
        Some(match self.units(at, 1)? {
            PACKED_SWITCH => 4 + 2 * self.units(at + 1, 1)?,
            SPARSE_SWITCH => 2 + 4 * self.units(at + 1, 1)?,
            ARRAY_DATA => {
                4 + self.units(at + 1, 1)?.checked_mul(self.units(at + 2, 2)?)?.div_ceil(2)
            }
            first => width(first & 0xff),
        })
    }

    fn decode(&self, at: usize) -> Option<Instruction> {
        let first = self.units(at, 1)?;
        let (opcode, byte, low, high) = (first & 0xff, first >> 8, first >> 8 & 0xf, first >> 12);
        let [second, third] = [1, 2].map(|unit| self.units(at + unit, 1).unwrap_or(0));
        let both = third << 16 | second;
        let by = |distance: isize| at.wrapping_add_signed(distance);
        let op = match opcode {
            0x01 | 0x04 | 0x07 => Op::Move { to: low, from: high },
            0x02 | 0x05 | 0x08 => Op::Move { to: byte, from: second },
            0x03 | 0x06 | 0x09 => Op::Move { to: second, from: third },
            0x0c => Op::Result { to: byte },
            0x0e..=0x10 | 0x27 => Op::Return { from: None },
            0x11 => Op::Return { from: Some(byte) },
            0x1a => Op::Text { to: byte, string: second },
            0x1b => Op::Text { to: byte, string: both },
            0x1c => Op::Class { to: byte, class: second },
            0x28 => Op::Goto { target: by(byte as i8 as isize) },
            0x29 => Op::Goto { target: by(second as i16 as isize) },
            0x2a => Op::Goto { target: by(both as i32 as isize) },
            0x2b | 0x2c => Op::Switch { table: by(both as i32 as isize) },
            0x32..=0x3d => Op::Branch { target: by(second as i16 as isize) },
            0x4d | 0x69 => Op::Store { from: byte },
            0x5b => Op::Store { from: low },
            0x6e..=0x72 => {
                let arguments = Arguments::Listed { count: high.min(5), digits: low << 16 | third };
                Op::Call { method: second, arguments }
            }
            0x74..=0x78 => Op::Call {
                method: second,
                arguments: Arguments::Range { count: byte, first: third },
            },
            0x12 | 0x20 | 0x21 | 0x23 | 0x52..=0x58 | 0x7b..=0x8f | 0xb0..=0xd7 => {
                Op::Write { to: low }
            }
            0x0a | 0x0b | 0x0d | 0x13..=0x19 | 0x22 | 0x2d..=0x31 | 0x44..=0x4a => {
                Op::Write { to: byte }
            }
            0x60..=0x66 | 0x90..=0xaf | 0xd8..=0xe2 | 0xfe | 0xff => Op::Write { to: byte },
            _ => Op::Other,
        };
        let reference = match opcode {
            0x1c | 0x1f | 0x20 | 0x22 => Some(Reference::Type(second)),
            0x52..=0x6d => Some(Reference::Field(second)),
            0x6e..=0x72 | 0x74..=0x78 => Some(Reference::Method(second)),
            _ => None,
        };
        Some(Instruction { at, op, reference })
    }

    /// Where the switch at `at` may go.
    pub fn cases(&self, at: usize, table: usize) -> Option<Vec<usize>> {
        let (kind, count) = (self.units(table, 1)?, self.units(table + 1, 1)?);
        let first = table + if kind == PACKED_SWITCH { 4 } else { 2 + 2 * count };
        let case =
            |index| self.units(first + 2 * index, 2).map(|distance| distance as i32 as isize);
        (0..count).map(|index| Some(at.wrapping_add_signed(case(index)?))).collect()
    }
}
