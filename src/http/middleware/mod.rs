//! What every request passes through, around the router.

mod application;
mod encoding;
mod fallback;
mod observer;

pub use self::application::Application;
pub use self::observer::count_error;
