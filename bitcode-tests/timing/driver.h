// Calls into NVIDIA's driver, with no need for its header or for a library at link time.
#pragma once
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>

// The arguments must have the types that the driver declares. Returns its status.
template <class... Arguments> int try_driver(const char *name, Arguments... arguments) {
  static void *library = dlopen("libcuda.so.1", RTLD_NOW);
  void *function = library ? dlsym(library, name) : nullptr;
  if (!function) {
    fprintf(stderr, "libcuda.so.1 is missing, or lacks %s\n", name);
    _Exit(1);
  }
  return reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
}

template <class... Arguments> void driver(const char *name, Arguments... arguments) {
  if (int status = try_driver(name, arguments...)) {
    fprintf(stderr, "%s failed with CUDA error %d\n", name, status);
    _Exit(1);
  }
}
