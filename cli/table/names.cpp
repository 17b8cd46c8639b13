#include "cli/table/names.hpp"

#include <algorithm>

#include "cli/core/encoding.hpp"
#include "cli/core/error.hpp"
#include "cli/core/number.hpp"
#include "cli/core/text.hpp"

namespace verikern::cli {

std::string normalize_name(std::string_view name) {
  std::string key;
  while (!name.empty()) {
    std::size_t size = 1;
    while (size < name.size() && is_continuation_byte(name[size])) ++size;
    if (size == 1) {
      key += name.front();
    } else if (size != 2 || !is_combining_accent((name[0] & 0x1f) << 6 | (name[1] & 0x3f))) {
      key += transliterate_character(std::string(name.substr(0, size)));
    }
    name.remove_prefix(size);
  }
  std::ranges::transform(key, key.begin(), to_ascii_lower);
  if (key.ends_with('.')) key.pop_back();
  return key;
}

NameIndex::NameIndex(std::span<const std::string> names) {
  const auto insert_name = [](auto& map, const auto& name, std::size_t index) {
    const auto [entry, is_new] = map.try_emplace(name, index);
    if (!is_new) entry->second = kAmbiguous;
  };
  for (std::size_t k = 0; k < names.size(); ++k) {
    insert_name(exact_names_, names[k], k);
    insert_name(normalized_names_, normalize_name(names[k]), k);
  }
}

std::optional<std::size_t> NameIndex::find_name(std::string_view name) const {
  if (const auto exact = exact_names_.find(name); exact != exact_names_.end()) return exact->second;
  const auto normalized = normalized_names_.find(normalize_name(name));
  return normalized == normalized_names_.end() ? std::nullopt : std::optional(normalized->second);
}

std::optional<std::size_t> NameIndex::find_unique_name(std::string_view name) const {
  const std::optional<std::size_t> index = find_name(name);
  return index == kAmbiguous ? std::nullopt : index;
}

std::optional<std::vector<std::size_t>> find_permutation(
    std::span<const std::string> names, std::span<const std::string> expected_names) {
  if (names.empty() || names.size() != expected_names.size()) return std::nullopt;
  const NameIndex name_index(names);
  std::vector<std::size_t> permutation;
  std::vector<bool> is_used(names.size());
  for (const std::string& name : expected_names) {
    const std::optional<std::size_t> index = name_index.find_unique_name(name);
    if (!index || is_used[*index]) return std::nullopt;
    is_used[*index] = true;
    permutation.push_back(*index);
  }
  return permutation;
}

std::optional<std::vector<std::size_t>> match_names(std::span<const std::string> names,
                                                    std::span<const std::string> expected_names,
                                                    const std::string& file_name,
                                                    std::string_view owner) {
  auto permutation = find_permutation(names, expected_names);
  if (permutation || names.size() != expected_names.size() ||
      std::ranges::equal(names, expected_names)) {
    return permutation;
  }
  const NameIndex expected_index(expected_names);
  const auto is_expected = [&](const std::string& name) {
    return expected_index.find_name(name).has_value();
  };
  if (std::ranges::none_of(names, is_expected)) return std::nullopt;
  if (const auto unknown = std::ranges::find_if_not(names, is_expected); unknown != names.end()) {
    throw Error("{}: '{}' is not a name in {}, but other names are; correct it or remove the names",
                file_name, abbreviate_text(*unknown), owner);
  }
  throw Error("{}: a name is repeated, so the names cannot be matched with those in {}", file_name,
              owner);
}

std::vector<std::size_t> resolve_columns(std::span<const std::string> selectors,
                                         std::span<const std::string> names,
                                         std::size_t column_count, const std::string& file_name) {
  std::vector<std::size_t> columns;
  if (selectors.empty()) return columns;
  const NameIndex name_index(names);
  for (const std::string_view selector : selectors) {
    if (const std::optional<std::size_t> index = name_index.find_name(selector)) {
      if (*index == NameIndex::kAmbiguous) {
        throw Error("{} has more than one column '{}'", file_name, abbreviate_text(selector));
      }
      columns.push_back(*index);
      continue;
    }
    const std::size_t dash = selector.find('-');
    const std::size_t first = parse_integer<std::size_t>(selector.substr(0, dash)).value_or(0);
    const std::size_t last =
        dash == std::string_view::npos
            ? first
            : parse_integer<std::size_t>(selector.substr(dash + 1)).value_or(0);
    if (first < 1 || first > last || last > column_count) {
      throw Error("{} has no column '{}': give a name in its header, or a number from 1 to {}",
                  file_name, abbreviate_text(selector), column_count);
    }
    for (std::size_t number = first; number <= last; ++number) columns.push_back(number - 1);
  }
  return columns;
}

std::size_t resolve_column(const std::string& selector, std::span<const std::string> names,
                           std::size_t column_count, const std::string& file_name) {
  const auto columns = resolve_columns({&selector, 1}, names, column_count, file_name);
  if (columns.size() != 1) throw Error("'{}' is more than one column of {}", selector, file_name);
  return columns.front();
}

}  // namespace verikern::cli
