//! The sidecar. A [`Driver`] takes frames and gives actions, and records both. A [`Sidecar`] feeds
//! one from a device, and pauses the fuzzer meanwhile; the HTTP API feeds one from its requests.

mod driver;
pub mod replay;
mod run;
#[cfg(test)]
mod session_tests;

pub use driver::Driver;
pub use run::{Outcome, Plan, Sidecar};
