//! The functions that NVIDIA's driver links into every kernel.

use lanework_machine::{Access, Context, Fault, Kind, Lanes, Space};

use super::deciding;
use super::registers::Frame;
use crate::Heap;
use crate::code::{Call, Service, Source, WARP_SIZE};
use crate::printf::{self, Arguments, MAX_FIELD};

/// Reads memory as one lane, with the usual checks.
struct Reader<'a, 'b> {
    cx: &'a mut Context<'b>,
    lane: usize,
    next: u64,
    count: u64,
}

impl Reader<'_, '_> {
    fn read(&mut self, address: u64, size: usize) -> Result<u64, Fault> {
        let mut bits = 0;
        let access = Access::plain(Space::Generic, size);
        self.cx.load(
            access,
            Lanes::only(self.lane),
            |_| address,
            |_, value| bits = value.bits as u64,
        )?;
        Ok(bits)
    }

    fn text(&mut self, address: u64) -> Result<String, Fault> {
        Ok(String::from_utf8_lossy(&self.string(address, usize::MAX)?).into())
    }
}

impl Arguments for Reader<'_, '_> {
    fn next(&mut self, size: usize) -> Result<u64, Fault> {
        let address = self.next.checked_next_multiple_of(size as u64).unwrap_or(0);
        (self.next, self.count) = (address.wrapping_add(size as u64), self.count + 1);
        self.read(address, size)
    }

    fn string(&mut self, address: u64, limit: usize) -> Result<Vec<u8>, Fault> {
        let mut text = Vec::new();
        while text.len() < limit {
            match self.read(address.wrapping_add(text.len() as u64), 1)? {
                0 => break,
                _ if text.len() == MAX_FIELD => {
                    return Err(Fault::new(
                        Kind::Unsupported,
                        format!("a string is longer than {MAX_FIELD} bytes"),
                    ));
                }
                byte => text.push(byte as u8),
            }
        }
        Ok(text)
    }
}

pub fn call(
    service: Service,
    call: &Call,
    frame: &mut Frame,
    lanes: Lanes,
    heap: &Heap,
    cx: &mut Context,
) -> Result<(), Fault> {
    let mut arguments = [[0; WARP_SIZE]; 4];
    for (row, &source) in arguments
        .iter_mut()
        .zip(call.arguments.iter().chain(&[Source::ZERO]))
    {
        *row = *deciding(frame, source, lanes, "an argument to the driver", cx)?;
    }
    let mut results = [0; WARP_SIZE];
    for lane in lanes {
        let [a, b, c, d] = arguments.each_ref().map(|row| row[lane]);
        let mut reader = Reader {
            cx,
            lane,
            next: b,
            count: 0,
        };
        results[lane] = match service {
            Service::Malloc => heap.allocate(a, cx.memory()).unwrap_or(0),
            Service::Free => heap
                .free(a, cx.memory())
                .map(|()| 0)
                .map_err(|fault| fault.in_lane(lane))?,
            Service::Vprintf if a == 0 => u64::MAX,
            Service::Vprintf => {
                let format = reader.string(a, usize::MAX)?;
                printf::print(&printf::format(&format, &mut reader)?);
                // Unlike C's, this printf returns the number of arguments.
                reader.count
            }
            Service::AssertFail => {
                let (condition, file, function) =
                    (reader.text(a)?, reader.text(b)?, reader.text(d)?);
                let message = format!(
                    "{file}:{}: {function}: Assertion `{condition}` failed",
                    c as u32
                );
                return Err(Fault::new(Kind::Trap, message).in_lane(lane));
            }
        };
    }
    if let Some(&target) = call.results.first() {
        frame.write(target, lanes, &results);
    }
    Ok(())
}
