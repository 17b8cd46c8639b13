#include <cmath>

#include "oracle/cluster/hdbscan/generators.hpp"
#include "oracle/harness/claim.hpp"
#include "oracle/harness/doubles.hpp"
#include "oracle/harness/invalid_calls.hpp"
#include "verikern/hdbscan.hpp"

namespace verikern::oracle::hdbscan_error_claims {
namespace {

Case generate_invalid_call(Source& source) {
  const std::size_t rows = source.draw_size(6, 60), fault = source.draw_index(26);
  const bool is_precomputed = fault < 4;
  Matrix<double> x = is_precomputed ? generate_distance_matrix(source, rows)
                                    : generate_points(source, rows, source.draw_size(1, 4));
  HdbscanOptions options{.metric = is_precomputed ? 1 : 0, .ties = source.draw_one_in(2) ? 1 : 0};
  const std::size_t row = 1 + source.draw_index(rows - 1);
  std::size_t col = source.draw_index(is_precomputed ? row : x.cols);
  std::string mention = std::format("row {}, column {}", row, col);
  Status status = Status::invalid_argument;
  const auto expect_error = [&](const char* text, Status kind = Status::invalid_argument) {
    mention = text;
    status = kind;
  };
  const auto make_line = [&](double second, double last) {
    x = Matrix<double>(rows, 1, 0);
    x(1, 0) = second;
    x(rows - 1, 0) = last;
  };
  // clang-format off
  switch (fault) {
    case 0:
      if (source.draw_one_in(2)) col = row;
      x(row, col) = NAN;
      mention = std::format("NaN at row {}, column {}", row, col);
      break;
    case 4:
      for (std::size_t i = 4; i < rows; ++i) x(i, col) = draw_non_finite_double(source);
      expect_error("4 rows without NaN or infinity");
      break;
    case 1: x(row, col) = source.pick<double>({offset_by_ulps(-0x1p-18, -1), -INFINITY, -std::fabs(draw_double_in_binades(source, -17, 1023))}); break;
    case 2: x = Matrix<double>(rows, rows + 1); expect_error("square"); break;
    case 3:
      x = Matrix<double>(rows, rows, 0x1p-1000);
      std::fill_n(&x(rows - 1, 0), rows, 0x1p900);
      expect_error("span", Status::unsupported);
      break;
    case 5: options.min_cluster_size = source.pick({1, -1}); expect_error("min_cluster_size"); break;
    case 6: options.min_samples = source.pick<std::int64_t>({-1, static_cast<std::int64_t>(rows + 1)});
            expect_error("min_samples"); break;
    case 7: options.max_cluster_size = -1; expect_error("max_cluster_size"); break;
    case 8: options.cluster_selection_epsilon = source.pick({-0x1p-1074, draw_non_finite_double(source)});
            expect_error("cluster_selection_epsilon"); break;
    case 9: options.metric = source.pick({7, -1}); expect_error("metric"); break;
    case 10: options.ties = 2; expect_error("ties"); break;
    case 11: options.cluster_selection_method = 2; expect_error("cluster_selection_method"); break;
    case 12: x = Matrix<double>(source.draw_index(2), 2); options.min_samples = 1; expect_error("2 rows"); break;
    case 13: x = Matrix<double>(rows, 0); expect_error("no columns"); break;
    case 14: make_line(0x1p-900, 1); expect_error("and 1 of x", Status::unsupported); break;
    case 15: make_line(0x1p-600, 0x1p1000); expect_error("span", Status::unsupported); break;
    case 16: expect_error("max_bytes", Status::over_budget); break;
    case 18:
      options.metric = VERIKERN_METRIC_MINKOWSKI;
      options.p = source.pick<double>({offset_by_ulps(1, -1), offset_by_ulps(64, 1), -2, NAN});
      expect_error("p must");
      break;
    case 19: options.alpha = source.pick<double>({offset_by_ulps(0x1p-20, -1), offset_by_ulps(0x1p20, 1), -1, NAN});
             expect_error("alpha"); break;
    case 20: options.p = 3; expect_error("Minkowski"); break;
    case 21:
      options.metric = VERIKERN_METRIC_EDGE_LIST;
      options.n_rows = 9;
      x = Matrix<double>(rows, 3, 1);
      x(row, source.draw_index(2)) = source.pick<double>({9, -1, 0.5, NAN});
      mention = std::format("edge {} ", row);
      break;
    case 22:
      options.metric = VERIKERN_METRIC_COSINE;
      x = Matrix<double>(rows, 2, 0x1p1000);
      x(row, 1) = 0x1p-200;
      status = Status::unsupported;
      mention = std::format("row {} ", row);
      break;
    case 23:
      options.n_rows = source.pick({0, 9});
      options.max_distance = options.n_rows == 0 ? 1 : 0;
      expect_error("only to sparse");
      break;
    case 24: options.metric = VERIKERN_METRIC_EDGE_LIST; expect_error("needs n_rows"); break;
    case 25:
      options.metric = VERIKERN_METRIC_EDGE_LIST;
      options.n_rows = 9;
      x = Matrix<double>(rows, source.pick({2, 4}), 1);
      expect_error("has 3 columns");
      break;
    default: expect_error("max_work", Status::over_budget);
  }
  // clang-format on
  return make_hdbscan_case(x, options)
      .set_real("max_bytes", fault == 16 ? 8.0 * static_cast<double>(x.values.size()) : 0)
      .set_real("max_work", fault == 17 ? static_cast<double>(x.values.size()) : 0)
      .set_integer("status", static_cast<std::int64_t>(status))
      .set_text("mention", mention);
}

void check_rejection(const Case& c, Trial& trial) {
  const Matrix<double> x = c.get_matrix("x");
  const HdbscanOptions options = read_hdbscan_options(c);
  Context context = trial.make_context();
  context.max_bytes = c.get_real("max_bytes");
  context.max_work = c.get_real("max_work");
  require_error(hdbscan(x.view(), options, context), static_cast<Status>(c.get_integer("status")),
                c.get_text("mention"));
  verikern_clustering out{.n_rows = 7, .n_clusters = 8, .n_edges = 9};
  VERIKERN_CALL(hdbscan)(&context, to_c(x.view()), &options, &out, nullptr);
  require(out.n_rows == 7 && out.n_clusters == 8 && out.n_edges == 9 && out.labels == nullptr &&
              out.condensed_tree == nullptr,
          "a rejected call wrote to the output");
}

constexpr Status kInvalid = Status::invalid_argument, kOverBudget = Status::over_budget;
constexpr HdbscanOptions kPrecomputed{.metric = VERIKERN_METRIC_PRECOMPUTED};
constexpr Context kNoBytes{.max_bytes = 100}, kNoWork{.max_work = 1};
constexpr std::size_t kTooManyRows = (1 << 30) + 1;

void check_prediction_errors(const Matrix<double>& x, HierarchyView hierarchy) {
  const Predictor predictor = require_success(create_predictor(x.view(), hierarchy));
  require_error(predictor.predict(make_gaussian_points(3, 3).view()), kInvalid, "3 columns");
  require_error(predictor.predict(x.view(), true, kNoBytes), kOverBudget, "max_bytes");
  require_error(predictor.predict({x.values.data(), kTooManyRows, 2, 0, 0}), kOverBudget,
                "rows, over the limit");

  Matrix<double> line(5, 2, 0);
  line(4, 0) = 1;
  const Predictor near_origin = require_success(
      create_predictor(line.view(), require_success(hdbscan(line.view())).get_hierarchy()));
  const auto predict = [&](double value) {
    const double point[] = {value, 0};
    return near_origin.predict({point, 1, 2});
  };
  for (const double value : {0x1p170, 0x1p-745, 0.0}) require_success(predict(value));
  for (const double value : {0x1p171, 0x1p-747})
    require_error(predict(value), Status::unsupported, "row 0");

  require_error(create_predictor(line.view(), hierarchy), kInvalid, "5 rows");
  require_error(create_predictor({x.values.data(), x.rows, 0}, hierarchy), kInvalid, "no columns");
  for (HdbscanOptions options : {HdbscanOptions{}, kPrecomputed}) {
    options.min_samples = 21;
    require_error(create_predictor(x.view(), hierarchy, options), kInvalid, "min_samples");
  }
  Matrix<double> changed = x;
  changed(7, 1) = HUGE_VAL;
  for (const std::int32_t metric : {VERIKERN_METRIC_EUCLIDEAN, VERIKERN_METRIC_COSINE})
    require_error(create_predictor(changed.view(), hierarchy, {.metric = metric}), kInvalid,
                  "row 7");
}

void check_cut_errors(HierarchyView hierarchy) {
  require_error(hdbscan_cut(hierarchy, NAN), kInvalid, "cut_distance");
  require_error(hdbscan_cut(hierarchy, 1, 0), kInvalid, "min_cluster_size");
  require_error(hdbscan_cut(hierarchy, 1, 1, kNoBytes), kOverBudget, "max_bytes");
  const double* data = hierarchy.triples.data;
  for (const auto& [rows, cols] :
       {std::pair<std::size_t, std::size_t>{1, 3}, {20, 2}, {15, 4}, {kTooManyRows, 3}}) {
    require_error(hdbscan_cut({{data, rows, cols, 0, 1}}, 1), kInvalid, "3 columns and");
  }
  for (const std::int32_t sign : {1, -1}) {
    require_success(hdbscan_cut({hierarchy.triples, sign * 2048}, 1));
    require_error(hdbscan_cut({hierarchy.triples, sign * 2049}, 1), kInvalid, "hierarchy_exponent");
  }
  struct InvalidEntry {
    std::size_t col;
    double value;
    const char* expected_text = "row 1 of hierarchy";
  };
  for (const auto& [col, value, expected_text] : {InvalidEntry{0, 20},
                                                  {0, -1},
                                                  {0, 0.5},
                                                  {0, data[0], "twice"},
                                                  {1, NAN},
                                                  {1, -1},
                                                  {1, 0x1p1000},
                                                  {1, 0x1p-1000},
                                                  {2, NAN},
                                                  {2, -1},
                                                  {2, -2, "follows an excluded row"}}) {
    Matrix<double> triples(hierarchy.triples);
    triples(1, col) = value;
    require_error(hdbscan_cut({triples.view()}, 1), kInvalid, expected_text);
  }
  const double one_included[] = {0, 0, 1, 1, HUGE_VAL, -3};
  require_error(hdbscan_cut({{one_included, 2, 3}}, 1), kInvalid, "fewer than 2");
}

void check_center_errors(Matrix<double> x) {
  std::vector<std::int64_t> labels(x.rows, 0);
  std::vector<double> weights(x.rows, 1);
  const auto require_rejection = [&](MatrixView<double> points, std::size_t cluster_count,
                                     const char* expected_text, Status status = kInvalid,
                                     const Context& context = {}) {
    require_error(cluster_centroids(points, labels, weights, cluster_count, context), status,
                  expected_text);
    require_error(cluster_medoids(points, labels, weights, cluster_count, {}, context), status,
                  expected_text);
  };
  require_rejection({x.values.data(), 19, 2}, 1, "20 labels");
  require_rejection({x.values.data(), 20, 0}, 1, "no columns");
  require_rejection({x.values.data(), 20, (1 << 24) + 1, 0, 0}, 1, "over the limit", kOverBudget);
  require_rejection(x.view(), 21, "n_clusters (21)");
  require_rejection(x.view(), 2, "cluster 1");
  require_rejection(x.view(), 1, "max_bytes", kOverBudget, kNoBytes);
  require_rejection(x.view(), 1, "max_work", kOverBudget, kNoWork);
  require_error(cluster_medoids(x.view(), labels, weights, 1, kPrecomputed), kInvalid, "square");
  require_error(
      cluster_medoids(x.view(), labels, weights, 1, {.metric = VERIKERN_METRIC_EDGE_LIST}),
      kInvalid, "not an edge list");
  // The message must name the row of x, which is not its index in the cluster.
  labels[0] = -1;
  x(9, 1) = NAN;
  require_rejection(x.view(), 1, "NaN at row 9, column 1");
  for (const double weight : {-0x1p-1074, offset_by_ulps(1, 1), double{NAN}}) {
    weights[8] = weight;
    require_rejection(x.view(), 1, "weights[8]");
  }
  labels[7] = 1;
  require_rejection(x.view(), 1, "labels[7]");
  weights.pop_back();
  require_rejection(x.view(), 1, "19 weights");
}

void check_plot_errors(const Clustering& fit) {
  const std::vector edges(fit.condensed_tree.begin(), fit.condensed_tree.end());
  std::vector labels(fit.labels.begin(), fit.labels.end());
  require_error(plot_condensed_tree(edges, {}), kInvalid, "0 labels");
  require_error(plot_condensed_tree(std::span(edges).first(19), labels), kInvalid, "19 edges");
  require_error(plot_condensed_tree(edges, labels, nullptr, kNoBytes), kOverBudget, "max_bytes");
  for (const CondensedEdge& edge : {CondensedEdge{std::ssize(edges) + 1, 3, 1, 1},
                                    {19, 3, 1, 1},
                                    {20, 4, 1, 1},
                                    {20, 3, -0x1p-1074, 1},
                                    {20, 3, NAN, 1}}) {
    std::vector changed = edges;
    changed[3] = edge;
    require_error(plot_condensed_tree(changed, labels), kInvalid, "edge 3");
  }
  labels[5] = 20;
  require_error(plot_condensed_tree(edges, labels), kInvalid, "labels[5]");
}

// The progress callback changes the distances between the hierarchy and the spanning tree.
void check_modified_input() {
  Matrix<double> x(5, 5, 0x1p-900);
  const auto enlarge_entries = [](void* user, double fraction) {
    if (fraction > 0.4) std::ranges::fill(static_cast<Matrix<double>*>(user)->values, 0x1p900);
    return 0;
  };
  require_error(hdbscan(x.view(), {.metric = VERIKERN_METRIC_PRECOMPUTED, .with_spanning_tree = 1},
                        {.progress = enlarge_entries, .user = &x}),
                kInvalid, "modified");
}

void check_fitted_model_errors(const Case&, Trial&) {
  const Matrix<double> x = make_gaussian_points(20, 2);
  const Clustering fit = require_success(hdbscan(x.view()));
  check_prediction_errors(x, fit.get_hierarchy());
  check_cut_errors(fit.get_hierarchy());
  check_center_errors(x);
  check_plot_errors(fit);
  check_modified_input();
}

const Registration registration{
    {.name = "cluster.hdbscan_refusals",
     .statement =
         "HDBSCAN rejects invalid input, naming the cause and the location, and writes nothing",
     .generate = generate_invalid_call,
     .check = check_rejection,
     .cases = 800},
    {.name = "cluster.hdbscan_predict_refusals",
     .statement = "Prediction, cuts, centers and plots reject invalid input, and name the cause",
     .generate = generate_empty_case,
     .check = check_fitted_model_errors,
     .cases = 1,
     .exhaustive = true},
};

}  // namespace
}  // namespace verikern::oracle::hdbscan_error_claims
