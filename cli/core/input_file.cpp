#include "cli/core/input_file.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <memory>
#include <string_view>

#include "cli/core/encoding.hpp"
#include "cli/core/platform.hpp"

namespace verikern::cli {
namespace {

constexpr std::size_t kBlockSize = 1 << 16;

[[noreturn]] void throw_decoding_error(const InputFile& file, std::string_view valid_prefix,
                                       const std::string& encoding) {
  throw Error(
      "{}, line {}: the bytes are not {} text; save the file as UTF-8, or name its encoding with "
      "--encoding (such as windows-1252 or UTF-16)",
      file.name, std::ranges::count(valid_prefix, '\n') + 1, encoding);
}

// Returns the offset just past the last byte that is not ASCII.
std::size_t find_ascii_suffix(std::string_view bytes) {
  constexpr std::uint64_t kHighBits = 0x8080808080808080;
  std::size_t size = bytes.size();
  for (std::uint64_t word = 0; size >= sizeof word; size -= sizeof word) {
    std::memcpy(&word, bytes.data() + size - sizeof word, sizeof word);
    if ((word & kHighBits) != 0) break;
  }
  while (size > 0 && static_cast<unsigned char>(bytes[size - 1]) < 0x80) --size;
  return size;
}

}  // namespace

std::string get_input_name(const std::string& path) {
  return path == "-" ? "standard input" : path;
}

InputFile read_input_file(const std::string& path, MemoryBudget& budget) {
  using Stream = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;
  InputFile file{.name = get_input_name(path)};
  const Stream stream = path == "-" ? Stream(stdin, [](std::FILE*) { return 0; })
                                    : Stream(std::fopen(path.c_str(), "rb"), std::fclose);
  if (!stream) throw Error("cannot read {}: {}", file.name, std::strerror(errno));
  if (const auto status = get_stream_status(stream.get()); status && status->is_regular) {
    // A file that exceeds the budget is rejected before it is read.
    budget.check_bytes(static_cast<double>(status->size), file.name);
    file.content.reserve(status->size);
  }
  std::array<char, kBlockSize> block;
  while (std::feof(stream.get()) == 0) {
    const std::size_t size = std::fread(block.data(), 1, block.size(), stream.get());
    if (std::ferror(stream.get()) != 0) {
      throw Error("cannot read {}: {}", file.name, std::strerror(errno));
    }
    budget.consume_bytes(static_cast<double>(size), file.name);
    file.content.append(block.data(), size);
  }
  return file;
}

void decode_text(InputFile& file, const std::string& encoding, MemoryBudget& budget) {
  std::string& text = file.content;
  // ASCII is valid UTF-8, and converting takes as long as parsing, so the ASCII suffix is left.
  const std::size_t byte_count =
      encoding == kDefaultEncoding ? find_ascii_suffix(text) : text.size();
  {
    std::string converted;
    const auto append = [&](std::string_view piece) {
      budget.consume_bytes(static_cast<double>(piece.size()), file.name);
      converted += piece;
    };
    if (!convert_to_utf8({text.data(), byte_count}, encoding, append)) {
      throw_decoding_error(file, converted, encoding);
    }
    text.replace(0, byte_count, converted);
  }
  budget.release_bytes(static_cast<double>(byte_count));

  if (const std::size_t offset = text.find('\0'); offset != std::string::npos) {
    throw_decoding_error(file, std::string_view(text).substr(0, offset), encoding);
  }
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) {
    text.erase(0, kByteOrderMark.size());
    budget.release_bytes(kByteOrderMark.size());
  }
  for (auto offset = text.find('\r'); offset != std::string::npos;
       offset = text.find('\r', offset + 1)) {
    if (text[offset + 1] != '\n') text[offset] = '\n';
  }
}

}  // namespace verikern::cli
