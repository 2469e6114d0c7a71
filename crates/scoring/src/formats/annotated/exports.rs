//! What doccano, Prodigy, spaCy and Label Studio export, as plain records: perhaps an `id`, the
//! `text`, and a list of objects with `start`, `end` and `label`.

use std::borrow::Cow;

use crate::formats::Json;
use crate::formats::names::Name;
use crate::layout::Purpose;

pub(super) fn as_plain_record(record: Json<'_>, purpose: Purpose) -> Result<Json<'_>, String> {
    let mut members = match record {
        Json::Object(members) => members,
        // spaCy's training data pairs a text with its annotations.
        Json::List(pair) if matches!(pair[..], [Json::Text(_), Json::Object(_)]) => {
            [&[("text".into(), pair[0].clone())], pair[1].members()].concat()
        }
        other => return Ok(with_named_spans(other)),
    };
    // Prodigy keeps the spans that its user turned down.
    let is_dismissed = members.iter().any(|(key, value)| {
        key == "answer"
            && matches!(value, Json::Text(answer) if answer == "reject" || answer == "ignore")
    });
    members.retain(|(key, _)| !(is_dismissed && key == "spans"));

    // An id in the user's own data wins over the tool's number for the record.
    let given = members
        .iter()
        .filter(|(key, _)| key == "data" || key == "meta")
        .flat_map(|(_, value)| value.members());
    let is_id = |key: &str| key == "pmid" || Name::new(key).is_a_documents_id();
    let given = Vec::from_iter(
        given
            .filter(|(key, value)| value.text().is_some() && (key == "text" || is_id(key)))
            .cloned(),
    );
    let has_own_id = given.iter().any(|(key, _)| is_id(key));
    let of_the_tool = [
        "_annotator_id",
        "_session_id",
        "_view_id",
        "inner_id",
        "annotation_id",
    ];
    members.retain(|(key, _)| !(of_the_tool.contains(&&**key) || has_own_id && key == "id"));
    members.extend(given);

    let (mut plain, mut has_own_data) = (Vec::<(Cow<'_, str>, _)>::new(), false);
    for (key, value) in members {
        let earlier = plain.len();
        match &value {
            Json::List(passes)
                if passes
                    .first()
                    .is_some_and(|pass| pass.at("result").is_some()) =>
            {
                let passes = Vec::from_iter(
                    passes
                        .iter()
                        .filter(|pass| pass.at("was_cancelled") != Some(&Json::Boolean(true))),
                );
                if passes.len() > 1 && Name::new(&key).side().is_none_or(|side| side == purpose) {
                    return Err(format!(
                        "\"{key}\" has {} results for one text",
                        passes.len()
                    ));
                }
                let results = passes
                    .iter()
                    .filter_map(|pass| pass.at("result"))
                    .flat_map(|results| (0..).map_while(|at| results.nth(at)));
                let spans = results
                    .filter_map(|result| result.at("value"))
                    .filter(|it| it.at("start").is_some());
                plain.push((key, with_named_spans(Json::List(spans.cloned().collect()))));
            }
            // Label Studio lists the ids of predictions that it leaves out.
            Json::List(ids)
                if key == "predictions"
                    && has_own_data
                    && ids.iter().all(|id| id.text().is_some()) => {}
            // spaCy keeps overlapping spans in named groups.
            Json::Object(groups) if key == "spans" => plain.extend(
                groups
                    .iter()
                    .map(|(name, spans)| (name.clone(), spans.clone())),
            ),
            _ => plain.push((key, with_named_spans(value))),
        }
        has_own_data |=
            (plain[earlier..].iter()).any(|(key, _)| key == "annotations" || key == "drafts");
    }
    Ok(Json::Object(plain))
}

/// Names the parts of each `[0, 7, "Drug"]` in a list, and gives each object the usual keys.
fn with_named_spans(value: Json<'_>) -> Json<'_> {
    let Json::List(spans) = value else {
        return value;
    };
    Json::List(spans.into_iter().map(named_span).collect())
}

fn named_span(span: Json<'_>) -> Json<'_> {
    match span {
        Json::List(parts)
            if matches!(parts[..], [Json::Number(_), Json::Number(_), Json::Text(_)]) =>
        {
            Json::Object(
                ["start", "end", "label"]
                    .into_iter()
                    .map(Into::into)
                    .zip(parts)
                    .collect(),
            )
        }
        Json::Object(parts) => Json::Object(parts.into_iter().flat_map(with_usual_keys).collect()),
        other => other,
    }
}

/// Respells Label Studio's `labels`, and BigBio's `offsets` and `normalized`.
fn with_usual_keys<'j>((key, value): (Cow<'j, str>, Json<'j>)) -> Vec<(Cow<'j, str>, Json<'j>)> {
    match (&*key, &value) {
        ("labels", _) => vec![("label".into(), value)],
        ("offsets", Json::List(fragments)) => match &fragments[..] {
            [Json::List(ends)] if ends.len() == 2 => ["start".into(), "end".into()]
                .into_iter()
                .zip(ends.clone())
                .collect(),
            _ => vec![(key, value)],
        },
        ("normalized", Json::List(concepts)) => {
            let ids = concepts
                .iter()
                .map(|concept| concept.at("db_id").unwrap_or(concept).clone());
            vec![("code".into(), Json::List(ids.collect()))]
        }
        _ => vec![(key, value)],
    }
}
