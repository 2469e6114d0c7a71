//! What teams ask the organizers, and the answers.

use anyhow::Result;
use diesel::prelude::*;

use super::Db;
use super::columns::returned;
use super::schema::enquiries;
use crate::domain::ids::{CompetitionId, EnquiryId, TeamId};
use crate::domain::timestamp::Timestamp;

#[derive(Clone, Debug, Queryable, Selectable)]
#[diesel(table_name = enquiries)]
pub struct Enquiry {
    pub id: EnquiryId,
    /// None once the team is gone, and for an answer that was imported.
    pub team_id: Option<TeamId>,
    pub question: String,
    pub asked_at: Timestamp,
    /// Markdown.
    pub answer: String,
    pub answered_at: Option<Timestamp>,
    /// The question as everyone sees it. None unless the answer is published.
    pub public_question: Option<String>,
}

impl Db {
    pub fn insert_enquiry(
        &mut self,
        competition: CompetitionId,
        team: Option<TeamId>,
        question: &str,
        now: Timestamp,
    ) -> Result<Enquiry> {
        let row = (
            enquiries::competition_id.eq(competition.0),
            enquiries::team_id.eq(team.map(|id| id.0)),
            enquiries::question.eq(question),
            enquiries::asked_at.eq(now.0),
            enquiries::answer.eq(""),
        );
        let insert = diesel::insert_into(enquiries::table).values(row);
        Ok(insert.returning(returned::<Enquiry>()).get_result(self)?)
    }

    pub fn save_answer(&mut self, enquiry: &Enquiry) -> Result<()> {
        let row = (
            enquiries::answer.eq(&enquiry.answer),
            enquiries::answered_at.eq(enquiry.answered_at.map(|at| at.0)),
            enquiries::public_question.eq(&enquiry.public_question),
        );
        diesel::update(enquiries::table.find(enquiry.id.0))
            .set(row)
            .execute(self)?;
        Ok(())
    }

    /// Newest first.
    pub fn enquiries(&mut self, competition: CompetitionId) -> Result<Vec<Enquiry>> {
        let own = enquiries::table.filter(enquiries::competition_id.eq(competition.0));
        Ok(own
            .order(enquiries::id.desc())
            .select(Enquiry::as_select())
            .load(self)?)
    }
}
