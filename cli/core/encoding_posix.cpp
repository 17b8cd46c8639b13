#ifndef _WIN32

#include <iconv.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

#include <algorithm>
#include <array>
#include <cerrno>
#include <clocale>
#include <cstdint>
#include <memory>

#include "cli/core/encoding.hpp"
#include "cli/core/error.hpp"
#include "cli/core/text.hpp"

namespace verikern::cli {

bool convert_to_utf8(std::string_view bytes, const std::string& encoding,
                     const std::function<void(std::string_view)>& append) {
  iconv_t descriptor = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(descriptor) == -1) {
    throw Error("--encoding: '{}' is unknown; `iconv -l` lists the encodings",
                abbreviate_text(encoding));
  }
  const std::unique_ptr<std::remove_pointer_t<iconv_t>, int (*)(iconv_t)> converter(descriptor,
                                                                                    iconv_close);
  char* input = const_cast<char*>(bytes.data());  // iconv only reads it
  for (std::size_t input_left = bytes.size(); input_left > 0;) {
    std::array<char, 1 << 16> block;
    char* output = block.data();
    std::size_t output_left = block.size();
    const std::size_t result = iconv(descriptor, &input, &input_left, &output, &output_left);
    const bool is_invalid = result == SIZE_MAX && errno != E2BIG;
    append({block.data(), output});
    if (is_invalid) return false;
  }
  return true;
}

std::string transliterate_character(std::string character) {
  // glibc takes its transliterations from the locale.
  static const locale_t utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t previous_locale = uselocale(utf8_locale);
  thread_local iconv_t converter = iconv_open("ASCII//TRANSLIT", "UTF-8");
  std::array<char, 32> buffer;
  char *input = character.data(), *output = buffer.data();
  std::size_t input_left = character.size(), output_left = buffer.size();
  iconv(converter, &input, &input_left, &output, &output_left);
  uselocale(previous_locale);
  std::string ascii(buffer.data(), output);
  if (input_left != 0 || ascii.contains('?')) return character;
  // The iconv of macOS writes an accent as punctuation beside its letter.
  if (std::ranges::any_of(ascii, is_ascii_letter)) {
    std::erase_if(ascii, [](char c) { return std::string_view("'`^~\"").contains(c); });
  }
  return ascii;
}

}  // namespace verikern::cli

#endif
