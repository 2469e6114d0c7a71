//! E-mail addresses as mail servers see them.

/// With an international domain in punycode, which every server takes.
pub fn with_ascii_domain(address: &str) -> String {
    let converted = address
        .rsplit_once('@')
        .filter(|(_, domain)| !domain.is_ascii());
    let converted = converted
        .and_then(|(name, domain)| Some(format!("{name}@{}", idna::domain_to_ascii(domain).ok()?)));
    converted.unwrap_or_else(|| address.to_owned())
}

/// The same for addresses whose mail most likely reaches one person.
pub fn mailbox(address: &str) -> String {
    let address = with_ascii_domain(&address.to_lowercase());
    let (name, domain) = address.rsplit_once('@').unwrap_or((&address, ""));
    let name = name.split('+').next().unwrap_or(name);
    match domain {
        "gmail.com" | "googlemail.com" => format!("{}@gmail.com", name.replace('.', "")),
        _ => format!("{name}@{domain}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_and_gmails_dots_make_no_new_mailbox() {
        assert_eq!(mailbox("a.b+2@googlemail.com"), "ab@gmail.com");
        assert_eq!(mailbox("a.b+2@bücher.example"), "a.b@xn--bcher-kva.example");
    }
}
