//! People's accounts at an OpenID provider.

use anyhow::Result;
use diesel::prelude::*;

use super::Db;
use super::schema::{identities, identity_places};
use crate::domain::commitment::sha256_hex;
use crate::domain::ids::{CompetitionId, UserId};

#[derive(Clone, Debug)]
pub struct Identity {
    pub issuer: String,
    /// The provider's name for the person, such as an ORCID iD.
    pub subject: String,
}

impl Identity {
    /// What stays of it once its account is erased. It differs between competitions.
    fn digest(&self, competition: CompetitionId) -> String {
        sha256_hex(format!("{competition}\n{}\n{}", self.issuer, self.subject))
    }
}

impl Db {
    pub fn identity_holder(&mut self, identity: &Identity) -> Result<Option<UserId>> {
        let row = identities::table.find((&identity.issuer, &identity.subject));
        Ok(row.select(identities::user_id).first(self).optional()?)
    }

    pub fn identity_of(&mut self, user: UserId, issuer: &str) -> Result<Option<Identity>> {
        let own = identities::table
            .filter(identities::user_id.eq(user.0))
            .filter(identities::issuer.eq(issuer));
        let subject = own.select(identities::subject).first(self).optional()?;
        let issuer = issuer.to_owned();
        Ok(subject.map(|subject| Identity { issuer, subject }))
    }

    pub fn link_identity(&mut self, user: UserId, identity: &Identity) -> Result<()> {
        let row = (
            identities::issuer.eq(&identity.issuer),
            identities::subject.eq(&identity.subject),
            identities::user_id.eq(user.0),
        );
        diesel::insert_into(identities::table)
            .values(row)
            .execute(self)?;
        Ok(())
    }

    pub fn unlink_identities(&mut self, user: UserId) -> Result<()> {
        diesel::delete(identities::table.filter(identities::user_id.eq(user.0))).execute(self)?;
        Ok(())
    }

    /// Gives an identity's place in a competition to `user` unless it is taken, and returns who has it.
    pub fn take_place(
        &mut self,
        competition: CompetitionId,
        identity: &Identity,
        user: UserId,
    ) -> Result<UserId> {
        let digest = identity.digest(competition);
        let place = identity_places::table.find((competition.0, &digest));
        if let Some(holder) = place
            .select(identity_places::user_id)
            .first(self)
            .optional()?
        {
            return Ok(holder);
        }
        let row = (
            identity_places::competition_id.eq(competition.0),
            identity_places::digest.eq(&digest),
            identity_places::user_id.eq(user.0),
        );
        diesel::insert_into(identity_places::table)
            .values(row)
            .execute(self)?;
        Ok(user)
    }
}
