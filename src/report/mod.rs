//! Pictures, pages and tables made from results.

mod batch_page;
mod eval_page;
mod eval_text;
mod html;
mod junit;
mod picture;
mod run_chart;
mod run_page;

pub use batch_page::batch_page;
pub use eval_page::eval_page;
pub use eval_text::eval_text;
pub use junit::batch_junit;
pub use picture::{check_name, draw};
pub use run_page::run_page;
