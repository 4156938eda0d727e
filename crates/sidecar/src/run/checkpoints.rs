//! Looking out for what the run has to reach.

use slidescout_core::monitor::Cells;
use slidescout_io::{
    record::Event,
    script::{Checkpoint, Sign},
};

/// Those not yet reached. A picture has the least gap to it so far.
#[derive(Default)]
pub struct Checkpoints(Vec<(Checkpoint, Option<f32>)>);

/// What has shown since the last look.
#[derive(Default)]
pub struct Shown<'a> {
    pub screen: Option<&'a Cells>,
    pub activity: Option<&'a str>,
    pub scenes: &'a [String],
    pub console: &'a [String],
}

/// `component` is `package/class`.
fn is_named(component: &str, name: &str) -> bool {
    let end = name.rsplit('/').next().unwrap_or(name).trim_start_matches('.');
    component.strip_suffix(end).is_some_and(|rest| rest.ends_with(['.', '/']))
}

impl Checkpoints {
    pub fn of(checkpoints: Vec<Checkpoint>) -> Self {
        Self(checkpoints.into_iter().map(|checkpoint| (checkpoint, None)).collect())
    }

    pub fn reached(&mut self, shown: &Shown) -> Vec<Event> {
        let is_reached =
            |(checkpoint, nearest): &mut (Checkpoint, Option<f32>)| match &checkpoint.sign {
                Sign::Picture(look) => {
                    let gap = shown.screen.and_then(|screen| look.gap(screen));
                    *nearest = gap.into_iter().chain(*nearest).reduce(f32::min);
                    gap.is_some_and(|gap| gap <= look.tolerance)
                }
                Sign::Activity(name) => shown.activity.is_some_and(|shown| is_named(shown, name)),
                Sign::Scene(name) => shown.scenes.contains(name),
                Sign::Console(text) => shown.console.iter().any(|line| line.contains(text)),
            };
        let event = |(Checkpoint { name, .. }, _)| Event::Checkpoint {
            name,
            reached: true,
            note: String::new(),
        };
        self.0.extract_if(.., is_reached).map(event).collect()
    }

    pub fn missed(self) -> impl Iterator<Item = Event> {
        self.0.into_iter().map(|(Checkpoint { name, sign }, nearest)| {
            let note = match sign {
                Sign::Picture(look) => look.why_missed(nearest),
                Sign::Activity(_) => "that activity was never in front".into(),
                Sign::Scene(_) => "that scene never showed".into(),
                Sign::Console(_) => "the game logged no such line".into(),
            };
            Event::Checkpoint { name, reached: false, note }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_activity_is_named_as_android_names_it_or_by_its_last_words() {
        let names = ["Shop", ".ui.Shop", "com.a/.ui.Shop", "com.a.ui.Shop", "hop", "Shop2", "ui"];
        let found = names.map(|name| is_named("com.a/com.a.ui.Shop", name));
        assert_eq!(found, [true, true, true, true, false, false, false]);
    }
}
