//! What every route shares. A handler is a plain blocking function from [`Request`] to [`Reply`];
//! bodies, identity, CSRF, repeats and errors are dealt with here, so that no handler can forget them.

mod body;
mod browser;
mod dispatch;
mod failure;
mod fields;
mod peers;
mod repeats;
mod reply;
mod request;
mod route;
mod visit;

pub use dispatch::mount;
pub use failure::ErrorBody;
pub use fields::Fields;
pub use peers::Peers;
pub use reply::{Change, Notice, Reply};
pub use request::Request;
pub use route::{Guard, Handler, Route};
pub use visit::{Answer, Visitor};
