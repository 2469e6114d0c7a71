//! Answering teams' questions.

use askama::Template;

use super::{MANAGE, competition, done};
use crate::service::Result;
use crate::service::competitions::enquiries::{self, EnquiryView};
use crate::service::competitions::views::CompetitionView;
use crate::web::http::{Reply, Request, Route};
use crate::web::view::Page;

pub fn routes() -> Vec<Route> {
    vec![
        Route::get(&format!("{MANAGE}/inbox"), show),
        Route::form(&format!("{MANAGE}/inbox/{{id}}"), answer, show),
    ]
}

#[derive(Template)]
#[template(path = "manage/inbox.html")]
struct Inbox {
    page: Page,
    c: CompetitionView,
    enquiries: Vec<EnquiryView>,
}

fn show(r: &mut Request) -> Result<Reply> {
    Reply::page(Inbox {
        page: Page::new(r, "manage/inbox"),
        c: competition(r)?,
        enquiries: enquiries::all(&r.cx, r.competition())?,
    })
}

fn answer(r: &mut Request) -> Result<Reply> {
    let publishes = r.form.flag("publish");
    let reply = enquiries::Reply {
        answer: r.form.text("answer"),
        public_question: publishes.then(|| r.form.text("public_question")),
    };
    enquiries::answer(&r.cx, r.competition(), r.id()?, &reply)?;
    done(
        r,
        "/inbox",
        if publishes {
            "The answer is published."
        } else {
            "The answer is saved, for the team alone."
        },
    )
}
