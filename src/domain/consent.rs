//! Whether a team lets its runs be shared. A no stands until the team itself changes it.

use serde::{Deserialize, Serialize};

use super::fields::{Answers, FieldDefinition, FieldKind};

/// The consent questions that a team answered with no, and that the organizers no longer ask.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Declined(Vec<FieldDefinition>);

/// From the most to the least willing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sharing {
    /// Every consent question has a yes, which is so where none is asked.
    Agreed,
    Unanswered,
    Refused,
}

impl Declined {
    /// Keeps those of the `dropped` questions that have a no, and says whether there were any.
    pub fn keep(&mut self, dropped: &[FieldDefinition], answers: &Answers) -> bool {
        let refused = dropped.iter().filter(|it| answers.to(it) == "no");
        let new = Vec::from_iter(
            refused
                .filter(|it| self.0.iter().all(|kept| kept.key != it.key))
                .cloned(),
        );
        let has_news = !new.is_empty();
        self.0.extend(new);
        has_news
    }

    /// Call this when the team has answered.
    pub fn follow(&mut self, answers: &Answers) {
        self.0.retain(|question| answers.to(question) == "no");
    }

    /// The questions for this team: those that are `asked`, and its own, so that it can change a no.
    pub fn added_to(&self, mut asked: Vec<FieldDefinition>) -> Vec<FieldDefinition> {
        asked.retain(|question| self.0.iter().all(|own| own.key != question.key));
        asked.extend(self.0.iter().cloned());
        asked
    }
}

impl Sharing {
    pub fn of(answers: &Answers, asked: &[FieldDefinition]) -> Self {
        let consents = asked.iter().filter(|it| it.kind == FieldKind::Consent);
        let each = consents.map(|question| match answers.to(question) {
            "yes" => Self::Agreed,
            "no" => Self::Refused,
            _ => Self::Unanswered,
        });
        each.max().unwrap_or(Self::Agreed)
    }
}

/// The consent questions of `old` that `new` no longer asks as such, or asks of something else.
pub fn dropped(old: &[FieldDefinition], new: &[FieldDefinition]) -> Vec<FieldDefinition> {
    let stays = |it: &FieldDefinition| {
        new.iter()
            .any(|new| (&new.key, new.kind, new.on) == (&it.key, it.kind, it.on))
    };
    let gone = old
        .iter()
        .filter(|it| it.kind == FieldKind::Consent && !stays(it));
    gone.cloned().collect()
}
