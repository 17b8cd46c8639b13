#include <algorithm>
#include <print>

#include "cli/cluster/cluster_summary.hpp"
#include "cli/core/command.hpp"
#include "cli/core/text.hpp"
#include "cli/core/typed_options.hpp"
#include "cli/report/aligned_table.hpp"
#include "cli/report/csv_writer.hpp"
#include "cli/report/json.hpp"
#include "cli/table/names.hpp"
#include "cli/table/read_table.hpp"
#include "verikern/hdbscan.hpp"

namespace verikern::cli {
namespace {

MatrixView<double> view_rows(const Array<double>& values, std::size_t column_count) {
  return {values.data(), column_count == 0 ? 0 : values.size() / column_count, column_count};
}

Json make_clustering_object(const Clustering& clustering) {
  Json tree = Json::array();
  for (const CondensedEdge& edge : clustering.condensed_tree) {
    tree.push_back({{"parent", edge.parent},
                    {"child", edge.child},
                    {"lambda_val", edge.lambda_val},
                    {"child_size", edge.child_size}});
  }
  return {{"labels", make_array(clustering.labels)},
          {"probabilities", make_array(clustering.probabilities)},
          {"outlier_scores", make_array(clustering.outlier_scores)},
          {"cluster_persistence", make_array(clustering.cluster_persistence)},
          {"condensed_tree", std::move(tree)}};
}

void print_summary(const Clustering& clustering) {
  const auto sizes = count_cluster_sizes(clustering.labels, clustering.cluster_persistence.size());
  TextRows rows;
  for (std::size_t cluster = 0; cluster < sizes.size(); ++cluster) {
    rows.push_back({std::to_string(cluster), std::to_string(sizes[cluster]),
                    std::format("{:.3f}", clustering.cluster_persistence[cluster])});
  }
  if (!rows.empty()) {
    std::print("{}", format_aligned_table({"cluster", "rows", "persistence"}, rows));
  }
  const auto excluded_count = static_cast<std::size_t>(std::ranges::count_if(
      clustering.labels, [](std::int64_t label) { return label < VERIKERN_LABEL_NOISE; }));
  std::println("{}", describe_clusters(sizes, clustering.labels.size() - excluded_count));
  if (excluded_count != 0) {
    std::println(
        "Excluded: {} row{} with an infinite value (label -2) or a missing one (label -3).",
        excluded_count, get_plural_suffix(excluded_count));
  }
}

// Names the cell, which the library cannot. Its threshold is the library's.
void reject_negative_distances(const Table& table) {
  for (std::size_t index = 0; index < table.values.size(); ++index) {
    const bool is_read = table.pattern || index % table.column_count < index / table.column_count;
    if (is_read && table.values[index] < -0x1p-18) {
      throw Error("{}: the distance is negative", table.locate_entry(index));
    }
  }
}

// Returns the entries of a sparse table as (row, row, distance).
std::vector<double> list_edges(const Table& table, MemoryBudget& budget) {
  if (table.row_count != table.column_count) {
    throw Error("{} must be square, not {} x {}", table.get_file_name(), table.row_count,
                table.column_count);
  }
  budget.consume_bytes(24 * static_cast<double>(table.values.size()), table.get_file_name());
  std::vector<double> edges;
  edges.reserve(3 * table.values.size());
  const auto& [row_starts, columns] = *table.pattern;
  for (std::size_t row = 0; row < table.row_count; ++row) {
    for (std::int64_t entry = row_starts[row]; entry < row_starts[row + 1]; ++entry) {
      edges.insert(edges.end(), {static_cast<double>(row), static_cast<double>(columns[entry]),
                                 table.values[entry]});
    }
  }
  return edges;
}

void write_spanning_tree(const std::string& path, const Table& table, MatrixView<double> edges) {
  CsvWriter csv(path);
  csv.write_text("row").write_text("other_row").write_text("weight").end_row();
  for (std::size_t i = 0; i < edges.rows; ++i) {
    for (const double end : {edges(i, 0), edges(i, 1)}) {
      const auto row = static_cast<std::size_t>(end);
      table.row_names.empty() ? csv.write_number(row) : csv.write_text(table.row_names[row]);
    }
    csv.write_number(edges(i, 2)).end_row();
  }
  csv.commit();
}

void write_prediction(const std::string& path, const Table& table, const Prediction& prediction) {
  const std::size_t cluster_count = prediction.memberships.size() / table.row_count;
  CsvWriter csv(path);
  csv.write_text("row").write_text("label").write_text("probability");
  for (std::size_t label = 0; label < cluster_count; ++label)
    csv.write_text(std::format("membership_{}", label));
  csv.end_row();
  for (std::size_t row = 0; row < table.row_count; ++row) {
    table.row_names.empty() ? csv.write_number(row) : csv.write_text(table.row_names[row]);
    csv.write_number(prediction.labels[row]).write_number(prediction.probabilities[row]);
    for (std::size_t label = 0; label < cluster_count; ++label)
      csv.write_number(prediction.memberships[row * cluster_count + label]);
    csv.end_row();
  }
  csv.commit();
}

class HdbscanCommand : public Command {
 public:
  void add_options(CLI::App& app) override {
    app.add_option("file", path_, "A table with a row for each point, or - for standard input")
        ->required();
    add_number_option(app, "--min-cluster-size", min_cluster_size_,
                      "Minimum number of rows in a cluster (default: 5)");
    add_number_option(app, "--min-samples", min_samples_,
                      "The neighbour that sets a row's core distance (default: the minimum size)");
    add_number_option(app, "--cluster-selection-epsilon", options_.cluster_selection_epsilon,
                      "Merge clusters that split below this distance (default: 0)");
    add_number_option(app, "--max-cluster-size", max_cluster_size_,
                      "Maximum number of rows in a selected cluster");
    add_choice_option(app, "--metric", options_.metric,
                      {{"euclidean", VERIKERN_METRIC_EUCLIDEAN},
                       {"cosine", VERIKERN_METRIC_COSINE},
                       {"manhattan", VERIKERN_METRIC_MANHATTAN},
                       {"chebyshev", VERIKERN_METRIC_CHEBYSHEV},
                       {"minkowski", VERIKERN_METRIC_MINKOWSKI},
                       {"precomputed", VERIKERN_METRIC_PRECOMPUTED}},
                      "With precomputed, the file is a matrix of distances, which may be sparse");
    add_number_option(app, "--p", p_, "The exponent of the Minkowski metric (default: 2)");
    add_number_option(app, "--alpha", alpha_,
                      "Divide each distance, but no core distance, by this (default: 1)");
    app.add_flag("--allow-missing", allows_missing_,
                 "Label a row with an empty cell -3, and one with an infinity -2");
    add_choice_option(app, "--cluster-selection-method", options_.cluster_selection_method,
                      {{"eom", VERIKERN_SELECT_EOM}, {"leaf", VERIKERN_SELECT_LEAF}},
                      "Excess of mass, or the leaves of the tree");
    app.add_flag("--allow-single-cluster", allows_single_cluster_, "Let all rows form one cluster");
    add_choice_option(app, "--ties", options_.ties,
                      {{"together", VERIKERN_TIES_TOGETHER}, {"prim", VERIKERN_TIES_PRIM}},
                      "Remove equal edges at once, or one by one as scikit-learn does");
    app.add_option("-o,--output", output_path_,
                   "Write each row's label and scores to this CSV file, or - for standard output");
    app.add_option("--plot", plot_path_, "Draw the condensed tree in this SVG file");
    app.add_option(
        "--spanning-tree", tree_path_,
        "Write the minimum spanning tree to this CSV file, and report the relative validity");
    app.add_flag("--centers", finds_centers_,
                 "Add each cluster's centroid and medoid to the JSON output");
    add_number_option(app, "--cut-distance", cut_distance_,
                      "Add the labels of DBSCAN at this distance to --output and --json");
    CLI::Option* predict =
        app.add_option("--predict", new_path_, "A table of new rows to assign to the clusters");
    app.add_option("--predictions", predictions_path_,
                   "Write the new rows' labels and memberships to this CSV file")
        ->needs(predict);
    add_table_options(app, table_options_);
  }

