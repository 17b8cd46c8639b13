#include <cstdio>
#include <vector>
#include <verikern/verikern.hpp>

int main() {
  const std::vector<double> terms = {1e100, 5, -1e100};
  const verikern::Result<double> sum = verikern::exact_sum(terms);
  if (!sum) {
    std::fprintf(stderr, "%s\n", sum.message());
    return 1;
  }
  std::printf("total %g\n", *sum);
}
