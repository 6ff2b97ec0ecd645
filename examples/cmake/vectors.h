#pragma once

#ifdef __cplusplus
extern "C" {
#endif

#pragma omp begin declare target
double square(double x);
#pragma omp end declare target

// Sums the squares of values that are already on the device.
double squared_norm(const double *values, int count);

#ifdef __cplusplus
}
#endif
