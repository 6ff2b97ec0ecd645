//! Races between the lanes of one warp.
//!
//! Lanes *meet* at whatever could order them: a barrier, a fence, an atomic access or an exchange
//! of values. That any of a warp's lanes meet counts for all, which can hide a race but never
//! invents one. Between two meetings, plain accesses of one place by different lanes race if one
//! of them changes it.
//!
//! Compilers move a read of a fixed address out of the branch that needs it, so that lanes read
//! what they never use. So a *broadcast*, in which all lanes read one address, races only with a
//! store by several of them, which loses an update.

/// The lanes that made an access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Accessor(u8);

const FIRST: u8 = 63;
/// Later lanes did the same.
const OTHERS: u8 = 64;
/// No other lane races with it, as it wrote what was there.
const HARMLESS: u8 = 128;
const BROADCAST: u8 = OTHERS | HARMLESS;

impl Accessor {
    /// For records that have been merged.
    pub const UNKNOWN: Self = Self(u8::MAX);

    #[inline]
    pub const fn new(lane: usize, with_others: bool) -> Self {
        Self(lane as u8 | if with_others { OTHERS } else { 0 })
    }

    #[inline]
    pub fn harmless(lane: usize) -> Self {
        Self(lane as u8 | HARMLESS)
    }

    #[inline]
    pub fn broadcast(lane: usize) -> Self {
        Self(lane as u8 | BROADCAST)
    }

    pub fn first(self) -> Option<usize> {
        (self != Self::UNKNOWN).then_some((self.0 & FIRST).into())
    }

    /// This goes round from the last lane to the first.
    #[inline]
    pub(super) fn later_by(self, lanes: usize) -> Self {
        match self {
            Self::UNKNOWN => self,
            _ => Self(self.0 & !FIRST | self.0.wrapping_add(lanes as u8) & FIRST),
        }
    }

    #[inline]
    pub(super) fn with_others(self) -> Self {
        Self(self.0 | OTHERS)
    }

    /// Whether some lane of one access is not that of the other.
    #[inline]
    pub(super) fn is_apart_from(self, other: Self) -> bool {
        let either = self.0 | other.0;
        either & HARMLESS == 0 && (self != other || either & OTHERS != 0)
    }

    #[inline]
    pub(super) fn is_broadcast_before_several(self, writer: Self) -> bool {
        self.0 & BROADCAST == BROADCAST && self != Self::UNKNOWN && writer.0 & BROADCAST == OTHERS
    }

    /// Whether a later access races with this write. After several lanes have stored one value,
    /// the later lanes may be among them.
    #[inline]
    pub(super) fn is_sole_writer_before(self, later: Self) -> bool {
        self.0 & OTHERS == 0 && self.is_apart_from(later)
    }
}
