// Prints in every way, and then stops in the way that the argument names.
#include <cassert>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>
#include <omp.h>

#pragma omp begin declare target
struct Abstract {
  Abstract() { [](Abstract *volatile self) { self->pure(); }(this); }
  virtual void pure() = 0;
};

struct Concrete : Abstract {
  void pure() override {}
};

static void say(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vfprintf(stdout, format, arguments);
  va_end(arguments);
}

static void print() {
  char line[201] = {};
  memset(line, '=', 200);
  assert(puts(line) >= 0);
  assert(putchar('a') == 'a' && fputc('b', stdout) == 'b' && fputs("c\n", stdout) >= 0);
  say("%d %s %.1f %c %s\n", 1, "two", 3.0, '4', "five");
  assert(fflush(stdout) == 0);
  fprintf(stderr, "to %s\n", "stderr");
}

static void stop(const char *how) {
  if (!strcmp(how, "assert"))
    assert(how[0] == 'z');
  if (!strcmp(how, "abort"))
    abort();
  if (!strcmp(how, "pure"))
    Concrete();
  if (!strcmp(how, "new"))
    printf("%p", operator new(size_t(1) << 40, std::align_val_t(64)));
  if (!strcmp(how, "fallback")) {
    omp_alloctrait_t traits[] = {{omp_atk_pool_size, 1}, {omp_atk_fallback, omp_atv_abort_fb}};
    omp_alloc(2, omp_init_allocator(omp_default_mem_space, 2, traits));
  }
  if (!strcmp(how, "fatal")) {
#pragma omp error at(execution) severity(fatal) message("out of luck")
  }
}
#pragma omp end declare target

int main(int argc, char **argv) {
  if (argc > 1) {
    const char *how = argv[1];
#pragma omp target teams distribute parallel for num_teams(2) map(to : how[0 : strlen(how) + 1])
    for (int i = 0; i < 200; i++)
      if (i % 7 == 3)
        stop(how);
    return 0;
  }

#pragma omp target
  print();

  // Lanes of one call whose formats take different numbers of strings.
#pragma omp target parallel for num_threads(3)
  for (int i = 0; i < 3; i++)
    printf(i == 0 ? "lane %d\n" : i == 1 ? "lane %d %s\n" : "lane %d %s %s\n", i, "x", "y");

  // This kernel is converted, and its sequential code must still run once.
  int numbers[64];
#pragma omp target map(from : numbers)
  {
#pragma omp error at(execution) severity(warning) message("once")
#pragma omp parallel for
    for (int i = 0; i < 64; i++)
      numbers[i] = i;
  }

  // It must not do that with a call that the link finds to be the runtime's.
#pragma omp target map(from : numbers)
  {
    printf("sequential\n");
#pragma omp parallel for
    for (int i = 0; i < 64; i++)
      numbers[i] = i;
  }

  // A buffer that ends without a NUL. CUDA's printf takes no precision from an argument.
  char word[4] = {'e', 'n', 'd', 's'};
#pragma omp target map(to : word)
#ifdef __AMDGPU__
  assert(printf("%.*s\n", 4, word) == 5);
#else
  printf("%c%c%c%c\n", word[0], word[1], word[2], word[3]);
#endif
  return numbers[63] != 63;
}
