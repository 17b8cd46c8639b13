#include <algorithm>

#include "cli/core/command.hpp"
#include "cli/core/typed_options.hpp"
#include "cli/random/draw_options.hpp"
#include "cli/random/random.hpp"
#include "cli/table/read_table.hpp"

namespace verikern::cli {
namespace {

Table make_identity_table(std::size_t order) {
  Table table = make_zero_table(order, order);
  for (std::size_t i = 0; i < order; ++i) table.values[i * order + i] = 1;
  return table;
}

class NormalCommand : public Command {
 public:
  void add_options(CLI::App& app) override {
    add_number_option(app, "n", draw_count_, "Number of draws, one a line")->required();
    CLI::Option* const covariance_option = app.add_option(
        "--cov", covariance_path_, "A file with the covariance (default: the identity)");
    app.add_option("--factor", factor_path_, "A file with any L, for the covariance L L^T")
        ->excludes(covariance_option);
    add_number_option(app, "--mean", mean_, "The mean, with commas (default: zero)");
    draw_options_.add_options(app);
    add_table_options(app, table_options_);
  }

  CommandFiles get_files() const override {
    return {.inputs = {covariance_path_, factor_path_}, .outputs = {draw_options_.output_path}};
  }

  ExitStatus run(Session& session) override {
    const Generator generator = make_generator(draw_options_.seed);
    if (!factor_path_.empty()) return draw_from_factor(generator, session);
    const Table covariance =
        covariance_path_.empty()
            ? make_identity_table(std::max<std::size_t>(mean_.size(), 1))
            : read_table(covariance_path_, table_options_, {.is_symmetric = true}, session);
    if (mean_.empty()) mean_.resize(covariance.row_count);
    const Array<double> draws = get_value(random_multivariate_normal(
        mean_, covariance.get_view(), draw_count_, generator, session.get_context()));
    draw_options_.write_draws("draws", MatrixView(draws.data(), draw_count_, covariance.row_count),
                              covariance.column_names, session);
    return ExitStatus::success;
  }

 private:
  ExitStatus draw_from_factor(const Generator& generator, Session& session) {
    const Table factor =
        read_table(factor_path_, table_options_, {.allows_dependent_columns = true}, session);
    if (mean_.empty()) mean_.resize(factor.row_count);
    const Array<double> draws = get_value(random_multivariate_normal_from_factor(
        mean_, factor.get_view(), draw_count_, generator, session.get_context()));
    draw_options_.write_draws("draws", MatrixView(draws.data(), draw_count_, factor.row_count),
                              factor.row_names, session);
    return ExitStatus::success;
  }

  std::size_t draw_count_ = 0;
  std::string covariance_path_, factor_path_;
  std::vector<double> mean_;
  DrawOptions draw_options_;
  TableOptions table_options_;
};

const CommandRegistration<NormalCommand> normal_registration("normal",
                                                             "Draw from a Gaussian, as NumPy does");

}  // namespace
}  // namespace verikern::cli
