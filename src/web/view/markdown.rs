//! Organizers' Markdown, as HTML that can do no harm.

use std::sync::LazyLock;

use lol_html::html_content::{ContentType, Element};
use lol_html::{HandlerResult, RewriteStrSettings, element, rewrite_str};
use percent_encoding::percent_decode_str;
use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::mathematics;

/// Formulas pass it as numbered marks, so that nobody's own MathML does.
static SANITISER: LazyLock<ammonia::Builder> = LazyLock::new(|| {
    let mut builder = ammonia::Builder::default();
    builder
        .rm_tags(["area", "map"])
        .add_tag_attributes("span", ["data-formula"])
        .link_rel(Some("noopener noreferrer nofollow"));
    builder
});

/// `image_url` gives the address of the uploaded image that a path names.
pub fn to_html(markdown: &str, image_url: impl Fn(&str) -> Option<String>) -> String {
    let mut formulas = Vec::new();
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH;
    let mut formula = |tex: &str, is_display: bool| {
        formulas.push(Some(mathematics::to_mathml(tex, is_display)?));
        Some(Event::InlineHtml(
            format!(r#"<span data-formula="{}"></span>"#, formulas.len() - 1).into(),
        ))
    };
    let (mut parsed, mut events) = (
        Parser::new_ext(markdown, options).into_offset_iter(),
        Vec::new(),
    );
    while let Some((event, range)) = parsed.next() {
        let as_typed = || Event::Text(markdown[range.clone()].into());
        events.push(match event {
            Event::InlineMath(tex)
                if is_price(&markdown[..range.start], &tex, &markdown[range.end..]) =>
            {
                as_typed()
            }
            // GitHub allows backticks inside the dollar signs.
            Event::InlineMath(tex) => {
                formula(tex.trim_matches('`'), false).unwrap_or_else(as_typed)
            }
            Event::DisplayMath(tex) => formula(&tex, true).unwrap_or_else(as_typed),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language)))
                if &*language == "math" =>
            {
                let tex = String::from_iter(parsed.by_ref().map_while(|(event, _)| match event {
                    Event::Text(line) => Some(line.into_string()),
                    _ => None,
                }));
                formula(&tex, true).unwrap_or_else(as_typed)
            }
            // The page has its own first-level heading.
            Event::Start(Tag::Heading {
                level: HeadingLevel::H1,
                ..
            }) => Event::Html("<h2>".into()),
            Event::End(TagEnd::Heading(HeadingLevel::H1)) => Event::Html("</h2>".into()),
            other => other,
        });
    }
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events.into_iter());
    let filling = RewriteStrSettings::new()
        .append_element_content_handler(element!("a img", |image| place_image(
            image, &image_url, false
        )))
        .append_element_content_handler(element!("img", |image| place_image(
            image, &image_url, true
        )))
        .append_element_content_handler(element!("span[data-formula]", |mark| {
            let number = mark
                .get_attribute("data-formula")
                .and_then(|it| it.parse::<usize>().ok());
            let formula = number.and_then(|number| formulas.get_mut(number)?.take());
            mark.replace(&formula.unwrap_or_default(), ContentType::Html);
            Ok(())
        }));
    let filled = rewrite_str(&SANITISER.clean(&html).to_string(), filling);
    filled.unwrap_or_else(|_| ammonia::clean_text(markdown))
}

/// Whether the signs around `tex` belong to prices, as in "$5/$10" or "5$-10$" but not in "10$^3$".
fn is_price(before: &str, tex: &str, after: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    after.starts_with(is_digit)
        || (before.ends_with(is_digit) && !tex.starts_with(['^', '_', '\\']))
}

