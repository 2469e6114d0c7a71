//! Remembers the reply to each form for a while, so that a double click or a reload gets that
//! reply again and does nothing new.

use std::time::Duration;

use anyhow::anyhow;
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use sha2::{Digest, Sha256};

use super::{Context, Result, clock};
use crate::domain::commitment::sha256_hex;
use crate::domain::timestamp::HOUR;
use crate::sync::Permit;

const REMEMBERED: Duration = HOUR;
/// A server that dies with a form in hand holds up its repeat for this long.
const LEASE: Duration = Duration::from_secs(30);
const LOOK_AGAIN: Duration = Duration::from_millis(50);

/// All that was sent. A reply can hold a session or a token, so it is stored encrypted with this,
/// and only the sender can have it opened.
pub struct Sending([u8; 32]);

pub enum Turn {
    /// Handle the form, and then call [`Sending::finish`]. Repeats wait while this is held.
    First(Permit<String>),
    Repeat(Vec<u8>),
}

impl Sending {
    pub fn of(contents: &impl serde::Serialize) -> Result<Self> {
        let bytes = serde_json::to_vec(contents).map_err(anyhow::Error::from)?;
        Ok(Self(Sha256::digest(bytes).into()))
    }

    /// Waits while the same form is being handled, here or on another server.
    pub fn begin(&self, cx: &Context) -> Result<Turn> {
        let digest = self.digest();
        let place = cx.app.capacity.forms.acquire(digest.clone());
        loop {
            let found = cx.app.store.write(|db| {
                let (now, found) = (clock(), db.form_reply(&digest, clock())?);
                if found.is_none() {
                    db.save_form_reply(&digest, None, now.plus(LEASE), now)?;
                }
                anyhow::Ok(found)
            })?;
            match found {
                None => return Ok(Turn::First(place)),
                Some(Some(reply)) => return Ok(Turn::Repeat(self.decrypt(&reply)?)),
                Some(None) => std::thread::sleep(LOOK_AGAIN),
            }
        }
    }

    /// With no `reply`, the form was refused and can be sent again.
    pub fn finish(&self, cx: &Context, reply: Option<Vec<u8>>) -> Result<()> {
        let (digest, now) = (self.digest(), clock());
        let reply = reply.map(|reply| self.encrypt(reply)).transpose()?;
        Ok(cx.app.store.write(|db| match &reply {
            Some(reply) => db.save_form_reply(&digest, Some(reply), now.plus(REMEMBERED), now),
            None => db.delete_form_reply(&digest),
        })?)
    }

    pub fn earlier_reply(&self, cx: &Context) -> Result<Option<Vec<u8>>> {
        let found = cx.read(|db| Ok(db.form_reply(&self.digest(), cx.now)?))?;
        Ok(found
            .flatten()
            .map(|reply| self.decrypt(&reply))
            .transpose()?)
    }

    fn digest(&self) -> String {
        sha256_hex(self.0)
    }

    fn key(&self) -> LessSafeKey {
        LessSafeKey::new(
            UnboundKey::new(&CHACHA20_POLY1305, &self.0).expect("the key has 32 bytes"),
        )
    }

    fn encrypt(&self, mut reply: Vec<u8>) -> anyhow::Result<String> {
        let mut nonce = [0; NONCE_LEN];
        getrandom::fill(&mut nonce).map_err(|error| anyhow!("no source of randomness: {error}"))?;
        let sealed = self.key().seal_in_place_append_tag(
            Nonce::assume_unique_for_key(nonce),
            Aad::empty(),
            &mut reply,
        );
        sealed.map_err(|_| anyhow!("cannot encrypt a reply"))?;
        Ok(hex::encode([&nonce[..], &reply].concat()))
    }

    fn decrypt(&self, stored: &str) -> anyhow::Result<Vec<u8>> {
        let mut bytes = hex::decode(stored)?;
        let opened = bytes.split_first_chunk_mut().and_then(|(nonce, sealed)| {
            self.key()
                .open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::empty(), sealed)
                .ok()
        });
        Ok(opened
            .ok_or_else(|| anyhow!("a stored reply is damaged"))?
            .to_vec())
    }
}
