//! Files and the terminal: cases, footage, run folders and memory, and what is kept out of them.

pub mod files;
pub mod record;
pub mod script;
pub mod secrets;
pub mod text;
