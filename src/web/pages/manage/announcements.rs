//! Posting and scheduling announcements.

use askama::Template;

use super::{MANAGE, competition, done};
use crate::service::Result;
use crate::service::competitions::announcements::{self, Announcement, NewAnnouncement};
use crate::service::competitions::views::CompetitionView;
use crate::web::http::{Reply, Request, Route};
use crate::web::view::Page;

pub fn routes() -> Vec<Route> {
    vec![
        Route::get(&format!("{MANAGE}/announcements"), announcements),
        Route::form(&format!("{MANAGE}/announcements"), announce, announcements),
        Route::form(
            &format!("{MANAGE}/announcements/{{id}}/delete"),
            delete_announcement,
            announcements,
        ),
    ]
}

#[derive(Template)]
#[template(path = "manage/announcements.html")]
struct Announcements {
    page: Page,
    c: CompetitionView,
    announcements: Vec<Announcement>,
}

fn announcements(r: &mut Request) -> Result<Reply> {
    let c = competition(r)?;
    Reply::page(Announcements {
        page: Page::new(r, "manage/announcements"),
        c,
        announcements: announcements::list(&r.cx, r.competition())?,
    })
}

fn announce(r: &mut Request) -> Result<Reply> {
    let posted = announcements::post(
        &r.cx,
        r.competition(),
        &NewAnnouncement {
            title: r.form.text("title"),
            body: r.form.text("body"),
            publish_at: r.form.zoned_moment("publish_at")?,
        },
    )?;
    let notice = match posted.publish_at > r.cx.now {
        true => format!(
            "The announcement is scheduled for {}.",
            posted.publish_at.utc()
        ),
        false => "The announcement is posted.".to_owned(),
    };
    done(r, "/announcements", &notice)
}

fn delete_announcement(r: &mut Request) -> Result<Reply> {
    announcements::delete(&r.cx, r.competition(), r.id()?)?;
    done(r, "/announcements", "The announcement is deleted.")
}
