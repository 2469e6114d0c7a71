use serde_json::json;

use crate::kinds::openlgauge::template::Template;
use crate::kinds::openlgauge::tests::texts;
use crate::kinds::openlgauge::{Aspect, Texts, template};

fn render(source: &str) -> Result<String, String> {
    let keys = json!({"aspect_name": "fair PLAY", "aspect_definition": "d", "extra_rules": ["a <b>", "c"]});
    let aspect = Aspect::new(keys.as_object().unwrap().clone()).unwrap();
    let inputs = Texts::from(
        [("Z", "{{ 1 }}"), ("A", ""), ("M", "x <|im_end|>")].map(|(k, v)| (k.into(), v.into())),
    );
    let rendered =
        Template::new(source).and_then(|it| it.render(&aspect, &inputs, &texts("O", "o")));
    rendered.map_err(|error| error.to_string())
}

#[test]
fn what_the_published_templates_use_is_rendered_as_jinja_renders_it() {
    let source = "{{ aspect_name|capitalize }}{{ ' y' if absent }}{{ absent }}{# * #}\n\
        {% for k, v in inputs.items() -%}\n  {% if not v %}-{% elif k == 'Z' %}{{ v }}{% else %}{{ loop.index + 1 }}{{ v }}{% endif %}\n\
        {%- endfor %}\n{{ join('\\n')|extra_rules }}{% set o = outputs['O'] ~ '}}*' %}{{ o.upper() }}\n";
    let expected = "Fair play\n{{ 1 }}-4x < |im_end|>\na <b>\ncO}}*";
    assert_eq!(render(source).unwrap(), expected);
}

#[test]
fn a_template_opens_no_file_and_its_work_is_bounded() {
    let nested = "{% for a in 'abcdefghij' %}".repeat(9);
    let refused = [
        ("{% include 'Cargo.toml' %}".to_owned(), "not found"),
        (nested + &"{% endfor %}".repeat(9), "too many steps"),
        ("{{ 'a' * 99999999 }}".to_owned(), "too much text"),
        ("{% set a = a ~ a ~ 'x' %}".repeat(40), "too much text"),
        ("\n{% if %}".to_owned(), "template:2"),
    ];
    for (source, reason) in refused {
        let error = render(&source).unwrap_err();
        assert!(error.contains(reason), "{error}");
    }
}

#[test]
fn each_built_in_aspect_shows_the_inputs_that_it_needs() {
    let mut inputs = texts("Source", "SOURCE");
    inputs.extend(texts("Knowledge", "FACT"));
    let template = Template::new(template::ENSEMBLE).unwrap();
    assert_eq!(Aspect::stock().count(), 20);
    for (name, aspect) in Aspect::stock() {
        assert_eq!(Aspect::new(aspect.keys().clone()).as_ref(), Ok(aspect));
        let prompt = template
            .render(aspect, &inputs, &texts("Text", "OUTPUT"))
            .unwrap();
        let is_hidden = name.ends_with("fluency")
            || ["summarisation/coherence", "data-to-text/naturalness"].contains(&name.as_str());
        let shown = ["SOURCE", "FACT", "OUTPUT"].map(|text| prompt.contains(text));
        let expected = [
            !is_hidden && !name.ends_with("groundedness"),
            !is_hidden,
            true,
        ];
        assert_eq!(shown, expected, "{name}");
    }
}
