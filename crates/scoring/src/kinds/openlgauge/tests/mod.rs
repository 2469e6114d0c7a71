mod replies;
mod tasks;
mod templates;

use crate::kinds::openlgauge::Texts;

fn texts(heading: &str, text: &str) -> Texts {
    [(heading.to_owned(), text.to_owned())].into()
}
