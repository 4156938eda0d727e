//! Batches of games, on this machine or over NATS.

mod attempt;
mod batch_folder;
mod command;
mod command_log;
pub mod job_file;
pub mod local;
pub mod nats;
mod phones;
pub mod results;
mod task;
mod workshop;

pub use batch_folder::BatchFolder;
pub use phones::PhoneSlot;
pub use task::Task;
pub use workshop::{Stop, Workshop};
