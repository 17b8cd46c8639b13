// String utilities for UTF-8 text.
#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

namespace verikern::cli {

inline bool is_ascii_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_ascii_upper(char c) { return c >= 'A' && c <= 'Z'; }
inline bool is_ascii_lower(char c) { return c >= 'a' && c <= 'z'; }
inline bool is_ascii_letter(char c) { return is_ascii_upper(c) || is_ascii_lower(c); }
inline char to_ascii_lower(char c) { return is_ascii_upper(c) ? static_cast<char>(c + 32) : c; }

inline bool is_continuation_byte(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0) == 0x80;
}

inline bool is_combining_accent(char32_t code) { return code >= 0x300 && code < 0x370; }

/// Whether `text` is one or more ASCII digits.
bool is_digit_string(std::string_view text);

/// Whether `text` equals one of `lowercase_words`, ignoring ASCII case.
bool is_one_of(std::string_view text, std::initializer_list<std::string_view> lowercase_words);

/// Removes `prefix` from `text` if it is present, and returns whether it was.
bool consume_prefix(std::string_view& text, std::string_view prefix);

/// Removes the first line of `text` and returns it, without the line feed.
inline std::string_view consume_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

std::string join_strings(std::span<const std::string> parts, std::string_view separator = ", ");

/// Returns "s" unless `count` is 1.
inline const char* get_plural_suffix(std::size_t count) { return count == 1 ? "" : "s"; }

/// Replaces control characters by spaces, so that input cannot emit terminal escape sequences.
std::string sanitize_text(std::string_view text);

/// Sanitizes `text`, and truncates it to 40 bytes for use in a message.
std::string abbreviate_text(std::string_view text);

/// Returns the width in terminal columns: 0 for a combining accent, 2 for an ideograph.
std::size_t get_display_width(const std::string& text);

}  // namespace verikern::cli
