//! The site in real browsers.

mod accessibility;
mod driver;
mod first_board;
#[cfg(unix)]
mod meant;
mod whole_task;
