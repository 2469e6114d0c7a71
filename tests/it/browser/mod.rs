//! The site in real Chromium.

mod driver;
mod first_board;
mod whole_task;
