//! Refuses a template that could build huge values. The engine counts steps, and one step can
//! double a string.

/// How many times its size a variable's value can become, at worst.
const MOST_GROWTH: u64 = 512;
const STATEMENTS: [&str; 9] = [
    "if", "elif", "else", "endif", "for", "endfor", "set", "break", "continue",
];

pub(super) fn check(source: &str) -> Result<(), String> {
    // A value passes through each binding once at most, and then through one other tag.
    let (mut bound, mut other, mut rest) = (1_u64, 1, source);
    while let Some(start) = rest.find('{') {
        let (opening, inside) = (rest.as_bytes().get(start + 1), &rest[start + 1..]);
        let line = source[..source.len() - inside.len()].matches('\n').count() + 1;
        let refuse = |what: &str| Err(format!("line {line} {what}"));
        let code;
        (code, rest) = match opening {
            Some(b'{') => code_until(&inside[1..], "}}"),
            Some(b'%') => code_until(&inside[1..], "%}"),
            Some(b'#') => (
                String::new(),
                inside[1..].split_once("#}").unwrap_or_default().1,
            ),
            _ => (String::new(), inside),
        };
        let code = code.trim_matches(['-', '+']).trim();
        let mut words = code.split(|c: char| !c.is_alphanumeric() && c != '_');
        let statement = words.clone().next().filter(|_| opening == Some(&b'%'));
        match statement {
            Some(word) if !STATEMENTS.contains(&word) => return refuse(&format!("uses {word}")),
            Some("set") if !is_assignment(code) => return refuse("sets a block"),
            _ if words.any(|word| word == "recursive") && statement.is_some() => {
                return refuse("is recursive");
            }
            _ if code.contains('*') => return refuse("multiplies"),
            Some("set") => bound = bound.saturating_mul(growth(code)),
            Some("for") => {
                let items = code.split_once(" in ").map_or(code, |(_, items)| items);
                bound = bound.saturating_mul(growth(items));
            }
            _ => other = growth(code).max(other),
        }
        if bound.saturating_mul(other) > MOST_GROWTH {
            return refuse("joins too many values; write them one after the other instead");
        }
    }
    Ok(())
}

/// A tag's code with its strings emptied, and what follows the tag.
fn code_until<'a>(text: &'a str, end: &str) -> (String, &'a str) {
    let (mut code, mut depth, mut quote, mut is_escaped) = (String::new(), 0, None, false);
    for (at, c) in text.char_indices() {
        match (quote, c) {
            (Some(_), _) if is_escaped => is_escaped = false,
            (Some(_), '\\') => is_escaped = true,
            (Some(open), _) if c == open => quote = None,
            (Some(_), _) => {}
            (None, _) if depth == 0 && text[at..].starts_with(end) => {
                return (code, &text[at + 2..]);
            }
            (None, '"' | '\'') => quote = Some(c),
            (None, _) => {
                depth += nesting(c);
                code.push(c);
            }
        }
    }
    (code, "")
}

fn is_assignment(code: &str) -> bool {
    let target = code.split_once('=').map(|(target, _)| target);
    target.is_some_and(|target| !target.contains(['|', '.', '(']))
}

/// Each operator can add a copy, and each level of brackets can double it by quoting.
fn growth(code: &str) -> u64 {
    let depths = code.chars().scan(0, |depth, c| {
        *depth += nesting(c);
        Some(*depth)
    });
    match code.matches(['~', '+', ',']).count() as u64 {
        0 => 1,
        operators => (operators + 1) << depths.max().unwrap_or(0).clamp(0, 16),
    }
}

fn nesting(c: char) -> i32 {
    i32::from("([{".contains(c)) - i32::from(")]}".contains(c))
}
