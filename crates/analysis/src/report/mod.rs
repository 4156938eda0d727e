//! Pictures, pages and tables made from results.

mod eval_page;
mod eval_text;
mod findings;
mod graph_dot;
mod html;
mod junit;
mod picture;
mod run_files;
mod run_graph;
mod run_page;
mod scenes;
mod tarpits;
mod timeline;

pub use eval_page::eval_page;
pub use eval_text::{eval_overview, eval_text};
pub use findings::findings_junit;
pub use graph_dot::graph_dot;
pub use html::{badge, document, thumbnail};
pub use junit::{junit, xml_text};
pub use picture::{check_name, draw};
pub use run_files::write_run;
pub use run_page::run_page;
