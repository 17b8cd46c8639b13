#include "cli/cluster/stability_report.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <format>

#include "cli/cluster/cluster_summary.hpp"
#include "cli/core/number.hpp"
#include "cli/core/text.hpp"
#include "cli/report/plot.hpp"

namespace verikern::cli {
namespace {

constexpr double kSignificanceLevel = 0.05;
const std::vector<std::string> kHeader{"cluster", "rows", "appearance", "mean Jaccard"};

std::vector<std::size_t> get_cluster_sizes(const Stability& result) {
  return count_cluster_sizes(result.labels, result.appearance.size());
}

TextRows format_cluster_rows(const Stability& result) {
  const std::vector<std::size_t> counts = get_cluster_sizes(result);
  const auto format_fraction = [](double value) {
    return std::isnan(value) ? "never drawn" : std::format("{:.2f}", value);
  };
  TextRows rows;
  for (std::size_t c = 0; c < counts.size(); ++c) {
    double sum = 0, sample_count = 0;
    for (std::size_t e = c; e < result.jaccard.size(); e += counts.size()) {
      if (std::isnan(result.jaccard[e])) continue;
      sum += result.jaccard[e];
      ++sample_count;
    }
    rows.push_back({std::to_string(c), std::to_string(counts[c]),
                    format_fraction(result.appearance[c]), format_fraction(sum / sample_count)});
  }
  return rows;
}

std::string describe_evidence(const Stability& result) {
  const std::string statistic = std::format("Stability {:.3f}", result.statistic);
  if (result.null_statistics.empty()) return statistic + '.';
  const auto exceedance_count =
      std::count_if(result.null_statistics.begin(), result.null_statistics.end(),
                    [&](double null) { return null >= result.statistic; });
  return std::format("{}; {} of {} Gaussian data sets reached it: p = {:.3g}.", statistic,
                     exceedance_count, result.null_statistics.size(), result.p_value);
}

std::string describe_verdict(const Stability& result) {
  if (result.statistic == 0)
    return "No clusters are stable, so one Gaussian is not rejected: p = 1.";
  if (kSignificanceLevel * static_cast<double>(result.null_statistics.size() + 1) < 1) {
    return "A test at the 5% level needs at least 19 Gaussian data sets.";
  }
  if (result.p_value > kSignificanceLevel) return "One Gaussian is not rejected at the 5% level.";
  return "One Gaussian is rejected at the 5% level. Skewed or curved data can cause that too.";
}

// A table of one or two columns is plotted without projection.
Svg draw_clusters(const Table& table, const Stability& result) {
  const auto get_name = [&](std::size_t j) {
    return table.column_names.empty() ? std::format("column {}", j + 1) : table.column_names[j];
  };
  if (table.column_count == 2) {
    return draw_scatter_plot(table.get_view().col(0), table.get_view().col(1), result.labels,
                             {get_name(0), get_name(1)});
  }
  const MatrixView<double> projection(result.projection.data(), table.row_count, 2);
  if (table.column_count == 1) {
    return draw_scatter_plot(table.get_view().col(0), projection.col(1), result.labels,
                             {get_name(0), ""});
  }
  return draw_scatter_plot(projection.col(0), projection.col(1), result.labels,
                           {"first principal component", "second principal component"});
}

TextRows format_settings(const StabilityRun& run) {
  const StabilityOptions& options = run.options;
  TextRows rows{
      {"data", std::format("{} rows, {} columns", run.table.row_count, run.table.column_count)},
      {"seed", run.seed},
      {"HDBSCAN", std::format("min_cluster_size {}, min_samples {}", run.result.min_cluster_size,
                              run.result.min_samples)},
      {"subsamples",
       std::format("{}, of {} {} each", options.n_subsamples, run.result.subsample_size,
                   run.group_column.empty() ? "rows" : "groups")},
      {"matching", options.matching == VERIKERN_MATCH_BEST ? "best match" : "one to one"},
      {"null data sets",
       std::format("{}, with ridge {}", options.n_null, format_double(options.ridge))},
      {"program", std::format("verikern {}", version())}};
  if (!run.group_column.empty()) rows.push_back({"groups", run.group_column});
  if (options.n_components != 0) {
    rows.push_back({"principal components", std::to_string(options.n_components)});
  }
  std::vector<std::string> excluded_names;
  excluded_names.reserve(run.table.summary.excluded_columns.size());
  for (const auto& [index, name, reason] : run.table.summary.excluded_columns) {
    excluded_names.push_back(std::format("{} ({})", describe_column(index, name), reason));
  }
  if (!excluded_names.empty()) rows.push_back({"not data", join_strings(excluded_names)});
  return rows;
}

}  // namespace

std::string format_stability_text(const StabilityRun& run) {
  const Stability& result = run.result;
  return std::format(
      "{}{}\n{}\n{}\n",
      result.appearance.empty() ? "" : format_aligned_table(kHeader, format_cluster_rows(result)),
      describe_clusters(get_cluster_sizes(result), run.table.row_count), describe_evidence(result),
      describe_verdict(result));
}

std::string format_stability_html(const StabilityRun& run) {
  const Stability& result = run.result;
  HtmlPage page("Cluster stability of " +
                std::filesystem::path(run.table.get_file_name()).filename().string());
  page.add_paragraph(describe_clusters(get_cluster_sizes(result), run.table.row_count) + ' ' +
                     describe_evidence(result))
      .add_paragraph(describe_verdict(result),
                     result.p_value <= kSignificanceLevel ? Highlight::success : Highlight::none)
      .add_heading("Clusters")
      .add_figure(draw_clusters(run.table, result),
                  "Each row, coloured by its cluster. Repeated points are drawn larger.");
  if (!result.appearance.empty()) {
    std::vector<std::string> names(result.appearance.size());
    for (std::size_t c = 0; c < result.appearance.size(); ++c) {
      names[c] = std::format("cluster {}", c);
    }
    page.add_heading("Appearance")
        .add_figure(
            draw_bar_plot(names, result.appearance, {"appearance", "", 1.0, "always"}),
            std::format("The fraction of subsamples that have a matching cluster with a Jaccard "
                        "value above {}.",
                        format_double(run.options.appearance_threshold)))
        .add_table(kHeader, format_cluster_rows(result));
  }
  if (!result.null_statistics.empty()) {
    page.add_heading("Null distribution")
        .add_figure(
            draw_histogram(result.null_statistics,
                           {"stability", "Gaussian data sets", result.statistic, "your data"}),
            "Stability is the median agreement between the clusters of a subsample and those "
            "of all rows. The Gaussian data sets have the spread of your data and no clusters.");
  }
  return page.add_heading("Settings")
      .add_table({"setting", "value"}, format_settings(run))
      .render_html();
}

}  // namespace verikern::cli
