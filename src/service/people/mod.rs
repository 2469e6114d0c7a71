//! Who takes part: registrations, teams, invitations and organizers.

pub(super) mod consent;
pub mod invitations;
pub mod registration;
pub mod roster;
pub mod team_files;
pub mod teams;
