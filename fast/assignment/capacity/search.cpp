// Successive shortest paths on the graph of the columns: R. K. Ahuja, T. L. Magnanti and J. B.
// Orlin, "Network Flows", Prentice Hall, 1993, chapter 9. Every row is always in a column of
// least cost minus price, and each path takes one unit from a node with an excess to a node with a
// deficit. Lemma (capacity-invariant) defines the graph, which has three more nodes:
//
//   unmatched  A column for the unmatched rows.
//   hub        Holds the unused capacity. An arc from it leaves a unit of a column unused, and an
//              arc to it uses such a unit.
//   inactive   Stands for the edges that are not yet in the graph. A row's move to it is a lower
//              bound on them, and a search that reaches the bound expands the row.
//
// Numbers count half units: Lemma (capacity-ties).
#include "assignment/capacity/search.hpp"

#include <cfloat>
#include <optional>

#include "assignment/capacity/column_graph.hpp"
#include "assignment/capacity/policy.hpp"
#include "assignment/capacity/row_scanner.hpp"
#include "assignment/heap.hpp"
#include "assignment/units.hpp"
#include "core/polling.hpp"

namespace verikern::fast::assignment::capacity {
namespace {

/// Thrown where a number leaves the range of Lemma (capacity-range).
struct Overflow {};
/// That lemma's limit on a start price.
constexpr int kMaxCandidateBits = 2170;

// Returns value * 2^shift, whose bits must all be in the top word.
template <class Integer>
consteval Integer make_constant(Word value, int shift) {
  std::array<Word, kLimbsOf<Integer>> words{};
  words.back() = value << (shift % 64);
  return std::bit_cast<Integer>(words);
}

// Writes the ceiling of half of `number`, negated if `negate_mask` is all ones.
template <class Integer>
void store_half(const Integer& number, Word negate_mask, Word* target) {
  constexpr std::size_t kLimbs = kLimbsOf<Integer>;
  auto words = std::bit_cast<std::array<Word, kLimbs>>(number + 1);
  for (std::size_t k = 0; k < kLimbs; ++k) {
    const Word above = k + 1 < kLimbs ? words[k + 1] : get_sign_extension(words[k]);
    words[k] = words[k] >> 1 | above << 63;
  }
  std::fill_n(target, kLimbs, 0);
  add_words(target, kLimbs, words.data(), kLimbs, negate_mask);
}

template <class Integer>
class Search {
 public:
  Search(Call& call, Arena& scratch, const Instance& instance)
      : call_(call),
        scratch_(scratch),
        instance_(instance),
        problem_(instance.problem),
        converter_(problem_.unit_exponent - 1),
        row_count_(static_cast<Index>(instance.rows.size())),
        col_count_(problem_.col_count),
        unmatched_(col_count_),
        hub_(col_count_ + 1),
        inactive_(col_count_ + 2),
        nodes_(scratch.allocate(inactive_ + 1, Node{.price = 0, .distance = kUnreached})),
        rows_(scratch.allocate<Row>(row_count_)),
        graph_(scratch, row_count_, inactive_ + 1, kUnreached),
        scanner_(call, scratch, problem_),
        hub_arcs_(scratch),
        frontier_(scratch),
        expansions_(scratch),
        reached_(scratch) {}

  SearchResult run(CandidatePrices candidate, SearchGoal goal) {
    set_start_prices(candidate);
    for (Index row = 0; row < row_count_; ++row) {
      if (!add_row(row)) return make_empty_row_witness(row);
    }
    set_start_slacks();
    for (Index source = 0; source <= hub_; ++source) {
      while (nodes_[source].excess > 0) {
        const Index target = find_path(source);
        if (target == kNone && goal == SearchGoal::solution) return make_closed_set_witness();
        if (target != kNone) {
          update_prices();
          do {
            augment_path(source, target);
          } while (can_repeat_path(source, target));
        }
        reset_distances();
        if (target == kNone) break;
      }
    }
    return goal == SearchGoal::solution ? make_solution() : make_prices();
  }

