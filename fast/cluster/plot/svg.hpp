#pragma once

#include <string>
#include <string_view>

namespace verikern::fast::cluster::plot {

/// Formats a coordinate from 0 to 10^6 with one decimal, in any locale.
std::string format_pixel(double pixel);

/// Escapes UTF-8 text for XML. A byte that XML cannot hold becomes U+FFFD, and text beyond
/// `max_characters` becomes an ellipsis.
std::string escape_text(std::string_view text, std::size_t max_characters);

}  // namespace verikern::fast::cluster::plot
