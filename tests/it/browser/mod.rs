//! The site in real browsers.

mod accessibility;
mod driver;
mod first_board;
#[cfg(unix)]
mod meant;
#[cfg(unix)]
mod tutorials;
mod whole_task;
mod workshop;
