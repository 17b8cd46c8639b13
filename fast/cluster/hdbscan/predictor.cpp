#include "cluster/hdbscan/predictor.hpp"

#include <algorithm>
#include <optional>

#include "arith/double_bits.hpp"
#include "cluster/hdbscan/distance.hpp"
#include "cluster/hdbscan/given_distances.hpp"
#include "cluster/hdbscan/linkage.hpp"
#include "cluster/hdbscan/neighbours.hpp"
#include "cluster/hdbscan/parallel.hpp"
#include "cluster/hdbscan/row_selection.hpp"
#include "cluster/hdbscan/sorting.hpp"
#include "cluster/read_once.hpp"
#include "core/polling.hpp"

namespace verikern::fast::cluster::hdbscan {
namespace {

// Distinct points at least this far apart are in the range of Lemma (safe-range).
constexpr double kMinSeparation = 0x1p-446;

const Dendrogram& validate_fit(Call& call, MatrixView<double> x, const Hierarchy& hierarchy,
                               const Parameters& parameters) {
  const std::size_t row_count = hierarchy.count_input_rows();
  if (parameters.min_samples > hierarchy.dendrogram.rows.size()) {
    fail(Status::invalid_argument, "min_samples (%zu) must be at most the %zu fitted rows",
         parameters.min_samples, hierarchy.dendrogram.rows.size());
  }
  double bytes = 300 * static_cast<double>(row_count);
  if (!parameters.metric.is_precomputed()) {
    if (x.rows != row_count)
      fail(Status::invalid_argument, "x has %zu rows, and hierarchy has %zu", x.rows, row_count);
    validate_shape(x, parameters);
    bytes += bound_point_bytes(x.rows, x.cols, parameters, 0);
  }
  call.check_budget(bytes, static_cast<double>(row_count), kJobName);
  return hierarchy.dendrogram;
}

}  // namespace

// Writes the results of one thread.
class Predictor::Writer {
 public:
  Writer(const FittedTree& tree, Prediction& prediction) : tree_(tree), prediction_(prediction) {}

  void write_excluded_row(std::size_t row, int label) {
    const double probability = label == VERIKERN_LABEL_MISSING ? NAN : 0;
    prediction_.labels[row] = label;
    prediction_.probabilities[row] = probability;
    if (prediction_.memberships.empty()) return;
    std::fill_n(&prediction_.memberships[row * tree_.get_cluster_count()],
                tree_.get_cluster_count(), probability);
  }

  // `get_distance` takes a fitted row.
  void write_row(std::size_t row, std::span<const Neighbour> neighbours,
                 FunctionRef<double(Index)> get_distance) {
    const bool has_memberships = !prediction_.memberships.empty();
    scratch_.resize(std::max(
        {scratch_.size(), neighbours.size(), has_memberships ? tree_.get_node_count() : 0}));
    const Attachment attachment = tree_.attach_point(neighbours, scratch_.data());
    std::tie(prediction_.labels[row], prediction_.probabilities[row]) =
        tree_.label_point(attachment);
    if (!has_memberships) return;
    double* memberships = &prediction_.memberships[row * tree_.get_cluster_count()];
    std::fill_n(memberships, tree_.get_cluster_count(), kInfinity);
    for (const auto [exemplar, label] : tree_.get_exemplars()) {
      memberships[label] = std::min(memberships[label], get_distance(exemplar));
    }
    tree_.write_memberships(attachment, memberships, scratch_.data());
  }

 private:
  const FittedTree& tree_;
  Prediction& prediction_;
  std::vector<double> scratch_;
};

// New points in the units of the k-d tree, sorted by leaf so that each packet is compact.
class Predictor::PointBatch {
 public:
  PointBatch(Call& call, const Predictor& predictor, MatrixView<double> x, Prediction& prediction)
      : call_(call), predictor_(predictor), tree_(predictor.kd_tree_), prediction_(prediction) {
    const std::size_t dimension = tree_.dimension;
    if (tree_.metric.is_cosine()) directions_ = Directions(x.rows, x.cols);
    const Buffer<double> unsorted(x.rows * dimension + simd::kMaxLanes), errors(x.rows),
        homes(x.rows);
    const Buffer<Index> finite_rows(x.rows);
    Writer writer(predictor.fitted_tree_, prediction);
    std::size_t count = 0;
    for_each_polled_index(call, x.rows, 4 * dimension + 64, [&](std::size_t row) {
      double* point = &unsorted[count * dimension];
      for (std::size_t col = 0; col < x.cols; ++col) point[col] = x(row, col);
      if (const int label = classify_point({point, x.cols}); label != 0)
        return writer.write_excluded_row(row, label);
      errors[count] = convert_point(row, {point, x.cols});
      homes[count] = find_home_position(point);
      finite_rows[count++] = static_cast<Index>(row);
    });
    rows_ = Buffer<Index>(count);
    coordinates_ = Buffer<double>(count * dimension);
    absolute_errors_ = Buffer<double>(count);
    home_positions_ = Buffer<Index>(count);
    sort_indices(call, {homes.data(), count}, rows_.data());
    for_each_polled_index(call, count, dimension, [&](std::size_t query) {
      const Index index = rows_[query];
      rows_[query] = finite_rows[index];
      std::copy_n(&unsorted[index * dimension], dimension, &coordinates_[query * dimension]);
      absolute_errors_[query] = errors[index];
      home_positions_[query] = static_cast<Index>(homes[index]);
    });
  }