  CommandFiles get_files() const override {
    return {.inputs = {path_, new_path_},
            .outputs = {output_path_, plot_path_, tree_path_, predictions_path_}};
  }

  ExitStatus run(Session& session) override {
    resolve_options(session);
    const Table table = read_table(path_, table_options_, get_schema(true), session);
    if (is_precomputed()) reject_negative_distances(table);
    std::vector<double> edges;
    if (table.pattern) {
      edges = list_edges(table, session.get_budget());
      options_.metric = VERIKERN_METRIC_EDGE_LIST;
      options_.n_rows = static_cast<std::int64_t>(table.row_count);
    }
    const MatrixView<double> x =
        table.pattern ? MatrixView(edges.data(), edges.size() / 3, 3) : table.get_view();
    const Clustering clustering = get_value(hdbscan(x, options_, session.get_context()));
    Json result = session.is_json() ? make_clustering_object(clustering) : Json();
    if (!new_path_.empty()) predict_rows(session, table, x, clustering, result);
    if (finds_centers_) add_centers(session, x, clustering, result);
    write_row_results(session, table, clustering, result);
    write_trees(session, table, clustering, result);
    if (session.is_json()) {
      print_json_result(std::move(result), session);
    } else if (!std::ranges::contains(get_files().outputs, "-")) {
      print_summary(clustering);
      if (!tree_path_.empty())
        std::println("Relative validity: {:.4f}", clustering.relative_validity);
    }
    return ExitStatus::success;
  }

