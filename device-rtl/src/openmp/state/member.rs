//! A place in a team, or in the league.

/// One of the threads, or teams, that share a construct.
#[derive(Clone, Copy)]
pub struct Member {
    pub id: u32,
    pub count: u32,
}

impl Member {
    pub const ALONE: Self = Self { id: 0, count: 1 };
}
