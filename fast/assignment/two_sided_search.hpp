// Shortest augmenting paths from a row or from a column of a sparse graph in which either may stay
// unmatched: Lemma (two-sided-search). It needs no dummy rows or columns, so a search reads only
// the part of the graph that it reaches. The caller chooses an Integer that cannot overflow.
//
// D. P. Bertsekas and D. A. Castanon, "A forward/reverse auction algorithm for asymmetric
// assignment problems", Computational Optimization and Applications 1, 1992, treats the two sides
// alike in the same way.
#pragma once

#include <numeric>
#include <span>

#include "assignment/heap.hpp"
#include "assignment/units.hpp"
#include "core/polling.hpp"

namespace verikern::fast::assignment {

template <class Integer>
struct Arc {
  Integer cost;
  Index target;
};

/// The rows or the columns. Each is called a member, and those of the other side its targets.
template <class Integer>
struct GraphSide {
  /// The unmatched cost of a member that must be matched.
  static const Integer& get_required() {
    static constexpr auto kRequired = shift_left<Integer>(4, UnitConverter<Integer>::kLimitBits);
    return kRequired;
  }

  std::span<const Arc<Integer>> get_arcs(Index member) const {
    return {arcs + arc_starts[member], arcs + arc_starts[member + 1]};
  }

  /// Groups arcs by member, in their order. for_each_arc(visit) calls visit(member, arc) for each.
  template <class Generator>
  void build_arcs(Arena& scratch, const Generator& for_each_arc) {
    auto* starts = scratch.allocate<std::size_t>(static_cast<std::size_t>(size) + 2, 0);
    for_each_arc([&](Index member, const auto&) { ++starts[member + 2]; });
    std::inclusive_scan(starts, starts + size + 2, starts);
    auto* grouped = scratch.allocate<Arc<Integer>>(starts[size + 1]);
    for_each_arc(
        [&](Index member, const Arc<Integer>& arc) { grouped[starts[member + 1]++] = arc; });
    arcs = grouped;
    arc_starts = starts;
  }

  Index size;
  Integer* duals;
  Index* partners;
  const Integer* unmatched_costs;
  const Arc<Integer>* arcs = nullptr;
  const std::size_t* arc_starts = nullptr;
};

/// The search from one side. `Rules` has these members:
///
///   kPrefersPairs                 Whether, of equally short paths, one that adds a pair is taken.
///   is_past_last_arc(cost)        Whether this arc of a member, and all after it, are ignored.
///   allows_pair(member, target)
///   allows_unmatched(member)
template <class Integer>
class OneSidedSearch {
 public:
  /// A member that the search reached, through the target that was then its partner.
  struct Step {
    Integer distance;
    Index member, partner;
  };

  OneSidedSearch(Call& call, Arena& scratch, const GraphSide<Integer>& members,
                 const GraphSide<Integer>& targets)
      : call_(call),
        members_(members),
        targets_(targets),
        labels_(scratch.allocate<Label>(targets.size)),
        path_ids_(scratch.allocate<std::uint64_t>(targets.size, 0)),
        steps_(scratch.allocate<Step>(std::min(members.size, targets.size + 1))),
        heap_(scratch) {}

