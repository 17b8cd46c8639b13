// verikern lcd: samples a Gaussian, reduces a table of points, or measures a table's distance.
#include <optional>
#include <print>
#include <string>
#include <vector>

#include "cli/core/command.hpp"
#include "cli/core/output_file.hpp"
#include "cli/core/typed_options.hpp"
#include "cli/lcd/point_table.hpp"
#include "cli/report/json.hpp"
#include "cli/report/plot.hpp"
#include "cli/table/read_table.hpp"
#include "verikern/lcd.hpp"

namespace verikern::cli {
namespace {

// The distance of a reduction visits every pair of input rows: about a second for this many.
constexpr std::size_t kMaxMeasuredRowCount = 50000;

// Zero selects the library's default, so an explicit zero is rejected here.
template <class T>
T get_positive_or_zero(const std::optional<T>& value, const char* option_name) {
  if (value && *value <= 0) throw Error("{} must be positive, not {}", option_name, *value);
  return value.value_or(0);
}

void reject_if(bool condition, const char* message) {
  if (condition) throw Error(message);
}

class LcdCommand : public Command {
 public:
  void add_options(CLI::App& app) override {
    app.add_option("file", path_,
                   "Points to reduce, or without --count to measure; - for standard input");
    add_number_option(app, "-n,--dim", dimension_,
                      "Dimension of the Gaussian, unless --mean, --cov or --factor gives it");
    add_number_option(app, "-m,--count", point_count_, "Number of points to compute");
    add_number_option(app, "--mean", mean_, "Mean of the Gaussian, with commas (default: zero)");
    app.add_option("--cov", covariance_path_, "A file with its covariance (default: the identity)");
    app.add_option("--factor", factor_path_, "A file with any L, for the covariance L L^T");
    app.add_flag("--asymmetric", is_asymmetric_, "Do not mirror the points");
    app.add_flag("--no-cov-match", skips_whitening_, "Do not whiten the optimum");
    app.add_option("--weights", weights_column_,
                   "The file's column of weights: a name or a number");
    add_number_option(app, "--seed", seed_, "Seed of the random starts (default: 0)");
    add_number_option(app, "--restarts", restarts_,
                      "Number of descents, of which the best is kept (default: 1)");
    app.add_option("--start", start_path_, "A file with the initial points of the first descent");
    add_number_option(app, "--max-iter", max_iter_,
                      "Iteration limit of a descent (default: 200000)");
    add_number_option(app, "--tolerance", tolerance_, "Gradient norm at which a descent ends");
    add_number_option(app, "--b-max", b_max_,
                      "Largest kernel width (default: 70 standard deviations)");
    app.add_option("-o,--output", output_path_, "The CSV file to write (default: standard output)");
    app.add_option("--svg", svg_path_, "Also plot the points into this file");
    add_number_option(app, "--axes", axes_, "The two coordinates to plot, from 1 (default: 1,2)");
    add_table_options(app, table_options_);
  }

  CommandFiles get_files() const override {
    return {.inputs = {path_, covariance_path_, factor_path_, start_path_},
            .outputs = {output_path_, svg_path_}};
  }

  ExitStatus run(Session& session) override {
    reject_if(svg_path_ == "-" && output_path_.empty(),
              "--svg - uses standard output; name a file for --output");
    if (path_.empty()) {
      sample_gaussian(session);
      return ExitStatus::success;
    }
    reject_if(
        dimension_ || !mean_.empty() || !covariance_path_.empty() || !factor_path_.empty() ||
            is_asymmetric_ || skips_whitening_,
        "--dim, --mean, --cov, --factor, --asymmetric and --no-cov-match do not apply to a file");
    const PointTable table = read_points(path_, table_options_, weights_column_, session);
    check_axes(table.coordinates.column_count);
    if (point_count_) {
      reduce_points(table, session);
    } else {
      measure_distance(table, session);
    }
    return ExitStatus::success;
  }

 private:
  // The result borrows start_points_.
  LcdSearch make_search_options(std::size_t dimension, const std::vector<std::string>& names,
                                Session& session) {
    LcdSearch search = {.b_max = get_positive_or_zero(b_max_, "--b-max"),
                        .restarts = get_positive_or_zero(restarts_, "--restarts"),
                        .max_iter = get_positive_or_zero(max_iter_, "--max-iter"),
                        .tolerance = get_positive_or_zero(tolerance_, "--tolerance"),
                        .seed = seed_};
    if (!start_path_.empty()) {
      start_points_ = read_start_points(start_path_, table_options_.get_shared_options(), dimension,
                                        names, session);
      search.start = to_c(start_points_.get_view());
    }
    return search;
  }

