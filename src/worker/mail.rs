//! Sending emails by SMTP.

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use lettre::message::Mailbox;
use lettre::message::header::ContentType;
use lettre::{Address, Message, SmtpTransport, Transport};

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
        let from = from.parse().with_context(|| {
            format!("{from:?} is not a sender like Goldboard <board@example.org>")
        })?;
        Ok(Self {
            transport: builder.timeout(Some(Duration::from_secs(30))).build(),
            from,
        })
    }

    pub fn send(&self, email: &Email) -> Result<()> {
        let to: Address = email.to.parse()?;
        // The demo's accounts are there, and nobody else can be.
        if to.domain().ends_with(".invalid") {
            return Ok(());
        }
        let message = Message::builder()
            .from(self.from.clone())
            .to(to.into())
            .subject(&email.subject)
            .message_id(None)
            .header(ContentType::TEXT_PLAIN)
            .body(email.body.clone())?;
        self.transport
            .send(&message)
            .context("the mail server did not take the message")?;
        Ok(())
    }
}
