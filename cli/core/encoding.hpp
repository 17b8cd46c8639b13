// Conversions between character encodings: by iconv, or on Windows by the system's code pages.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace verikern::cli {

/// Passes `bytes` to `append` as UTF-8, in pieces. At an invalid sequence it returns false, having
/// passed every earlier line. Throws Error if `encoding` is unknown.
bool convert_to_utf8(std::string_view bytes, const std::string& encoding,
                     const std::function<void(std::string_view)>& append);

/// Returns the ASCII transliteration of one UTF-8 character, or the character if it has none.
std::string transliterate_character(std::string character);

}  // namespace verikern::cli
