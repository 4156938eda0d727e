//! Pictures, pages and tables made from results.

mod batch_page;
mod eval_page;
mod eval_text;
mod findings;
mod graph_dot;
mod html;
mod junit;
mod picture;
mod run_chart;
mod run_graph;
mod run_page;

pub use batch_page::batch_page;
pub use eval_page::eval_page;
pub use eval_text::eval_text;
pub use findings::findings_junit;
pub use graph_dot::graph_dot;
pub use junit::batch_junit;
pub use picture::{check_name, draw};
pub use run_page::run_page;
