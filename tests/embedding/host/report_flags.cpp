// Compiled once against each of two copies of the library, and linked into one program.
#include <verikern/verikern.h>

#include <cstdio>
#include <verikern/verikern.hpp>

namespace {

// Runs before main, in each of the two objects.
const int kPrinted = verikern::self_test().ok() ? std::puts(verikern_build_info().flags) : -1;

}  // namespace

#ifdef WITH_MAIN
int main() { return kPrinted < 0 ? 1 : 0; }
#endif
