//! The tools that read cases and finished runs. No answer of the sidecar waits for them.

pub mod eval;
pub mod fit;
pub mod graph;
pub mod oracle;
pub mod report;
