// The k best assignments: Lemma (murty-partition). A node fixes the rows before some row, and bars
// that row from some columns. Its optimum is at most two augmenting paths from its parent's. The
// ranking runs on a core of cheap edges, which grows until it holds k assignments.
//
// K. G. Murty, "An algorithm for ranking all the assignments in order of increasing cost",
// Operations Research 16(3), 1968. Reusing the parent's duals follows M. L. Miller, H. S. Stone and
// I. J. Cox, "Optimizing Murty's ranked assignment method", IEEE Transactions on Aerospace and
// Electronic Systems 33(3), 1997.
#include "assignment/core_graph.hpp"
#include "assignment/gated/policy.hpp"
#include "assignment/integer_dispatch.hpp"
#include "assignment/optimum.hpp"
#include "assignment/result.hpp"

namespace verikern::fast::assignment {
namespace {

constexpr const char* kJobName = "the ranking";
constexpr std::size_t kResultsReportedEach = 16, kWorkPerReport = 4096;

// The restrictions of a node, for a search from a row or from a column.
template <class Integer, bool kIsFromRow>
struct NodeRules {
  static constexpr bool kPrefersPairs = false;

  bool is_past_last_arc(const Integer& cost) const { return max_excess < cost; }
  bool allows_pair(Index member, Index target) const {
    const Index row = kIsFromRow ? member : target, col = kIsFromRow ? target : member;
    const Index other_row = kIsFromRow ? row_of_col[col] : row;
    return (other_row == kNone || other_row >= fixed_count) &&
           !(row == barred_row && is_barred[col]);
  }
  bool allows_unmatched(Index member) const {
    return !(kIsFromRow && member == barred_row && is_barred[kNone]);
  }

  Integer max_excess;
  Index fixed_count, barred_row;
  const Index* row_of_col;
  const bool* is_barred;
};

template <class Integer>
class MurtyRanking {
 public:
  MurtyRanking(Call& call, Arena& scratch, const Problem& problem, CoreGraph<Integer>& graph,
               std::size_t k)
      : call_(call),
        scratch_(scratch),
        problem_(problem),
        graph_(graph),
        k_(k),
        max_excess_(graph.max_excess),
        row_search_(call, scratch, graph.rows, graph.cols),
        col_search_(call, scratch, graph.cols, graph.rows),
        is_barred_(scratch.allocate(problem.col_count + 1, false) + 1),
        row_excess_bounds_(scratch.allocate<Integer>(problem.row_count, 0)),
        changes_(scratch.allocate<Change>(graph.member_count)),
        queue_(scratch),
        least_excesses_(scratch),
        state_(scratch, problem.row_count, problem.col_count),
        dual_words_(scratch.allocate<Word>(graph.member_count * kLimbsOf<Integer>)) {
    state_.col_of_row = graph.rows.partners;
    state_.row_of_col = graph.cols.partners;
    state_.duals = dual_words_;
    state_.limb_count = kLimbsOf<Integer>;
  }

  /// Appends the k best, or else all within the graph's max_excess.
  void run(Arena& output, const Request& request, ArenaVector<verikern_assignment>& results) {
    MurtyNode* node = scratch_.allocate(1, MurtyNode{});
    for (;;) {
      verikern_assignment result = make_node_result(output, *node, needs_duals(request.options));
      verify_if_requested(call_, request.cost, request.options, result);
      add_derived_fields(output, request.cost, request.options, result);
      results.push_back(result);
      if (results.size() == k_) return;
      enqueue_children(*node);
      meter_node(results.size());
      if (queue_.empty()) return;
      if (!has_row_bounds_ && least_excesses_.size() == k_ - 1 &&
          k_ - results.size() >= policy::kMinResultsForRowBounds)
        bound_row_excesses();
      std::pop_heap(queue_.begin(), queue_.end(), IsLater());
      node = solve_pending(queue_.pop_back());
    }
  }

 private:
  /// A row or column whose dual or partner is not the root's.
  struct Change {
    Integer dual;
    Index member, partner;
  };
  /// `row` is barred from `barred_col` and, if the parent has the same `row`, from every column
  /// that is barred there. The root has no parent, and bars nothing.
  struct MurtyNode {
    /// The total, minus that of the root.
    Integer excess = 0;
    Index row = 0, barred_col = kNone;
    const MurtyNode* parent = nullptr;
    std::span<const Change> changes = {};
  };
  /// A node whose total is known, but whose optimum is not stored.
  struct PendingNode {
    Integer excess;
    std::uint64_t sequence_number;
    const MurtyNode* parent;
    Index row;
  };

