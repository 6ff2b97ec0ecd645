// The lanes of a warp take the lock in turn, as those in lockstep must.
#include "plain.h"

struct Critical {
  static DEVICE void run(long *count, int *lock, long n) {
    grid_stride(n, [=](long) {
      ROLLED for (unsigned lane = 0; lane < WARP; lane++) {
        if (thread_id() % WARP == lane) {
          take_lock(lock);
          *count += 1;
          release_lock(lock);
        }
        sync_warp();
      }
    });
  }
};

int main(int argc, char **argv) {
  Arguments arguments(argc, argv);
  long n = arguments.size / 128;
  Buffer count(std::vector<long>(1));
  Buffer lock(std::vector<int>(1));
  launch<Critical>(arguments.grid(n, 1), count.argument(), lock.argument(), n);
  return verdict(count.fetch()[0], n);
}
