//! Code that is broken, or made to be slow to read.

use crate::{Activity, Apk, Component, Manifest, bytes::number};

const CODE: &[u8] = include_bytes!("../../../tests/inputs/dex/classes.dex");

fn read(code: Vec<u8>) -> Apk {
    let activities = ["Level", "Link", "Vault"].map(|name| {
        let name = format!("dev.slidescout.arcade.{name}");
        (
            name.clone(),
            Activity { own: Component { name, ..Component::default() }, aliases: vec![] },
        )
    });
    let manifest = Manifest { activities: activities.into(), ..Manifest::default() };
    Apk::new(manifest, &[("classes.dex".into(), Some(code))])
}

fn set(code: &mut [u8], at: usize, value: usize) {
    code[at..at + 4].copy_from_slice(&(value as u32).to_le_bytes());
}

#[test]
fn no_changed_byte_causes_a_panic() {
    let mut noticed = 0;
    for at in 0..CODE.len() {
        for byte in [0, 3, 0x2b, 0x80, 0xff, CODE[at].wrapping_add(1)] {
            let mut code = CODE.to_vec();
            code[at] = byte;
            let apk = read(code);
            let names: Vec<_> = apk.manifest.activities.keys().cloned().collect();
            assert_eq!(apk.ways_in(&names, &[]).len(), 3);
            noticed += usize::from(apk.code.unread.is_some());
        }
    }
    assert!(noticed > 1000, "{noticed}");
}

#[test]
fn code_that_many_methods_share_is_not_read_for_each() {
    // One class, whose methods all point at the same 100,000 `nop`s.
    let shared_by = |methods: u8| {
        let (mut code, code_at) = (CODE.to_vec(), 1 << 14);
        let class_at = number(&code, 0x64, 4).unwrap();
        set(&mut code, class_at + 24, CODE.len());
        code.extend([0, 0, methods, 0]);
        code.extend([0, 1, 0x80, 0x80, 1].repeat(methods.into()));
        code.resize(code_at + 16 + 200_000, 0);
        set(&mut code, code_at + 12, 100_000);
        let size = code.len();
        set(&mut code, 0x20, size);
        read(code).code.unread
    };
    assert_eq!((shared_by(2), shared_by(100)), (None, Some("classes.dex".into())));
}