  struct IsLater {
    bool operator()(const PendingNode& a, const PendingNode& b) const {
      return a.excess == b.excess ? a.sequence_number > b.sequence_number : b.excess < a.excess;
    }
  };

  // A host's callback may cost as much as a small node, so a long ranking reports less often.
  void meter_node(std::size_t result_count) {
    unmetered_work_ += graph_.member_count * kLimbsOf<Integer>;
    if (result_count > kResultsReportedEach && unmetered_work_ < kWorkPerReport) return;
    row_search_.meter_work(kJobName, std::exchange(unmetered_work_, 0));
    call_.report_progress(static_cast<double>(result_count) / static_cast<double>(k_));
  }

  void save_state(MurtyNode& node) {
    const Integer* const duals = graph_.rows.duals;
    const Index *const partners = graph_.rows.partners, *const optimal = graph_.optimal_partners;
    Change* const changes = changes_;
    std::size_t count = 0;
    for (Index member = 0, end = graph_.member_count; member < end; ++member) {
      // An unchanged member is written and then overwritten, which avoids a mispredicted branch.
      const Change change{duals[member], member, partners[member]};
      changes[count] = change;
      count += static_cast<std::size_t>(change.partner != optimal[member]) |
               static_cast<std::size_t>(change.dual != 0);
    }
    auto* copy = scratch_.allocate<Change>(count);
    node.changes = {copy, std::copy_n(changes, count, copy)};
  }

  void restore_state(const MurtyNode& node) {
    graph_.reset();
    for (const Change& change : node.changes) {
      graph_.rows.duals[change.member] = change.dual;
      graph_.rows.partners[change.member] = change.partner;
    }
  }

  template <class Visitor>
  static void for_each_barred_col(const MurtyNode& node, Index row, const Visitor& visit) {
    for (const MurtyNode* next = &node; next->parent != nullptr && next->row == row;
         next = next->parent)
      visit(next->barred_col);
  }

  void mark_barred_cols(const MurtyNode& node, Index row, bool is_barred) {
    for_each_barred_col(node, row, [&](Index col) { is_barred_[col] = is_barred; });
  }

  enum class Mode { evaluate, apply };

  // Returns the least excess at which `row` has another partner than now, if it is at most
  // `max_excess`. The current state has the excess `excess`. Only Mode::apply changes it.
  std::optional<Integer> rematch_row(Index row, Index fixed_count, Integer excess,
                                     const Integer& max_excess, Mode mode) {
    const GraphSide<Integer>&rows = graph_.rows, &cols = graph_.cols;
    const Index col = std::exchange(rows.partners[row], kNone);
    if (col != kNone) cols.partners[col] = kNone;
    is_barred_[col] = true;
    bool is_found = row_search_.find_path(
        row, max_excess - excess,
        NodeRules<Integer, true>{max_excess, fixed_count, row, cols.partners, is_barred_});
    if (is_found) {
      excess = excess + row_search_.get_length();
      const bool is_col_settled = col == kNone || row_search_.get_last_target() == col ||
                                  cols.duals[col] == cols.unmatched_costs[col];
      if (mode == Mode::apply || !is_col_settled) row_search_.augment();
      if (!is_col_settled) {
        is_found = col_search_.find_path(
            col, max_excess - excess,
            NodeRules<Integer, false>{max_excess, fixed_count, row, cols.partners, is_barred_});
        if (is_found) excess = excess + col_search_.get_length();
        if (mode == Mode::evaluate) row_search_.revert();
        if (mode == Mode::apply && is_found) col_search_.augment();
      }
    }
    is_barred_[col] = false;
    if (mode == Mode::evaluate) {
      rows.partners[row] = col;
      if (col != kNone) cols.partners[col] = row;
    }
    return is_found ? std::optional(excess) : std::nullopt;
  }

  MurtyNode* solve_pending(const PendingNode& pending) {
    const MurtyNode& parent = *pending.parent;
    const Index row = pending.row;
    restore_state(parent);
    MurtyNode* node =
        scratch_.allocate(1, MurtyNode{pending.excess, row, graph_.rows.partners[row], &parent});
    mark_barred_cols(parent, row, true);
    if (!rematch_row(row, row, parent.excess, pending.excess, Mode::apply)) fail_modified_input();
    mark_barred_cols(parent, row, false);
    return node;
  }

