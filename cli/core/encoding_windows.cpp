#ifdef _WIN32

#include <windows.h>

#include <algorithm>
#include <array>
#include <climits>
#include <optional>
#include <utility>

#include "cli/core/encoding.hpp"
#include "cli/core/error.hpp"
#include "cli/core/number.hpp"
#include "cli/core/text.hpp"

namespace verikern::cli {
namespace {

constexpr UINT kAsciiCodePage = 20127;

// `name` is in lowercase, without punctuation.
std::optional<UINT> find_code_page(std::string_view name) {
  constexpr std::pair<std::string_view, UINT> kNamedCodePages[] = {{"utf8", CP_UTF8},
                                                                   {"ascii", kAsciiCodePage},
                                                                   {"usascii", kAsciiCodePage},
                                                                   {"latin1", 28591},
                                                                   {"shiftjis", 932},
                                                                   {"sjis", 932},
                                                                   {"gbk", 936},
                                                                   {"gb2312", 936},
                                                                   {"gb18030", 54936},
                                                                   {"big5", 950},
                                                                   {"euckr", 949},
                                                                   {"eucjp", 20932},
                                                                   {"koi8r", 20866},
                                                                   {"macintosh", 10000}};
  for (const auto& [known_name, code_page] : kNamedCodePages) {
    if (name == known_name) return code_page;
  }
  const bool is_iso = consume_prefix(name, "iso8859");
  if (!is_iso && !consume_prefix(name, "windows") && !consume_prefix(name, "cp")) return {};
  const std::optional<UINT> number = parse_integer<UINT>(name);
  if (!number || (is_iso && *number > 15)) return {};
  return is_iso ? 28590 + *number : *number;
}

// The two conversions return nothing for invalid text, and for more than the system can count.
constexpr std::size_t kMaxUnitCount = INT_MAX / 3;

std::optional<std::wstring> decode_code_page(std::string_view bytes, UINT code_page) {
  if (bytes.size() > kMaxUnitCount) return {};
  const int size = static_cast<int>(bytes.size());
  std::wstring wide(bytes.size(), 0);
  wide.resize(
      MultiByteToWideChar(code_page, MB_ERR_INVALID_CHARS, bytes.data(), size, wide.data(), size));
  return wide.empty() ? std::nullopt : std::optional(std::move(wide));
}

std::optional<std::string> encode_utf8(std::wstring_view wide) {
  if (wide.size() > kMaxUnitCount) return {};
  const int size = static_cast<int>(wide.size());
  std::string text(3 * wide.size(), 0);
  text.resize(WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, wide.data(), size, text.data(),
                                  3 * size, nullptr, nullptr));
  return text.empty() ? std::nullopt : std::optional(std::move(text));
}

// Each of these removes the first line of `bytes`, and returns it with its line feed.
std::optional<std::wstring> consume_code_page_line(std::string_view& bytes, UINT code_page) {
  const std::string_view line = bytes.substr(0, std::min(bytes.find('\n'), bytes.size()) + 1);
  bytes.remove_prefix(line.size());
  return decode_code_page(line, code_page);
}

std::optional<std::wstring> consume_utf16_line(std::string_view& bytes, bool is_big_endian) {
  std::wstring line;
  for (; !bytes.empty() && !line.ends_with(L'\n'); bytes.remove_prefix(2)) {
    if (bytes.size() == 1) return {};
    const unsigned char first = bytes[0], second = bytes[1];
    line += static_cast<wchar_t>(is_big_endian ? first << 8 | second : second << 8 | first);
  }
  return line;
}

}  // namespace

// The system's functions do not locate an invalid sequence, so each line is converted separately.
bool convert_to_utf8(std::string_view bytes, const std::string& encoding,
                     const std::function<void(std::string_view)>& append) {
  std::string name;
  for (const char c : encoding) {
    if (c != '-' && c != '_') name += to_ascii_lower(c);
  }
  const bool is_utf16 = is_one_of(name, {"utf16", "utf16le", "utf16be"});
  const bool is_big_endian =
      name == "utf16be" || (name == "utf16" && bytes.starts_with("\xFE\xFF"));
  const UINT code_page = find_code_page(name).value_or(0);
  if (!is_utf16 && IsValidCodePage(code_page) == 0) {
    throw Error(
        "--encoding: '{}' is unknown; give UTF-8, UTF-16 or a code page, such as windows-1252, "
        "cp850 or ISO-8859-2",
        abbreviate_text(encoding));
  }
  while (!bytes.empty()) {
    const std::optional<std::wstring> wide = is_utf16 ? consume_utf16_line(bytes, is_big_endian)
                                                      : consume_code_page_line(bytes, code_page);
    const std::optional<std::string> line = wide.and_then(encode_utf8);
    if (!line) return false;
    append(*line);
  }
  return true;
}

std::string transliterate_character(std::string character) {
  const std::optional<std::wstring> wide = decode_code_page(character, CP_UTF8);
  if (!wide) return character;
  // Each of these calls counts the terminating NUL. A decomposition has at most 18 characters.
  constexpr int kCapacity = 64;
  std::array<wchar_t, kCapacity> decomposed, expanded;
  if (NormalizeString(NormalizationKD, wide->c_str(), -1, decomposed.data(), kCapacity) <= 0 ||
      FoldStringW(MAP_EXPAND_LIGATURES, decomposed.data(), -1, expanded.data(), kCapacity) == 0) {
    return character;
  }
  std::wstring letters(expanded.data());
  std::erase_if(letters, is_combining_accent);
  // The code page's best-fit table covers letters without a decomposition, such as those with a
  // stroke. It has '?' for the rest.
  std::array<char, kCapacity> ascii;
  const int size = WideCharToMultiByte(kAsciiCodePage, 0, letters.c_str(), -1, ascii.data(),
                                       kCapacity, nullptr, nullptr);
  return size == 0 || std::string_view(ascii.data()).contains('?') ? character : ascii.data();
}

}  // namespace verikern::cli

#endif
