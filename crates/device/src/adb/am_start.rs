//! The command that starts one activity, and what its reply means.

use super::link::{Reply, quoted};
use slidescout_apk::Intent;

/// Some adbds take no request over 4,096 bytes. What does not fit is left out.
const LONGEST_COMMAND: usize = 3500;

/// For the types that `am` can make on every Android from 7 on.
fn option(value_type: Option<&str>) -> Option<&'static str> {
    Some(match value_type {
        None | Some("String" | "CharSequence") => "--es",
        Some("boolean") => "--ez",
        Some("int") => "--ei",
        Some("long") => "--el",
        Some("float") => "--ef",
        Some("String[]") => "--esa",
        Some("int[]") => "--eia",
        Some("long[]") => "--ela",
        Some("float[]") => "--efa",
        Some("ArrayList<String>") => "--esal",
        Some("ArrayList<Integer>") => "--eial",
        Some(_) => return None,
    })
}

/// `-n` names the component, so no other app can take the intent, even with a web address.
pub fn command(package: &str, Intent { class, action, address, extras }: &Intent) -> String {
    let action = action.iter().map(|action| format!(" -a {}", quoted(action)));
    let address = address.iter().map(|address| format!(" -d {}", quoted(address)));
    let extras = extras.iter().filter_map(|(input, value)| {
        let option = option(input.value_type.as_deref())?;
        Some(format!(" {option} {} {}", quoted(&input.key), quoted(value)))
    });
    let mut command = format!("am start -n {}", quoted(&format!("{package}/{class}")));
    for part in action.chain(address).chain(extras) {
        if command.len() + part.len() <= LONGEST_COMMAND {
            command += &part;
        }
    }
    command
}

/// Why the activity was not started, if it was not. Older versions exit with 0 after an error.
/// "Warning: Activity not started" is no refusal: the intent went to a task that was running.
pub fn refusal(Reply { text, code }: &Reply) -> Option<String> {
    // This line comes before the try, and repeats the intent's own text.
    let (starting, lines): (Vec<_>, Vec<_>) =
        text.lines().map(str::trim).partition(|line| line.starts_with("Starting: "));
    if let Some(denial) = lines.iter().find(|line| line.contains("Permission Denial")) {
        return Some(match denial.rsplit_once(") requires ") {
            Some((_, permission)) => {
                format!("it needs {permission}, which adb's shell does not have")
            }
            None if denial.contains("not exported from") => {
                "it is not exported, and adb's shell may start such an activity only as root".into()
            }
            None => format!("`am start` said {denial:?}"),
        });
    }
    if lines.contains(&"Error type 3") {
        return Some(
            "the phone has no such activity: it is disabled, or another version is installed"
                .into(),
        );
    }
    let is_error = |line: &&&str| {
        line.starts_with("Error")
            || line.split(':').next().is_some_and(|name| name.ends_with("Exception"))
    };
    match lines.iter().find(is_error) {
        Some(error) => Some(format!("`am start` said {error:?}")),
        None if *code == 0 && !starting.is_empty() => None,
        None => Some(format!(
            "`am start` ended with code {code} and said {:?}",
            lines.first().unwrap_or(&"")
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use slidescout_io::record::{Input, InputSource};

    #[test]
    fn each_versions_replies_are_read() {
        let denial = "Permission Denial: starting Intent { flg=0x10000000 cmp=a.b/.C } from null (pid=7, uid=2000)";
        let shut =
            format!("{denial} not exported from uid 10104\n\tat android.os.Parcel.readException");
        let thrown = "\nException occurred while executing 'start':\njava.lang.";
        let missing = "Error type 3\nError: Activity class {a.b/a.b.C} does not exist.";
        for (rest, code, reason) in [
            (String::new(), 0, None),
            (
                "Warning: Activity not started, its current task has been brought to the front"
                    .into(),
                0,
                None,
            ),
            (format!("java.lang.SecurityException: {shut}"), 1, Some("it is not exported")),
            (format!("Security exception: {shut}"), 255, Some("it is not exported")),
            (format!("{thrown}SecurityException: {shut}"), 255, Some("it is not exported")),
            (
                format!("{thrown}SecurityException: {denial} requires a.b.KEY"),
                255,
                Some("needs a.b.KEY,"),
            ),
            (format!("{thrown}IllegalArgumentException: Bad"), 255, Some("ArgumentException: Bad")),
            (missing.into(), 0, Some("no such activity")),
            (missing.into(), 1, Some("no such activity")),
            ("Error: Activity not started, unknown error code 102".into(), 0, Some("code 102")),
            ("Killed".into(), 137, Some("code 137")),
        ] {
            let text = format!(
                "Starting: Intent {{ act=Permission Denial cmp=a.b/.ErrorException }}\n{rest}"
            );
            match (refusal(&Reply { text, code }), reason) {
                (Some(given), Some(reason)) => assert!(given.contains(reason), "{given}"),
                (given, reason) => assert_eq!(given.as_deref(), reason, "{rest}"),
            }
        }
        assert!(refusal(&Reply { text: String::new(), code: 0 }).is_some());
    }

    #[test]
    fn a_command_has_only_the_extras_that_am_can_make_and_that_fit() {
        let extra = |key: &str, value_type: &str| {
            let (key, value_type) = (key.into(), Some(value_type.into()));
            (Input { from: InputSource::Extra, key, value_type }, "1".into())
        };
        let extras =
            vec![extra("a", "Parcelable"), extra(&"b".repeat(4000), "int"), extra("c d", "long")];
        let intent = Intent { class: "a.b.C$D".into(), action: None, address: None, extras };
        assert_eq!(command("a.b", &intent), "am start -n 'a.b/a.b.C$D' --el 'c d' 1");
    }
}
