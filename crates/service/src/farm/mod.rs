//! Batches of games, on this machine or over NATS.

mod attempt;
mod batch_folder;
mod batch_junit;
mod batch_page;
mod build_hash;
mod command;
mod command_log;
pub mod diff;
mod isolation;
pub mod job_file;
mod job_runner;
mod judging;
pub mod local;
pub mod nats;
mod phones;
pub mod results;
#[cfg(test)]
mod round_trip_tests;
mod simulator;
mod task;

pub use batch_folder::{BatchFolder, read_batch};
pub use job_runner::{JobRunner, Stop};
pub use phones::PhoneSlot;
pub use simulator::Simulator;
pub use task::Task;
