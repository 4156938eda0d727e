//! Whether the game is in front, and still the same process.

use super::{
    Link,
    focus::{self, Activity, Focus},
    link::quoted,
};
use crate::{config, device::Fault, text::note};
use std::time::Duration;
use tokio::time::Instant;

/// Where the focus is printed differs by version and vendor, so these are tried in turn.
const SECTION_BEFORE_10: &str = "window windows";
const SECTIONS: [&str; 3] = ["window displays", "window", "activity activities"];
const PIDS_MARK: &str = "slidescout-pids";
/// After so many calls in a row with no answer, the pixels are trusted for a while.
const MOST_SILENCES: u32 = 3;
const TRUSTING_FOR: Duration = Duration::from_secs(30);
/// Parts of the names of packages that are in front before a game is started.
const NO_GAMES: [&str; 8] = [
    "launcher",
    "miui.home",
    "trebuchet",
    ".systemui",
    ".permissioncontroller",
    ".packageinstaller",
    "lbe.security",
    "com.android.settings",
];
const FIND_HOME: &str = "cmd package resolve-activity --brief -a android.intent.action.MAIN \
                         -c android.intent.category.HOME";

pub struct Front {
    /// Named by the user, or else the first app that was seen in front.
    pub game: Option<String>,
    /// The game's, when it was last in front.
    pub activity: Option<Activity>,
    /// Whichever had the focus at the last check.
    pub shown: Option<Activity>,
    is_named: bool,
    /// The launcher's package, once the phone has been asked. Empty if it does not say.
    home: Option<String>,
    leave_alone: Vec<String>,
    sections: [&'static str; 3],
    pids: Vec<String>,
    silences: u32,
    next_ask_at: Instant,
    is_slow: bool,
    has_answered: bool,
    has_said_unknown: bool,
}

impl Front {
    pub fn new(game: Option<String>, api: u32, guard: &config::Guard) -> Self {
        let [first, second, third] = SECTIONS;
        Self {
            is_named: game.is_some(),
            game,
            activity: None,
            shown: None,
            home: None,
            leave_alone: guard.activities().cloned().collect(),
            sections: [if api >= 29 { first } else { SECTION_BEFORE_10 }, second, third],
            pids: Vec::new(),
            silences: 0,
            next_ask_at: Instant::now(),
            is_slow: false,
            has_answered: false,
            has_said_unknown: false,
        }
    }

    pub async fn check(&mut self, link: &Link) -> Result<(), Fault> {
        self.shown = None;
        if Instant::now() < self.next_ask_at {
            return Ok(());
        }
        if self.game.is_none() && self.home.is_none() {
            let resolved = link.hurried().ask(FIND_HOME).await.unwrap_or_default();
            let home = resolved.lines().find_map(|line| line.split_once('/'));
            self.home = Some(home.map_or("", |(package, _)| package).into());
        }
        // A phone that has been late is given the whole deadline from then on.
        let answer = self.ask(&if self.is_slow { link.clone() } else { link.hurried() }).await;
        self.is_slow |= answer.is_err();
        let answer =
            answer.and_then(|(windows, pids)| match windows.is_empty() && self.has_answered {
                true => Err(Fault::Unusable(
                    "for a moment, the phone did not say what is in front".into(),
                )),
                false => Ok((windows, pids)),
            });
        let (windows, pids) = match answer {
            Err(fault) if self.silences + 1 < MOST_SILENCES => {
                self.silences += 1;
                return Err(fault);
            }
            answer => answer.unwrap_or_default(),
        };
        if windows.is_empty() {
            self.next_ask_at = Instant::now() + TRUSTING_FOR;
        } else {
            (self.silences, self.has_answered) = (0, true);
        }
        let was_known = self.game.is_some();
        let verdict = self.judge(&windows);
        if !was_known && self.game.is_some() {
            return Box::pin(self.check(link)).await;
        }
        verdict?;
        let before = std::mem::replace(&mut self.pids, pids);
        let has_restarted = !before.is_empty() && !before.iter().any(|pid| self.pids.contains(pid));
        if has_restarted && !windows.is_empty() { Err(Fault::Restarted) } else { Ok(()) }
    }

    /// A link that is down says nothing about `dumpsys`.
    pub fn forgive_silences(&mut self) {
        (self.silences, self.is_slow, self.next_ask_at) = (0, false, Instant::now());
    }

    async fn ask(&mut self, link: &Link) -> Result<(Vec<Focus>, Vec<String>), Fault> {
        let pidof =
            self.game.as_deref().map_or(String::new(), |game| format!("; pidof {}", quoted(game)));
        for _ in 0..self.sections.len() {
            let output =
                link.ask(&format!("dumpsys {}; echo {PIDS_MARK}{pidof}", self.sections[0])).await?;
            let (dump, pids) = output.rsplit_once(PIDS_MARK).unwrap_or((&output, ""));
            let windows = focus::read(dump);
            if !windows.is_empty() {
                let pids = pids.split_whitespace().filter(|pid| pid.parse::<u32>().is_ok());
                return Ok((windows, pids.map(String::from).collect()));
            }
            self.sections.rotate_left(1);
        }
        Ok(Default::default())
    }

    fn judge(&mut self, windows: &[Focus]) -> Result<(), Fault> {
        let is_the_games = |focus: &&Focus| matches!(focus, Focus::Activity(a) if Some(&a.package) == self.game.as_ref());
        let focused = windows
            .iter()
            .find(is_the_games)
            .or(windows.iter().find(|focus| **focus != Focus::Nothing));
        let activity = match focused {
            Some(Focus::Activity(activity)) => activity,
            // Some engines give their own window the package's name alone.
            Some(Focus::System(title)) if Some(title) == self.game.as_ref() => return Ok(()),
            Some(Focus::System(title)) => {
                return Err(Fault::Elsewhere(format!(
                    "the system window {title:?} is in front of the game, and is left alone. If it \
                     stays, unlock the phone or close it."
                )));
            }
            _ => {
                if !std::mem::replace(&mut self.has_said_unknown, true) {
                    note(
                        "the phone does not say what is in front; going by the pixels while that lasts",
                    );
                }
                return Ok(());
            }
        };
        self.shown = Some(activity.clone());
        let Activity { package, .. } = activity;
        let name = activity.to_string();
        if let Some(listed) = self.leave_alone.iter().find(|part| name.contains(*part)) {
            return Err(Fault::Elsewhere(format!(
                "{name} is in front, and is left alone since the list of adverts and shops has \
                 {listed:?}. `guard.leave_alone` changes that."
            )));
        }
        if self.game.is_none()
            && package != "android"
            && self.home.as_ref() != Some(package)
            && !NO_GAMES.iter().any(|part| package.to_lowercase().contains(part))
        {
            self.game = Some(package.clone());
        }
        match &self.game {
            Some(game) if game == package => {
                self.activity = Some(activity.clone());
                Ok(())
            }
            game => Err(Fault::Elsewhere(format!(
                "{package} is in front instead of {}, and is left alone. If it is the game, {} --package.",
                game.as_deref().unwrap_or("a game"),
                if self.is_named { "correct" } else { "give it as" }
            ))),
        }
    }
}
