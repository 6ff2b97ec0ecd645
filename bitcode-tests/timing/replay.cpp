#include "replay.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>
#include <map>
#include <vector>

#include "driver.h"

namespace {
using Clock = std::chrono::steady_clock;
using Launch = std::function<void(Grid)>;
using namespace std::chrono_literals;

// A slow kernel gets fewer than the most samples, so that every program ends in a few seconds.
constexpr size_t FEWEST_SAMPLES = 3, MOST_SAMPLES = 31;
constexpr auto WARM_UP_TIME = 50ms, SAMPLING_TIME = 500ms, SEARCH_TIME = 1500ms;
constexpr size_t MOST_WARM_UPS = 10;

constexpr unsigned TEAMS_PER_MULTIPROCESSOR[] = {16, 8, 32, 4, 2, 1, 128, 1024};
constexpr unsigned THREADS[] = {1024, 512, 256, 128, 64};

enum Attribute { MULTIPROCESSORS = 16, L2_BYTES = 38 };

// It outlives static objects, since libomptarget frees buffers as the program exits.
std::map<uint64_t, size_t> &buffers() {
  static auto *sizes = new std::map<uint64_t, size_t>;
  return *sizes;
}

int device() {
  int current;
  driver("cuCtxGetDevice", &current);
  return current;
}

// Returns 0 for what the device does not have.
unsigned attribute(Attribute which) {
  int value = 0;
  try_driver("cuDeviceGetAttribute", &value, int(which), device());
  return value;
}

uint64_t allocate(size_t bytes) {
  uint64_t address;
  driver("cuMemAlloc_v2", &address, bytes);
  return address;
}

class Stopwatch {
  struct Copy {
    uint64_t original, saved;
    size_t bytes;
  };

  void *stream, *start, *stop;
  const Launch &launch;
  std::vector<Copy> copies;
  size_t sweep_bytes = 2 * size_t(attribute(L2_BYTES));
  uint64_t sweep = sweep_bytes ? allocate(sweep_bytes) : 0;
  std::atomic<bool> queued;

  // Puts memory back, and then pushes it out of the cache, so that every runtime starts alike.
  void reset() {
    for (const Copy &copy : copies)
      driver("cuMemcpyDtoDAsync_v2", copy.original, copy.saved, copy.bytes, stream);
    if (sweep)
      driver("cuMemsetD8Async", sweep, (unsigned char)0, sweep_bytes, stream);
  }

  // Holds the stream until the whole sample is queued, so that the host's work is not timed.
  static void hold(void *self) {
    // A driver that waits for the stream within a launch must not hang.
    auto limit = Clock::now() + 100ms;
    while (!static_cast<Stopwatch *>(self)->queued && Clock::now() < limit) {
    }
  }

public:
  Stopwatch(void *stream, const Launch &launch) : stream(stream), launch(launch) {
    driver("cuEventCreate", &start, 0u);
    driver("cuEventCreate", &stop, 0u);
    for (auto [address, bytes] : buffers()) {
      copies.push_back({address, allocate(bytes), bytes});
      driver("cuMemcpyDtoDAsync_v2", copies.back().saved, address, bytes, stream);
    }
  }

  ~Stopwatch() {
    for (const Copy &copy : copies)
      driver("cuMemFree_v2", copy.saved);
    if (sweep)
      driver("cuMemFree_v2", sweep);
    driver("cuEventDestroy", start);
    driver("cuEventDestroy", stop);
  }

  double microseconds(Grid grid) {
    reset();
    queued = false;
    driver("cuLaunchHostFunc", stream, &hold, static_cast<void *>(this));
    driver("cuEventRecord", start, stream);
    launch(grid);
    driver("cuEventRecord", stop, stream);
    queued = true;
    driver("cuEventSynchronize", stop);
    float milliseconds;
    driver("cuEventElapsedTime", &milliseconds, start, stop);
    return milliseconds * 1e3;
  }

  // Returns from `fewest` to `most` times, as many as fit in `time`, in rising order.
  std::vector<double> samples(Grid grid, size_t fewest, size_t most, Clock::duration time) {
    std::vector<double> times;
    auto limit = Clock::now() + time;
    while (times.size() < fewest || (times.size() < most && Clock::now() < limit))
      times.push_back(microseconds(grid));
    std::sort(times.begin(), times.end());
    return times;
  }
};

double median(const std::vector<double> &sorted) { return sorted[sorted.size() / 2]; }

Grid best_grid(Stopwatch &stopwatch, Grid usual, unsigned most_threads) {
  auto limit = Clock::now() + SEARCH_TIME;
  auto trial = [&](Grid grid) { return median(stopwatch.samples(grid, 1, 3, 20ms)); };
  Grid best = usual;
  double best_time = trial(usual);
  for (unsigned teams : TEAMS_PER_MULTIPROCESSOR)
    for (unsigned threads : THREADS) {
      if (threads > most_threads || Clock::now() > limit)
        continue;
      Grid grid = {teams * attribute(MULTIPROCESSORS), threads};
      if (double time = trial(grid); time < best_time)
        best = grid, best_time = time;
    }
  return best;
}
} // namespace

void replay::track(uint64_t address, size_t bytes) { buffers()[address] = bytes; }

void replay::forget(uint64_t address) { buffers().erase(address); }

void replay::time(void *stream, Grid usual, unsigned most_threads, const Launch &launch) {
  Stopwatch stopwatch(stream, launch);
  stopwatch.samples(usual, 1, MOST_WARM_UPS, WARM_UP_TIME);
  // A kernel of one team may have no loop that shares its work among more.
  const char *wanted = getenv("LANEWORK_GRID");
  bool search = wanted && strcmp(wanted, "best") == 0 && usual.teams > 1;
  Grid grid = search ? best_grid(stopwatch, usual, most_threads) : usual;
  std::vector<double> times = stopwatch.samples(grid, FEWEST_SAMPLES, MOST_SAMPLES, SAMPLING_TIME);

  char name[256];
  driver("cuDeviceGetName", name, int(sizeof name), device());
  double range = times[times.size() * 3 / 4] - times[times.size() / 4];
  printf("device %s\ntime %u %u %zu %.3f %.4f\n", name, grid.teams, grid.threads, times.size(),
         median(times), range / median(times));
}
