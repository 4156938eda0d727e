//! What a method's registers may hold, in one pass. Forward jumps carry values to their targets.
//! A loop is read as its first round, and an exception's handler starts with nothing known.

use std::collections::BTreeMap;

/// Beyond this, the oldest are forgotten. It bounds the work for each instruction.
const MOST_VALUES: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub enum Value {
    /// By its index among the strings.
    Text(usize),
    /// The intent that started the activity.
    OwnIntent,
    /// A result's or a broadcast's.
    OtherIntent,
    /// The bundle in the activity's intent.
    Extras,
    Unknown,
}

/// A register is listed once for each value that it may have, and not at all if none is known.
type Values = Vec<(usize, Value)>;

#[derive(Default)]
pub struct Registers {
    now: Values,
    /// The last instruction does not lead to the next.
    has_left: bool,
    ahead: BTreeMap<usize, Values>,
}

fn forget_oldest(values: &mut Values) {
    while values.len() > MOST_VALUES {
        let oldest = values[0].0;
        values.retain(|(register, _)| *register != oldest);
    }
}

fn join(first: &Values, second: &Values) -> Values {
    let mut joined = Values::new();
    for (these, others) in [(first, second), (second, first)] {
        for &(register, value) in these {
            let is_in_both = others.iter().any(|(other, _)| *other == register);
            for value in [value].into_iter().chain((!is_in_both).then_some(Value::Unknown)) {
                if !joined.contains(&(register, value)) {
                    joined.push((register, value));
                }
            }
        }
    }
    forget_oldest(&mut joined);
    joined
}

impl Registers {
    /// Before each instruction.
    pub fn arrive(&mut self, at: usize) {
        match (self.ahead.remove(&at), std::mem::take(&mut self.has_left)) {
            (jumped, true) => self.now = jumped.unwrap_or_default(),
            (Some(jumped), false) => self.now = join(&self.now, &jumped),
            (None, false) => {}
        }
    }

    pub fn may_jump(&mut self, at: usize, target: usize) {
        if target > at {
            let values = self.ahead.get(&target).map(|earlier| join(earlier, &self.now));
            self.ahead.insert(target, values.unwrap_or_else(|| self.now.clone()));
        }
    }

    pub fn leave(&mut self) {
        self.has_left = true;
    }

    /// Never empty.
    pub fn get(&self, register: usize) -> Vec<Value> {
        let values = self.now.iter().filter(|(listed, _)| *listed == register);
        let values: Vec<_> = values.map(|(_, value)| *value).collect();
        if values.is_empty() { vec![Value::Unknown] } else { values }
    }

    pub fn holds(&self, register: usize, value: Value) -> bool {
        self.now.contains(&(register, value))
    }

    pub fn set(&mut self, register: usize, values: &[Value]) {
        self.now.retain(|(listed, _)| *listed != register);
        if values != [Value::Unknown] {
            self.now.extend(values.iter().map(|value| (register, *value)));
            forget_oldest(&mut self.now);
        }
    }
}
