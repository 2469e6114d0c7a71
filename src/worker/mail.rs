//! Sending emails by SMTP.

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use lettre::message::Mailbox;
use lettre::message::header::{ContentType, MIME_VERSION_1_0};
use lettre::{Address, Message, SmtpTransport, Transport};

use crate::domain::mailbox::with_ascii_domain;
use crate::service::jobs::Email;

pub struct Mailer {
    transport: SmtpTransport,
    from: Mailbox,
}

impl Mailer {
    pub fn new(url: &str, from: &str) -> Result<Self> {
        // The URL may hold a password, so no error repeats it.
        let builder = SmtpTransport::from_url(url)
            .map_err(|_| anyhow!("the SMTP URL must look like smtps://user:password@host or smtp://host:587?tls=required"))?;
        let mut from: Mailbox = from.parse().with_context(|| {
            format!("{from:?} is not a sender like Goldboard <board@example.org>")
        })?;
        from.email = with_ascii_domain(from.email.as_ref()).parse()?;
        Ok(Self {
            transport: builder.timeout(Some(Duration::from_secs(30))).build(),
            from,
        })
    }

    pub fn send(&self, email: &Email) -> Result<()> {
        let to: Address = with_ascii_domain(&email.to).parse()?;
        // The demo's accounts are there, and nobody else can be.
        if to.domain().ends_with(".invalid") {
            return Ok(());
        }
        let message = Message::builder()
            .from(self.from.clone())
            .to(to.into())
            .subject(&email.subject)
            .message_id(None)
            .header(MIME_VERSION_1_0)
            .header(ContentType::TEXT_PLAIN)
            .body(email.body.clone())?;
        self.transport
            .send(&message)
            .context("the mail server did not take the message")?;
        Ok(())
    }
}

/// Whether sending the same message again would fail in the same way.
pub fn is_permanent(error: &anyhow::Error) -> bool {
    let refusal = error.downcast_ref::<lettre::transport::smtp::Error>();
    refusal.is_some_and(|it| it.is_permanent() || it.is_client())
}
