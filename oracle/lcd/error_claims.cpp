// The status and message of each error, and that a failed call writes no output.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <iterator>

#include "oracle/harness/claim.hpp"
#include "oracle/lcd/checkers.hpp"

namespace verikern::oracle::lcd::error_claims {
namespace {

enum Function : unsigned {
  kDistance = 1,
  kBetween = 2,
  kObjective = 4,
  kSamples = 8,
  kReduce = 16,
  kSearches = kSamples | kReduce,
  kWeighted = kDistance | kBetween | kReduce,
  kGaussian = kDistance | kObjective | kSamples,
  kAll = 31,
};

// Valid arguments for every function. Each row of the table makes some of them invalid.
struct Arguments {
  std::array<double, 6> values = {1, 0.5, -0.25, 2, 0.5, -1}, other = {2, 1, 1, 3, -1, 0};
  std::array<double, 12> whole = {1, 0, 0, 1, 1, 1, -1, 0, 0, -1, -1, -1};
  std::array<double, 3> weight_values = {1, 2, 3};
  verikern_matrix points = {values.data(), 3, 2, 2, 1}, target = {other.data(), 3, 2, 2, 1};
  verikern_vector weights = {weight_values.data(), 3, 1};
  std::size_t dim = 2, count = 6, reduced = 3;
  Context context;
  LcdOptions options;
  LcdSearch& search = options.search;
  bool null_output = false;

