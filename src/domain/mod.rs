//! The rules of a competition. Nothing here touches a database or reads the clock.

pub mod agreement;
pub mod check;
pub mod choice;
pub mod columns;
pub mod commitment;
pub mod competition;
pub mod confusion;
pub mod consent;
pub mod disclosure;
pub mod duplicates;
pub mod fields;
pub mod ids;
pub mod labels;
pub mod mailbox;
pub mod overall;
pub mod phase;
pub mod quota;
pub mod ranking;
pub mod results;
pub mod revision;
pub mod split;
#[cfg(test)]
pub mod testing;
pub mod timestamp;
pub mod uncertainty;
