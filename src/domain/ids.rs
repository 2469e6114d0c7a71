//! One type per kind of identifier, so that they cannot be mixed up.

macro_rules! ids {
    ($($name:ident),+) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
        #[serde(transparent)]
        pub struct $name(pub i64);

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(f)
            }
        }

        impl std::str::FromStr for $name {
            type Err = std::num::ParseIntError;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                text.parse().map(Self)
            }
        }
    )+};
}

ids!(
    AnnouncementId,
    BatchId,
    CompetitionId,
    EditionId,
    EnquiryId,
    GoldSetId,
    InvitationId,
    JobId,
    PhaseId,
    SubmissionId,
    TeamId,
    TokenId,
    TrackId,
    UserId,
    VersionId
);
