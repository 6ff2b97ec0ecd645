//! Output on a GPU whose driver has none, by requests to the host library. Lanes run in lockstep.
//!
//! A host thread polls for requests while any kernel of an image with the client runs. The
//! plugin drops the client from a program that cannot reach this module.

use core::ffi::{c_char, c_void};
use core::mem::MaybeUninit;

use super::{Gpu, Hardware, Peers, atomic, global, host, warp_size};
use crate::abi::printf;
use crate::abi::rpc::{Client, Header, PACKET_WORDS, Request, Stream};
use crate::abi::setup::{Clients, Marked, Record};

/// The host finds this by name and fills it in.
#[unsafe(no_mangle)]
#[unsafe(link_section = "lanework.host")]
static mut __llvm_rpc_client: MaybeUninit<Client> = MaybeUninit::zeroed();

#[unsafe(no_mangle)]
#[unsafe(link_section = "lanework.constant")]
static mut lanework_host_clients: Marked<Clients> = Clients::INITIAL;

/// libomptarget 22 serves one client on each device, so a program's images all use the first one's.
#[inline(always)]
fn client() -> *mut Client {
    // SAFETY: nothing writes it once the image is loaded.
    let earlier = unsafe { (&raw const lanework_host_clients.value).as_ref_unchecked() };
    match earlier.0.get(host::device().device_num as usize) {
        Some(&address) if address != 0 => core::ptr::with_exposed_provenance_mut(address as usize),
        _ => (&raw mut __llvm_rpc_client).cast(),
    }
}

global! {
    /// Set by the warp that reports why the kernel stops.
    static STOPPING: u32;
    /// Set once the host has taken a packet of this image.
    static IS_SERVED: u32;
}

/// The polls after which a host that has never answered is given up: some seconds' worth.
const PATIENCE: u32 = 1 << 22;

/// An image that was linked without Lanework, and is loaded later, takes the host's answers away.
/// With no way to print, this function's name is the message.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
fn another_runtime_has_taken_over_printing() -> ! {
    core::intrinsics::abort()
}

/// Returns the lanes that make this call together.
///
/// # Safety
/// They all use the result in the same way: each method is a collective.
#[inline(always)]
unsafe fn gather() -> Peers {
    let peers = Peers(super::active_lanes());
    peers.sync();
    peers
}

/// A port that some lanes of a warp have open. They take every step together.
struct Port {
    client: *mut Client,
    peers: Peers,
    index: usize,
    outbox: u32,
}

impl Port {
    /// Returns the word and the bit that say whether port `index` is open.
    #[inline(always)]
    fn flag(client: *mut Client, index: usize) -> (*mut u32, u32) {
        // SAFETY: this only computes an address.
        let words = unsafe { &raw mut (*client).open }.cast::<u32>();
        (words.wrapping_add(index / 32), 1 << (index % 32))
    }

    #[inline(always)]
    fn open(request: Request) -> Self {
        // SAFETY: the host has filled in the client, and the flag gives these lanes the port.
        unsafe {
            let (client, peers) = (client(), gather());
            let index = peers.once(|| {
                let mut index = Hardware::block();
                loop {
                    index = index.checked_rem((*client).ports).unwrap_or(0);
                    let (word, bit) = Self::flag(client, index as usize);
                    if atomic::device::or(word, bit) & bit == 0 {
                        break index.into();
                    }
                    index += 1;
                }
            }) as usize;
            // Pairs with the release in `close`.
            atomic::device::acquire();
            let outbox = atomic::system::load((*client).outboxes.add(index));
            let port = Self {
                client,
                peers,
                index,
                outbox,
            };
            port.wait();
            let lanes = peers.0.to_wide();
            *(*client).headers.add(index) = Header { lanes, request };
            port
        }
    }

    /// Waits until the host has handed the packets back, and returns the caller's.
    #[inline(always)]
    fn wait(&self) -> *mut u64 {
        // SAFETY: the port exists, and has a packet for every lane.
        unsafe {
            let inbox = (*self.client).inboxes.add(self.index);
            let mut polls = 0u32;
            while self.peers.any(atomic::system::load(inbox) != self.outbox) {
                polls = polls.wrapping_add(1);
                if polls == PATIENCE && atomic::device::load(IS_SERVED.as_ptr()) == 0 {
                    another_runtime_has_taken_over_printing();
                }
                Hardware::pause();
            }
            // An inbox starts as 0.
            atomic::device::or(IS_SERVED.as_ptr(), self.outbox);
            // Pairs with the host's release before it wrote the inbox.
            atomic::system::acquire();
            let packet = self.index * warp_size() as usize + Hardware::lane() as usize;
            (*self.client).packets.add(packet).cast()
        }
    }

    /// Hands the host a packet from each lane, whose words `word` gives.
    #[inline(always)]
    fn send(&mut self, word: impl Fn(usize) -> u64) {
        let packet = self.wait();
        self.outbox ^= 1;
        // SAFETY: the packet is the caller's until the outbox changes.
        unsafe {
            (0..PACKET_WORDS).for_each(|index| *packet.add(index) = word(index));
            // Pairs with the host's acquire after it has read the outbox.
            atomic::system::release();
            atomic::system::store((*self.client).outboxes.add(self.index), self.outbox);
        }
    }

