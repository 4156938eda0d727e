//! Whether the game is in front, on which display, and still the same process.

use super::{
    Link,
    display::SEVERAL_DISPLAYS,
    focus::{self, Activity, Focus},
    host_app::{HostApp, Place},
    link::quoted,
};
use crate::Fault;
use slidescout_core::config;
use slidescout_io::text::note;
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
const FULL_SCREEN_NOTICE: &str = "ImmersiveModeConfirmation";
const FIND_HOME: &str = "cmd package resolve-activity --brief -a android.intent.action.MAIN \
                         -c android.intent.category.HOME";

pub struct Foreground {
    /// Named by the user, or else the first app that was seen in front.
    pub game: Option<String>,
    /// The game's, when it was last in front.
    pub activity: Option<Activity>,
    /// Whichever had the focus at the last check.
    pub shown: Option<Activity>,
    /// The logical display that the game was last on.
    pub display: u32,
    pub host: HostApp,
    /// Where the game's activity ran, when it was last in front.
    pub place: Place,
    pub pids: Vec<u32>,
    /// A process that was in front at one check and gone at the next, until someone takes it.
    pub vanished: Option<(u32, String)>,
    pub was_in_front: bool,
    /// Whether the process that was last in front still runs.
    pub is_alive: bool,
    /// Whether "Viewing full screen" had the focus at the last check.
    pub has_full_screen_notice: bool,
    has_displays: bool,
    is_named: bool,
    /// The launcher's package, once the phone has been asked. Empty if it does not say.
    home: Option<String>,
    leave_alone: Vec<String>,
    sections: [&'static str; 3],
    silences: u32,
    next_ask_at: Instant,
    is_slow: bool,
    has_answered: bool,
    has_said_unknown: bool,
}

fn read_pids(pidof: &str) -> Vec<u32> {
    pidof.split_whitespace().filter_map(|pid| pid.parse().ok()).collect()
}

impl Foreground {
    pub fn new(game: Option<String>, api: u32, guard: &config::Guard) -> Self {
        let [first, second, third] = SECTIONS;
        Self {
            is_named: game.is_some(),
            host: HostApp::new(game.as_deref(), guard),
            game,
            activity: None,
            shown: None,
            display: 0,
            place: Place::default(),
            vanished: None,
            was_in_front: false,
            is_alive: false,
            has_full_screen_notice: false,
            has_displays: api >= SEVERAL_DISPLAYS,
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
        (self.shown, self.has_full_screen_notice) = (None, false);
        if Instant::now() < self.next_ask_at {
            return Ok(());
        }
        if self.game.is_none() && self.home.is_none() {
            let resolved = link.hurried().ask(FIND_HOME).await.unwrap_or_default();
            let home = resolved.lines().find_map(|line| line.split_once('/'));
            self.home = Some(home.map_or("", |(package, _)| package).into());
        }
        // A phone that has been late is given the whole deadline from then on.
        let timed = if self.is_slow { link.clone() } else { link.hurried() };
        let answer = self.ask(&timed).await;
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
        if !windows.is_empty() {
            (self.silences, self.has_answered) = (0, true);
        } else if !self.host.is_host {
            self.next_ask_at = Instant::now() + TRUSTING_FOR;
        }
        let was_known = self.game.is_some();
        let verdict = self.judge(&windows);
        if !was_known && self.game.is_some() {
            return Box::pin(self.check(link)).await;
        }
        let is_gone = !windows.is_empty() && !self.pids.iter().any(|pid| pids.contains(pid));
        let gone = self.pids.first().copied().filter(|_| is_gone);
        if std::mem::take(&mut self.was_in_front) && gone.is_some() {
            self.vanished = gone.zip(self.process().map(String::from));
        }
        self.is_alive = !self.pids.is_empty() && !is_gone;
        verdict?;
        let (process, label) = (self.process().map(String::from), self.place.label.clone());
        if let Some(activity) = self.shown.clone() {
            self.find_place(&timed, activity).await?;
        }
        let has_moved = self.process() != process.as_deref();
        let is_another_game =
            self.host.is_host && !self.pids.is_empty() && (has_moved || self.place.label != label);
        self.pids = if has_moved { read_pids(&timed.ask(&self.pidof()).await?) } else { pids };
        self.was_in_front = self.shown.is_some();
        if gone.is_some() || is_another_game { Err(Fault::Restarted) } else { Ok(()) }
    }

    /// The name of the one that the game runs in.
    pub fn process(&self) -> Option<&str> {
        self.place.process.as_deref().or(self.game.as_deref())
    }

    fn pidof(&self) -> String {
        self.process().map_or("true".into(), |process| format!("pidof {}", quoted(process)))
    }

    async fn find_place(&mut self, link: &Link, activity: Activity) -> Result<(), Fault> {
        let place = self.host.place(link, &activity).await;
        if self.host.is_host && !place.is_mini_game {
            return Err(Fault::Elsewhere(format!(
                "{activity} is a screen of the app that hosts mini-games, and is left alone. Open a \
                 mini-game, or if this is one, add its activity to `guard.mini_games`."
            )));
        }
        (self.activity, self.place) = (Some(activity), place);
        Ok(())
    }

    /// A link that is down says nothing about `dumpsys`.
    pub fn forgive_silences(&mut self) {
        (self.silences, self.is_slow, self.next_ask_at) = (0, false, Instant::now());
        self.was_in_front = false;
    }

    async fn ask(&mut self, link: &Link) -> Result<(Vec<(u32, Focus)>, Vec<u32>), Fault> {
        for _ in 0..self.sections.len() {
            let questions =
                format!("dumpsys {}; echo {PIDS_MARK}; {}", self.sections[0], self.pidof());
            let output = link.ask(&questions).await?;
            let (dump, pids) = output.rsplit_once(PIDS_MARK).unwrap_or((&output, ""));
            let windows = focus::read(dump);
            if !windows.is_empty() {
                return Ok((windows, read_pids(pids)));
            }
            self.sections.rotate_left(1);
        }
        Ok(Default::default())
    }

    fn judge(&mut self, windows: &[(u32, Focus)]) -> Result<(), Fault> {
        let is_the_games = |focus: &Focus| matches!(focus, Focus::Activity(a) if Some(&a.package) == self.game.as_ref());
        let focused = windows.iter().filter(|(_, focus)| *focus != Focus::Nothing);
        let focused =
            focused.min_by_key(|(display, focus)| (!is_the_games(focus), *display != self.display));
        let activity = match focused.map(|(_, focus)| focus) {
            Some(Focus::Activity(activity)) => activity,
            Some(Focus::System(title)) if title == FULL_SCREEN_NOTICE => {
                self.has_full_screen_notice = true;
                return Err(Fault::Elsewhere(
                    "Android's \"Viewing full screen\" notice is in front of the game. If it stays, press its button.".into(),
                ));
            }
            None if self.host.is_host => {
                return Err(Fault::Elsewhere(
                    "the phone does not say whether a mini-game or its host's own screen is in \
                     front, so it is left alone. Run `slidescout doctor`."
                        .into(),
                ));
            }
            // Some engines give their own window the package's name alone.
            Some(Focus::System(title))
                if Some(title) == self.game.as_ref() && !self.host.is_host =>
            {
                return Ok(());
            }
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
                self.display =
                    focused.filter(|_| self.has_displays).map_or(0, |(display, _)| *display);
                Ok(())
            }
            Some(game) if self.is_named && self.activity.is_some() => Err(Fault::Elsewhere(
                format!("{package} has come in front of {game}, and is left alone."),
            )),
            game => Err(Fault::Elsewhere(format!(
                "{package} is in front instead of {}, and is left alone. If it is the game, {} --package.",
                game.as_deref().unwrap_or("a game"),
                if self.is_named { "correct" } else { "give it as" }
            ))),
        }
    }
}