  // Enqueues the children of the current node that can be among the k best.
  void enqueue_children(MurtyNode& node) {
    const std::size_t queue_size = queue_.size();
    mark_barred_cols(node, node.row, true);
    for (Index row = node.row; row < problem_.row_count && !(max_excess_ < node.excess); ++row) {
      if (!(max_excess_ < row_excess_bounds_[row])) {
        if (const auto excess = rematch_row(row, row, node.excess, max_excess_, Mode::evaluate))
          enqueue({*excess, next_sequence_number_++, &node, row});
      }
      if (row == node.row) mark_barred_cols(node, row, false);
    }
    mark_barred_cols(node, node.row, false);
    if (queue_.size() != queue_size) save_state(node);
  }

  void enqueue(const PendingNode& pending) {
    queue_.push_back(pending);
    std::push_heap(queue_.begin(), queue_.end(), IsLater());
    if (least_excesses_.size() == k_ - 1) {
      std::pop_heap(least_excesses_.begin(), least_excesses_.end());
      least_excesses_.pop_back();
    }
    least_excesses_.push_back(pending.excess);
    std::push_heap(least_excesses_.begin(), least_excesses_.end());
    if (least_excesses_.size() == k_ - 1) max_excess_ = least_excesses_[0] - 1;
  }

  // Most rows have the root's partner in all of the k best, and need no children.
  void bound_row_excesses() {
    has_row_bounds_ = true;
    if (max_excess_ < 0) return;
    graph_.reset();
    for (Index row = 0; row < problem_.row_count; ++row) {
      row_excess_bounds_[row] =
          rematch_row(row, 0, 0, max_excess_, Mode::evaluate).value_or(max_excess_ + 1);
    }
  }

  verikern_assignment make_node_result(Arena& output, const MurtyNode& node, bool with_duals) {
    const Integer *const optimal_duals = graph_.optimal_duals, *const duals = graph_.rows.duals;
    Word* const words = dual_words_;
    for (std::size_t k = 0, end = with_duals ? graph_.member_count : 0; k < end; ++k) {
      const Integer dual = optimal_duals[k] + duals[k];
      std::memcpy(words + k * kLimbsOf<Integer>, &dual, sizeof dual);
    }
    verikern_assignment result = make_result(output, problem_, state_, with_duals);
    result.fixed = node.row;
    for_each_barred_col(node, node.row, [&](Index) { ++result.barred_count; });
    auto* barred = output.allocate<std::int64_t>(result.barred_count);
    result.barred = barred;
    for_each_barred_col(node, node.row, [&](Index col) { *barred++ = col; });
    return result;
  }

