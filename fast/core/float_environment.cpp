#include "core/float_environment.hpp"

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace verikern::fast {

#if defined(__x86_64__)

namespace {
constexpr unsigned kDefaultControl = 0x1f80;
constexpr unsigned kExceptionFlags = 0x3f;

// The x87 unit has a control and a status word of its own, which parts of the C library use.
#ifdef _WIN32
constexpr std::uint32_t kDefaultX87Control = 0x027f;  // 53-bit precision, as its ABI specifies
#else
constexpr std::uint32_t kDefaultX87Control = 0x037f;
#endif

std::uint32_t read_x87() {
  std::uint16_t control = 0, status = 0;
  asm volatile("fnstcw %0; fnstsw %1" : "=m"(control), "=a"(status));
  return control | (status & kExceptionFlags) << 16;
}

void write_x87(std::uint32_t words) {
  std::uint32_t environment[7];
  asm volatile("fnstenv %0" : "=m"(environment));
  environment[0] = words & 0xffff;
  environment[1] = (environment[1] & ~0x80ffU) | words >> 16;
  asm volatile("fldenv %0" : : "m"(environment));
}

}  // namespace

// Writing a control register stalls the pipeline, so it is written only when it must change.
FloatEnvironment::FloatEnvironment() : control_(_mm_getcsr()), flags_(read_x87()) {
  if ((control_ & ~kExceptionFlags) != kDefaultControl) _mm_setcsr(kDefaultControl);
  if ((flags_ & 0xffff) != kDefaultX87Control) write_x87(kDefaultX87Control);
}

FloatEnvironment::~FloatEnvironment() {
  if (_mm_getcsr() != control_) _mm_setcsr(static_cast<unsigned>(control_));
  if (read_x87() != flags_) write_x87(static_cast<std::uint32_t>(flags_));
}

#elif defined(__aarch64__)

FloatEnvironment::FloatEnvironment() {
  asm volatile("mrs %0, fpcr" : "=r"(control_));
  asm volatile("mrs %0, fpsr" : "=r"(flags_));
  if (control_ != 0) asm volatile("msr fpcr, xzr");
}

FloatEnvironment::~FloatEnvironment() {
  if (control_ != 0) asm volatile("msr fpcr, %0" : : "r"(control_));
  asm volatile("msr fpsr, %0" : : "r"(flags_));
}

#elif defined(__wasm__)

// WebAssembly has one floating-point mode and no flags.
FloatEnvironment::FloatEnvironment() = default;
FloatEnvironment::~FloatEnvironment() = default;

#else
#error "verikern knows the floating-point control registers of x86-64, aarch64 and WebAssembly only"
#endif

}  // namespace verikern::fast
