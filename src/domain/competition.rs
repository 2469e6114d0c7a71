//! What organizers decide about a competition and its tracks.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::agreement::JudgeAgreement;
use super::check::{Checks, FieldError};
use super::choice::choices;
use super::fields::{self, FieldDefinition};
use super::overall::{MissingTrack, OverallBy, OverallRules};
use super::phase::PhaseKind;

pub const MAX_MARKDOWN_CHARS: usize = 50_000;
const MAX_PAGES: usize = 10;
/// Between two authors, as in BibTeX.
const AND: &str = " and ";

choices! {
    /// How people get into a competition.
    #[derive(Default)]
    Admission {
        #[default]
        Open = "open", "Open: anyone with an account";
        Approval = "approval", "By approval: an organizer approves each person";
        Invitation = "invitation", "By invitation only";
    }
}

choices! {
    RegistrationStatus {
        Pending = "pending", "Waiting for approval";
        Approved = "approved", "Approved";
        Declined = "declined", "Declined";
    }
}

choices! {
    /// What accepting an invitation makes a person.
    InvitedAs {
        Member = "member", "Team member";
        Participant = "participant", "Participant";
        Organizer = "organizer", "Organizer";
    }
}

/// The top level of `competition.toml`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CompetitionSettings {
    pub slug: String,
    pub title: String,
    /// One sentence for the list of competitions.
    pub summary: String,
    /// The name of one of its images.
    pub logo: String,
    /// The e-mail address at which anyone can reach the organizers.
    pub contact: String,
    /// The authors that a citation of its results names, with "and" between them.
    pub authors: String,
    /// A draft exists for its organizers only.
    pub draft: bool,
    pub registration: Admission,
    /// Each new participant must have linked an identity at the site's OpenID provider, such as ORCID.
    pub requires_identity: bool,
    /// The most members a team may have.
    pub team_size: Option<u32>,
    /// Boards show aliases in place of the teams' names.
    pub aliases: bool,
    /// What ranks the board across all tracks.
    pub overall: OverallBy,
    pub overall_missing: MissingTrack,
    /// Each track's last phase of this kind counts for the overall board.
    pub overall_phase: PhaseKind,
    /// Markdown.
    pub overview: String,
    /// Markdown.
    pub rules: String,
    /// Markdown.
    pub data: String,
    /// Markdown that each participant must accept.
    pub terms: String,
    pub fields: Vec<FieldDefinition>,
    /// Further pages, in the order of the navigation.
    pub pages: Vec<ExtraPage>,
}

pub struct Author<'a> {
    pub name: &'a str,
    /// Whether it is no person's name, and so is never shortened.
    pub is_group: bool,
}

/// One `[[pages]]` table of `competition.toml`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ExtraPage {
    pub slug: String,
    pub title: String,
    /// Markdown.
    pub text: String,
}

impl CompetitionSettings {
    /// None without an overall board.
    pub fn overall_rules(&self) -> Option<OverallRules> {
        (self.overall != OverallBy::Off).then_some(OverallRules {
            by: self.overall,
            missing: self.overall_missing,
        })
    }

    pub fn check(&self) -> Result<(), Vec<FieldError>> {
        let mut checks = Checks::default();
        checks.line("title", "title", &self.title, 120);
        checks.slug("slug", &self.slug);
        checks.optional_line("summary", "summary", &self.summary, 300);
        checks.require(
            self.team_size != Some(0),
            "team_size",
            "Allow at least 1 member per team",
        );
        let pages = [
            ("overview", &self.overview),
            ("rules", &self.rules),
            ("data", &self.data),
            ("terms", &self.terms),
        ];
        for (field, text) in pages {
            checks.text(field, field, text, MAX_MARKDOWN_CHARS);
        }
        if !self.contact.is_empty() {
            checks.email("contact", &self.contact);
        }
        checks.optional_line("logo", "logo’s name", &self.logo, 120);
        fields::check_definitions(&self.fields, &mut checks);
        self.check_authors(&mut checks);
        self.check_pages(&mut checks);
        checks.finish()
    }

    fn check_authors(&self, checks: &mut Checks) {
        checks.optional_line("authors", "list of authors", &self.authors, 1000);
        let is_one = |it: &Author| {
            it.is_group || (it.name.matches(',').count() < 2 && !it.name.contains([';', '{', '}']))
        };
        checks.require(
            self.authors().iter().all(is_one),
            "authors",
            "Put “and” between the authors, and braces around a whole group’s name",
        );
        checks.require(
            !self.authors.contains('\\'),
            "authors",
            "Type accented letters as they are, such as ü, with no backslash",
        );
    }

    fn check_pages(&self, checks: &mut Checks) {
        checks.require(
            self.pages.len() <= MAX_PAGES,
            "title",
            format!("Add at most {MAX_PAGES} pages"),
        );
        let mut slugs = HashSet::new();
        for page in &self.pages {
            checks.line("title", "page’s title", &page.title, 40);
            checks.slug("slug", &page.slug);
            checks.require(
                slugs.insert(&page.slug),
                "slug",
                format!(
                    "Another page has the short name “{}”. Choose another",
                    page.slug
                ),
            );
            checks.text("text", "page", &page.text, MAX_MARKDOWN_CHARS);
        }
    }

    /// An "and" within braces is part of a group's name.
    pub fn authors(&self) -> Vec<Author<'_>> {
        let text = self.authors.trim();
        let (mut names, mut start, mut end, mut open_braces) = (Vec::new(), 0, 0, 0);
        for piece in text.split(AND) {
            end += piece.len();
            open_braces +=
                piece.matches('{').count() as isize - piece.matches('}').count() as isize;
            if open_braces == 0 || end == text.len() {
                names.push(text[start..end].trim());
                start = end + AND.len();
            }
            end += AND.len();
        }
        let author = |name| {
            let group = str::strip_prefix(name, '{').and_then(|it| it.strip_suffix('}'));
            Author {
                name: group.unwrap_or(name),
                is_group: group.is_some(),
            }
        };
        names
            .into_iter()
            .filter(|name| !name.is_empty())
            .map(author)
            .collect()
    }

    /// The questions that ask for a file.
    pub fn file_questions(&self) -> impl Iterator<Item = &FieldDefinition> {
        self.fields.iter().filter(|field| field.is_file())
    }
}

/// One `[[tracks]]` table of `competition.toml`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TrackSettings {
    pub slug: String,
    pub title: String,
    pub summary: String,
    /// The track does not count for the overall board.
    pub skip_overall: bool,
    /// How well the track's judge agrees with people.
    pub agreement: Option<JudgeAgreement>,
}

impl TrackSettings {
    pub fn check(&self) -> Result<(), Vec<FieldError>> {
        let mut checks = Checks::default();
        checks.line("title", "title", &self.title, 120);
        checks.slug("slug", &self.slug);
        checks.optional_line("summary", "summary", &self.summary, 300);
        if let Some(agreement) = &self.agreement {
            agreement.check(&mut checks);
        }
        checks.finish()
    }
}
