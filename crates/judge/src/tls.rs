//! The cryptography behind every outgoing TLS connection.

/// Call this before building an HTTP client.
pub fn install() {
    // An error means that a provider is installed already.
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but builds far sooner than aws-lc"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
}
