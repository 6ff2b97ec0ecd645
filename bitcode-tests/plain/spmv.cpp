#include "plain.h"

struct Product {
  static DEVICE void run(double *y, const int *starts, const int *columns, const double *values,
                         const double *x, int rows) {
    grid_stride(rows, [=](int row) {
      double sum = 0;
      for (int at = starts[row]; at < starts[row + 1]; at++)
        sum += values[at] * x[columns[at]];
      y[row] = sum;
    });
  }
};

int main(int argc, char **argv) {
  Arguments arguments(argc, argv);
  int rows = arguments.size;
  std::vector<int> first = {0}, places;
  for (int row = 0; row < rows; row++) {
    for (int k = 0; k <= row % 4; k++)
      places.push_back((row + 16 * k) % rows);
    first.push_back(places.size());
  }
  Buffer starts(first), columns(places);
  Buffer values(std::vector<double>(places.size(), 2)), x(ramp(rows)), y(ramp(rows));
  launch<Product>(arguments.grid(rows), y.argument(), starts.argument(), columns.argument(),
                  values.argument(), x.argument(), rows);
  return verdict_on(y.fetch(), [](unsigned row) { return 2 * (row % 4 + 1) * (row % 16); });
}
