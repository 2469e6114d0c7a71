//! Rewrites the near-JSON of models and of Python's `repr` as JSON. No value is ever made up.

/// Takes `text` from its opening bracket to the one that closes it, and gives that as JSON along
/// with its length in `text`. None if it never closes.
pub(super) fn repair(text: &str) -> Option<(String, usize)> {
    let (mut json, mut rest, mut depth) = (String::new(), text, 0_usize);
    loop {
        let word = rest.bytes().take_while(u8::is_ascii_alphabetic).count();
        if word > 0 {
            json.push_str(match &rest[..word] {
                "True" => "true",
                "False" => "false",
                "None" => "null",
                other => other,
            });
            rest = &rest[word..];
            continue;
        }
        let c = rest.chars().next()?;
        rest = &rest[c.len_utf8()..];
        match c {
            '"' | '\'' => rest = string(rest, c, &mut json)?,
            '/' if rest.starts_with('/') => rest = &rest[rest.find('\n')?..],
            '[' | '{' => {
                depth += 1;
                json.push(c);
            }
            ']' | '}' => {
                json.truncate(json.trim_end().len());
                if json.ends_with(',') {
                    json.pop();
                }
                json.push(c);
                depth = depth.checked_sub(1)?;
                if depth == 0 {
                    return Some((json, text.len() - rest.len()));
                }
            }
            _ if c.is_whitespace() => json.push(' '),
            _ => json.push(c),
        }
    }
}

/// Copies a string that `quote` has opened, and returns what follows it.
fn string<'a>(text: &'a str, quote: char, json: &mut String) -> Option<&'a str> {
    json.push('"');
    let mut chars = text.chars();
    loop {
        match chars.next()? {
            // The apostrophe of 'jusqu'à midi' closes nothing.
            c if c == quote
                && (c == '"'
                    || chars
                        .as_str()
                        .trim_start()
                        .starts_with([',', ':', ']', '}', '/'])) =>
            {
                break;
            }
            '"' => json.push_str("\\\""),
            '\\' => match chars.next()? {
                '\'' => json.push('\''),
                'x' => json.push_str("\\u00"),
                other => json.extend(['\\', other]),
            },
            '\n' | '\r' | '\t' => json.push(' '),
            other => json.push(other),
        }
    }
    json.push('"');
    Some(chars.as_str())
}
