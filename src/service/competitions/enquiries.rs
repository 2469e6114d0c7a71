//! "Ask the organizers": a team asks in private, and organizers may publish their answer.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;

use crate::domain::check::Checks;
use crate::domain::competition::{MAX_MARKDOWN_CHARS, RegistrationStatus};
use crate::domain::ids::{CompetitionId, EnquiryId};
use crate::domain::revision::Revision;
use crate::domain::timestamp::Timestamp;
use crate::service::access::Access;
use crate::service::throttle::ENQUIRIES;
use crate::service::{Context, Error, Result, emails};
use crate::store::Db;
use crate::store::enquiries::Enquiry;
use crate::store::jobs::{Email, Priority};

const MAX_QUESTION_CHARS: usize = 5000;

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewEnquiry {
    pub question: String,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Reply {
    /// Markdown.
    pub answer: String,
    /// Publishes the answer under this wording of the question. Without it, only the team sees the answer.
    pub public_question: Option<String>,
}

/// An answer as everyone sees it, with no word of who asked. It is an `[[answers]]` table of `competition.toml`.
#[derive(Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PublishedAnswer {
    pub question: String,
    /// Markdown.
    pub answer: String,
}

/// A question as its team and the organizers see it.
#[derive(Debug, Serialize, ToSchema)]
pub struct EnquiryView {
    pub id: EnquiryId,
    pub team: Option<String>,
    pub question: String,
    pub asked_at: Timestamp,
    /// Markdown.
    pub answer: String,
    pub answered_at: Option<Timestamp>,
    pub public_question: Option<String>,
    /// Of the answer.
    pub revision: Revision,
}

fn state(enquiry: &Enquiry) -> Value {
    json!({"answer": enquiry.answer, "public_question": enquiry.public_question})
}

fn view(enquiry: Enquiry, team: Option<String>) -> EnquiryView {
    EnquiryView {
        revision: Revision::of(&state(&enquiry)),
        id: enquiry.id,
        team,
        question: enquiry.question,
        asked_at: enquiry.asked_at,
        answer: enquiry.answer,
        answered_at: enquiry.answered_at,
        public_question: enquiry.public_question,
    }
}

/// Newest first.
pub fn published(cx: &Context, competition: &str) -> Result<Vec<PublishedAnswer>> {
    cx.visit(competition, |db, access| {
        published_in(db, access.competition.id)
    })
}

pub(in crate::service) fn published_in(
    db: &mut Db,
    competition: CompetitionId,
) -> Result<Vec<PublishedAnswer>> {
    let published = |it: Enquiry| {
        Some(PublishedAnswer {
            question: it.public_question?,
            answer: it.answer,
        })
    };
    Ok(db
        .enquiries(competition)?
        .into_iter()
        .filter_map(published)
        .collect())
}

pub fn of_own_team(cx: &Context, competition: &str) -> Result<Vec<EnquiryView>> {
    cx.visit(competition, |db, access| {
        let team = access.own_team()?;
        let own = db
            .enquiries(access.competition.id)?
            .into_iter()
            .filter(|it| it.team_id == Some(team.id));
        Ok(own.map(|it| view(it, Some(team.name.clone()))).collect())
    })
}

/// For organizers, the unanswered ones first.
pub fn all(cx: &Context, competition: &str) -> Result<Vec<EnquiryView>> {
    cx.inspect(competition, |db, access| {
        let teams = db.teams(access.competition.id)?.into_iter();
        let names: HashMap<_, _> = teams.map(|team| (Some(team.id), team.name)).collect();
        let mut all = db.enquiries(access.competition.id)?;
        all.sort_by_key(|it| it.answered_at.is_some());
        let with_team = |it: Enquiry| {
            let team = names.get(&it.team_id).cloned();
            view(it, team)
        };
        Ok(all.into_iter().map(with_team).collect())
    })
}

