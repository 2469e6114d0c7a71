//! Organizers' Markdown, as HTML that can do no harm.

use std::sync::LazyLock;

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

/// Images go too: nothing on a page may load from another site.
static SANITISER: LazyLock<ammonia::Builder> = LazyLock::new(|| {
    let mut builder = ammonia::Builder::default();
    builder
        .rm_tags(["img", "area", "map"])
        .link_rel(Some("noopener noreferrer nofollow"));
    builder
});

pub fn to_html(markdown: &str) -> String {
    // The page has its own first-level heading.
    let events = Parser::new_ext(
        markdown,
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH,
    )
    .map(|event| match event {
        Event::Start(Tag::Heading {
            level: HeadingLevel::H1,
            ..
        }) => Event::Html("<h2>".into()),
        Event::End(TagEnd::Heading(HeadingLevel::H1)) => Event::Html("</h2>".into()),
        other => other,
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    SANITISER.clean(&html).to_string()
}

#[cfg(test)]
mod tests {
    use super::to_html;

    #[test]
    fn markup_stays_and_whatever_could_run_or_load_goes() {
        assert_eq!(
            to_html("# A\n\n**b**"),
            "<h2>A</h2>\n<p><strong>b</strong></p>\n"
        );
        let html = to_html(
            "<script>a()</script>\n\n[x](javascript:a()) ![y](https://example.org/y.png) <b onclick=a() style=x>z</b><form>",
        );
        assert_eq!(
            html.trim(),
            "<p><a rel=\"noopener noreferrer nofollow\">x</a>  <b>z</b></p><p></p>"
        );
    }
}
