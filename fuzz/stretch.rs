//! Makes a long file of a short input. Work that grows too fast only shows in long files, and
//! mutation rarely makes one that still has a meaning.

const MAX_BYTES: usize = 200_000;

/// Repeats each stretch between `«` and `»`, with the copy's number in place of `№`.
pub fn repeated(bytes: &[u8], times: u32) -> Vec<u8> {
    let text = String::from_utf8_lossy(bytes);
    let share = MAX_BYTES / text.matches('«').count().max(1);
    let mut parts = text.split('«');
    let mut file = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (stretch, after) = part.split_once('»').unwrap_or((part, ""));
        let end = file.len() + share;
        for copy in 1..=times {
            if stretch.is_empty() || file.len() >= end {
                break;
            }
            file += &stretch.replace('№', &copy.to_string());
        }
        file += after;
    }
    file.into_bytes()
}