pub fn ask(cx: &Context, competition: &str, new: &NewEnquiry) -> Result<EnquiryView> {
    cx.act(competition, |db, access| {
        let (team, question) = (access.own_team()?, new.question.trim());
        let mut checks = Checks::default();
        checks.paragraphs("question", "question", question, MAX_QUESTION_CHARS);
        checks.finish()?;
        ENQUIRIES.spend(db, team.id, cx.now)?;
        let (id, settings) = (access.competition.id, &access.competition.settings);
        let link = cx.app.link(&format!("/c/{}/manage/inbox", settings.slug));
        for organizer in db.organizers(id)? {
            let email = Email {
                to: organizer.email,
                subject: format!("{}: a question from {}", settings.title, team.name),
                body: format!("Answer it here:\n\n{link}\n\nThe team asks:\n\n{question}\n"),
            };
            emails::post(db, cx, Some(id), Priority::Now, email)?;
        }
        Ok(view(
            db.insert_enquiry(id, Some(team.id), question, cx.now)?,
            Some(team.name.clone()),
        ))
    })
}

/// Also changes, publishes or withdraws an earlier answer.
pub fn answer(cx: &Context, competition: &str, id: EnquiryId, reply: &Reply) -> Result<()> {
    cx.manage(competition, "question.answer", |db, access| {
        let found = db
            .enquiries(access.competition.id)?
            .into_iter()
            .find(|it| it.id == id);
        let old = found.ok_or(Error::NotFound("question"))?;
        cx.require_current(&state(&old))?;
        let new = save(db, old.clone(), reply, cx.now)?;
        if new.answer != old.answer {
            tell_team(db, cx, access, &new)?;
        }
        let audience = if new.public_question.is_some() {
            "everyone"
        } else {
            "its team"
        };
        Ok(((), format!("Question {id}, for {audience}")))
    })
}

impl PublishedAnswer {
    pub(in crate::service) fn insert(
        &self,
        db: &mut Db,
        competition: CompetitionId,
        now: Timestamp,
    ) -> Result<()> {
        let reply = Reply {
            answer: self.answer.clone(),
            public_question: Some(self.question.clone()),
        };
        let enquiry =
            db.insert_enquiry(competition, None, &self.question.replace('\0', ""), now)?;
        save(db, enquiry, &reply, now).map(drop)
    }
}

fn save(db: &mut Db, enquiry: Enquiry, reply: &Reply, now: Timestamp) -> Result<Enquiry> {
    let mut checks = Checks::default();
    checks.paragraphs("answer", "answer", &reply.answer, MAX_MARKDOWN_CHARS);
    if let Some(question) = &reply.public_question {
        checks.paragraphs("public_question", "question", question, MAX_QUESTION_CHARS);
    }
    checks.finish()?;
    let enquiry = Enquiry {
        answer: reply.answer.trim().to_owned(),
        answered_at: Some(now),
        public_question: reply
            .public_question
            .as_ref()
            .map(|it| it.trim().to_owned()),
        ..enquiry
    };
    db.save_answer(&enquiry)?;
    Ok(enquiry)
}

fn tell_team(db: &mut Db, cx: &Context, access: &Access, enquiry: &Enquiry) -> Result<()> {
    let settings = &access.competition.settings;
    let link = cx.app.link(&format!("/c/{}/ask", settings.slug));
    let members = enquiry
        .team_id
        .map_or(Ok(Vec::new()), |team| db.members(team))?;
    for (_, user) in members
        .into_iter()
        .filter(|(it, _)| it.status != RegistrationStatus::Declined)
    {
        let email = Email {
            to: user.email,
            subject: format!(
                "{}: the organizers have answered your question",
                settings.title
            ),
            body: format!(
                "{link}\n\nYour team asked:\n\n{}\n\nThe organizers answer:\n\n{}\n",
                enquiry.question,
                emails::from_markdown(&enquiry.answer, &cx.app.link(""))
            ),
        };
        emails::post(db, cx, Some(access.competition.id), Priority::Now, email)?;
    }
    Ok(())
}
