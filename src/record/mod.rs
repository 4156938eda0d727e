//! What is stored: cases, footage and run folders.

mod case;
mod event;
pub mod footage;
mod journal;

pub use event::{Event, Reason};
pub use journal::{Counts, EVENTS_FILE, Journal};
