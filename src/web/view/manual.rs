//! A page of the manual as HTML, with its links leading to the site's own help.

use std::collections::HashMap;

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use crate::manual;

pub struct Rendered {
    pub title: String,
    /// The anchor and the text of each second-level heading.
    pub sections: Vec<(String, String)>,
    pub html: String,
}

/// Only for Goldboard's own Markdown, since nothing is sanitised.
pub fn render(markdown: &str) -> Rendered {
    let mut events = Vec::from_iter(Parser::new_ext(markdown, Options::ENABLE_TABLES));
    let (mut title, mut sections) = (String::new(), Vec::new());
    let (mut uses, mut is_unlinked) = (HashMap::<String, usize>::new(), false);
    for at in 0..events.len() {
        let (event, after) = events[at..].split_first_mut().expect("it is in range");
        match event {
            Event::Start(Tag::Heading { level, id, .. }) => {
                let text = heading_text(after);
                let mut anchor = anchor(&text);
                let earlier = *uses
                    .entry(anchor.clone())
                    .and_modify(|n| *n += 1)
                    .or_default();
                if earlier > 0 {
                    anchor += &format!("-{earlier}");
                }
                match level {
                    HeadingLevel::H1 => title = text,
                    HeadingLevel::H2 => sections.push((anchor.clone(), text)),
                    _ => {}
                }
                *id = Some(anchor.into());
            }
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                match on_site(dest_url) {
                    Some(url) => *dest_url = url.into(),
                    None => (*event, is_unlinked) = (Event::Text("".into()), true),
                }
            }
            Event::End(TagEnd::Link) if is_unlinked => {
                (*event, is_unlinked) = (Event::Text("".into()), false);
            }
            _ => {}
        }
    }
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events.into_iter());
    // Whatever can scroll must be reachable by keyboard, and the site's policy allows no inline style.
    let html = (html.replace("<pre>", "<pre tabindex=\"0\">"))
        .replace("<table>", "<table tabindex=\"0\">")
        .replace(" style=\"text-align: right\"", " class=\"number\"");
    Rendered {
        title,
        sections,
        html,
    }
}

fn heading_text(events: &[Event]) -> String {
    let inside = events
        .iter()
        .take_while(|it| !matches!(it, Event::End(TagEnd::Heading(_))));
    let texts = inside.filter_map(|event| match event {
        Event::Text(text) | Event::Code(text) => Some(&**text),
        _ => None,
    });
    texts.collect()
}

/// As GitHub makes it, so that the pages' links work in both places.
fn anchor(heading: &str) -> String {
    let lower = heading.to_lowercase().replace(' ', "-");
    lower.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
}

/// None for a file of the repository that the site does not have.
fn on_site(link: &str) -> Option<String> {
    match link.split_once(".md") {
        _ if link.starts_with("../") => None,
        _ if link.starts_with(['#', '/']) || link.contains("://") => Some(link.to_owned()),
        Some((manual::INDEX, anchor)) => Some(format!("/help{anchor}")),
        Some((page, anchor)) => Some(format!("/help/{page}{anchor}")),
        None => Some(format!("/help/{link}")),
    }
}