 private:
  bool is_precomputed() const {
    return options_.metric == VERIKERN_METRIC_PRECOMPUTED ||
           options_.metric == VERIKERN_METRIC_EDGE_LIST;
  }

  // A sparse matrix of distances stays sparse, since an absent distance is not 0.
  TableSchema get_schema(bool is_fitted_table) const {
    return {.allows_empty_cells = allows_missing_ && !is_precomputed(),
            .allows_infinity = allows_missing_ || is_precomputed(),
            .keeps_sparsity = is_precomputed(),
            .has_variable_columns = !is_precomputed(),
            .is_symmetric = is_precomputed() && is_fitted_table};
  }

  void resolve_options(const Session& session) {
    options_.min_cluster_size = get_size_option("--min-cluster-size", min_cluster_size_, 2);
    options_.min_samples = get_size_option("--min-samples", min_samples_, 1);
    options_.max_cluster_size = get_size_option("--max-cluster-size", max_cluster_size_, 1);
    options_.allow_single_cluster = allows_single_cluster_ ? 1 : 0;
    options_.with_spanning_tree = tree_path_.empty() ? 0 : 1;
    // In the library, 0 selects the default.
    if (p_ == 0 || alpha_ == 0)
      throw Error("{} must be positive, not 0", p_ == 0 ? "--p" : "--alpha");
    options_.p = p_.value_or(0);
    options_.alpha = alpha_.value_or(0);
    if (finds_centers_ && is_precomputed()) throw Error("--centers needs points, not distances");
    if (session.is_json()) return;
    if (finds_centers_) throw Error("--centers needs --json");
    if (cut_distance_ && output_path_.empty())
      throw Error("--cut-distance needs --output or --json");
    if (!new_path_.empty() && predictions_path_.empty()) predictions_path_ = "-";
    if (predictions_path_ == "-" && std::ranges::count(get_files().outputs, "-") > 1) {
      throw Error("--predict needs --predictions FILE, since standard output has another use");
    }
  }