  void sample_gaussian(Session& session) {
    reject_if(!weights_column_.empty(), "--weights needs a file");
    const bool has_covariance = !covariance_path_.empty(), has_factor = !factor_path_.empty();
    reject_if(has_covariance && has_factor, "--cov and --factor cannot both be given");
    reject_if(!point_count_ || !(dimension_ || has_covariance || has_factor || !mean_.empty()),
              "give --dim and --count, or a file");
    const Table covariance = has_covariance ? read_table(covariance_path_, table_options_,
                                                         {.is_symmetric = true}, session)
                                            : Table();
    const Table factor = has_factor ? read_table(factor_path_, table_options_,
                                                 {.allows_dependent_columns = true}, session)
                                    : Table();
    const std::size_t matrix_rows = std::max(covariance.row_count, factor.row_count);
    const std::size_t dimension =
        dimension_.value_or(matrix_rows != 0 ? matrix_rows : mean_.size());
    check_axes(dimension);
    const LcdOptions options = {make_search_options(has_factor ? factor.column_count : dimension,
                                                    covariance.column_names, session),
                                skips_whitening_ ? 1 : 0,
                                is_asymmetric_ ? 1 : 0,
                                to_c(VectorView<double>(mean_)),
                                to_c(covariance.get_view()),
                                to_c(factor.get_view())};
    const LcdSamples samples =
        get_value(gaussian_lcd_samples(dimension, *point_count_, options, session.get_context()));
    std::string summary =
        std::format("converged in {} iterations, gradient {:.2g}; distance {:.8g}",
                    samples.iterations, samples.gradient_norm, samples.distance);
    if (!skips_whitening_) {
      summary += std::format(" ({:.8g} before whitening)", samples.distance_before_whitening);
    }
    write_result({samples.points.data(), *point_count_, dimension}, samples.weights,
                 get_coordinate_names(covariance, dimension),
                 {{"distance", samples.distance},
                  {"distance_before_whitening", samples.distance_before_whitening},
                  {"iterations", samples.iterations},
                  {"gradient_norm", samples.gradient_norm}},
                 summary, session);
  }

  void reduce_points(const PointTable& table, Session& session) {
    const Table& coordinates = table.coordinates;
    const LcdSearch search =
        make_search_options(coordinates.column_count, coordinates.column_names, session);
    const Context context = session.get_context();
    const ReducedSamples reduced =
        get_value(reduce_samples(table.get_points(), *point_count_, search, context));
    const MatrixView points(reduced.points.data(), *point_count_, coordinates.column_count);
    std::string summary = std::format("converged in {} iterations, gradient {:.2g}; b_max {:.6g}",
                                      reduced.iterations, reduced.gradient_norm, reduced.b_max);
    std::optional<double> distance;
    if (coordinates.row_count <= kMaxMeasuredRowCount && reduced.b_max > 0) {
      distance =
          get_value(lcd_distance_between(points, table.get_points(), reduced.b_max, context));
      summary += std::format(", distance {:.8g}", *distance);
    }
    write_result(points, reduced.weights, coordinates.column_names,
                 {{"distance", make_nullable(distance)},
                  {"b_max", reduced.b_max},
                  {"iterations", reduced.iterations},
                  {"gradient_norm", reduced.gradient_norm}},
                 summary, session);
  }

  void measure_distance(const PointTable& table, const Session& session) const {
    reject_if(!output_path_.empty() || !start_path_.empty() || restarts_ || max_iter_ || tolerance_,
              "give --count, the number of points to reduce the file to");
    const double distance = get_value(lcd_distance(
        table.get_points(), get_positive_or_zero(b_max_, "--b-max"), session.get_context()));
    write_plot(table.coordinates.get_view(), table.coordinates.column_names);
    if (session.is_json()) return print_json_result({{"distance", distance}}, session);
    std::println("distance to the standard Gaussian: {}", format_double(distance));
  }

  void check_axes(std::size_t dimension) const {
    if (axes_.empty()) return;
    reject_if(svg_path_.empty(), "--axes needs --svg");
    if (axes_.size() != 2 || axes_[0] - 1 >= dimension || axes_[1] - 1 >= dimension) {
      throw Error("--axes takes two coordinates from 1 to {}", dimension);
    }
  }

  // One-dimensional points are drawn on a horizontal line.
  void write_plot(MatrixView<double> points, const std::vector<std::string>& names) const {
    if (svg_path_.empty()) return;
    const double zero = 0;
    const std::size_t x = axes_.empty() ? 0 : axes_[0] - 1, y = axes_.empty() ? 1 : axes_[1] - 1;
    const bool has_y = y < points.cols;
    const VectorView<double> y_values = has_y ? points.col(y) : VectorView(&zero, points.rows, 0);
    const Svg plot =
        draw_scatter_plot(points.col(x), y_values, {}, {names[x], has_y ? names[y] : ""});
    write_output_file(svg_path_, plot.markup);
  }

  void write_result(MatrixView<double> points, const Array<double>& weights,
                    const std::vector<std::string>& names, Json result, const std::string& summary,
                    const Session& session) const {
    if (!output_path_.empty() || !session.is_json()) {
      write_points(output_path_.empty() ? "-" : output_path_, points, weights, names);
    }
    write_plot(points, names);
    if (!session.is_json()) return print_diagnostic(summary);
    result["points"] = make_matrix(points);
    result["weights"] = make_array(weights);
    print_json_result(std::move(result), session);
  }

  std::string path_, covariance_path_, factor_path_, start_path_, weights_column_, output_path_,
      svg_path_;
  std::optional<std::size_t> dimension_, point_count_;
  std::optional<std::int64_t> restarts_, max_iter_;
  std::optional<double> b_max_, tolerance_;
  std::vector<double> mean_;
  std::vector<std::size_t> axes_;
  std::uint64_t seed_ = 0;
  bool is_asymmetric_ = false, skips_whitening_ = false;
  TableOptions table_options_;
  Table start_points_;
};

const CommandRegistration<LcdCommand> lcd_registration(
    "lcd", "Compute deterministic samples of a Gaussian, or reduce a set of points");

}  // namespace
}  // namespace verikern::cli