 private:
  using Arc = ColumnGraph<Integer>::Arc;
  using Move = ColumnGraph<Integer>::Move;
  using Converter = UnitConverter<Integer>;

  struct Node {
    Integer price, distance;
    /// For a column, its rows plus its slack minus its capacity. The excesses add up to zero.
    std::int64_t excess = 0;
    /// The units of a column's capacity that are assigned to stay unused.
    Index slack = 0;
    Index predecessor = kNone;
    bool is_popped = false;
  };
  struct Row {
    /// What the row costs in its node.
    Integer cost;
    /// At most the cost minus the relative price of each inactive edge. Empty if there is none.
    std::optional<Integer> bound;
    /// How many edges its next expansion activates.
    Index expansion_size;
  };
  struct HubArc {
    Integer key;
    Index target;
  };

  // R and 6 L of Lemma (capacity-range).
  static constexpr Integer kRange = make_constant<Integer>(1, Converter::kLimitBits - 2);
  static constexpr Integer kUnreached = make_constant<Integer>(3, Converter::kLimitBits + 1);

  static Integer require_in_range(const Integer& number) {
    if (!(-kRange < number && number < kRange)) throw Overflow{};
    return number;
  }

  void add_work(std::size_t operation_count) {
    pending_work_ += operation_count;
    if (pending_work_ < kPollInterval / kLimbsOf<Integer>) return;
    call_.consume_work(static_cast<double>(std::exchange(pending_work_, 0)), "the assignment");
    call_.poll();
  }

  Integer get_relative_price(Index node) const {
    return nodes_[node].price - nodes_[inactive_].price;
  }
  void publish_price(Index col) {
    scanner_.set_price(col, converter_.to_upper_bound(get_relative_price(col)));
  }
  // Lemma (capacity-bound): returns the greater of `known_bound` and the bound from `estimate`.
  Integer raise_bound(const Integer& known_bound, double estimate) const {
    const double below = arith::next_down(estimate);
    if (below == -kInfinity) return known_bound;
    return std::max<Integer>(known_bound, converter_.floor_to_units(below) + 1);
  }

  static std::optional<Integer> load_candidate(CandidatePrices candidate, Index col) {
    if (candidate.words == nullptr) return std::nullopt;
    const Word* words = candidate.words + col * candidate.limb_count;
    const int bits = count_magnitude_bits(words, candidate.limb_count);
    if (bits > kMaxCandidateBits) return std::nullopt;
    if (bits >= Converter::kLimitBits) throw Overflow{};
    return load_words<Integer>(words, candidate.limb_count);
  }

  // A column that can take every row always has slack, so a larger capacity changes nothing.
  void set_start_prices(CandidatePrices candidate) {
    Integer max_price = -kRange;
    for (Index col = 0; col < col_count_; ++col) {
      Node& node = nodes_[col];
      node.excess = -std::min(instance_.capacities[col], std::int64_t{row_count_} + 1);
      const std::optional<Integer> guess = load_candidate(candidate, col);
      if (guess) node.price = *guess;
      const double slack_cost =
          problem_.unmatched_col_cost != nullptr ? problem_.unmatched_col_cost[col] : 0;
      if (slack_cost != kInfinity) {
        const Integer key = require_in_range(converter_.to_units(slack_cost));
        hub_arcs_.push_back({key, col});
        node.price = guess ? std::min(*guess, key) : key;
      }
      max_price = std::max(max_price, require_in_range(node.price));
      add_work(1);
    }
    if (col_count_ != 0) nodes_[inactive_].price = max_price;
    for (Index col = 0; col < col_count_; ++col) publish_price(col);
    if (!problem_.has_dummy_cols) return;
    nodes_[unmatched_].excess = -(std::int64_t{row_count_} + 1);
    nodes_[unmatched_].price = -1;
    hub_arcs_.push_back({-1, unmatched_});
  }

  void set_start_slacks() {
    for (const HubArc& arc : hub_arcs_) {
      Node& node = nodes_[arc.target];
      if (node.excess < 0 && node.price == arc.key)
        node.slack = static_cast<Index>(-std::exchange(node.excess, 0));
    }
    for (Index node = 0; node < hub_; ++node) nodes_[hub_].excess -= nodes_[node].excess;
  }

