// Loads a code object as libomptarget 19 does, and prints the size of a kernel's arguments.
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void never_called(void) {
#pragma omp target
  {
  }
}

// Every argument of these functions is a pointer or an integer.
static void call(const char *name, uint64_t a, uint64_t b, uint64_t c, uint64_t d) {
  int (*function)(uint64_t, uint64_t, uint64_t, uint64_t) =
      dlsym(dlopen("libhsa-runtime64.so", RTLD_NOW), name);
  if (function(a, b, c, d) != 0)
    exit(printf("%s failed\n", name));
}

int main(int argc, char **argv) {
  static char image[1 << 20];
  size_t size = fread(image, 1, sizeof image, fopen(argv[1], "rb"));
  const char *kernel = image;
  while (strcmp(kernel, ".kd") != 0)
    kernel++;
  while (kernel[-1])
    kernel--;
  uint64_t object, executable, symbol;
  uint32_t bytes;
  enum { GPU = 0x100, ARGUMENT_BYTES = 11 };
  call("hsa_init", 0, 0, 0, 0);
  call("hsa_code_object_deserialize", (uint64_t)image, size, 0, (uint64_t)&object);
  call("hsa_executable_create_alt", 0, 0, 0, (uint64_t)&executable);
  call("hsa_executable_load_code_object", executable, GPU, object, 0);
  call("hsa_code_object_destroy", object, 0, 0, 0);
  call("hsa_executable_get_symbol_by_name", executable, (uint64_t)kernel, 0, (uint64_t)&symbol);
  call("hsa_executable_symbol_get_info", symbol, ARGUMENT_BYTES, (uint64_t)&bytes, 0);
  printf("%u\n", bytes);
}
