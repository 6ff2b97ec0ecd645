#include "vectors.h"

double square(double x) { return x * x; }
