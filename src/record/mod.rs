//! What is stored: cases, footage and run folders.

pub mod answer;
pub mod case;
mod event;
pub mod footage;
mod journal;
mod tarpits;

pub use event::{Event, Reason};
pub use journal::{Counts, EVENTS_FILE, Journal};
pub use tarpits::CASES_FOLDER;