  // Returns nothing if the row must be matched.
  std::optional<Integer> get_unmatched_cost(Index problem_row) const {
    if (!problem_.has_dummy_cols) return std::nullopt;
    if (problem_.unmatched_row_cost == nullptr)
      return converter_.floor_to_units(1, problem_.penalty_exponent);
    const double cost = problem_.unmatched_row_cost[problem_row];
    if (cost == kInfinity) return std::nullopt;
    return converter_.to_units(cost);
  }

  // A row's best node so far, its cost there, and that cost minus the node's relative price.
  struct Choice {
    Index node;
    Integer cost, level;
  };

  // Of equal levels, the node with more free capacity wins. Returns whether `choice` has changed.
  bool offer_node(Choice& choice, Index node, const Integer& cost) const {
    const Integer level = cost - get_relative_price(node);
    const bool is_better =
        level < choice.level ||
        (level == choice.level && nodes_[node].excess < nodes_[choice.node].excess);
    if (is_better) choice = {node, cost, level};
    return is_better;
  }
  bool offer_edge(Choice& choice, Index problem_row, Index position) const {
    const Edge edge = scanner_.get_edge(problem_row, position);
    return offer_node(choice, edge.col, converter_.to_units(edge));
  }

  // Puts the row in its best node, with every other edge inactive. Returns false if it has none.
  bool add_row(Index row) {
    const Index problem_row = instance_.rows[row];
    const Index position_count = scanner_.count_positions(problem_row);
    add_work(position_count + 16);
    const TwoMinima minima = scanner_.scan_row(problem_row);
    const std::optional<Integer> unmatched_cost = get_unmatched_cost(problem_row);
    Choice choice{kNone, 0, kUnreached};
    if (unmatched_cost) offer_node(choice, unmatched_, *unmatched_cost);
    const bool takes_least =
        minima.least != kInfinity && offer_edge(choice, problem_row, minima.position);
    if (choice.node == kNone) return false;

    const double least_other = takes_least ? minima.second : minima.least;
    Integer bound = least_other != kInfinity ? raise_bound(choice.level, least_other) : kUnreached;
    if (bound == choice.level) {
      // The estimates do not separate the best edge from the others.
      const double threshold = std::min(converter_.to_upper_bound(choice.level), DBL_MAX);
      for (Index position = 0; position < position_count; ++position) {
        if (scanner_.get_estimate(position) <= threshold) offer_edge(choice, problem_row, position);
      }
      bound = choice.level;
    }
    rows_[row] = {require_in_range(choice.cost),
                  least_other != kInfinity ? std::optional(bound) : std::nullopt,
                  policy::kFirstExpansionSize};
    ++nodes_[choice.node].excess;
    set_node(row, choice.node);
    return true;
  }

  // Requires that the row's cost and bound are those in `node`.
  void set_node(Index row, Index node) {
    graph_.set_node(row, node);
    if (const auto key = get_key(row, inactive_)) graph_.offer_move(row, inactive_, *key);
    if (node == unmatched_) return;
    if (const auto key = get_key(row, unmatched_)) graph_.offer_move(row, unmatched_, *key);
  }

  // Returns nothing if the row has no such move.
  std::optional<Integer> get_key(Index row, Index target) const {
    const Row& state = rows_[row];
    if (target < col_count_) {
      const Edge edge = problem_.get_edge(instance_.rows[row], target);
      if (!(edge.cost < kInfinity)) return std::nullopt;
      return converter_.to_units(edge) - state.cost;
    }
    const std::optional<Integer> cost =
        target == inactive_ ? state.bound : get_unmatched_cost(instance_.rows[row]);
    if (!cost) return std::nullopt;
    return *cost - state.cost;
  }

  [[gnu::noinline]] const Move* find_best_move(Index node, Arc& arc) {
    return graph_.find_best_move(node, arc, [&](Index row) {
      add_work(problem_.sparse != nullptr ? scanner_.count_positions(instance_.rows[row]) + 16
                                          : 16);
      return get_key(row, arc.target);
    });
  }
  const Move* find_best_move(Index node, Index target) {
    Arc* arc = graph_.find_arc(node, target);
    return arc != nullptr ? find_best_move(node, *arc) : nullptr;
  }