  void start_from_other() { search.start = target; }
  /// With b_max = 1. A start that is accepted then reaches max_iter.
  void start_from(double x, double y) {
    other[0] = x;
    other[1] = y;
    search = {.b_max = 1, .max_iter = 1, .start = target, .generator = search.generator};
  }
  void repeat_one_row(std::size_t rows) {
    points = {values.data(), rows, 2, 0, 1};
    weights = {weight_values.data(), rows, 0};
    count = 2 * rows;
  }
};

struct ErrorCase {
  unsigned functions;
  Status status;
  const char* expected_text;
  void (*modify_arguments)(Arguments&);
};

constexpr Status kInvalid = Status::invalid_argument, kUnsupported = Status::unsupported;
constexpr unsigned kReadsPoints = kWeighted | kObjective;
using A = Arguments&;

// clang-format off
constexpr ErrorCase kErrorCases[] = {
    {kAll, kInvalid, "null pointer", [](A a) { a.null_output = true; }},
    {kReadsPoints, kInvalid, "null pointer", [](A a) { a.points.data = nullptr; }},
    {kReadsPoints, kInvalid, "NaN at row 1, column 0", [](A a) { a.values[2] = NAN; }},
    {kReadsPoints, kInvalid, "infinite at row 2, column 1", [](A a) { a.values[5] = -HUGE_VAL; }},
    {kReadsPoints, kUnsupported, "row 0, column 1", [](A a) { a.values[1] = -1.01e300; }},
    {kAll, kInvalid, "dimension", [](A a) { a.points.cols = a.dim = 0; }},
    {kAll, kUnsupported, "10001", [](A a) { a.points.cols = a.dim = 10001; }},
    {kAll & ~kBetween, Status::over_budget, "max_work", [](A a) { a.points.cols = a.dim = 10000, a.points.col_stride = 0, a.options.no_cov_match = 1, a.context.max_work = 1; }},
    {kWeighted, kInvalid, "points has no rows", [](A a) { a.points.rows = 0; }},
    {kWeighted, kInvalid, "2 entries for 3 points", [](A a) { a.weights.size = 2; }},
    {kWeighted, kInvalid, "null pointer", [](A a) { a.weights.data = nullptr; }},
    {kWeighted, kInvalid, "negative at index 2", [](A a) { a.weight_values[2] = -0x1p-1074; }},
    {kWeighted, kInvalid, "negative at index 0", [](A a) { a.weight_values[0] = -1; }},
    {kReadsPoints, kUnsupported, "row 2, column 0; the limit is 1e+300", [](A a) { a.values[4] = 1.01e300; }},
    {kWeighted, kInvalid, "NaN at index 1", [](A a) { a.weight_values[1] = NAN; }},
    {kWeighted, kInvalid, "every entry of weights is zero", [](A a) { a.weight_values = {}; }},
    {kAll, kInvalid, "b_max", [](A a) { a.search.b_max = -1; }},
    {kAll, kInvalid, "b_max", [](A a) { a.search.b_max = NAN; }},
    {kAll, kInvalid, "b_max", [](A a) { a.search.b_max = HUGE_VAL; }},
    {kGaussian, kUnsupported, "b_max", [](A a) { a.search.b_max = 0.999; }},
    {kGaussian, kUnsupported, "b_max", [](A a) { a.search.b_max = 1.001e12; }},
    {kBetween | kReduce, kUnsupported, "deviation", [](A a) { a.search.b_max = 1e-3; }},
    {kBetween | kReduce, kUnsupported, "deviation", [](A a) { a.search.b_max = 2e12; }},
    {kObjective | kSamples, kInvalid, "at least 2", [](A a) { a.count = 1; }},
    {kObjective, kInvalid, "4 rows for 8 points", [](A a) { a.count = 8; }},
    {kBetween, kInvalid, "target has no rows", [](A a) { a.target.rows = 0; }},
    {kBetween, kInvalid, "target has 1", [](A a) { a.target.cols = 1; }},
    {kBetween, kInvalid, "target is NaN", [](A a) { a.other[0] = NAN; }},
    {kBetween, kInvalid, "no default", [](A a) { a.target.row_stride = 0; }},
    {kBetween, kUnsupported, "overflows", [](A a) { a.other[0] = 1e200; }},
    {kBetween, kUnsupported, "1e300", [](A a) { a.other = {1e-305}; }},
    {kReduce, kInvalid, "count", [](A a) { a.reduced = 0; }},
    {kSamples, kInvalid, "at least 8 mirrored", [](A a) { a.dim = 4, a.count = 7; }},
    {kSamples, kInvalid, "at least 7 points", [](A a) { a.dim = 6, a.options.asymmetric = 1; }},
    {kSamples, kInvalid, "mean has 3", [](A a) { a.options.mean = a.weights; }},
    {kSamples, kInvalid, "mean has 1", [](A a) { a.options.mean = {a.values.data(), 1, 1}; }},
    {kSamples, kInvalid, "cov is 1 x 0", [](A a) { a.options.cov = {a.values.data(), 1, 0, 1, 1}; }},
    {kSamples, kInvalid, "cov is 0 x 1", [](A a) { a.options.cov = {a.values.data(), 0, 1, 1, 1}; }},
    {kSearches, kInvalid, "not 1 x 0", [](A a) { a.search.start = {a.values.data(), 1, 0, 1, 1}; }},
    {kSearches, kInvalid, "not 0 x 1", [](A a) { a.search.start = {a.values.data(), 0, 1, 1, 1}; }},
    {kSearches, kInvalid, "tolerance must", [](A a) { a.search.tolerance = -0x1p-1074; }},
    {kSamples, kInvalid, "free point 2 of", [](A a) { a.start_from_other(), a.other[5] = -1000; }},
    {kReduce, kInvalid, "row 2 of start", [](A a) { a.start_from_other(), a.other[5] = -1000; }},
    {kSamples, kInvalid, "mean is NaN", [](A a) { a.options.mean = {a.values.data(), 2, 1}, a.values[1] = NAN; }},
    {kSamples, kInvalid, "cov is 3 x 2", [](A a) { a.options.cov = a.points; }},
    {kSamples, kInvalid, "cov is 2 x 1", [](A a) { a.options.cov = {a.values.data(), 2, 1, 1, 1}; }},
    {kSamples, kUnsupported, "10001", [](A a) { a.dim = 10001, a.options.factor = {a.values.data(), 10001, 2, 0, 1}; }},
    {kSamples, kUnsupported, "10001", [](A a) { a.options.factor = {a.values.data(), 2, 10001, 1, 0}; }},
    {kSamples, Status::not_positive_definite, "singular", [](A a) { a.search.tolerance = HUGE_VAL, a.search.draw_normals = [](void*, double* z, std::size_t n) { std::fill_n(z, n, 1); return 0; }; }},
    {kSamples, kInvalid, "at index 2003", [](A a) { a.count = 2004, a.search.draw_normals = [](void*, double* z, std::size_t n) { z[n - 1] = 101; return 0; }, a.search.tolerance = HUGE_VAL; }},
    {kSamples, Status::not_positive_definite, "cov", [](A a) { a.options.cov = {a.other.data(), 2, 2, 0, 0}; }},
    {kSearches, kInvalid, "restarts", [](A a) { a.search.restarts = -1; }},
    {kSearches, kInvalid, "max_iter", [](A a) { a.search.max_iter = -1; }},
    {kSearches, kInvalid, "tolerance", [](A a) { a.search.tolerance = NAN; }},
    {kSearches, Status::not_converged, "after 2 iterations", [](A a) { a.search.max_iter = 2; }},
    {kSearches, Status::not_converged, "tolerance 1e-300", [](A a) { a.search.tolerance = 1e-300, a.search.max_iter = 500; }},
    {kSearches, kInvalid, "start must be 3 x 2", [](A a) { a.start_from_other(), a.search.start.rows = 2; }},
    {kSearches, kInvalid, "start must be 3 x 2", [](A a) { a.start_from_other(), a.search.start.cols = 1; }},
    {kSearches, kInvalid, "start is NaN", [](A a) { a.start_from_other(), a.other[3] = NAN; }},
    {kSearches, kInvalid, "rows 0 and 2", [](A a) { a.start_from_other(), a.other = {2, 1, 1, 3, 2, 1}; }},
    {kSearches, kInvalid, "of start is more than 4 * ", [](A a) { a.start_from_other(), a.other[2] = 1000; }},
    {kReduce, kInvalid, "4 * b_max = 4 from", [](A a) { a.start_from(5.001, 0.5); }},
    {kReduce, Status::not_converged, "after 1", [](A a) { a.start_from(5, 0.5); }},
    {kSamples, kInvalid, "= 9.66 from the origin", [](A a) { a.start_from(9.657, 0); }},
    {kSamples, Status::not_converged, "after 1", [](A a) { a.start_from(9.656, 0); }},
    {kSamples, kInvalid, "rows 1 and 2", [](A a) { a.start_from_other(), a.other = {2, 1, 0, 3, 0, -3}; }},
    {kSamples, kInvalid, "row 2 of start is zero", [](A a) { a.start_from_other(), a.other[4] = 0; }},
    {kSamples, kInvalid, "hyperplane", [](A a) { a.start_from_other(), a.other = {1, 2, 2, 4, 3, 6}; }},
    {kSamples, kInvalid, "row 4 is not the negative of row 1", [](A a) { a.search.start = {a.whole.data(), 6, 2, 2, 1}, a.whole[9] = 2; }},
    {kSearches, Status::cancelled, "draw_normals", [](A a) { a.search.draw_normals = [](void*, double*, std::size_t) { return 1; }; }},
    {kSearches, kInvalid, "at index 1", [](A a) { a.search.draw_normals = [](void*, double* z, std::size_t) { z[1] = NAN; return 0; }; }},
    {kAll & ~kReduce, Status::cancelled, "cancelled", [](A a) { a.repeat_one_row(3000), a.context.progress = [](void*, double) { return 1; }; }},
    {kSearches, Status::cancelled, "cancelled", [](A a) { a.context.progress = [](void*, double) { return 1; }; }},
    {kAll, Status::over_budget, "max_bytes", [](A a) { a.context.max_bytes = 100; }},
    {kAll, Status::over_budget, "max_work", [](A a) { a.context.max_work = 50; }},
    {kSearches, Status::over_budget, "max_work", [](A a) { a.context.max_work = 4000; }},
    {kSearches, Status::over_budget, "max_work", [](A a) { a.search.restarts = INT64_MAX; }},
    {kAll, Status::over_budget, "budget", [](A a) { a.repeat_one_row(SIZE_MAX / 4); }},
};
// clang-format on

struct Outputs {
  double distance;
  double* gradient;
  verikern_lcd_samples samples;
  verikern_reduced_samples reduced;
  verikern_generator generator;
};

verikern_status call_function(unsigned function, const Arguments& a, Outputs& out,
                              verikern_error* error) {
  double* distance = a.null_output ? nullptr : &out.distance;
  const double b_max = a.search.b_max;
  switch (function) {
    case kDistance:
      return VERIKERN_CALL(lcd_distance)(&a.context, a.points, &a.weights, b_max, distance, error);
    case kBetween:
      return VERIKERN_CALL(lcd_distance_between)(&a.context, a.points, &a.weights, a.target,
                                                 nullptr, b_max, distance, error);
    case kObjective:
      return VERIKERN_CALL(lcd_objective)(&a.context, a.points, a.count, b_max, &out.distance,
                                          a.null_output ? nullptr : &out.gradient, error);
    case kSamples:
      return VERIKERN_CALL(gaussian_lcd_samples)(&a.context, a.dim, a.count, &a.options,
                                                 a.null_output ? nullptr : &out.samples, error);
    default:
      return VERIKERN_CALL(reduce_samples)(&a.context, a.points, &a.weights, a.reduced, &a.search,
                                           a.null_output ? nullptr : &out.reduced, error);
  }
}

Case generate_error_case(Source& source) {
  return Case().set_integer("row", source.draw_integer(0, std::size(kErrorCases) - 1));
}

void check_error_case(const Case& input, Trial&) {
  const auto row = static_cast<std::size_t>(input.get_integer("row"));
  require(row < std::size(kErrorCases), "there is no row {}", row);
  const ErrorCase& error_case = kErrorCases[row];
  for (unsigned function = kDistance; function <= kReduce; function *= 2) {
    if ((error_case.functions & function) == 0) continue;
    using Bytes = std::array<unsigned char, sizeof(Outputs)>;
    Bytes before;
    before.fill(0x55);
    auto out = std::bit_cast<Outputs>(before);
    Arguments arguments;
    arguments.search.generator = &out.generator;
    error_case.modify_arguments(arguments);
    const Result<Done> result(
        [&](verikern_error* error) { return call_function(function, arguments, out, error); },
        [] { return Done{}; });
    require_error(result, error_case.status, error_case.expected_text);
    require(std::bit_cast<Bytes>(out) == before, "function {} changed an output", function);
  }
}

const Registration registration{
    {.name = "lcd.refusals",
     .statement =
         "An error names its cause and location, and leaves the outputs and generator unchanged",
     .generate = generate_error_case,
     .check = check_error_case,
     .cases = std::size(kErrorCases),
     .exhaustive = true},
};

}  // namespace
}  // namespace verikern::oracle::lcd::error_claims
