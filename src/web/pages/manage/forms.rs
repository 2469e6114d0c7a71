//! The questions that organizers ask about teams and runs.

use std::collections::HashMap;

use askama::Template;

use super::{MANAGE, competition, done};
use crate::domain::check::free_slug;
use crate::domain::fields::{FieldDefinition, FieldKind};
use crate::service::competitions::settings;
use crate::service::competitions::views::CompetitionView;
use crate::service::people::team_files;
use crate::service::{Error, Result};
use crate::web::http::{Fields, Reply, Request, Route};
use crate::web::view::Page;

pub fn routes() -> Vec<Route> {
    vec![
        Route::get(&format!("{MANAGE}/questions"), questions),
        Route::form(&format!("{MANAGE}/questions"), add_question, questions),
        Route::form(
            &format!("{MANAGE}/questions/{{key}}"),
            save_question,
            questions,
        ),
        Route::form(
            &format!("{MANAGE}/questions/{{key}}/delete"),
            delete_question,
            questions,
        ),
        Route::get(&format!("{MANAGE}/questions/{{key}}/files.zip"), |r| {
            Reply::download(team_files::download_all(
                &r.cx,
                r.competition(),
                r.param("key"),
            )?)
        }),
    ]
}

#[derive(Template)]
#[template(path = "manage/questions.html")]
struct Questions {
    page: Page,
    c: CompetitionView,
    blank: FieldDefinition,
    /// By the question's key.
    answers: HashMap<String, usize>,
}

impl Questions {
    fn answers_to(&self, question: &FieldDefinition) -> usize {
        self.answers.get(&question.key).copied().unwrap_or(0)
    }
}

fn questions(r: &mut Request) -> Result<Reply> {
    Reply::page(Questions {
        page: Page::new(r, "manage/questions"),
        c: competition(r)?,
        blank: FieldDefinition::default(),
        answers: settings::answer_counts(&r.cx, r.competition())?,
    })
}

fn question(form: &Fields, key: String) -> Result<FieldDefinition> {
    let kind = form.choice("kind")?;
    // For other kinds the page hides these, and a browser sends them all the same.
    let of_file = if kind == FieldKind::File {
        form
    } else {
        &Fields::default()
    };
    Ok(FieldDefinition {
        key,
        label: form.text("label"),
        on: form.choice("on")?,
        kind,
        required: form.flag("required"),
        options: form.lines("options"),
        closes: of_file.zoned_moment("closes")?,
        max_megabytes: of_file.number("max_megabytes")?,
    })
}

fn edit_questions(
    r: &Request,
    notice: &str,
    edit: impl FnOnce(&mut Vec<FieldDefinition>) -> Result<()>,
) -> Result<Reply> {
    settings::update(&r.cx, r.competition(), |settings| {
        edit(&mut settings.fields)
    })?;
    done(r, "/questions", notice)
}

fn position(r: &Request, fields: &[FieldDefinition]) -> Result<usize> {
    fields
        .iter()
        .position(|field| field.key == r.param("key"))
        .ok_or(Error::NotFound("question"))
}

fn add_question(r: &mut Request) -> Result<Reply> {
    // A removed question's answers come back only if its short name is typed again.
    let answered = settings::answer_counts(&r.cx, r.competition())?;
    edit_questions(r, "The question is added.", |fields| {
        let is_taken = |key: &str| {
            Ok::<_, Error>(answered.contains_key(key) || fields.iter().any(|it| it.key == key))
        };
        let key = r
            .form
            .optional("key")
            .map_or_else(|| free_slug(r.form.raw("label"), "question", is_taken), Ok)?;
        fields.push(question(&r.form, key)?);
        Ok(())
    })
}

fn save_question(r: &mut Request) -> Result<Reply> {
    edit_questions(r, "The question is saved.", |fields| {
        let position = position(r, fields)?;
        fields[position] = question(&r.form, r.param("key").to_owned())?;
        Ok(())
    })
}

fn delete_question(r: &mut Request) -> Result<Reply> {
    let counts = settings::answer_counts(&r.cx, r.competition())?;
    if counts.get(r.param("key")).is_some_and(|&count| count > 0) && !r.form.flag("sure") {
        return Err(Error::invalid(
            "sure",
            "This question has answers. Tick the box to remove it all the same",
        ));
    }
    edit_questions(r, "The question is removed.", |fields| {
        position(r, fields).map(|position| drop(fields.remove(position)))
    })
}