  // Activates the best edges of the row with the least bound in `node`, which has been popped, and
  // raises that bound on the rest.
  void expand_row(Index node) {
    Arc& bounds = *graph_.find_arc(node, inactive_);
    const Index row = bounds.moves->row, problem_row = instance_.rows[row];
    graph_.pop_move(bounds);
    Row& state = rows_[row];
    // The move may date from an earlier stay of the row in this node.
    if (!state.bound) return;
    const Integer offset = nodes_[node].distance + nodes_[node].price;
    const auto activate_edge = [&](Index position) {
      const Edge edge = scanner_.get_edge(problem_row, position);
      if (edge.col == node || !(edge.cost < kInfinity)) return;
      const Integer key = converter_.to_units(edge) - state.cost;
      graph_.offer_move(row, edge.col, key);
      const Integer distance = offset + key - nodes_[edge.col].price;
      if (is_improvement(edge.col, distance)) set_distance(node, edge.col, distance);
    };
    const Index position_count = scanner_.count_positions(problem_row);
    add_work(4 * static_cast<std::size_t>(position_count));
    if (policy::should_activate_all(position_count, state.expansion_size)) {
      for (Index position = 0; position < position_count; ++position) activate_edge(position);
      state.bound.reset();
      return;
    }
    // Rows with equal costs start at different positions, so they activate different edges.
    const RowSelection selection =
        scanner_.select_edges(problem_row, state.expansion_size, row % position_count);
    for (const Index position : selection.positions) activate_edge(position);
    state.expansion_size *= policy::kExpansionGrowthFactor;
    if (selection.next_estimate == kInfinity) return state.bound.reset();
    state.bound = raise_bound(*state.bound, selection.next_estimate);
    graph_.offer_move(row, inactive_, *state.bound - state.cost);
  }

  bool is_improvement(Index head, const Integer& distance) const {
    return distance < ceiling_ && distance < nodes_[head].distance && !nodes_[head].is_popped;
  }

  // The nearest node with a deficit ends the search, so it is never popped.
  [[gnu::noinline]] void set_distance(Index tail, Index head, const Integer& distance) {
    Node& node = nodes_[head];
    if (node.distance == kUnreached) reached_.push_back(head);
    node.distance = distance;
    node.predecessor = tail;
    if (node.excess < 0) {
      ceiling_ = distance;
      target_ = head;
    } else {
      frontier_.push({distance, head});
    }
  }

  void push_expansion(Index node) {
    const Move* move = find_best_move(node, inactive_);
    if (move == nullptr) return;
    const Integer distance = nodes_[node].distance + move->key + get_relative_price(node);
    if (distance < ceiling_) expansions_.push({distance, node});
  }

  void scan_node(Index tail) {
    const Node& node = nodes_[tail];
    const Integer offset = node.distance + node.price;
    if (tail == hub_) {
      for (const HubArc& arc : hub_arcs_) {
        const Integer distance = offset + arc.key - nodes_[arc.target].price;
        if (is_improvement(arc.target, distance)) set_distance(tail, arc.target, distance);
      }
      add_work(hub_arcs_.size());
      return;
    }
    if (node.slack > 0 && is_improvement(hub_, node.distance))
      set_distance(tail, hub_, node.distance);
    if (node.distance == ceiling_) return;
    const std::span<Arc> arcs = graph_.get_arcs(tail);
    for (Arc& arc : arcs) {
      const Integer arc_offset = offset - nodes_[arc.target].price;
      // The key is only a lower bound until find_best_move has updated it.
      if (!is_improvement(arc.target, arc_offset + arc.key) || find_best_move(tail, arc) == nullptr)
        continue;
      const Integer distance = arc_offset + arc.key;
      if (!is_improvement(arc.target, distance)) continue;
      if (arc.target == inactive_) {
        expansions_.push({distance, tail});
      } else {
        set_distance(tail, arc.target, distance);
      }
    }
    add_work(arcs.size() + 16);
  }

