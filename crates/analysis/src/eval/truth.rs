//! A case's labels, checked against its frames.

use super::{Entry, Stroke};
use serde::Serialize;
use slidescout_core::{
    error::{Error, Result},
    frame::Frame,
};
use slidescout_io::record::{
    answer::{Answer, Labels},
    case::{self, Case},
    footage,
};

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Wants {
    Swipe,
    Tap,
    Nothing,
}

#[derive(Clone)]
pub struct Truth {
    pub name: String,
    pub game: String,
    pub hints: Vec<String>,
    pub difficulty: Vec<String>,
    pub answers: Vec<Answer>,
}

impl Truth {
    /// With the case's frames. `None` if it has no answers yet.
    pub fn read(entry: &Entry) -> Result<Option<(Self, Vec<Frame>)>> {
        let file = entry.folder.join(case::FILE_NAME);
        let (case, labels) = (Case::read(&file)?, case::parse::<Labels>(&file)?);
        let Some(answers) = labels.answers else { return Ok(None) };
        let frames = footage::of_case(&case)?;
        let (name, size) = (file.display(), frames[0].size);
        if let Some(stated) = case.size().filter(|stated| *stated != size) {
            return Err(Error::Input(format!(
                "{name}: the answers are for {stated}, but the frames are {size}. Correct `width`, \
                 `height` and the answers."
            )));
        }
        let refusal =
            |cause| Error::Input(format!("{name}: {cause}. Set it with `slidescout label`."));
        answers
            .iter()
            .try_for_each(|answer| answer.check(size.extent().cast()))
            .map_err(refusal)?;
        let truth = Self {
            name: entry.name.clone(),
            game: labels.game.unwrap_or_else(|| entry.name.clone()),
            hints: labels.hints.unwrap_or_default(),
            difficulty: labels.difficulty.unwrap_or_default(),
            answers,
        };
        Ok(Some((truth, frames)))
    }

    pub fn wants(&self) -> Wants {
        match self.answers.first() {
            None => Wants::Nothing,
            Some(Answer { tap: Some(_), .. }) => Wants::Tap,
            Some(_) => Wants::Swipe,
        }
    }

    pub fn accepts(&self, stroke: &Stroke) -> bool {
        self.answers.iter().any(|answer| answer.accepts(&stroke.points))
    }
}
