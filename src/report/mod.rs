//! Pictures, pages and tables made from results.

mod eval_page;
mod eval_text;
mod html;
mod picture;
mod run_chart;
mod run_page;

pub use eval_page::eval_page;
pub use eval_text::eval_text;
pub use picture::{check_name, draw};
pub use run_page::run_page;
