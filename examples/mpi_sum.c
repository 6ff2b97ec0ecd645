// A sum over MPI ranks, each of which takes its own GPU of its node.
#include <mpi.h>
#include <omp.h>
#include <stdio.h>

enum { N = 10000 };

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, ranks, rank_on_node;
  MPI_Comm node;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &rank_on_node);
  if (rank_on_node >= omp_get_num_devices()) {
    fprintf(stderr, "rank %d has no GPU: its node has %d\n", rank, omp_get_num_devices());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  omp_set_default_device(rank_on_node);

  long part = 0, sum = 0;
  int device = -1;
#pragma omp target teams distribute parallel for reduction(+ : part) map(tofrom : device)
  for (int i = rank; i < N; i += ranks) {
    part += i;
    if (i == rank)
      device = omp_get_device_num();
  }
  MPI_Allreduce(&part, &sum, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);

  printf("rank %d of %d, on device %d: %ld of %ld\n", rank, ranks, device, part, sum);
  MPI_Finalize();
  return sum != (long)N * (N - 1) / 2;
}