  void predict_rows() const {
    for_each_search_chunk(
        call_, rows_.size(), tree_.dimension, {0, 1}, [&](std::size_t begin, std::size_t end) {
          Writer writer(predictor_.fitted_tree_, prediction_);
          std::vector<Neighbour> neighbours;
          const auto visit_keys = [&](Index query, std::span<double> keys, double kth_estimate) {
            const double* source =
                directions_.empty() ? get_point(query) : directions_.get_row(rows_[query]);
            collect_neighbours(query, source, keys, kth_estimate, neighbours);
            if (!prediction_.memberships.empty()) {
              call_.consume_work(
                  static_cast<double>(predictor_.fitted_tree_.get_exemplars().size()) *
                      static_cast<double>(tree_.dimension),
                  kJobName);
            }
            writer.write_row(rows_[query], neighbours, [&](Index row) {
              return compute_distance(call_, tree_, source,
                                      tree_.get_exact_point(predictor_.positions_[row]));
            });
          };
          search_external_queries(
              call_, tree_, predictor_.fitted_tree_.get_neighbour_count(),
              {coordinates_.data(), absolute_errors_.data(), home_positions_.data(), visit_keys},
              begin, end);
        });
  }

 private:
  const double* get_point(std::size_t query) const {
    return &coordinates_[query * tree_.dimension];
  }

  // Converts `point` in place, and returns the absolute error of an estimate from it. That is never
  // 0, so the band has every point within kMinSeparation.
  double convert_point(std::size_t row, std::span<double> point) const {
    if (tree_.metric.is_cosine()) {
      directions_.store_row(call_, row, point);
      return directions_.write_unit_vector(call_, row, point.data());
    }
    const int exponent = predictor_.point_exponent_;
    for (double& value : point) {
      const double scaled = arith::scale_by_power_of_two(value, exponent);
      if (!(std::fabs(scaled) < arith::make_power_of_two(kMaxCoordinateExponent + 1)) ||
          (exponent < 0 && arith::scale_by_power_of_two(scaled, -exponent) != value)) {
        fail(
            Status::unsupported,
            "the value %g in row %zu of x is too far from the scale of the fitted points, about %g",
            value, row, std::ldexp(1, kIndexedCoordinateExponent - exponent));
      }
      value = scaled;
    }
    return tree_.model.to_estimate(kMinSeparation);
  }

  Index find_home_position(const double* point) const {
    const KdTree::Node* node = tree_.nodes.data();
    while (!node->is_leaf())
      node = &tree_.nodes[node->left_child + (point[node->axis] < node->threshold ? 0 : 1)];
    return node->begin + (node->end - node->begin) / 2;
  }

  // By Lemma (core-distance), the keys below the top of the band include all that tie with the
  // k-th.
  void collect_neighbours(Index query, const double* source, std::span<double> keys,
                          double kth_estimate, std::vector<Neighbour>& neighbours) const {
    EstimateModel model = tree_.model;
    model.absolute_error = absolute_errors_[query];
    const double band_top = model.get_band_top(kth_estimate);
    neighbours.resize(keys.size());
    std::size_t count = 0;
    for (const double key : keys) {
      const double estimate = model.get_estimate(key);
      if (estimate >= band_top) continue;
      const Index position = model.get_position(key);
      if (estimate < model.absolute_error && directions_.empty() &&
          !std::equal(source, source + tree_.dimension, tree_.get_point(position))) {
        fail(Status::unsupported,
             "row %u of x differs from fitted row %u by less than 2^-745 of the largest fitted "
             "magnitude",
             rows_[query], predictor_.partition_.get_input_row(tree_.rows[position]));
      }
      neighbours[count].row = tree_.rows[position];
      keys[count++] = key;
    }
    neighbours.resize(count);
    convert_keys_to_distances(call_, tree_, source, keys.first(count));
    const int exponent = predictor_.level_exponent_ - predictor_.point_exponent_;
    for (std::size_t i = 0; i < count; ++i)
      neighbours[i].distance = arith::scale_by_power_of_two(keys[i], exponent);
  }

