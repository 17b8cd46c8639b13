#include "core/failure.hpp"

#include <cstdarg>
#include <cstdio>

namespace verikern::fast {

void fail(Status status, const char* format, ...) {
  Failure failure{status, {}};
  va_list arguments;
  va_start(arguments, format);
  static_cast<void>(
      std::vsnprintf(failure.error.message, sizeof failure.error.message, format, arguments));
  va_end(arguments);
  throw failure;  // NOLINT(bugprone-std-exception-baseclass): never leaves the library
}

}  // namespace verikern::fast
