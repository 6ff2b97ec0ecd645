// Built as two shared libraries, with LIBRARY as 1 and 2, and as a program that is given their paths.
#include <stdio.h>

#ifdef LIBRARY
void greet(void) {
#pragma omp target
  printf("library %d\n", LIBRARY);
}
#else
#include <dlfcn.h>

static void greet_in(void *library) { ((void (*)(void))dlsym(library, "greet"))(); }

static void greet_here(void) {
#pragma omp target
  if (PRINTS)
    puts("program");
}

int main(int count, char **paths) {
  void *first = dlopen(paths[1], RTLD_NOW);
  greet_in(first);
  greet_here();
  void *second = dlopen(paths[2], RTLD_NOW);
  greet_in(second);
  greet_in(first);
  dlclose(first);
  greet_here();
  greet_in(second);
}
#endif