  Call& call_;
  const Predictor& predictor_;
  const KdTree& tree_;
  Prediction& prediction_;
  // By row of x.
  Directions directions_;
  // By query.
  Buffer<Index> rows_, home_positions_;
  Buffer<double> coordinates_, absolute_errors_;
};

Predictor::Predictor(Call& call, MatrixView<double> x, Hierarchy hierarchy,
                     const Parameters& parameters)
    : fitted_tree_(call, validate_fit(call, x, hierarchy, parameters), parameters),
      is_precomputed_(parameters.metric.is_precomputed()),
      column_count_(is_precomputed_ ? hierarchy.count_input_rows() : x.cols),
      level_exponent_(hierarchy.dendrogram.exponent) {
  partition_ = std::move(hierarchy.partition);
  if (is_precomputed_) return;
  const auto row_count = static_cast<double>(x.rows),
             entry_count = row_count * static_cast<double>(x.cols);
  const double bytes = bound_point_bytes(x.rows, x.cols, parameters, 0) + 300 * row_count +
                       (partition_.excluded.empty() ? 0 : 8 * entry_count);
  call.check_budget(bytes, entry_count, kJobName);
  std::optional<GatheredRows> finite_points;
  if (!partition_.excluded.empty()) x = finite_points.emplace(call, x, partition_.included).view;
  Points points = scale_points(call, x, parameters.metric);
  point_exponent_ = points.exponent;
  // Copies of a point are interchangeable, except under Prim's tie rule.
  const std::size_t max_copies =
      parameters.uses_prim_ties ? x.rows : fitted_tree_.get_neighbour_count();
  kd_tree_ = build_kd_tree(call, points, parameters.metric,
                           make_floating_point_model(points, parameters.metric), max_copies, bytes);
  positions_ = Buffer<Index>(x.rows);
  for_each_polled_index(call, x.rows, [&](std::size_t position) {
    positions_[kd_tree_.rows[position]] = static_cast<Index>(position);
  });
}

void Predictor::predict_from_distances(Call& call, MatrixView<double> x,
                                       Prediction& prediction) const {
  const std::size_t fitted_count = partition_.included.size();
  for_each_chunk(call, x.rows, [&](std::size_t begin, std::size_t end) {
    Writer writer(fitted_tree_, prediction);
    std::vector<Neighbour> neighbours(fitted_count);
    for_each_polled_index(call, end - begin, 8 * fitted_count, [&](std::size_t offset) {
      const std::size_t row = begin + offset;
      for (Index index = 0; index < fitted_count; ++index) {
        const Index col = partition_.included[index];
        const double distance = accept_distance(read_once(x(row, col)), row, col);
        neighbours[index] = {index, arith::scale_by_power_of_two(distance, level_exponent_)};
      }
      writer.write_row(row, neighbours, [&](Index index) { return neighbours[index].distance; });
    });
  });
}

Prediction Predictor::predict(Call& call, MatrixView<double> x, bool with_memberships) const {
  if (x.cols != column_count_) {
    fail(Status::invalid_argument,
         is_precomputed_ ? "x has %zu columns, and needs a distance to each of the %zu fitted rows"
                         : "x has %zu columns, and the fitted points have %zu",
         x.cols, column_count_);
  }
  if (x.rows > kMaxRows)
    fail(Status::over_budget, "x has %zu rows, over the limit of %zu", x.rows, kMaxRows);
  const std::size_t membership_count = with_memberships ? get_cluster_count() : 0;
  const auto n = static_cast<double>(x.rows), d = static_cast<double>(x.cols);
  const double row_bytes =
      16 + 8 * static_cast<double>(membership_count) + (is_precomputed_ ? 0 : 24 * d + 100);
  const double thread_bytes = 128 * d +
                              512 * static_cast<double>(fitted_tree_.get_neighbour_count()) +
                              64 * static_cast<double>(partition_.included.size()) + 16384;
  call.check_budget((n + 16) * row_bytes + static_cast<double>(call.threads()) * thread_bytes,
                    n * (d + static_cast<double>(membership_count)), kJobName);
  Prediction prediction{Buffer<std::int64_t>(x.rows), Buffer<double>(x.rows)};
  if (with_memberships) {
    if (n * static_cast<double>(membership_count) > static_cast<double>(PTRDIFF_MAX))
      throw std::bad_alloc();
    prediction.memberships = Buffer<double>(x.rows * membership_count);
  }
  if (is_precomputed_) {
    predict_from_distances(call, x, prediction);
  } else {
    PointBatch(call, *this, x, prediction).predict_rows();
  }
  call.report_progress(1);
  return prediction;
}

}  // namespace verikern::fast::cluster::hdbscan
