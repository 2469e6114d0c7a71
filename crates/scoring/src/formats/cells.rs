//! Lists that were written into one cell of a table.

use super::fields::trim;

/// The items of `['a', 'b']` and of its relatives from JSON, NumPy and R. None for any other cell.
pub(crate) fn list_in(cell: &str) -> Option<Vec<&str>> {
    let brackets = [
        ("[", "]"),
        ("(", ")"),
        ("{", "}"),
        ("c(", ")"),
        ("set(", ")"),
    ];
    let cell = cell.trim();
    let mut rest = brackets
        .iter()
        .find_map(|(open, close)| cell.strip_prefix(open)?.strip_suffix(close))?;
    let is_of_a_number = |c: char| c.is_ascii_digit() || ". ".contains(c);
    // NumPy puts only spaces between numbers.
    let numbers = rest.len() - rest.trim_end_matches(is_of_a_number).len();
    let mut items = Vec::new();
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || ",;".contains(c));
        let Some(first) = rest.chars().next() else {
            return Some(items);
        };
        let item;
        (item, rest) = match first {
            // A CSV writer doubles the quotes.
            '"' if rest.starts_with("\"\"")
                && !rest[2..].starts_with([',', ' '])
                && rest.len() > 2 =>
            {
                rest[2..].split_once("\"\"")?
            }
            '"' | '\'' => rest[1..].split_once(first)?,
            _ if rest.len() <= numbers => rest.split_once(' ').unwrap_or((rest, "")),
            _ => rest.split_once([',', ';']).unwrap_or((rest, "")),
        };
        // NumPy 2 prints each value with its type.
        let typed = trim(item)
            .strip_prefix("np.")
            .and_then(|it| it.split_once('(')?.1.strip_suffix(')'));
        items.push(trim(typed.unwrap_or(item)));
    }
}

#[cfg(test)]
mod tests {
    use super::list_in;

    #[test]
    fn lists_are_read_as_programs_print_them() {
        for cell in [
            "['11', '22']",
            "[\"11\",\"22\"]",
            "[\"\"11\"\", \"\"22\"\"]",
            "[11, 22]",
            "[11 22]",
            "['11' '22']",
            "('11', '22',)",
            "{'11', '22'}",
            "[np.str_('11'), np.int64(22)]",
            "c(\"11\", \"22\")",
        ] {
            assert_eq!(list_in(cell).unwrap(), ["11", "22"], "{cell}");
        }
        assert_eq!(
            list_in("['a, b', \"Crohn's\"]").unwrap(),
            ["a, b", "Crohn's"]
        );
        assert_eq!(list_in("[]").unwrap(), [""; 0]);
        assert_eq!([list_in("11+22"), list_in("['11]")], [None, None]);
    }
}
