//! The channel through which the host library serves requests of the device.
//!
//! The channel has many ports. Each has a header and a packet for every lane, in host memory.
//! They belong to the device while the port's inbox equals its outbox, and else to the host.

use core::ffi::{CStr, c_void};
use core::ptr::without_provenance;

use static_assertions::const_assert_eq;

pub const CLIENT_NAME: &CStr = c"__llvm_rpc_client";
pub const MAX_PORTS: usize = 4096;

/// What the host writes to `__llvm_rpc_client`, if an image has that symbol.
#[repr(C)]
pub struct Client {
    pub ports: u32,
    pub inboxes: *const u32,
    pub outboxes: *mut u32,
    pub headers: *mut Header,
    pub packets: *mut Packet,
    /// A bit for each port that a warp has open.
    pub open: [u32; MAX_PORTS / 32],
}

const_assert_eq!(size_of::<Client>(), 552);

#[repr(C)]
pub struct Header {
    pub lanes: u64,
    pub request: Request,
}

const_assert_eq!(size_of::<Header>(), 16);

pub const PACKET_WORDS: usize = 8;
pub type Packet = [u64; PACKET_WORDS];

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Request {
    /// Send the text, and receive how much was written.
    WriteToError = 0x6300_0003,
    /// Send the stream, and receive the result.
    Flush = 0x6300_0013,
    /// Send the format, receive the size of the arguments, and send them. Then receive the result
    /// and an address, and send the string that is there, until no lane gets an address.
    PrintToOutput = 0x6300_0018,
    PrintToError = 0x6300_0019,
}

/// A `FILE *` as the host decodes it.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Stream(*const c_void);

// SAFETY: the pointer is only a number.
unsafe impl Sync for Stream {}

impl Stream {
    pub const OUTPUT: Self = Self(without_provenance(2));
    pub const ERROR: Self = Self(without_provenance(3));

    pub fn code(self) -> u64 {
        self.0.addr() as u64
    }
}
