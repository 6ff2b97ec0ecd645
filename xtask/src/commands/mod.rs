//! One module for each command.

pub mod bench;
pub mod build;
pub mod bundle;
pub mod dist;
pub mod doctor;
pub mod install;
pub mod run;
pub mod test;
