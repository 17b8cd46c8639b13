// The residual graph of an assignment with its rows contracted: T. Tokuyama and J. Nakano,
// "Efficient algorithms for the Hitchcock transportation problem", SIAM Journal on Computing 24(3),
// 1995. The arc from one node to another is the cheapest move of a row between them.
//
// An arc keeps only its few cheapest moves, and a bound on those that it has dropped. Once their
// rows have all left, it reads the node's rows again and keeps more.
#pragma once

#include <optional>
#include <span>

#include "assignment/capacity/policy.hpp"
#include "assignment/problem.hpp"

namespace verikern::fast::assignment::capacity {

template <class Integer>
class ColumnGraph {
 public:
  /// Moving `row` along the arc adds `key` to the total. It is stale if the row has left the node.
  struct Move {
    Integer key;
    Index row;

    bool operator==(const Move&) const = default;
  };
  struct Arc {
    /// At most the key of every move that was offered and is not stale.
    Integer key;
    /// At least the key of each kept move, and at most that of each dropped one.
    Integer bound;
    /// A min-heap.
    Move* moves;
    Index target, count, capacity;
    /// How many moves remain when some are dropped.
    Index kept_count;
  };

  /// `infinite_key` must exceed every key.
  ColumnGraph(Arena& scratch, std::uint32_t row_count, std::uint32_t node_count,
              const Integer& infinite_key)
      : scratch_(scratch),
        infinite_key_(infinite_key),
        node_of_row_(scratch.allocate(row_count, kNone)),
        position_of_row_(scratch.allocate<Index>(row_count)),
        nodes_(scratch.allocate(node_count, Node{})),
        arc_indices_(scratch.allocate<Index>(node_count, 0)) {}

  Index get_node(Index row) const { return node_of_row_[row]; }
  std::span<const Index> get_rows(Index node) const { return nodes_[node].rows.get_items(); }
  /// In no order. offer_move invalidates them.
  std::span<Arc> get_arcs(Index node) const { return nodes_[node].arcs.get_items(); }

  /// Returns null if there is none.
  Arc* find_arc(Index node, Index target) {
    const std::span<Arc> arcs = get_arcs(node);
    if (std::exchange(indexed_node_, node) != node) {
      for (Index k = 0; k < std::ssize(arcs); ++k) arc_indices_[arcs[k].target] = k;
    }
    const Index k = arc_indices_[target];
    return k < std::ssize(arcs) && arcs[k].target == target ? &arcs[k] : nullptr;
  }

  /// Puts a row in `node`, which makes its moves from another node stale.
  void set_node(Index row, Index node) {
    if (const Index previous = std::exchange(node_of_row_[row], node); previous != kNone) {
      List<Index>& rows = nodes_[previous].rows;
      const Index last = rows.items[position_of_row_[row]] = rows.items[--rows.count];
      position_of_row_[last] = position_of_row_[row];
    }
    List<Index>& rows = nodes_[node].rows;
    if (rows.count == rows.capacity) grow_array(rows.items, rows.count, rows.capacity, 16);
    position_of_row_[row] = rows.count;
    rows.items[rows.count++] = row;
  }

  /// Adds a move from the row's node. It may repeat an earlier one.
  [[gnu::always_inline]] void offer_move(Index row, Index target, const Integer& key) {
    const Index node = node_of_row_[row];
    Arc* arc = find_arc(node, target);
    if (arc == nullptr) arc = append_arc(node, target);
    if (key < arc->bound) push_move(node, *arc, {key, row});
  }

  /// Returns the arc's cheapest move and makes arc.key its key, or returns null if there is none.
  /// get_key(row) must return the key of a row of `node`, or nothing if it has no such move.
  template <class GetKey>
  const Move* find_best_move(Index node, Arc& arc, const GetKey& get_key) {
    pop_stale_moves(node, arc);
    if (arc.count == 0 && arc.bound < infinite_key_) {
      const std::span<const Index> rows = get_rows(node);
      arc.kept_count = policy::get_next_kept_count(arc.kept_count, rows.size());
      arc.key = arc.bound = infinite_key_;
      for (const Index row : rows) {
        const std::optional<Integer> key = get_key(row);
        if (key && *key < arc.bound) push_move(node, arc, {*key, row});
      }
    }
    return arc.count != 0 ? arc.moves : nullptr;
  }

