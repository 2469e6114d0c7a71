//! A page of the site as a page of its static copy.

use std::cell::RefCell;

use anyhow::Context as _;
use lol_html::html_content::{ContentType, Element};
use lol_html::{HandlerResult, RewriteStrSettings, element, rewrite_str};

use crate::service::Result;

/// Templates mark with `data-online` what makes sense only while the site runs. Its value stands in its place.
const ONLINE_ONLY: &str = "form, [data-online], .deadline em";

pub enum Target {
    Unchanged,
    Copy {
        link: String,
        file_name: Option<String>,
    },
    None,
}

/// `note` stands in place of the site's navigation.
pub fn rewrite(
    html: &str,
    note: &str,
    follow: impl FnMut(&str) -> Result<Target>,
) -> Result<String> {
    // First, so that no link in what goes is followed.
    let trimming = RewriteStrSettings::new()
        .append_element_content_handler(element!(ONLINE_ONLY, |it| {
            let instead = it.get_attribute("data-online").unwrap_or_default();
            it.replace(&instead, ContentType::Text);
            Ok(())
        }))
        .append_element_content_handler(element!("[data-live]", |it| {
            it.remove_attribute("data-live");
            Ok(())
        }))
        .append_element_content_handler(element!(".masthead nav", |it| {
            it.set_inner_content(note, ContentType::Text);
            Ok(())
        }));
    let html = rewrite_str(html, trimming).context("cannot trim a page")?;

    let follow = RefCell::new(follow);
    let relink = |it: &mut Element, attribute: &str, is_control: bool| -> HandlerResult {
        let link = it.get_attribute(attribute).unwrap_or_default();
        // Our templates and the sanitiser write an ampersand in these two ways.
        match follow.borrow_mut()(&link.replace("&amp;", "&").replace("&#38;", "&"))? {
            Target::Unchanged => {}
            Target::Copy { link, file_name } => {
                it.set_attribute(attribute, &link)?;
                if let Some(name) = file_name {
                    it.set_attribute("download", &name.replace('&', "&amp;"))?;
                }
            }
            Target::None if is_control => it.remove(),
            Target::None => it.remove_and_keep_content(),
        }
        Ok(())
    };
    let in_navigation = |it: &mut Element| {
        it.set_attribute("data-control", "")?;
        Ok(())
    };
    let relinking = RewriteStrSettings::new()
        .append_element_content_handler(element!("nav a, a.button", in_navigation))
        .append_element_content_handler(element!("[href]", |it| {
            let is_control = it.has_attribute("data-control");
            it.remove_attribute("data-control");
            relink(it, "href", is_control)
        }))
        .append_element_content_handler(element!("[src]", |it| relink(it, "src", true)));
    Ok(rewrite_str(&html, relinking).context("cannot copy what a page links to")?)
}