  void predict_rows(Session& session, const Table& table, MatrixView<double> x,
                    const Clustering& clustering, Json& result) const {
    Table new_table = read_table(new_path_, table_options_, get_schema(false), session);
    if (new_table.pattern)
      throw Error("{} is sparse; give new distances as a dense table, with inf for absent ones",
                  new_table.get_file_name());
    if (const auto order = match_names(new_table.column_names, table.column_names,
                                       new_table.get_file_name(), table.get_file_name())) {
      new_table.select_columns(*order);
    }
    const Predictor predictor =
        get_value(create_predictor(x, clustering.get_hierarchy(), options_, session.get_context()));
    const Prediction prediction =
        get_value(predictor.predict(new_table.get_view(), true, session.get_context()));
    if (!predictions_path_.empty()) write_prediction(predictions_path_, new_table, prediction);
    if (!session.is_json()) return;
    result["prediction"] = {{"labels", make_array(prediction.labels)},
                            {"probabilities", make_array(prediction.probabilities)},
                            {"memberships", make_matrix(MatrixView<double>(
                                                prediction.memberships.data(), new_table.row_count,
                                                predictor.get_cluster_count()))}};
  }

  void add_centers(const Session& session, MatrixView<double> x, const Clustering& clustering,
                   Json& result) const {
    const std::size_t count = clustering.cluster_persistence.size();
    const Array<double> centroids = get_value(cluster_centroids(
        x, clustering.labels, clustering.probabilities, count, session.get_context()));
    result["centroids"] = make_matrix(view_rows(centroids, x.cols));
    result["medoid_rows"] = make_array(get_value(cluster_medoids(
        x, clustering.labels, clustering.probabilities, count, options_, session.get_context())));
  }

  void write_row_results(const Session& session, const Table& table, const Clustering& clustering,
                         Json& result) const {
    const ScoreColumn probabilities{"probability", clustering.probabilities},
        scores{"outlier_score", clustering.outlier_scores};
    if (!cut_distance_) {
      if (!output_path_.empty())
        write_labels(output_path_, table, clustering.labels, {probabilities, scores});
      return;
    }
    const Array<std::int64_t> labels =
        get_value(hdbscan_cut(clustering.get_hierarchy(), *cut_distance_,
                              min_cluster_size_.value_or(5), session.get_context()));
    if (session.is_json()) result["dbscan_labels"] = make_array(labels);
    if (output_path_.empty()) return;
    const std::vector<double> values(labels.begin(), labels.end());
    write_labels(output_path_, table, clustering.labels,
                 {probabilities, scores, {"dbscan_label", values}});
  }

  void write_trees(const Session& session, const Table& table, const Clustering& clustering,
                   Json& result) const {
    if (!plot_path_.empty()) {
      const std::string title = "Condensed tree of " + table.get_file_name();
      const Array<char> svg = get_value(plot_condensed_tree(
          clustering.condensed_tree, clustering.labels, title.c_str(), session.get_context()));
      write_output_file(plot_path_, {svg.data(), svg.size()});
    }
    if (tree_path_.empty()) return;
    write_spanning_tree(tree_path_, table, view_rows(clustering.spanning_tree, 3));
    if (session.is_json()) result["relative_validity"] = clustering.relative_validity;
  }

  std::string path_, new_path_, output_path_, plot_path_, tree_path_, predictions_path_;
  std::optional<std::int64_t> min_cluster_size_, min_samples_, max_cluster_size_;
  std::optional<double> p_, alpha_, cut_distance_;
  bool allows_single_cluster_ = false, allows_missing_ = false, finds_centers_ = false;
  HdbscanOptions options_{};
  TableOptions table_options_;
};

const CommandRegistration<HdbscanCommand> hdbscan_registration("hdbscan",
                                                               "Find clusters by density");

}  // namespace
}  // namespace verikern::cli
