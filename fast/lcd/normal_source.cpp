#include "lcd/normal_source.hpp"

#include <cmath>

#include "core/float_environment.hpp"
#include "core/polling.hpp"

namespace verikern::fast::lcd {
namespace {

constexpr double kMaxNormalMagnitude = 100;

}  // namespace

NormalSource::NormalSource(Call& call, const verikern_lcd_search& options)
    : call_(call),
      options_(options),
      generator_(options.generator != nullptr ? *options.generator
                                              : random::seed_generator(options.seed)) {}

Buffer<double> NormalSource::draw_normals(std::size_t count) {
  Buffer<double> normals = allocate_zeros<double>(call_, count);
  if (options_.draw_normals == nullptr) {
    random::fill_normals(call_, generator_, normals.data(), count);
    return normals;
  }
  const FloatEnvironment restores_environment_after_callback;
  if (options_.draw_normals(options_.user, normals.data(), count) != 0) {
    fail(Status::cancelled, "cancelled by draw_normals");
  }
  for (std::size_t i = 0; i < count; ++i) {
    if (std::fabs(normals[i]) <= kMaxNormalMagnitude) continue;
    fail(Status::invalid_argument, "draw_normals wrote %g at index %zu; the limit is %g",
         normals[i], i, kMaxNormalMagnitude);
  }
  return normals;
}

void NormalSource::commit_generator() const {
  if (options_.generator != nullptr) *options_.generator = generator_;
}

}  // namespace verikern::fast::lcd
