//! Queues of packets.
//!
//! A queue starts its packets in order, but a kernel need not finish before the next one starts.
//! So each packet gets a stream of its own, which waits for the packet's turn.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use anyhow::{Context, Result, bail, ensure};
use lanework_amdgcn::Dispatch;
use lanework_machine::{Command, Launch, Layout, Memory, Report};
use parking_lot::Mutex;
use static_assertions::assert_eq_size;

use crate::agent::{MAX_QUEUE_PACKETS, device_of};
use crate::executable::loaded_images;
use crate::signal::{Handle, Signal, hsa_signal_destroy};
use crate::{DEVICE, Out, Status, or_stop};

/// The host writes packets while the queue reads others, so their words are atomic.
#[repr(C, align(64))]
struct Slot([AtomicU64; 8]);

// The low byte of a packet's header.
const EMPTY: u8 = 1;
const KERNEL_DISPATCH: u8 = 2;
const BARRIER_AND: u8 = 3;
/// The header bit that makes a packet wait until all earlier ones have finished.
const SERIAL: u64 = 1 << 8;

/// `hsa_queue_t`.
#[repr(C)]
struct Header {
    kind: u32,
    features: u32,
    slots: usize,
    doorbell: Handle,
    size: u32,
    reserved: u32,
    id: u64,
}

assert_eq_size!(Header, [u8; 40]);

#[repr(C)]
pub struct Queue {
    header: Header,
    device: u32,
    slots: Box<[Slot]>,
    /// How many packets have been reserved by the host, read from their slots, started and finished.
    written: AtomicU64,
    read: AtomicU64,
    started: AtomicU64,
    finished: AtomicU64,
}

static QUEUES: Mutex<BTreeMap<Handle, Arc<Queue>>> = Mutex::new(BTreeMap::new());
static NEXT_ID: AtomicU64 = AtomicU64::new(0);

