//! TeX formulas as MathML, which browsers draw with no script, style or font of ours.

use std::sync::LazyLock;

use math_core::{LatexToMathML, MathCoreConfig, MathDisplay};

/// The parser can descend once for each command, brace, subscript and superscript.
const MAX_MARKS: usize = 200;
const STACK_BYTES_PER_MARK: usize = 256 << 10;
const MAX_BYTES: usize = 4000;

/// The converter also writes styles, which the content security policy refuses, and links.
static SANITISER: LazyLock<ammonia::Builder> = LazyLock::new(|| {
    let tags = "math menclose mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow mspace msqrt \
                mstyle msub msubsup msup mtable mtd mtext mtr munder munderover";
    let attributes = "accent accentunder columnalign depth display displaystyle form height largeop linethickness lspace mathvariant \
                      maxsize minsize movablelimits rspace scriptlevel stretchy symmetric width";
    let mut builder = ammonia::Builder::empty();
    builder
        .add_tags(tags.split(' '))
        .add_generic_attributes(attributes.split(' '));
    builder
});

/// None for what is no formula, or too long a one.
pub fn to_mathml(tex: &str, is_display: bool) -> Option<String> {
    let marks = tex.matches(['\\', '{', '^', '_']).count();
    if tex.len() > MAX_BYTES || marks > MAX_MARKS {
        return None;
    }
    let display = if is_display {
        MathDisplay::Block
    } else {
        MathDisplay::Inline
    };
    let converter = LatexToMathML::new(MathCoreConfig::default()).ok()?;
    let stack = (marks + 1) * STACK_BYTES_PER_MARK;
    let converted = stacker::maybe_grow(stack, stack, || {
        converter.convert_with_local_state(tex, display).ok()
    })?;
    // A cell's alignment is the one style that a formula needs.
    let aligned = ["left", "right"]
        .iter()
        .fold(converted.mathml, |mathml, side| {
            mathml.replace(
                &format!(r#"<mtd style="text-align: {side}"#),
                &format!(r#"<mtd columnalign="{side}" style=""#),
            )
        });
    Some(SANITISER.clean(&aligned).to_string())
}
