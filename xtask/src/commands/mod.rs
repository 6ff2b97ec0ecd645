//! One module for each command.

pub mod bench;
pub mod build;
pub mod bundle;
pub mod dist;
pub mod install;
pub mod test;
