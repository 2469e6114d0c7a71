mod replies;
mod tasks;
mod templates;

use super::Texts;

fn texts(heading: &str, text: &str) -> Texts {
    [(heading.to_owned(), text.to_owned())].into()
}
