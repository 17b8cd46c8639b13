// Integer codes for the fixed-width items of an array, such as strings.
#include <algorithm>
#include <cstdlib>
#include <format>
#include <functional>
#include <memory>
#include <new>
#include <string_view>

#include "module.hpp"
#include "numpy_api.hpp"
#include "output.hpp"

namespace verikern::python::labels_module {
namespace {

constexpr std::size_t kBytesPerPoll = 1 << 22, kSlotsPerPoll = 1 << 18;

/// An open-addressing hash table of item indices, at most half full. It stores each hash, so it
/// stays consistent if another thread overwrites the items.
class IndexTable {
 public:
  explicit IndexTable(double max_bytes) : max_bytes_(max_bytes) { resize(kMinCapacity); }

  /// Returns the stored index for which `is_match` holds, after storing `index` if there is none.
  template <class Predicate>
  std::size_t find_or_insert(std::size_t hash, std::size_t index, const Predicate& is_match) {
    std::size_t position = hash & mask_;
    for (; slots_[position].index_plus_one != 0; position = (position + 1) & mask_) {
      const Slot& slot = slots_[position];
      if (slot.hash == hash && is_match(slot.index_plus_one - 1)) return slot.index_plus_one - 1;
    }
    slots_[position] = {hash, index + 1};
    if (2 * ++size_ > mask_) resize(2 * (mask_ + 1));
    return index;
  }

 private:
  struct Slot {
    std::size_t hash, index_plus_one;  // zeros if empty
  };
  struct Free {
    void operator()(Slot* slots) const { std::free(slots); }
  };
  static constexpr std::size_t kMinCapacity = 16;

  void resize(std::size_t capacity) {
    const std::size_t old_capacity = slots_ ? mask_ + 1 : 0;
    const auto bytes = static_cast<double>((old_capacity + capacity) * sizeof(Slot));
    if (bytes > max_bytes_) {
      raise_error(Status::over_budget,
                  std::format("the table of distinct labels needs {:.3g} bytes of memory, over the "
                              "budget of {:.3g} (max_bytes)",
                              bytes, max_bytes_));
    }
    // calloc maps zero pages lazily, so there is no long pass that Ctrl-C would wait for.
    std::unique_ptr<Slot[], Free> slots(static_cast<Slot*>(std::calloc(capacity, sizeof(Slot))));
    if (!slots) throw std::bad_alloc();
    mask_ = capacity - 1;
    for (std::size_t k = 0; k < old_capacity; ++k) {
      if ((k + 1) % kSlotsPerPoll == 0) poll_interpreter();
      if (slots_[k].index_plus_one == 0) continue;
      std::size_t position = slots_[k].hash & mask_;
      while (slots[position].index_plus_one != 0) position = (position + 1) & mask_;
      slots[position] = slots_[k];
    }
    slots_ = std::move(slots);
  }

  double max_bytes_;
  std::unique_ptr<Slot[], Free> slots_;
  std::size_t mask_ = 0, size_ = 0;
};

/// Numbers the distinct items of a 1-D ndarray, compared as bytes, in order of first occurrence.
/// `max_bytes` limits the hash table.
nb::object encode_items(nb::handle items, double max_bytes) {
  if (!PyArray_Check(items.ptr()) || PyArray_NDIM(as_ndarray(items)) != 1) {
    throw nb::type_error("items must be a 1-D ndarray");
  }
  PyArrayObject* array = as_ndarray(items);
  const char* data = PyArray_BYTES(array);
  const std::size_t count = PyArray_DIM(array, 0), width = PyArray_ITEMSIZE(array);
  const std::ptrdiff_t stride = PyArray_STRIDE(array, 0);
  const auto get_item = [&](std::size_t index) {
    return std::string_view(data + static_cast<std::ptrdiff_t>(index) * stride, width);
  };

  IndexArray codes({count});
  IndexTable table(max_bytes);
  std::int64_t next_code = 0;
  for (std::size_t index = 0, bytes_since_poll = 0; index < count; ++index) {
    const std::string_view item = get_item(index);
    const std::size_t first_index =
        table.find_or_insert(std::hash<std::string_view>()(item), index,
                             [&](std::size_t other) { return get_item(other) == item; });
    codes.data[index] = first_index == index ? next_code++ : codes.data[first_index];
    bytes_since_poll += width + sizeof(std::int64_t);
    if (bytes_since_poll >= kBytesPerPoll) {
      poll_interpreter();
      bytes_since_poll = 0;
    }
  }
  return std::move(codes.array);
}

const Submodule submodule("labels",
                          [](nb::module_& module) { module.def("encode_items", encode_items); });

}  // namespace
}  // namespace verikern::python::labels_module
