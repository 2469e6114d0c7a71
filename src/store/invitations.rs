//! Invitations that nobody has accepted yet.

use anyhow::Result;
use diesel::prelude::*;

use super::Db;
use super::columns::returned;
use super::schema::invitations;
use super::tokens::Secret;
use crate::domain::choice::Choice;
use crate::domain::competition::InvitedAs;
use crate::domain::ids::{CompetitionId, InvitationId, TeamId, UserId};
use crate::domain::timestamp::Timestamp;

#[derive(Clone, Debug, Queryable, Selectable, serde::Serialize, utoipa::ToSchema)]
#[diesel(table_name = invitations)]
pub struct Invitation {
    pub id: InvitationId,
    #[serde(skip)]
    pub competition_id: CompetitionId,
    pub invited_as: InvitedAs,
    pub team_id: Option<TeamId>,
    /// Where it was sent. Whoever holds the link can accept it.
    pub email: String,
    pub expires_at: Timestamp,
}

pub struct NewInvitation<'a> {
    pub competition: CompetitionId,
    pub invited_as: InvitedAs,
    pub team: Option<TeamId>,
    pub email: &'a str,
    pub by: UserId,
    pub expires_at: Timestamp,
}

impl Db {
    pub fn insert_invitation(
        &mut self,
        new: NewInvitation,
        now: Timestamp,
    ) -> Result<(Invitation, Secret)> {
        diesel::delete(invitations::table.filter(invitations::expires_at.le(now.0)))
            .execute(self)?;
        let secret = Secret::generate()?;
        let row = (
            invitations::competition_id.eq(new.competition.0),
            invitations::invited_as.eq(new.invited_as.word()),
            invitations::team_id.eq(new.team.map(|id| id.0)),
            invitations::email.eq(new.email),
            invitations::digest.eq(secret.digest()),
            invitations::invited_by.eq(new.by.0),
            invitations::expires_at.eq(new.expires_at.0),
        );
        let insert = diesel::insert_into(invitations::table).values(row);
        Ok((
            insert
                .returning(returned::<Invitation>())
                .get_result(self)?,
            secret,
        ))
    }

    pub fn invitation(&mut self, secret: &Secret, now: Timestamp) -> Result<Option<Invitation>> {
        let live = invitations::table.filter(invitations::expires_at.gt(now.0));
        let named = live.filter(invitations::digest.eq(secret.digest()));
        Ok(named
            .select(Invitation::as_select())
            .first(self)
            .optional()?)
    }

    pub fn invitations(
        &mut self,
        competition: CompetitionId,
        now: Timestamp,
    ) -> Result<Vec<Invitation>> {
        let live = invitations::table.filter(invitations::expires_at.gt(now.0));
        let own = live.filter(invitations::competition_id.eq(competition.0));
        Ok(own
            .order(invitations::id)
            .select(Invitation::as_select())
            .load(self)?)
    }

    pub fn delete_invitation(&mut self, id: InvitationId) -> Result<()> {
        diesel::delete(invitations::table.find(id.0)).execute(self)?;
        Ok(())
    }

    /// Someone who loses a role must not get it back through a link of their own making.
    pub fn delete_invitations_by(
        &mut self,
        user: UserId,
        competition: CompetitionId,
    ) -> Result<()> {
        let sent = invitations::table.filter(invitations::invited_by.eq(user.0));
        diesel::delete(sent.filter(invitations::competition_id.eq(competition.0))).execute(self)?;
        Ok(())
    }
}
