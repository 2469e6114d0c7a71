//! Text files that a spreadsheet can open safely.

/// Without it, Excel reads a CSV file in the system's old encoding, and garbles accents.
pub(crate) const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Puts an apostrophe before whatever a spreadsheet would run as a formula: at the start, and after
/// the separators at which other locales split a cell.
pub(crate) fn defused(text: &str) -> String {
    let mut safe = String::with_capacity(text.len() + 1);
    for piece in text.split_inclusive([';', '\t', '\n', '\r']) {
        if piece
            .trim_start_matches([' ', '"'])
            .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
        {
            safe.push('\'');
        }
        safe.push_str(piece);
    }
    safe
}

/// Users' text in `rows` must have been defused.
pub(super) fn delimited(rows: impl Iterator<Item = Vec<String>>, delimiter: u8) -> Vec<u8> {
    let mut builder = csv::WriterBuilder::new();
    let mut writer = builder
        .delimiter(delimiter)
        .flexible(true)
        .from_writer(Vec::new());
    for row in rows {
        writer.write_record(row).expect("memory takes any bytes");
    }
    writer.into_inner().expect("memory takes any bytes")
}

#[cfg(test)]
mod tests {
    use super::defused;

    #[test]
    fn no_text_becomes_a_formula() {
        assert_eq!(defused("=1+1"), "'=1+1");
        assert_eq!(defused("  @SUM(A1)"), "'  @SUM(A1)");
        assert_eq!(defused("a;=1+1"), "a;'=1+1");
        assert_eq!(defused("a\n-2"), "a\n'-2");
        assert_eq!(defused("Off-Target + friends"), "Off-Target + friends");
    }
}
