#include "cli/core/text.hpp"

#include <algorithm>
#include <format>

namespace verikern::cli {

bool is_digit_string(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_ascii_digit);
}

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> lowercase_words) {
  return std::ranges::any_of(lowercase_words, [text](std::string_view word) {
    return std::ranges::equal(text, word, {}, to_ascii_lower);
  });
}

bool consume_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string join_strings(std::span<const std::string> parts, std::string_view separator) {
  std::string text;
  for (std::size_t k = 0; k < parts.size(); ++k) {
    if (k > 0) text += separator;
    text += parts[k];
  }
  return text;
}

std::string sanitize_text(std::string_view text) {
  std::string sanitized(text);
  std::ranges::replace_if(sanitized, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  return sanitized;
}

std::string abbreviate_text(std::string_view text) {
  std::size_t size = 40;
  if (text.size() <= size) return sanitize_text(text);
  while (size > 0 && is_continuation_byte(text[size])) --size;
  return sanitize_text(text.substr(0, size)) + "...";
}

// std::format pads to a number of columns. No character is wider than its number of bytes.
std::size_t get_display_width(const std::string& text) {
  const std::size_t field_width = text.size() + 1;
  const std::size_t padding = std::formatted_size("{:{}}", text, field_width) - text.size();
  return field_width - padding;
}

}  // namespace verikern::cli
