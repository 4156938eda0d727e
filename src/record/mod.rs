//! What is stored: cases, footage and run folders.

pub mod answer;
pub mod case;
mod counts;
mod event;
pub mod footage;
mod journal;
mod past_run;
mod tarpits;

pub use counts::Counts;
pub use event::{About, Event, Reason};
pub use journal::{EVENTS_FILE, Journal, Line, PICTURES_FOLDER, Picture};
pub use past_run::{PastRun, Touch};
pub use tarpits::CASES_FOLDER;
