//! The extras, parameters of an address, and preferences that a class reads.

use crate::{
    dex::{Dex, Instruction, Method, Op},
    registers::{Registers, Value},
};
use slidescout_io::record::{Input, InputSource};
use std::collections::{BTreeMap, BTreeSet, HashSet};

const MOST_KEYS: usize = 100;
/// Java allows no longer method. Each jump in one keeps a copy of the registers.
const LONGEST_METHOD_BYTES: usize = 1 << 17;
/// The intent that these are given is a result, a broadcast or a service's.
const GIVEN_OTHER_INTENTS: [&str; 6] =
    ["onActivityResult", "onReceive", "onStartCommand", "onHandleIntent", "onHandleWork", "onBind"];
/// These look at no key of an intent that they are given.
const PLATFORM: [&str; 3] = ["android.", "java.", "kotlin."];
const INTENT: &str = "android.content.Intent";

#[derive(Default)]
pub struct Reads {
    /// With its type, where a call says.
    keys: BTreeMap<(InputSource, String), Option<String>>,
    pub unknown: BTreeSet<&'static str>,
    /// From bundles that may be the extras, kept in a field or made a fragment's arguments.
    pub from_bundles: Vec<Input>,
}

/// `int[]` for `IntArray`, and so on. Nothing for a getter of any type.
fn type_name(getter: &str) -> Option<String> {
    let plain = |name: &str| match name {
        "Boolean" | "Byte" | "Char" | "Double" | "Float" | "Int" | "Long" | "Short" => {
            name.to_lowercase()
        }
        _ => name.into(),
    };
    Some(match (getter.strip_suffix("ArrayList"), getter.strip_suffix("Array")) {
        _ if getter.is_empty() => return None,
        (Some(item), _) => format!("ArrayList<{item}>"),
        (_, Some(item)) => format!("{}[]", plain(item)),
        _ => plain(getter),
    })
}

/// What a call that takes a key reads, and the part of its name that gives the type.
fn reader<'a>(class: &str, name: &'a str) -> Option<(InputSource, &'a str)> {
    let getter = name.strip_prefix("get");
    Some(match (class, name) {
        (INTENT, "hasExtra") => (InputSource::Extra, ""),
        (INTENT, _) => (InputSource::Extra, getter?.strip_suffix("Extra")?),
        ("android.os.Bundle" | "android.os.BaseBundle", "containsKey") => (InputSource::Extra, ""),
        ("android.os.Bundle" | "android.os.BaseBundle", _) => (InputSource::Extra, getter?),
        ("android.net.Uri", "getQueryParameter" | "getQueryParameters") => (InputSource::Data, ""),
        ("android.net.Uri", "getBooleanQueryParameter") => (InputSource::Data, "Boolean"),
        ("android.content.SharedPreferences", "contains") => (InputSource::Storage, ""),
        ("android.content.SharedPreferences", _) => (InputSource::Storage, getter?),
        _ => return None,
    })
}

/// The methods of a class that are given such an intent, and its helpers that only they call.
fn given_other_intents<'a>(dex: &'a Dex, methods: &[Method]) -> HashSet<&'a str> {
    let called_by = |is_given: bool| -> HashSet<_> {
        let callers =
            methods.iter().filter(|it| GIVEN_OTHER_INTENTS.contains(&it.name) == is_given);
        callers.flat_map(|method| dex.calls(method)).map(|(_, name)| name).collect()
    };
    called_by(true).difference(&called_by(false)).copied().chain(GIVEN_OTHER_INTENTS).collect()
}

pub fn reads_extras(dex: &Dex, method: &Method) -> bool {
    dex.calls(method)
        .any(|(class, name)| matches!(reader(class, name), Some((InputSource::Extra, _))))
}

impl Reads {
    pub fn inputs(&self) -> impl Iterator<Item = Input> {
        (self.keys.iter()).map(|((from, key), value_type)| Input {
            from: *from,
            key: key.clone(),
            value_type: value_type.clone(),
        })
    }

    pub fn include(&mut self, other: &Self) {
        other.inputs().for_each(|input| self.add(input));
        self.unknown.extend(&other.unknown);
    }

    pub fn add(&mut self, Input { from, key, value_type }: Input) {
        let key = (from, key);
        if self.keys.len() == MOST_KEYS && !self.keys.contains_key(&key) {
            self.unknown.insert("the rest of its keys, as there are too many");
        } else if let known @ None = self.keys.entry(key).or_default() {
            *known = value_type;
        }
    }

