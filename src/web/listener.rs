//! The site's socket, set up for a crowd.

use std::io;
use std::net::TcpListener;
use std::time::Duration;

use socket2::{SockRef, TcpKeepalive};

/// The standard library's is 128, and a connection beyond it waits a second to be tried again.
const BACKLOG: i32 = 4096;
/// How long a peer that has vanished, or has stopped reading its answer, keeps its connection.
const SILENCE: Duration = Duration::from_secs(60);

/// Accepted connections inherit these settings.
pub(super) fn prepare(listener: &TcpListener) -> io::Result<()> {
    // The usual limit of 1,024 open files is less than two addresses' connections.
    if let Err(error) = rlimit::increase_nofile_limit(1 << 16) {
        tracing::warn!("cannot raise the limit on open files: {error}");
    }
    let socket = SockRef::from(listener);
    socket.set_tcp_keepalive(&TcpKeepalive::new().with_time(SILENCE))?;
    #[cfg(target_os = "linux")]
    socket.set_tcp_user_timeout(Some(SILENCE))?;
    socket.listen(BACKLOG)
}
