/* The kit has this under the name of the header that clang puts before all device code. */
#include_next <__clang_openmp_device_functions.h>

/* In lockstep, the compiler may hold back a lane that traps until the rest of its warp has
   finished. The runtime's waits look for such lanes, but only in a program that links this call. */
#if defined(__AMDGPU__) && !defined(__builtin_trap)
#pragma omp begin declare target
#ifdef __cplusplus
extern "C"
#endif
    __attribute__((__noreturn__, __nothrow__)) void __lanework_trap(void);
#pragma omp end declare target

#define __builtin_trap() __lanework_trap()
#define __builtin_verbose_trap(category, reason) __lanework_trap()
#endif
