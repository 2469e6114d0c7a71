//! A competition's logo, its images and its further pages.

use askama::Template;

use super::{MANAGE, competition, done, organizers_only};
use crate::domain::check::free_slug;
use crate::domain::competition::ExtraPage;
use crate::service::competitions::views::CompetitionView;
use crate::service::competitions::{images, settings};
use crate::service::{Error, Result};
use crate::web::http::{Reply, Request, Route};
use crate::web::view::Page;

pub fn routes() -> Vec<Route> {
    let at = |place: &str| format!("{MANAGE}{place}");
    vec![
        Route::get(&at("/pages"), show),
        Route::form(&at("/pages"), add, show),
        Route::form(&at("/pages/{slug}"), save, show),
        Route::form(&at("/pages/{slug}/earlier"), move_earlier, show),
        Route::form(&at("/pages/{slug}/delete"), delete, show),
        Route::form(&at("/images"), upload, show).with_files(1, organizers_only),
        Route::form(&at("/images/{name}/delete"), remove, show),
    ]
}

#[derive(Template)]
#[template(path = "manage/pages.html")]
struct Pages {
    page: Page,
    c: CompetitionView,
}

fn show(r: &mut Request) -> Result<Reply> {
    Reply::page(Pages {
        page: Page::new(r, "manage/pages"),
        c: competition(r)?,
    })
}

fn typed(r: &Request, slug: String) -> ExtraPage {
    ExtraPage {
        slug,
        title: r.form.text("title"),
        text: r.form.text("text"),
    }
}

fn add(r: &mut Request) -> Result<Reply> {
    settings::update(&r.cx, r.competition(), |settings| {
        let is_taken = |slug: &str| Ok::<_, Error>(settings.pages.iter().any(|it| it.slug == slug));
        let slug = free_slug(r.form.raw("title"), "page", is_taken)?;
        settings.pages.push(typed(r, slug));
        Ok(())
    })?;
    done(r, "/pages", "The page is added to the navigation.")
}

/// `change` gets the pages, and the place of the one that the address names.
fn edit(
    r: &Request,
    notice: &str,
    change: impl FnOnce(&mut Vec<ExtraPage>, usize),
) -> Result<Reply> {
    settings::update(&r.cx, r.competition(), |settings| {
        let place = settings
            .pages
            .iter()
            .position(|it| it.slug == r.param("slug"));
        change(&mut settings.pages, place.ok_or(Error::NotFound("page"))?);
        Ok(())
    })?;
    done(r, "/pages", notice)
}

fn save(r: &mut Request) -> Result<Reply> {
    edit(r, "The page is saved.", |pages, place| {
        pages[place] = typed(r, r.param("slug").to_owned())
    })
}

fn move_earlier(r: &mut Request) -> Result<Reply> {
    edit(r, "The page is moved.", |pages, place| {
        pages.swap(place, place.saturating_sub(1))
    })
}

fn delete(r: &mut Request) -> Result<Reply> {
    edit(r, "The page is deleted.", |pages, place| {
        drop(pages.remove(place))
    })
}

fn upload(r: &mut Request) -> Result<Reply> {
    let (file, is_logo) = (r.file()?, r.form.flag("logo"));
    let image = images::upload(&r.cx, r.competition(), file, is_logo)?;
    let notice = match is_logo {
        true => "The logo is set.".to_owned(),
        false => format!(
            "To show the image in a page, write ![What it shows]({}).",
            image.name
        ),
    };
    done(r, "/pages", &notice)
}

fn remove(r: &mut Request) -> Result<Reply> {
    images::remove(&r.cx, r.competition(), r.param("name"))?;
    done(r, "/pages", "The image is removed.")
}