  // Dijkstra's algorithm. Returns the nearest node with a deficit, at the distance ceiling_, or
  // kNone. At equal distances a node comes before an expansion.
  Index find_path(Index source) {
    ceiling_ = kUnreached;
    target_ = kNone;
    frontier_.clear();
    expansions_.clear();
    set_distance(kNone, source, 0);
    for (Index popped_col_count = 0;;) {
      const Integer distance =
          frontier_.empty() ? ceiling_ : std::min(ceiling_, frontier_.top().key);
      if (!expansions_.empty() && expansions_.top().key < distance) {
        require_in_range(expansions_.top().key);
        const Index node = expansions_.pop();
        expand_row(node);
        push_expansion(node);
        continue;
      }
      if (distance == ceiling_) return target_;
      const Index node = frontier_.pop();
      if (std::exchange(nodes_[node].is_popped, true)) continue;
      require_in_range(distance);
      if (node < col_count_ && ++popped_col_count == col_count_) {
        // No inactive edge can shorten a path now, and every price falls as far as this one.
        nodes_[inactive_].distance = distance;
        nodes_[inactive_].is_popped = true;
        reached_.push_back(inactive_);
        expansions_.clear();
      }
      scan_node(node);
    }
  }

  void update_prices() {
    require_in_range(ceiling_);
    for (const Index index : reached_) {
      Node& node = nodes_[index];
      if (node.is_popped) node.price = require_in_range(node.price + node.distance - ceiling_);
    }
    for (const Index index : reached_) {
      if (index < col_count_ && nodes_[index].is_popped) publish_price(index);
    }
  }

  void reset_distances() {
    for (const Index index : reached_) {
      nodes_[index].distance = kUnreached;
      nodes_[index].is_popped = false;
    }
    reached_.clear();
  }

  // The row is in a best node again, which bounds all its edges, so they become inactive.
  void move_row(Index tail, Index head) {
    const Move* move = find_best_move(tail, head);
    if (move == nullptr) fail_modified_input();
    Row& state = rows_[move->row];
    state.cost = require_in_range(state.cost + move->key);
    state.bound = state.cost - get_relative_price(head);
    state.expansion_size = std::max(policy::kFirstExpansionSize,
                                    state.expansion_size / policy::kExpansionGrowthFactor);
    set_node(move->row, head);
    add_work(graph_.get_arcs(tail).size() + graph_.get_arcs(head).size() + 16);
  }

  // Goes from the target back, so each arc is still there when its turn comes.
  void augment_path(Index source, Index target) {
    for (Index head = target; head != source; head = nodes_[head].predecessor) {
      const Index tail = nodes_[head].predecessor;
      if (tail == hub_) {
        ++nodes_[head].slack;
      } else if (head == hub_) {
        --nodes_[tail].slack;
      } else {
        move_row(tail, head);
      }
    }
    --nodes_[source].excess;
    ++nodes_[target].excess;
    add_work(1);
  }

  // Whether every arc of the last path is still tight, as it is among equal rows.
  bool can_repeat_path(Index source, Index target) {
    if (nodes_[source].excess == 0 || nodes_[target].excess == 0) return false;
    for (Index head = target; head != source; head = nodes_[head].predecessor) {
      const Index tail = nodes_[head].predecessor;
      if (tail == hub_) continue;
      if (head == hub_) {
        if (nodes_[tail].slack == 0) return false;
        continue;
      }
      const Move* move = find_best_move(tail, head);
      if (move == nullptr || !(move->key + nodes_[tail].price == nodes_[head].price)) return false;
    }
    return true;
  }

  SearchResult make_empty_row_witness(Index row) const {
    bool* is_witness_row = scratch_.allocate(row_count_, false);
    is_witness_row[row] = true;
    return {.is_witness_row = is_witness_row,
            .is_witness_col = scratch_.allocate(col_count_, false)};
  }

