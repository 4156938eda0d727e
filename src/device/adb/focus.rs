//! What `dumpsys` says is in front.

#[derive(Clone, Debug, PartialEq)]
pub enum Focus {
    Activity(Activity),
    /// A window that belongs to no activity: the shade, the lock screen, a crash dialog.
    System(String),
    /// None, as between two windows.
    Nothing,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Activity {
    pub package: String,
    /// In full.
    pub class: String,
}

impl std::fmt::Display for Activity {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.package, self.class)
    }
}

/// The first `package/class` among the words. A dialog may put `AtchDlg:` or the like before it.
fn activity(text: &str) -> Option<Activity> {
    let mut words = text.split([' ', ':', '{', '}']).filter_map(|word| word.split_once('/'));
    let (package, class) =
        words.find(|(package, class)| !package.is_empty() && !class.is_empty())?;
    let class = if class.starts_with('.') { format!("{package}{class}") } else { class.into() };
    Some(Activity { package: package.into(), class })
}

fn values<'a>(dump: &'a str, keys: &'a [&str]) -> impl Iterator<Item = &'a str> + Clone {
    dump.lines().filter_map(|line| keys.iter().find_map(|key| line.trim().strip_prefix(key)))
}

/// One for each display that we may be looking at. Empty if the dump does not say.
pub fn read(dump: &str) -> Vec<Focus> {
    // Before this heading is a copy of how things stood at the last ANR.
    let dump = dump.rsplit("WINDOW MANAGER POLICY STATE").next().unwrap_or(dump);
    let has_focus = |part: &&str| part.contains("mCurrentFocus=");
    let mut displays = dump.split("Display: mDisplayId=").skip(1);
    let dump = displays.find(|part| part.starts_with("0") && has_focus(part)).unwrap_or(dump);

    let apps = values(dump, &["mFocusedApp=", "topResumedActivity=", "mResumedActivity:"]);
    let app = apps.filter_map(activity).map(Focus::Activity).next();
    let focus = |window: &str| {
        let title = window.trim_end_matches('}').splitn(3, ' ').nth(2).unwrap_or("");
        match activity(title) {
            Some(activity) => Focus::Activity(activity),
            // Between two windows there is no title, and an app's own pop-up does not name it.
            None if title.is_empty()
                || ["PopupWindow", "Pop-Up Window"].iter().any(|name| title.starts_with(name))
                || matches!(&app, Some(Focus::Activity(app)) if app.package == title) =>
            {
                app.clone().unwrap_or(Focus::Nothing)
            }
            None => Focus::System(title.into()),
        }
    };
    let windows: Vec<_> = values(dump, &["mCurrentFocus="]).map(focus).collect();
    if windows.is_empty() { app.into_iter().collect() } else { windows }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_dump_is_read() {
        let focus = |title: &str| format!("  mCurrentFocus=Window{{4f u0 {title}}}\r\n");
        let (game, home) = (focus("com.game/.Main"), focus("com.home/com.home.Home"));
        let app = "  mFocusedApp=ActivityRecord{9 u0 com.game/.Main t4}\n";
        for (dump, expected) in [
            (game.clone(), "com.game/com.game.Main"),
            (focus("AtchDlg:com.game/com.game.Main"), "com.game/com.game.Main"),
            (focus("PopupWindow:51ab") + app, "com.game/com.game.Main"),
            (focus("NotificationShade") + app, "NotificationShade"),
            (focus("Application Error: com.game"), "Application Error: com.game"),
            (focus("com.game") + app, "com.game/com.game.Main"),
            (format!("  mCurrentFocus=null\n{app}"), "com.game/com.game.Main"),
            ("  mCurrentFocus=null\n  mFocusedApp=null".into(), "nothing"),
            (
                "    mResumedActivity: ActivityRecord{9 u0 com.game/.Main t4}".into(),
                "com.game/com.game.Main",
            ),
            (
                format!("Display: mDisplayId=2\n{game}Display: mDisplayId=0 (organized)\n{home}"),
                "com.home/com.home.Home",
            ),
            (
                format!("WINDOW MANAGER LAST ANR\n{game}WINDOW MANAGER POLICY STATE\n{home}"),
                "com.home/com.home.Home",
            ),
            ("Can't find service: window".into(), ""),
        ] {
            let name = |focus| match focus {
                Focus::Activity(activity) => activity.to_string(),
                Focus::System(title) => title,
                Focus::Nothing => "nothing".into(),
            };
            assert_eq!(read(&dump).into_iter().map(name).collect::<String>(), expected, "{dump}");
        }
    }
}
