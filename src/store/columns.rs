//! Reading the project's own types out of plain columns.

use diesel::Selectable;
use diesel::backend::Backend;
use diesel::deserialize::{self, FromSql, Queryable};
use diesel::sql_types::{BigInt, Text};
use diesel::sqlite::Sqlite;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::batches::BatchContents;
use super::competitions::Attachments;
use super::editions::UnsharedRuns;
use super::evaluations::EvaluationState;
use super::files::StoredFile;
use super::gold::{Material, VersionState};
use super::jobs::{JobState, Queue, Work};
use super::submissions::{Charge, Problems};
use crate::domain::choice::Choice;
use crate::domain::competition::{
    CompetitionSettings, InvitedAs, RegistrationStatus, TrackSettings,
};
use crate::domain::consent::Declined;
use crate::domain::disclosure::Scores;
use crate::domain::fields::Answers;
use crate::domain::ids::*;
use crate::domain::phase::PhaseSettings;
use crate::domain::ranking::Standing;
use crate::domain::timestamp::Timestamp;
use crate::domain::uncertainty::Uncertainty;

pub fn json(value: &impl Serialize) -> serde_json::Result<String> {
    serde_json::to_string(value)
}

/// Reads a JSON column whose type belongs to another crate, and so cannot have diesel's traits.
pub fn from_json<T: DeserializeOwned>(text: Option<String>) -> serde_json::Result<Option<T>> {
    text.as_deref().map(serde_json::from_str).transpose()
}

/// The columns of `T` for a RETURNING clause, where `as_returning` does not work across backends.
pub fn returned<T: Selectable<Sqlite>>() -> T::SelectExpression {
    T::construct_selection()
}

macro_rules! read_from {
    ($sql:ty, |$raw:ident: $plain:ty| $convert:expr, $($name:ty),+) => {$(
        impl<DB: Backend> FromSql<$sql, DB> for $name
        where
            $plain: FromSql<$sql, DB>,
        {
            fn from_sql(value: DB::RawValue<'_>) -> deserialize::Result<Self> {
                let $raw = <$plain>::from_sql(value)?;
                $convert
            }
        }

        impl<DB: Backend> Queryable<$sql, DB> for $name
        where
            Self: FromSql<$sql, DB>,
        {
            type Row = Self;

            fn build(row: Self) -> deserialize::Result<Self> {
                Ok(row)
            }
        }
    )+};
}

read_from! {
    BigInt, |number: i64| Ok(Self(number)),
    AnnouncementId, BatchId, CompetitionId, EditionId, EnquiryId, GoldSetId, InvitationId, JobId, Timestamp,
    PhaseId, SubmissionId, TeamId, TokenId, TrackId, UserId, VersionId
}

read_from! {
    Text, |word: String| Self::from_word(&word).ok_or_else(|| format!("unknown value {word:?}").into()),
    Charge, EvaluationState, InvitedAs, JobState, Queue, RegistrationStatus, Standing, VersionState
}

read_from! {
    Text, |text: String| Ok(serde_json::from_str(&text)?),
    Answers, Attachments, BatchContents, CompetitionSettings, Declined, Material, PhaseSettings, Problems,
    Scores, StoredFile, TrackSettings, Uncertainty, UnsharedRuns, Work
}
