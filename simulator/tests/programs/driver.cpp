// What the NVIDIA driver provides beyond running instructions.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

extern "C" void *llvm_omp_target_alloc_host(size_t size, int device);
extern "C" void llvm_omp_target_free_host(void *pointer, int device);

struct Shape {
  virtual int sides() const { return 0; }
};
struct Square : Shape {
  int sides() const override { return 4; }
};

extern int primes[4];
#pragma omp declare target(primes)
int *third_prime = &primes[2];
#pragma omp declare target(third_prime)

[[gnu::noinline]] static int count(const Shape &shape) { return shape.sides(); }

int main() {
  puts("host");
#pragma omp target
  printf("%s %d %5.2f %lld %c\n", "device", *third_prime, 2.5, 1ll << 40, 'x');
  puts("host again");

  int blocks = 0, sides = 0;
#pragma omp target map(blocks, sides)
  {
    void *volatile held[16];
    for (int round = 0; round < 2; round++) {
      for (blocks = 0; blocks < 16 && (held[blocks] = malloc(1 << 20)); blocks++) {
      }
      for (int i = 0; i < blocks; i++)
        free(held[i]);
    }
    sides = 10 * count(Square()) + count(Shape());
  }
  printf("%d blocks, %d\n", blocks, sides);

  int *pinned = (int *)llvm_omp_target_alloc_host(sizeof(int), 0);
  *pinned = 20;
#pragma omp target is_device_ptr(pinned)
  *pinned += primes[3];
  printf("%d\n", *pinned);
  llvm_omp_target_free_host(pinned, 0);
}