  // Lemma (capacity-witness). Requires that find_path has just returned kNone.
  SearchResult make_closed_set_witness() const {
    const auto is_member = [&](Index node) {
      return node < col_count_ && nodes_[node].is_popped != nodes_[hub_].is_popped;
    };
    bool* is_witness_row = scratch_.allocate<bool>(row_count_);
    bool* is_witness_col = scratch_.allocate<bool>(col_count_);
    for (Index row = 0; row < row_count_; ++row)
      is_witness_row[row] = is_member(graph_.get_node(row));
    for (Index col = 0; col < col_count_; ++col) is_witness_col[col] = is_member(col);
    return {.is_witness_row = is_witness_row, .is_witness_col = is_witness_col};
  }

  Integer get_dual(Index node) const { return nodes_[node].price - nodes_[hub_].price; }

  // Lemma (capacity-ties): the columns' duals round up, and so the rows' round down.
  SearchResult make_solution() {
    constexpr std::size_t kLimbs = kLimbsOf<Integer>;
    const Word negate_mask = problem_.sign < 0 ? ~Word{0} : 0;
    auto* col_of_row = scratch_.allocate<Index>(row_count_);
    auto* duals =
        scratch_.allocate<Word>((static_cast<std::size_t>(row_count_) + col_count_) * kLimbs);
    Word* next_dual = duals;
    for (Index row = 0; row < row_count_; ++row, next_dual += kLimbs) {
      const Index node = graph_.get_node(row);
      col_of_row[row] = node != unmatched_ ? node : kNone;
      store_half<Integer>(get_dual(node) - rows_[row].cost, ~negate_mask, next_dual);
      add_work(1);
    }
    for (Index col = 0; col < col_count_; ++col, next_dual += kLimbs)
      store_half(get_dual(col), negate_mask, next_dual);
    return {.col_of_row = col_of_row, .duals = duals, .limb_count = kLimbs};
  }

  SearchResult make_prices() const {
    constexpr std::size_t kLimbs = kLimbsOf<Integer>;
    auto* words = scratch_.allocate<Word>(col_count_ * kLimbs);
    for (Index col = 0; col < col_count_; ++col)
      std::ranges::copy(std::bit_cast<std::array<Word, kLimbs>>(get_dual(col)),
                        words + col * kLimbs);
    return {.prices = {words, kLimbs}};
  }

  Call& call_;
  Arena& scratch_;
  const Instance& instance_;
  const Problem& problem_;
  Converter converter_;
  Index row_count_, col_count_;
  Index unmatched_, hub_, inactive_;
  Node* nodes_;
  Row* rows_;
  ColumnGraph<Integer> graph_;
  /// Its prices are relative to that of `inactive_`.
  RowScanner scanner_;
  ArenaVector<HubArc> hub_arcs_;
  Heap<Integer> frontier_;
  /// The popped nodes, by the distance of their arcs to `inactive_`.
  Heap<Integer> expansions_;
  /// The nodes whose distance the current search has set.
  ArenaVector<Index> reached_;
  Integer ceiling_;
  Index target_ = kNone;
  std::size_t pending_work_ = 0;
};

template <class Integer>
std::optional<SearchResult> try_search(Call& call, Arena& scratch, const Instance& instance,
                                       CandidatePrices candidate, SearchGoal goal) {
  try {
    return Search<Integer>(call, scratch, instance).run(candidate, goal);
  } catch (const Overflow&) {
    return std::nullopt;
  }
}

}  // namespace

SearchResult run_search(Call& call, Arena& scratch, const Instance& instance,
                        CandidatePrices candidate, SearchGoal goal) {
  std::optional<SearchResult> result;
  if (is_normal_unit(instance.problem.unit_exponent - 1)) {
    call.record_tier("assignment.capacity_128");
    result = try_search<Int128>(call, scratch, instance, candidate, goal);
  }
  if (!result) {
    call.record_tier("assignment.capacity_384");
    result = try_search<WideInteger<6>>(call, scratch, instance, candidate, goal);
  }
  if (!result) {
    call.record_tier("assignment.capacity_2240");
    result = try_search<WidestInteger>(call, scratch, instance, candidate, goal);
  }
  if (!result) fail_modified_input();  // Lemma (capacity-range)
  return *result;
}

}  // namespace verikern::fast::assignment::capacity