  /// Removes the move that find_best_move has just returned.
  void pop_move(Arc& arc) {
    std::pop_heap(arc.moves, arc.moves + arc.count, IsWorse());
    arc.key = --arc.count != 0 ? arc.moves->key : arc.bound;
  }

 private:
  template <class T>
  struct List {
    T* items = nullptr;
    Index count = 0, capacity = 0;

    std::span<T> get_items() const { return {items, static_cast<std::size_t>(count)}; }
  };
  struct Node {
    List<Index> rows;
    /// The elements from `count` to `initialized_arc_count` keep their heaps for reuse.
    List<Arc> arcs;
    Index initialized_arc_count = 0;
  };
  // A total order, so no result depends on the standard library's algorithms.
  struct IsWorse {
    bool operator()(const Move& a, const Move& b) const {
      return b.key < a.key || (b.key == a.key && b.row < a.row);
    }
  };

  template <class T>
  void grow_array(T*& items, Index count, Index& capacity, Index min_capacity) {
    capacity = static_cast<Index>(
        std::clamp<std::int64_t>(std::int64_t{2} * capacity, min_capacity, INT32_MAX));
    T* grown = scratch_.allocate<T>(capacity);
    std::copy_n(items, count, grown);
    items = grown;
  }

  void pop_stale_moves(Index node, Arc& arc) {
    while (arc.count != 0 && node_of_row_[arc.moves->row] != node) pop_move(arc);
  }

  [[gnu::noinline]] void push_move(Index node, Arc& arc, const Move& move) {
    if (arc.count == arc.capacity) grow_array(arc.moves, arc.count, arc.capacity, 2);
    arc.moves[arc.count++] = move;
    std::push_heap(arc.moves, arc.moves + arc.count, IsWorse());
    if (arc.count / 2 >= arc.kept_count) drop_moves(node, arc);
    arc.key = arc.moves->key;
  }

  // An ascending array is a heap. Requires a move that is not stale.
  void drop_moves(Index node, Arc& arc) {
    Move* end = std::remove_if(arc.moves, arc.moves + arc.count,
                               [&](const Move& move) { return node_of_row_[move.row] != node; });
    std::sort(arc.moves, end, [](const Move& a, const Move& b) { return IsWorse()(b, a); });
    arc.count = static_cast<Index>(std::unique(arc.moves, end) - arc.moves);
    if (arc.count <= arc.kept_count) return;
    arc.count = arc.kept_count;
    arc.bound = arc.moves[arc.count].key;
  }

  // Requires that `node` is indexed. A full list first loses the arcs that have no move left.
  [[gnu::noinline]] Arc* append_arc(Index node, Index target) {
    List<Arc>& arcs = nodes_[node].arcs;
    Index& initialized_count = nodes_[node].initialized_arc_count;
    if (arcs.count == arcs.capacity) {
      for (Index k = arcs.count; k-- > 0;) {
        pop_stale_moves(node, arcs.items[k]);
        if (arcs.items[k].key < infinite_key_) continue;
        std::swap(arcs.items[k], arcs.items[--arcs.count]);
        arc_indices_[arcs.items[k].target] = k;
      }
      if (arcs.count >= arcs.capacity / 2)
        grow_array(arcs.items, initialized_count, arcs.capacity, 2);
    }
    arc_indices_[target] = arcs.count;
    Arc& arc = arcs.items[arcs.count++];
    if (arcs.count > initialized_count) {
      initialized_count = arcs.count;
      arc.moves = nullptr;
      arc.capacity = 0;
    }
    arc.key = arc.bound = infinite_key_;
    arc.target = target;
    arc.count = 0;
    arc.kept_count = policy::kFirstKeptCount;
    return &arc;
  }

  Arena& scratch_;
  Integer infinite_key_;
  Index *node_of_row_, *position_of_row_;
  Node* nodes_;
  /// By target, for the arcs of indexed_node_. Its other elements are stale.
  Index* arc_indices_;
  Index indexed_node_ = kNone;
};

}  // namespace verikern::fast::assignment::capacity
