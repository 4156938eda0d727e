//! What is stored: cases, footage and run folders.

pub mod answer;
pub mod case;
mod causes;
mod counts;
mod disk_quota;
mod event;
mod folder;
pub mod footage;
mod journal;
mod line;
pub mod memory;
mod naming;
mod past_run;
mod response;
mod screen_tracker;
mod setup;
mod tarpits;

pub use causes::{Cause, Causes, MAX_CAUSES, cause_key, shortened, stack_key};
pub use counts::Counts;
pub use event::{About, Break, Coverage, Event, FailedRequest, Widget};
pub use folder::{EVENTS_FILE, LCOV_FILE};
pub use journal::Journal;
pub use line::{Line, Picture};
pub use naming::{file_name, fingerprint};
pub use past_run::{PastRun, Touch};
pub use response::Response;
pub use screen_tracker::{ScreenTracker, Stay};
pub use setup::Setup;
pub use tarpits::CASES_FOLDER;
