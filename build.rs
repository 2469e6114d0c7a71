//! Rebuilds when an embedded folder changes, which the embedding macros cannot tell Cargo.

fn main() {
    println!("cargo::rerun-if-changed=migrations");
    println!("cargo::rerun-if-changed=gold");
    println!("cargo::rerun-if-changed=docs");
}