  /// Dijkstra's algorithm from the unmatched member `start`, to an unmatched target or to a member
  /// that becomes unmatched. Returns whether there is such a path of at most `max_length`.
  template <class Rules>
  bool find_path(Index start, Integer max_length, const Rules& rules) {
    VERIKERN_ASSERT(members_.partners[start] == kNone);
    const Integer* const target_duals = targets_.duals;
    const Index* const target_partners = targets_.partners;
    const std::uint64_t path_id = ++path_id_;
    heap_.clear();
    step_count_ = 0;
    last_member_ = kNone;
    for (Step step{0, start, kNone};;) {
      VERIKERN_ASSERT(step_count_ < std::min(members_.size, targets_.size + 1));
      steps_[step_count_++] = step;
      const Index member = step.member;
      const Integer offset = step.distance - members_.duals[member];
      if (const Integer& cost = members_.unmatched_costs[member];
          cost != GraphSide<Integer>::get_required() && rules.allows_unmatched(member)) {
        const Integer distance = offset + cost;
        if (last_member_ == kNone ? !(max_length < distance) : distance < length_) {
          set_end(member, kNone, distance);
          max_length = Rules::kPrefersPairs ? distance : distance - 1;
        }
      }
      const std::span<const Arc<Integer>> arcs = members_.get_arcs(member);
      for (const auto& [cost, target] : arcs) {
        if (rules.is_past_last_arc(cost)) break;
        const Integer distance = offset + cost - target_duals[target];
        if (max_length < distance || target == step.partner || !rules.allows_pair(member, target))
          continue;
        if (target_partners[target] == kNone) {
          set_end(member, target, distance);
          max_length = distance - 1;
        } else if (Label& label = labels_[target];
                   path_ids_[target] != path_id || distance < label.distance) {
          label = {distance, member};
          path_ids_[target] = path_id;
          heap_.push({distance, target});
        }
      }
      add_work(arcs.size() + 1);
      do {
        if (heap_.empty() || max_length < heap_.top().key) return last_member_ != kNone;
        step.distance = heap_.top().key;
        step.partner = heap_.pop();
      } while (labels_[step.partner].distance < step.distance);
      step.member = target_partners[step.partner];
    }
  }

  /// These refer to the last call of find_path. If it found no path for any length, the members of
  /// its steps violate Hall's condition.
  std::span<const Step> get_steps() const { return {steps_, steps_ + step_count_}; }
  const Integer& get_length() const { return length_; }
  Index get_last_target() const { return last_target_; }

  /// Updates the duals and the matching along the path.
  void augment() {
    members_.duals[steps_[0].member] = members_.duals[steps_[0].member] + length_;
    for (const Step& step : get_steps().subspan(1)) shift_duals(step, length_ - step.distance);
    for (Index member = last_member_, target = last_target_;;) {
      if (target != kNone) targets_.partners[target] = member;
      target = std::exchange(members_.partners[member], target);
      if (target == kNone) return;
      member = labels_[target].predecessor;
    }
  }

  /// Undoes augment.
  void revert() {
    members_.duals[steps_[0].member] = members_.duals[steps_[0].member] - length_;
    members_.partners[steps_[0].member] = kNone;
    if (last_target_ != kNone) targets_.partners[last_target_] = kNone;
    for (const Step& step : get_steps().subspan(1)) {
      shift_duals(step, step.distance - length_);
      members_.partners[step.member] = step.partner;
      targets_.partners[step.partner] = step.member;
    }
  }

  /// The number of arcs scanned.
  double get_work() const { return metered_work_ + static_cast<double>(pending_work_); }
  /// Counts the work so far, and `other_work`, against max_work, and polls.
  [[gnu::noinline]] void meter_work(const char* job, std::size_t other_work = 0) {
    const auto work = static_cast<double>(std::exchange(pending_work_, 0) + other_work);
    metered_work_ += work;
    call_.consume_work(work, job);
  }

 private:
  /// The shortest known path to a matched target.
  struct Label {
    Integer distance;
    Index predecessor;
  };

  void set_end(Index member, Index target, const Integer& length) {
    last_member_ = member;
    last_target_ = target;
    length_ = length;
  }

  void shift_duals(const Step& step, const Integer& amount) {
    members_.duals[step.member] = members_.duals[step.member] + amount;
    targets_.duals[step.partner] = targets_.duals[step.partner] - amount;
  }

  void add_work(std::size_t arc_count) {
    pending_work_ += arc_count;
    if (pending_work_ >= kPollInterval / kLimbsOf<Integer>) [[unlikely]] {
      meter_work("the assignment");
    }
  }

  Call& call_;
  const GraphSide<Integer>&members_, &targets_;
  Label* labels_;
  /// A label is valid if this is the current path's.
  std::uint64_t* path_ids_;
  Step* steps_;
  Index step_count_ = 0, last_member_ = kNone, last_target_ = kNone;
  Integer length_ = 0;
  Heap<Integer> heap_;
  std::uint64_t path_id_ = 0;
  std::size_t pending_work_ = 0;
  double metered_work_ = 0;
};

}  // namespace verikern::fast::assignment
