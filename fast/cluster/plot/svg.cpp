#include "cluster/plot/svg.hpp"

#include <bit>
#include <cmath>

namespace verikern::fast::cluster::plot {
namespace {

// Returns the length of the first character, or 0 if it is not valid UTF-8 or not allowed in XML.
std::size_t measure_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return lead >= 0x20 || lead == '\t' || lead == '\n' ? 1 : 0;
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || length > text.size()) return 0;
  char32_t code = lead & (0x7fU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((static_cast<unsigned char>(byte) & 0xc0U) != 0x80) return 0;
    code = code << 6 | (static_cast<unsigned char>(byte) & 0x3fU);
  }
  constexpr char32_t kMinCodes[] = {0, 0, 0x80, 0x800, 0x10000};
  const bool is_excluded = (code >= 0xd800 && code < 0xe000) || code == 0xfffe || code == 0xffff;
  return code >= kMinCodes[length] && code <= 0x10ffff && !is_excluded ? length : 0;
}

}  // namespace

std::string format_pixel(double pixel) {
  const long tenths = std::lround(std::fmax(10 * pixel, 0));
  return std::to_string(tenths / 10) + '.' + std::to_string(tenths % 10);
}

std::string escape_text(std::string_view text, std::size_t max_characters) {
  std::string escaped;
  for (std::size_t count = 0; !text.empty(); ++count) {
    if (count == max_characters) return escaped + "&#x2026;";
    const std::size_t length = measure_character(text);
    escaped += length == 0      ? "&#xfffd;"
               : text[0] == '&' ? "&amp;"
               : text[0] == '<' ? "&lt;"
               : text[0] == '>' ? "&gt;"
                                : text.substr(0, length);
    text.remove_prefix(length == 0 ? 1 : length);
  }
  return escaped;
}

}  // namespace verikern::fast::cluster::plot
