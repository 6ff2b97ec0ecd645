// Transposes a matrix in the plain way, for `lanework profile` to find fault with.
#include <stdio.h>

enum { N = 256 };
static float in[N][N], out[N][N];

int main(void) {
  in[3][5] = 1;
#pragma omp target teams distribute parallel for collapse(2) map(to : in) map(from : out)
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) {
      float x = in[i][j];
      out[j][i] = x;
    }
  return out[5][3] != 1;
}
