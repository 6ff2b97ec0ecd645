#pragma omp begin declare target
int descend(int levels) {
  volatile int frame[8];
  frame[levels % 8] = 1;
  return levels ? descend(levels - 1) + frame[levels % 8] : 0;
}
#pragma omp end declare target