#[unsafe(no_mangle)]
pub extern "C" fn hsa_queue_create(
    agent: u64,
    size: u32,
    kind: u32,
    _error_handler: *const c_void,
    _data: *mut c_void,
    _stack_hint: u32,
    _shared_hint: u32,
    created: Out<*const Queue>,
) -> Status {
    let Some(device) = device_of(agent) else {
        return Status::INVALID_ARGUMENT;
    };
    if !size.is_power_of_two() || size > MAX_QUEUE_PACKETS {
        return Status::INVALID_ARGUMENT;
    }
    let slots: Box<[Slot]> = (0..size)
        .map(|_| Slot([EMPTY.into(), 0, 0, 0, 0, 0, 0, 0].map(AtomicU64::new)))
        .collect();
    let (doorbell, id) = (Handle::new(0, true), NEXT_ID.fetch_add(1, SeqCst));
    let header = Header {
        kind,
        features: 1,
        slots: slots.as_ptr() as usize,
        doorbell,
        size,
        reserved: 0,
        id,
    };
    let [written, read, started, finished] = Default::default();
    let queue = Arc::new(Queue {
        header,
        device,
        slots,
        written,
        read,
        started,
        finished,
    });
    created.put(Arc::as_ptr(QUEUES.lock().entry(doorbell).or_insert(queue)))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hsa_queue_destroy(queue: *const Queue) -> Status {
    // SAFETY: the queue is live.
    let doorbell = unsafe { (*queue).header.doorbell };
    QUEUES.lock().remove(&doorbell);
    // SAFETY: the doorbell lived as long as its queue.
    unsafe { hsa_signal_destroy(doorbell) }
}

#[unsafe(no_mangle)]
pub extern "C" fn hsa_queue_add_write_index_relaxed(queue: &Queue, count: u64) -> u64 {
    queue.written.fetch_add(count, SeqCst)
}

#[unsafe(no_mangle)]
pub extern "C" fn hsa_queue_load_read_index_scacquire(queue: &Queue) -> u64 {
    queue.read.load(SeqCst)
}

/// Takes every packet that is ready from the queue that has this doorbell.
pub fn ring(doorbell: Handle) {
    let queues = QUEUES.lock();
    let Some(queue) = queues.get(&doorbell) else {
        return;
    };
    loop {
        let id = queue.read.load(SeqCst);
        let Slot(words) = &queue.slots[id as usize % queue.slots.len()];
        if words[0].load(SeqCst) as u8 == EMPTY {
            return;
        }
        let packet = words.each_ref().map(|word| word.load(SeqCst));
        words[0].store(EMPTY.into(), SeqCst);
        queue.read.store(id + 1, SeqCst);
        or_stop(submit(queue, id, packet).context("invalid operation"));
    }
}

fn submit(queue: &Arc<Queue>, id: u64, packet: [u64; 8]) -> Result<()> {
    // SAFETY: a packet holds live signals, or null.
    let signal = |word: u64| unsafe { Handle::from_bits(word).get() };
    let mut machine = DEVICE.lock_on(queue.device);
    let (dependences, launch): (Vec<Arc<Signal>>, _) = match packet[0] as u8 {
        BARRIER_AND => (
            packet[1..6].iter().copied().filter_map(signal).collect(),
            None,
        ),
        KERNEL_DISPATCH => (
            Vec::new(),
            Some(launch(queue, id, packet, machine.memory())?),
        ),
        kind => bail!("the simulator does not implement packets of type {kind}"),
    };
    let stream = machine.create_stream();
    let waiting = queue.clone();
    let start = move || {
        let is_due = waiting.started.load(SeqCst) == id
            && (packet[0] & SERIAL == 0 || waiting.finished.load(SeqCst) == id)
            && dependences.iter().all(|signal| signal.is_zero());
        waiting.started.fetch_add(is_due.into(), SeqCst);
        is_due
    };
    machine.submit(stream, Command::WaitUntil(Box::new(start)));
    let copy = launch.map(|(launch, copy)| {
        machine.attribute(lanework_mapping::origin());
        machine.submit(stream, Command::Launch(launch));
        copy
    });
    let (queue, completion) = (queue.clone(), signal(packet[7]));
    let finish = move |memory: &mut Memory| {
        copy.map(|copy| memory.free(copy)).transpose()?;
        queue.finished.fetch_add(1, SeqCst);
        completion.inspect(|signal| signal.count_down());
        Ok(())
    };
    machine.submit(stream, Command::Work(Box::new(finish)));
    Ok(())
}

/// Also returns the address of a copy of the packet, which the kernel can read.
fn launch(
    queue: &Arc<Queue>,
    id: u64,
    packet: [u64; 8],
    memory: &mut Memory,
) -> Result<(Launch, u64)> {
    let bytes = packet.map(u64::to_le_bytes).concat();
    let short = |offset: usize| u32::from(u16::from_le_bytes(bytes.as_chunks().0[offset / 2]));
    let word = |offset: usize| u32::from_le_bytes(bytes.as_chunks().0[offset / 4]);
    let (team_shape, threads) = ([4, 6, 8].map(short), [12, 16, 20].map(word));
    ensure!(
        threads
            .iter()
            .zip(team_shape)
            .all(|(threads, team)| threads.checked_rem(team) == Some(0)),
        "the simulator needs whole teams, and {threads:?} threads do not divide into teams of {team_shape:?}"
    );
    let copy = memory
        .allocate("the dispatch packet", Layout::of_size(64))
        .context("device memory is full")?;
    memory.write(copy, &bytes).map_err(Report::from)?;
    let dispatch = Dispatch {
        kernel: packet[4],
        grid: std::array::from_fn(|axis| threads[axis] / team_shape[axis]),
        team_shape,
        stack_bytes: word(24),
        shared_bytes: word(28),
        arguments: packet[5],
        packet: copy,
        queue: Arc::as_ptr(queue) as u64,
        id,
    };
    let mut images = loaded_images();
    images.retain(|image| memory.owner(image.base()) == Some(queue.device));
    let image = images
        .iter()
        .find(|it| it.kernel(dispatch.kernel).is_some());
    let image = image.context("a dispatch packet names no loaded kernel")?;
    Ok((image.launch(dispatch, &images)?, copy))
}
