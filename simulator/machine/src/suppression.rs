//! Known faults that the user wants to hear no more of.

use std::path::Path;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Frame, Kind, demangle};

const ANYWHERE: &str = "*";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Suppression {
    /// Each has a file, a `file:line` or a function.
    Race(String),
    Uninitialised(String),
    /// Has the mapped variable whose unwritten bytes may go to the host.
    Copy(String),
}

impl FromStr for Suppression {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once(':').filter(|(_, place)| !place.is_empty()) {
            Some(("race", place)) => Ok(Self::Race(place.into())),
            Some(("uninitialised", place)) => Ok(Self::Uninitialised(place.into())),
            Some(("copy", variable)) => Ok(Self::Copy(variable.into())),
            _ => Err("expected race:PLACE, uninitialised:PLACE or copy:VARIABLE"),
        }
    }
}

impl Suppression {
    pub(crate) fn covers(&self, kind: Kind, frame: &Frame) -> bool {
        let ((Self::Race(place), Kind::DataRace)
        | (Self::Uninitialised(place), Kind::Uninitialised)) = (self, kind)
        else {
            return false;
        };
        let is_function = |name: &String| {
            let name = demangle(name);
            name == **place || name.split('(').next() == Some(place)
        };
        let is_source = |(file, line): &(String, u32)| {
            Path::new(file).ends_with(place.strip_suffix(&format!(":{line}")).unwrap_or(place))
        };
        place == ANYWHERE
            || frame.function.as_ref().is_some_and(is_function)
            || frame.source.as_ref().is_some_and(is_source)
    }

    pub(crate) fn covers_copy_of(&self, variable: Option<&str>) -> bool {
        // A section of an array goes by the array's name too.
        let names = [variable, variable.and_then(|name| name.split('[').next())];
        matches!(self, Self::Copy(name) if name == ANYWHERE || names.contains(&Some(name)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_is_a_whole_name_or_the_end_of_a_path() {
        let frame = Frame {
            function: Some("_ZN4mesh5solveEi".into()),
            source: Some(("/my code/src/sum.c".into(), 17)),
            instruction: None,
        };
        let covers = |text: &str| {
            let suppression: Suppression = text.parse().unwrap();
            suppression.covers(Kind::DataRace, &frame)
        };
        for place in [
            "*",
            "sum.c",
            "src/sum.c:17",
            "mesh::solve",
            "mesh::solve(int)",
        ] {
            assert!(covers(&format!("race:{place}")), "{place}");
            assert!(!covers(&format!("uninitialised:{place}")), "{place}");
        }
        for place in ["um.c", "sum.c:1", "sum.c:7", "src", "solve", "mesh"] {
            assert!(!covers(&format!("race:{place}")), "{place}");
        }
        for text in ["race", "race:", "deadlock:sum.c"] {
            assert!(text.parse::<Suppression>().is_err(), "{text}");
        }
    }
}
