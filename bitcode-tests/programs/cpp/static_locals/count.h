#pragma omp begin declare target
int next_number();

inline int common_number() {
  static int number = next_number();
  return number;
}

int common_number_elsewhere();
#pragma omp end declare target
