//! Hearing SIGTERM and Ctrl-C.

use std::io;

use tokio::sync::oneshot;

/// Completes at the first signal, and listens from the moment it returns. A second signal ends
/// the process at once, which loses nothing that was acknowledged.
pub(super) fn told_to_stop() -> io::Result<oneshot::Receiver<()>> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let mut next_signal = runtime.block_on(async { listen() })?;
    let (tell, told) = oneshot::channel();
    std::thread::Builder::new()
        .name("stop".into())
        .spawn(move || {
            runtime.block_on(async {
                next_signal().await;
                tracing::info!("finishing what is under way; signal again to stop at once");
                let _ = tell.send(());
                next_signal().await;
            });
            std::process::exit(130);
        })?;
    Ok(told)
}

#[cfg(unix)]
fn listen() -> io::Result<impl AsyncFnMut() + Send> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupted, mut terminated) = (
        signal(SignalKind::interrupt())?,
        signal(SignalKind::terminate())?,
    );
    Ok(async move || {
        tokio::select! {
            _ = interrupted.recv() => {}
            _ = terminated.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn listen() -> io::Result<impl AsyncFnMut() + Send> {
    Ok(async || drop(tokio::signal::ctrl_c().await))
}
