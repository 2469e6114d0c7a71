//! The competition's own settings.

use askama::Template;

use super::{MANAGE, competition};
use crate::domain::competition::CompetitionSettings;
use crate::service::Result;
use crate::service::competitions::settings;
use crate::service::competitions::views::CompetitionView;
use crate::web::http::{Reply, Request, Route};
use crate::web::view::Page;

pub fn routes() -> Vec<Route> {
    vec![
        Route::get(&format!("{MANAGE}/settings"), show),
        Route::form(&format!("{MANAGE}/settings"), save, show),
    ]
}

#[derive(Template)]
#[template(path = "manage/settings.html")]
struct Settings {
    page: Page,
    c: CompetitionView,
}

fn show(r: &mut Request) -> Result<Reply> {
    Reply::page(Settings {
        page: Page::new(r, "manage/settings"),
        c: competition(r)?,
    })
}

fn save(r: &mut Request) -> Result<Reply> {
    let form = &r.form;
    let saved = settings::update(&r.cx, r.competition(), |settings| {
        *settings = CompetitionSettings {
            slug: form.text("slug"),
            title: form.text("title"),
            summary: form.text("summary"),
            draft: form.flag("draft"),
            registration: form.choice("registration")?,
            team_size: form.number("team_size")?,
            aliases: form.flag("aliases"),
            overall: form.choice("overall")?,
            overall_missing: form.choice("overall_missing")?,
            overall_phase: form.choice("overall_phase")?,
            overview: form.text("overview"),
            rules: form.text("rules"),
            data: form.text("data"),
            terms: form.text("terms"),
            contact: form.text("contact"),
            authors: form.text("authors"),
            requires_identity: form.flag("requires_identity"),
            logo: std::mem::take(&mut settings.logo),
            pages: std::mem::take(&mut settings.pages),
            fields: std::mem::take(&mut settings.fields),
        };
        Ok(())
    })?;
    Reply::done(
        format!("/c/{}/manage/settings", saved.slug),
        "The settings are saved.",
    )
}
