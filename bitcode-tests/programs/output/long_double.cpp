// No GPU can compute this, so the build must stop with a message that names the line.

// For NVIDIA clang refuses it too, unless it is in a header of the system.
static double third(double x) { return __builtin_sqrtl(x) / 3; }

int main(int count, char **) {
  double x = count;
#pragma omp target map(x)
  x = third(x);
  return x > 1;
}
