#include "cluster/comparison/labels.hpp"

#include "core/polling.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cluster/comparison/labels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::cluster::comparison::HWY_NAMESPACE {
namespace {

using namespace simd::HWY_NAMESPACE;

LabelRange extend_range(LabelRange range, Labels labels) {
  const hn::RebindToSigned<Tag> tag;
  std::size_t i = 0;
  if (labels.stride == 1 && labels.size >= 2 * kLanes) {
    auto min = hn::Set(tag, range.min), max = hn::Set(tag, range.max);
    for (; i + 2 * kLanes <= labels.size; i += 2 * kLanes) {
      const auto first = hn::LoadU(tag, labels.data + i);
      const auto second = hn::LoadU(tag, labels.data + i + kLanes);
      min = hn::Min(min, hn::Min(first, second));
      max = hn::Max(max, hn::Max(first, second));
    }
    range = {hn::GetLane(hn::MinOfLanes(tag, min)), hn::GetLane(hn::MaxOfLanes(tag, max))};
  }
  for (; i < labels.size; ++i) {
    range = {std::min(range.min, labels[i]), std::max(range.max, labels[i])};
  }
  return range;
}

}  // namespace
}  // namespace verikern::fast::cluster::comparison::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace verikern::fast::cluster::comparison {

HWY_EXPORT(extend_range);

void validate_labelings(Call& call, Labels a, Labels b) {
  if (a.size != b.size) {
    fail(Status::invalid_argument, "a has %zu labels but b has %zu", a.size, b.size);
  }
  call.check_budget(0, static_cast<double>(a.size), "comparing the labelings");
}

LabelRange find_label_range(Call& call, Labels labels, std::int64_t included_label) {
  LabelRange range{included_label, included_label};
  for_each_polled_range(call, labels.size, [&](std::size_t begin, std::size_t end) {
    const Labels slice(&labels[begin], end - begin, labels.stride);
    range = VERIKERN_DISPATCH(call, extend_range)(range, slice);
  });
  return range;
}

}  // namespace verikern::fast::cluster::comparison
#endif