    fn add_key(&mut self, dex: &Dex, (from, getter): (InputSource, &str), values: Vec<Value>) {
        for value in values {
            let key = if let Value::Text(index) = value { dex.string(index) } else { None };
            if let Some(key) = key.filter(|key| !key.is_empty()) {
                self.add(Input { from, key: key.into(), value_type: type_name(getter) });
                continue;
            }
            self.unknown.insert(match from {
                InputSource::Extra => "an extra whose key is not a constant",
                InputSource::Data => "a data key that is not a constant",
                InputSource::Storage => "a storage key that is not a constant",
            });
        }
    }

    /// `is_own` says whether a class's reads count for the same activity anyway.
    pub fn scan(
        &mut self,
        dex: &Dex,
        methods: &[Method],
        is_own: impl Fn(&str) -> bool,
    ) -> Option<()> {
        let others = given_other_intents(dex, methods);
        (methods.iter())
            .try_for_each(|it| self.scan_method(dex, it, others.contains(it.name), &is_own))
    }

    fn scan_method(
        &mut self,
        dex: &Dex,
        method: &Method,
        has_other_intent: bool,
        is_own: impl Fn(&str) -> bool,
    ) -> Option<()> {
        if method.code.len() > LONGEST_METHOD_BYTES {
            self.unknown.insert("what a method reads that is too long to follow");
            return Some(());
        }
        let (mut registers, mut result) = (Registers::default(), Value::Unknown);
        let mut hands_on = false;
        for instruction in method.instructions() {
            let Instruction { at, op, .. } = instruction?;
            registers.arrive(at);
            let last_result = std::mem::replace(&mut result, Value::Unknown);
            match op {
                Op::Text { to, string } => registers.set(to, &[Value::Text(string)]),
                Op::Move { to, from } => registers.set(to, &registers.get(from)),
                Op::Result { to } => registers.set(to, &[last_result]),
                Op::Class { to, .. } | Op::Write { to } => registers.set(to, &[]),
                Op::Store { from } => hands_on |= registers.holds(from, Value::Extras),
                Op::Return { from } => {
                    hands_on |= from.is_some_and(|from| registers.holds(from, Value::Extras));
                    registers.leave();
                }
                Op::Branch { target } => registers.may_jump(at, target),
                Op::Goto { target } => {
                    registers.may_jump(at, target);
                    registers.leave();
                }
                Op::Switch { table } => {
                    let cases = method.cases(at, table)?;
                    dex.spend(4 * cases.len())?;
                    cases.into_iter().for_each(|target| registers.may_jump(at, target));
                }
                Op::Call { method, arguments } => {
                    let (class, name) = dex.method(method)?;
                    let argument = |index| arguments.registers().nth(index);
                    let object_is =
                        |value| argument(0).is_some_and(|at| registers.holds(at, value));
                    let is_given =
                        |value| arguments.registers().any(|at| registers.holds(at, value));
                    // A bundle from elsewhere is mostly the saved state.
                    let is_of_own_intent = match class {
                        INTENT if object_is(Value::OwnIntent) => true,
                        INTENT => !has_other_intent && !object_is(Value::OtherIntent),
                        _ => object_is(Value::Extras),
                    };
                    if let Some((reader, key)) = reader(class, name).zip(argument(1)) {
                        if reader.0 != InputSource::Extra || is_of_own_intent {
                            self.add_key(dex, reader, registers.get(key));
                        } else if class != INTENT && !has_other_intent {
                            let mut loose = Self::default();
                            loose.add_key(dex, reader, registers.get(key));
                            self.from_bundles.extend(loose.inputs());
                            self.from_bundles.truncate(MOST_KEYS);
                        }
                    }
                    hands_on |= !PLATFORM.iter().any(|prefix| class.starts_with(prefix))
                        && (is_given(Value::Extras)
                            || is_given(Value::OwnIntent) && !is_own(class));
                    result = match name {
                        "getIntent" => Value::OwnIntent,
                        "registerReceiver" => Value::OtherIntent,
                        "getExtras" if class == INTENT && is_of_own_intent => Value::Extras,
                        _ => Value::Unknown,
                    };
                }
                Op::Other => {}
            }
        }
        self.unknown
            .extend(hands_on.then_some("what is read where it hands its intent or extras on"));
        Some(())
    }
}