/// Nothing may load from another site, so an image that was not uploaded leaves its text.
fn place_image(
    image: &mut Element,
    image_url: impl Fn(&str) -> Option<String>,
    may_link: bool,
) -> HandlerResult {
    if image.removed() {
        return Ok(());
    }
    let [source, text] = ["src", "alt"].map(|name| image.get_attribute(name).unwrap_or_default());
    if let Some(url) = image_url(&percent_decode_str(&source).decode_utf8_lossy()) {
        image.set_attribute("src", &url)?;
        return Ok(image.set_attribute("alt", &text)?);
    }
    // Both are still escaped as attributes, where an angle bracket may stand bare.
    let text = if text.is_empty() {
        "Image".to_owned()
    } else {
        text.replace('<', "&lt;")
    };
    let shown = match may_link && (source.starts_with("https://") || source.starts_with("http://"))
    {
        true => format!(r#"<a href="{source}" rel="noopener noreferrer nofollow">{text}</a>"#),
        false => text,
    };
    image.replace(
        &format!(r#"<span class="no-image">{shown}</span>"#),
        ContentType::Html,
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    fn html(markdown: &str) -> String {
        let uploaded =
            |path: &str| (path == "my fig.png").then(|| "/c/x/images/my-fig.png".to_owned());
        super::to_html(markdown, uploaded).trim().to_owned()
    }

    #[test]
    fn markup_stays_and_whatever_could_run_or_load_goes() {
        assert_eq!(
            html("# A\n\n**b**"),
            "<h2>A</h2>\n<p><strong>b</strong></p>"
        );
        assert_eq!(
            html("<script>a()</script>\n\n[x](javascript:a()) <b onclick=a() style=x>z</b><form>"),
            "<p><a rel=\"noopener noreferrer nofollow\">x</a> <b>z</b></p><p></p>"
        );
    }

    #[test]
    fn an_uploaded_image_is_shown_and_any_other_leaves_its_text() {
        let shown = r#"<img src="/c/x/images/my-fig.png" alt="A plot">"#;
        assert_eq!(html("![A plot](my%20fig.png)"), format!("<p>{shown}</p>"));
        assert_eq!(
            html(r#"<img src="my fig.png" alt="A plot" onerror="a()">"#),
            shown
        );
        assert_eq!(
            html("![y](https://example.org/y.png)"),
            r#"<p><span class="no-image"><a href="https://example.org/y.png" rel="noopener noreferrer nofollow">y</a></span></p>"#
        );
        assert_eq!(
            html("[![MIT](https://example.org/badge.svg)](/licence)"),
            r#"<p><a href="/licence" rel="noopener noreferrer nofollow"><span class="no-image">MIT</span></a></p>"#
        );
        let hostile =
            html(r#"<img src='https://example.org/"onclick="a()' alt="<script>a()</script>">"#);
        assert!(
            !hostile.contains("<script")
                && !hostile.contains("\"onclick")
                && !hostile.contains("<img"),
            "{hostile}"
        );
    }

    #[test]
    fn formulas_become_mathml_and_prices_stay_text() {
        assert_eq!(
            html("$F_1$"),
            "<p><math><msub><mi>F</mi><mn>1</mn></msub></math></p>"
        );
        assert!(html(r"$$\frac{2PR}{P+R}$$").starts_with(r#"<p><math display="block"><mfrac>"#));
        assert!(
            html(r"$$\begin{aligned} a &= b \end{aligned}$$")
                .contains(r#"<mtd columnalign="right"><mi>a"#)
        );
        for text in ["$5 and $10", "$5/$10", "5$-10$", r"$\nosuchcommand$"] {
            assert_eq!(html(text), format!("<p>{text}</p>"));
        }
        assert_eq!(html("$`F_1`$"), html("$F_1$"));
        assert_eq!(
            format!("<p>{}</p>", html("```math\na\n+ b\n```")),
            html("$$a + b$$")
        );
        assert!(html("10$^3$").contains("<msup>"));
        assert_eq!(html("`$x$`"), "<p><code>$x$</code></p>");
    }

    #[test]
    fn a_formula_brings_no_style_link_or_markup() {
        let drawn = html(r"$\color{red} \eqref{x} \text{<img src=x>}$ <math><mi>y</mi></math>");
        assert_eq!(drawn.matches("<math").count(), 1, "{drawn}");
        assert!(
            ["style=", "href=", "<img"]
                .iter()
                .all(|it| !drawn.contains(it)),
            "{drawn}"
        );
    }

    #[test]
    fn the_deepest_formula_fits_the_stack() {
        for (open, close) in [
            (r"\sqrt ", ""),
            ("{", "}"),
            (r"\left(", r"\right)"),
            ("x^{", "}"),
            (r"\hat ", ""),
        ] {
            for depth in [20, 100, 200, 5000] {
                let drawn = html(&format!("${}x{}$", open.repeat(depth), close.repeat(depth)));
                assert!(depth != 20 || drawn.contains("<math>"), "{open}");
                assert!(depth != 5000 || !drawn.contains("<math>"), "{open}");
            }
        }
    }
}
