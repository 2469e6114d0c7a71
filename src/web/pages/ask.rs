//! "Ask the organizers", and the answers that they have published.

use askama::Template;

use crate::service::Result;
use crate::service::competitions::enquiries::{self, EnquiryView, NewEnquiry, PublishedAnswer};
use crate::service::competitions::views::{self, CompetitionView};
use crate::web::http::{Reply, Request, Route};
use crate::web::view::Page;

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/c/{c}/ask", show),
        Route::form("/c/{c}/ask", ask, show),
    ]
}

#[derive(Template)]
#[template(path = "competition/ask.html")]
struct Ask {
    page: Page,
    c: CompetitionView,
    published: Vec<PublishedAnswer>,
    own: Vec<EnquiryView>,
}

fn show(r: &mut Request) -> Result<Reply> {
    let (cx, slug) = (&r.cx, r.competition());
    let c = views::show(cx, slug)?;
    Reply::page(Ask {
        page: Page::new(r, "ask"),
        published: enquiries::published(cx, slug)?,
        own: c
            .you
            .team
            .map_or(Ok(Vec::new()), |_| enquiries::of_own_team(cx, slug))?,
        c,
    })
}

fn ask(r: &mut Request) -> Result<Reply> {
    enquiries::ask(
        &r.cx,
        r.competition(),
        &NewEnquiry {
            question: r.form.text("question"),
        },
    )?;
    Reply::done(
        format!("/c/{}/ask", r.competition()),
        "Your question is with the organizers. Their answer will appear here.",
    )
}
