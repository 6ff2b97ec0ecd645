//! A module for each command.

pub mod doctor;
pub mod profile;
mod program;
pub mod run;
pub mod test;
