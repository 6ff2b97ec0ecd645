//! One module for each command.

pub mod bench;
pub mod build;
pub mod bundle;
pub mod install;
pub mod run;
pub mod test;
