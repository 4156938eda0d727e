//! The command, run as users run it.

#[path = "../common/mod.rs"]
mod common;

mod cases;
mod check;
mod doctor;
mod eval;
mod explore;
mod farm;
mod fit;
mod footage;
mod graph;
mod hints;
mod infer;
mod manual;
mod parsers;
mod released;
mod replay;
mod serve;
mod setup;
mod storage;
mod watch;
