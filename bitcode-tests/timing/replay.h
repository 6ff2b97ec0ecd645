// Times a launch on an NVIDIA GPU by repeating it, each time from the same contents of memory.
#pragma once
#include <cstddef>
#include <cstdint>
#include <functional>

struct Grid {
  unsigned teams, threads;
};

namespace replay {
// Names a device buffer that a kernel may change, and one that is gone.
void track(uint64_t address, size_t bytes);
void forget(uint64_t address);

// Times `launch`, which queues work on `stream`, and prints:
//
//     device NAME
//     time TEAMS THREADS SAMPLES MEDIAN SPREAD
//
// The median is in microseconds, and the spread is the interquartile range as a share of it.
// Memory is left as after one launch on that grid, so the program can go on to check its result.
//
// The grid is `usual`. If LANEWORK_GRID is `best` and `usual` has several teams, it is the fastest
// of those tried, with at most `most_threads` in a team.
void time(void *stream, Grid usual, unsigned most_threads, const std::function<void(Grid)> &launch);
} // namespace replay