  Call& call_;
  Arena& scratch_;
  const Problem& problem_;
  CoreGraph<Integer>& graph_;
  std::size_t k_;
  /// A new node with a greater excess is not among the k best.
  Integer max_excess_;
  OneSidedSearch<Integer> row_search_, col_search_;
  /// Indexed by column, or by kNone for staying unmatched.
  bool* is_barred_;
  /// No assignment in which a row lacks the root's partner has a smaller excess.
  Integer* row_excess_bounds_;
  bool has_row_bounds_ = false;
  Change* changes_;
  /// A min-heap. Equal totals are dequeued in the order of insertion.
  ArenaVector<PendingNode> queue_;
  std::uint64_t next_sequence_number_ = 0;
  std::size_t unmetered_work_ = 0;
  /// A max-heap of the least k - 1 excesses that have been enqueued.
  ArenaVector<Integer> least_excesses_;
  /// A view of the graph's matching, for make_result.
  SearchState state_;
  Word* dual_words_;
};

// Returns max_total minus the optimal total, rounded down to the unit, or nothing if it is
// infinite.
std::optional<WidestInteger> compute_excess_limit(Arena& scratch, const Problem& problem,
                                                  const SearchState& optimum,
                                                  const Options& options) {
  const double max_total = problem.sign * options.max_total;
  if (options.has_max_total == 0 || max_total == kInfinity) return std::nullopt;
  if (max_total == -kInfinity) return -1;
  const verikern_exact_array total = make_result(scratch, problem, optimum, true).total;
  const auto signed_total = load_words<WidestInteger>(total.words, total.limbs);
  return UnitConverter<WidestInteger>(problem.unit_exponent).floor_to_units(max_total) -
         (problem.sign < 0 ? -signed_total : signed_total);
}

// Returns b such that no two totals differ by 2^b units.
int bound_excess_bits(Call& call, const Problem& problem) {
  const double max_magnitude = find_max_term(call, problem);
  if (max_magnitude == 0) return 0;
  return get_total_range_exponent(problem, max_magnitude) - problem.unit_exponent;
}

// An arena that starts with one chunk. After a sequence of growing chunks, the allocator would
// return the pages to the system, and the next call would fault them in again.
class ReservedArena : public Arena {
 public:
  ReservedArena(const Call& call, double bytes) : Arena(call) {
    constexpr double kMaxBytes = 1 << 24;
    const auto size = static_cast<std::size_t>(std::min({bytes, kMaxBytes, call.max_bytes() / 8}));
    set_current_chunk(allocate<std::byte>(size), size);
  }
};

template <class Integer>
double estimate_output_bytes(const Problem& problem, std::size_t k) {
  constexpr double kBytesPerResult = 4 * sizeof(verikern_assignment) + 256;
  const double member_count = static_cast<double>(problem.row_count) + problem.col_count;
  return static_cast<double>(k) *
         (kBytesPerResult + 2.0 * sizeof(std::int64_t) * problem.row_count +
          sizeof(Integer) * member_count);
}

struct RankingTask {
  const Request& request;
  const Problem& problem;
  const SearchState& optimum;
  std::size_t k;
  std::optional<WidestInteger> excess_limit;
};

// Returns nothing if an assignment that may be among the k best is beyond the range of Integer.
template <class Integer>
std::optional<verikern_assignment_list> rank_assignments(Call& call, const RankingTask& task) {
  constexpr int kLimitBits = UnitConverter<Integer>::kLimitBits;
  const auto& [request, problem, optimum, k, excess_limit] = task;
  const bool is_limit_in_range =
      excess_limit && count_magnitude_bits(excess_limit->words.data(), kWidestLimbs) < kLimitBits;
  const Integer max_excess = is_limit_in_range
                                 ? load_words<Integer>(excess_limit->words.data(), kWidestLimbs)
                                 : shift_left<Integer>(1, kLimitBits - 1);
  for (double size = std::floor(policy::get_initial_core_size(problem, k));;
       size *= policy::kCoreGrowthFactor) {
    Arena scratch(call);
    ReservedArena output(call, estimate_output_bytes<Integer>(problem, k));
    ArenaVector<verikern_assignment> results(output);
    CoreGraph<Integer> graph(call, scratch, problem, optimum, size, max_excess);
    MurtyRanking<Integer>(call, scratch, problem, graph, k).run(output, request, results);
    if (results.size() < k) {
      if (graph.is_truncated) {
        call.record_tier("assignment.ranking_restart");
        continue;
      }
      if (!is_limit_in_range && bound_excess_bits(call, problem) >= kLimitBits) return std::nullopt;
    }
    return verikern_assignment_list{results.size(), results.begin(), output.release()};
  }
}

}  // namespace

verikern_assignment_list find_k_best(Call& call, const verikern_costs& cost, std::size_t k,
                                     const Options& options) {
  if (options.max_cardinality != 0) {
    fail(Status::unsupported,
         "the k best cannot be ranked with max_cardinality; give unmatched costs");
  }
  if (options.col_capacities.size != 0)
    fail(Status::unsupported, "the k best cannot be ranked with col_capacities");
  if (options.has_max_total != 0 && std::isnan(options.max_total))
    fail(Status::invalid_argument, "max_total is NaN");
  InlineArena scratch(call);
  const Request request{cost, options};
  Problem problem = read_problem(call, scratch, cost, options);
  const SearchState optimum =
      find_optimum(call, scratch, request, problem, {.use_scipy_ties = true, .keep_duals = true});
  const RankingTask task{request, problem, optimum, k,
                         compute_excess_limit(scratch, problem, optimum, options)};
  if (k == 0 || (task.excess_limit && *task.excess_limit < 0)) return {};
  std::optional<verikern_assignment_list> list;
  run_in_narrowest_integer(call, problem, optimum.count_dual_bits(), [&]<class Integer>() {
    try {
      list = rank_assignments<Integer>(call, task);
    } catch (const Failure& failure) {
      if (failure.status != Status::over_budget) throw;
      fail(failure.status, "with k = %zu, %s", k, failure.error.message);
    }
    return list ? SearchStatus::solved : SearchStatus::overflow;
  });
  return *list;
}

}  // namespace verikern::fast::assignment
