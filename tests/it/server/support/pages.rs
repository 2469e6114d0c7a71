//! Pages as a browser uses them: their forms with every field, and their links.

use std::collections::{BTreeMap, VecDeque};

use scraper::{ElementRef, Html, Selector};

use super::{Answer, Person, Site, routes};

/// A form as it stood when its page was opened.
#[derive(Clone)]
pub struct OpenForm {
    person: Person,
    action: String,
    fields: Vec<(String, String)>,
}

fn within<'a>(element: ElementRef<'a>, css: &str) -> Vec<ElementRef<'a>> {
    element.select(&Selector::parse(css).unwrap()).collect()
}

fn sent_value(control: ElementRef<'_>) -> Option<String> {
    let value = |it: ElementRef<'_>| it.attr("value").unwrap_or_default().to_owned();
    match (control.value().name(), control.attr("type")) {
        ("textarea", _) => Some(control.text().collect()),
        ("select", _) => {
            let options = [within(control, "[selected]"), within(control, "option")];
            options.concat().first().copied().map(value)
        }
        (_, Some("checkbox" | "radio")) => control.attr("checked").map(|_| value(control)),
        (_, Some("file")) => None,
        _ => Some(value(control)),
    }
}

impl Answer {
    /// The first form whose address has this `ending`.
    #[track_caller]
    pub fn form_to(&self, person: &Person, ending: &str) -> OpenForm {
        let page = Html::parse_document(&self.text());
        let forms = within(
            page.root_element(),
            &format!("form[method=post][action$='{ending}']"),
        );
        let form = *forms
            .first()
            .unwrap_or_else(|| panic!("no form to {ending} in {}", self.text()));
        let controls = within(form, "input[name], select[name], textarea[name]").into_iter();
        OpenForm {
            person: person.clone(),
            action: form.attr("action").unwrap().to_owned(),
            fields: controls
                .filter_map(|it| Some((it.attr("name")?.to_owned(), sent_value(it)?)))
                .collect(),
        }
    }

    pub fn attributes(&self, css: &str, name: &str) -> Vec<String> {
        let page = Html::parse_document(&self.text());
        let found = within(page.root_element(), css).into_iter();
        found
            .filter_map(|it| Some(it.attr(name)?.to_owned()))
            .collect()
    }

    /// The words of the page's main part.
    pub fn main(&self) -> String {
        self.select("main").concat()
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(
            self.main().contains(words),
            "{words:?} is not in: {}",
            self.main()
        );
        self
    }
}

impl Person {
    #[track_caller]
    pub fn open_form(&self, page: &str, ending: &str) -> OpenForm {
        self.get(page).expect(200).form_to(self, ending)
    }

    /// The page that a form led to.
    #[track_caller]
    pub fn follow(&self, answer: Answer) -> Answer {
        self.get(answer.expect(303).header("location")).expect(200)
    }
}

impl OpenForm {
    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.fields.retain(|(own, _)| own != name);
        self.fields.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn value(&self, name: &str) -> &str {
        self.fields
            .iter()
            .find(|(own, _)| own == name)
            .map_or("", |(_, value)| value)
    }

    pub fn send(&self) -> Answer {
        let fields = Vec::from_iter(self.fields.iter().map(|(name, value)| (&**name, &**value)));
        self.person.form_as_is(&self.action, &fields)
    }
}

/// The address and password that the demo printed for a role.
pub fn demo_sign_in(site: &Site, role: &str) -> (String, String) {
    let line = site.greeting.lines().find(|line| line.contains(role));
    let words = Vec::from_iter(line.unwrap().split_whitespace());
    (words[1].to_owned(), words[3].to_owned())
}

/// Follows links from `starts`, and gives a page for each route. Each track counts as a route of
/// its own, since the kinds of task differ.
pub fn every_kind_of_page(person: &Person, starts: &[&str]) -> Vec<(String, String)> {
    let routes = routes();
    let patterns = routes.lines().filter_map(|line| line.strip_prefix("GET "));
    let mut patterns = Vec::from_iter(patterns.filter(|it| !it.starts_with("/api/")));
    patterns.sort_unstable();
    let fits = |pattern: &str, path: &str| {
        let (wanted, given) = (pattern.split('/'), path.split('/'));
        wanted.clone().count() == given.clone().count()
            && wanted
                .zip(given)
                .all(|(wanted, given)| wanted.starts_with('{') || wanted == given)
    };
    let mut waiting = VecDeque::from_iter(starts.iter().map(|it| (it.to_string(), String::new())));
    let mut pages = BTreeMap::new();
    while let Some((link, track)) = waiting.pop_front() {
        let path = link.split(['?', '#']).next().unwrap();
        let Some(pattern) = patterns.iter().find(|it| fits(it, path)) else {
            continue;
        };
        let track = match path.split_once("/t/") {
            Some((_, phase)) => Vec::from_iter(phase.split('/').take(2)).join("/"),
            None if path.starts_with("/submissions/") => track,
            None => String::new(),
        };
        let kind = (pattern.to_string(), track.clone());
        let is_download = path.contains('.')
            || path.contains("/file")
            || path.starts_with("/signin/")
            || path.ends_with("/bundle")
            || path.ends_with("/silver");
        if pages.contains_key(&kind) || (is_download && !path.ends_with(".html")) {
            continue;
        }
        let page = person.get(&link);
        assert!(page.status < 500, "{link}: {}", page.text());
        if page.status == 200 {
            let links = page.attributes("a[href^='/']", "href").into_iter();
            waiting.extend(links.map(|link| (link, track.clone())));
            pages.insert(kind, link);
        } else if page.status == 303 && !page.header("location").starts_with("/signin") {
            waiting.push_back((page.header("location").to_owned(), track));
            pages.insert(kind, link);
        }
    }
    pages
        .into_iter()
        .map(|((pattern, _), link)| (pattern, link))
        .collect()
}
