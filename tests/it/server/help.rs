//! The manual on the site.

use std::collections::{BTreeMap, BTreeSet};

use super::support::*;

#[test]
fn every_page_of_the_manual_is_reached_from_help_and_every_link_leads_somewhere() {
    let site = Site::start(&[]);
    let (visitor, mut waiting) = (site.visitor(), vec!["/help".to_owned()]);
    let (mut ids, mut anchors) = (BTreeMap::new(), BTreeSet::new());
    while let Some(path) = waiting.pop() {
        if ids.contains_key(&path) {
            continue;
        }
        let page = visitor.get(&path);
        assert_eq!(page.status, 200, "{path}");
        waiting.extend(page.attributes("main img", "src"));
        for link in page.attributes("main a[href^='/'], main a[href^='#']", "href") {
            let (to, anchor) = link.split_once('#').unwrap_or((&link, "main"));
            let to = if to.is_empty() { &path } else { to };
            anchors.extend(
                to.starts_with("/help")
                    .then(|| (to.to_owned(), anchor.to_owned())),
            );
            waiting.push(to.to_owned());
        }
        ids.insert(path, page.attributes("[id]", "id"));
    }
    let broken = anchors
        .iter()
        .filter(|(page, anchor)| !ids[page].contains(anchor));
    assert_eq!(Vec::from_iter(broken), Vec::<&(String, String)>::new());
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/docs")).unwrap() {
        let name = file.unwrap().file_name().into_string().unwrap();
        if let Some(page) = name.strip_suffix(".md").filter(|it| *it != "README") {
            assert!(ids.contains_key(&format!("/help/{page}")), "{name}");
        }
    }
    visitor.get("/help/..%2FCargo").expect(404);
}

#[test]
fn the_reference_has_every_operation_of_the_api() {
    let site = Site::start(&[]);
    let listed = site.visitor().get("/help/api-reference").select("h3");
    let routes = routes();
    let operations = routes
        .lines()
        .filter(|it| it.contains(" /api/") && !it.ends_with("openapi.json"));
    for operation in operations {
        assert!(
            listed.contains(&operation.replace("/api/v1", "")),
            "{operation}"
        );
    }
}

#[test]
fn a_problem_links_to_its_explanation() {
    let (site, _) = Site::with_phase("");
    let team = site.team("a").signed_in();
    team.submit(BROKEN).expect(201);
    let links = team.get("/submissions/1").attributes(".problem a", "href");
    let anchor = links[0].strip_prefix("/help/problems#").unwrap();
    assert_eq!(
        team.get("/help/problems").select(&format!("h3#{anchor}")),
        [anchor]
    );
}
