//! What is stored: cases, footage and run folders.

mod case;
pub mod footage;