    /// Sends `length` and then that many bytes, in as many packets as the longest text needs.
    #[inline(always)]
    fn send_bytes(&mut self, length: usize, byte: impl Fn(usize) -> u8) {
        let mut sent = 0;
        while self.peers.any(sent * 8 < 8 + length) {
            self.send(|index| match (sent + index).checked_sub(1) {
                None => length as u64,
                Some(word) => (word * 8..length.min(word * 8 + 8))
                    .fold(0, |bits, at| bits | u64::from(byte(at)) << (at % 8 * 8)),
            });
            sent += PACKET_WORDS;
        }
    }

    /// Sends at most `limit` characters of `text`, and a NUL.
    #[inline(always)]
    unsafe fn send_string(&mut self, text: *const c_char, limit: usize) {
        // SAFETY: the caller's promise that this much of the string can be read.
        unsafe {
            let length = characters(text).take(limit).count();
            self.send_bytes(length + 1, |at| {
                if at < length { *text.add(at) as u8 } else { 0 }
            });
        }
    }

    /// Returns a word of the host's answer to the caller.
    #[inline(always)]
    fn receive(&self, word: usize) -> u64 {
        // SAFETY: the packet is the caller's again.
        unsafe { *self.wait().add(word) }
    }

    #[inline(always)]
    fn close(self) {
        // Pairs with the acquire in `open`.
        atomic::device::release();
        let (word, bit) = Self::flag(self.client, self.index);
        // SAFETY: the flags are only accessed atomically.
        self.peers
            .once(|| unsafe { atomic::device::and(word, !bit) }.into());
    }
}

/// # Safety
/// As much of `text` as is asked for, up to its NUL, can be read.
unsafe fn characters(text: *const c_char) -> impl Iterator<Item = u8> {
    // SAFETY: the caller's promise.
    (0..usize::MAX).map_while(move |at| Some(unsafe { *text.add(at) } as u8).filter(|&c| c != 0))
}

/// # Safety
/// As for `vfprintf`, with the arguments packed at multiples of four bytes.
pub unsafe fn print(stream: Stream, format: *const c_char, arguments: *const c_void) -> i32 {
    // SAFETY: the caller's promise.
    unsafe {
        let strings = || {
            let integer = |at| arguments.byte_add(at).cast::<i32>().read();
            printf::strings(characters(format), integer).map(|(at, limit)| {
                let address = arguments.byte_add(at).cast::<*const c_char>();
                (address.read_unaligned(), limit)
            })
        };
        // The host mixes up the strings of lanes that do not all have as many, so those take turns.
        let count = strings().filter(|(text, _)| !text.is_null()).count();
        let own_turn = 2 * count + usize::from(stream == Stream::ERROR);
        let (peers, mut turn, mut result) = (gather(), 0, 0);
        while peers.any(turn <= own_turn) {
            if turn == own_turn {
                let mut port = Port::open(match stream {
                    Stream::ERROR => Request::PrintToError,
                    _ => Request::PrintToOutput,
                });
                port.send_string(format, usize::MAX);
                let size = port.receive(0) as usize;
                port.send_bytes(size, |at| *arguments.cast::<u8>().add(at));
                for _ in 0..count {
                    // With a precision, the string need not end.
                    let wanted = port.receive(1) as *const c_char;
                    let uses = strings().filter(|&(text, _)| text == wanted);
                    port.send_string(wanted, uses.fold(0, |most, (_, limit)| limit.max(most)));
                }
                result = port.receive(0) as i32;
                port.close();
            }
            turn += 1;
        }
        result
    }
}

pub fn flush(stream: Stream) -> i32 {
    let mut port = Port::open(Request::Flush);
    port.send(|_| stream.code());
    let result = port.receive(0) as i32;
    port.close();
    result
}

/// Has one lane of the whole GPU run `report`, and then stops the kernel.
#[inline(always)]
pub fn stop_after(report: impl FnOnce()) -> ! {
    // SAFETY: the lanes stay together, and the flag is only accessed here.
    unsafe {
        let peers = gather();
        // A trap by a later warp would cut the report short.
        while peers.once(|| atomic::device::swap(STOPPING.as_ptr(), 1).into()) != 0 {
            Hardware::pause();
        }
        peers.once(|| {
            report();
            0
        });
    }
    super::amdgcn::trap()
}

/// Prints a line and stops the kernel. It needs no stack and few registers, unlike `print`.
///
/// # Safety
/// `message` ends in NUL.
#[cold]
pub unsafe fn stop(message: *const c_char) -> ! {
    stop_after(|| {
        let mut port = Port::open(Request::WriteToError);
        // SAFETY: the caller's promise.
        unsafe {
            let length = characters(message).count();
            port.send_bytes(length + 1, |at| match *message.add(at) {
                0 => b'\n',
                character => character as u8,
            });
        }
        port.wait();
    })
}
