#include "oracle/harness/case_file.hpp"

#include <cmath>
#include <format>

#include <charconv>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "oracle/harness/case_json.hpp"

namespace verikern::oracle {
namespace {

constexpr const char* kFormat = "verikern-cases";
constexpr int kVersion = 1;

double parse_real(const std::string& text) {
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  if (text.empty() || end != text.c_str() + text.size()) {
    throw std::invalid_argument(std::format("'{}' is not a number", text));
  }
  return value;
}

std::int64_t parse_integer(const std::string& text) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) {
    throw std::invalid_argument(std::format("'{}' is not a 64-bit integer", text));
  }
  return value;
}

const Json::array_t& get_array(const Json& object, const char* key) {
  return object.at(key).get_ref<const Json::array_t&>();
}

template <class T>
std::vector<T> parse_values(const Json::array_t& texts, double count,
                            T (*parse)(const std::string&)) {
  if (static_cast<double>(texts.size()) != count) {
    throw std::invalid_argument(
        std::format("its shape needs {} values, but it has {}", count, texts.size()));
  }
  std::vector<T> values;
  values.reserve(texts.size());
  for (const Json& text : texts) values.push_back(parse(text.get_ref<const std::string&>()));
  return values;
}

Case::Field parse_field(const Json& field) {
  if (field.contains("text")) return {{}, field["text"].get<std::string>()};
  std::vector<std::size_t> shape;
  double count = 1;  // a double cannot wrap around
  for (const Json& extent : get_array(field, "shape")) {
    if (!extent.is_number_unsigned()) throw std::invalid_argument("its shape must hold counts");
    count *= static_cast<double>(shape.emplace_back(extent.get<std::size_t>()));
  }
  if (field.contains("reals"))
    return {shape, parse_values(get_array(field, "reals"), count, parse_real)};
  return {shape, parse_values(get_array(field, "integers"), count, parse_integer)};
}

// As printf's %a, which std::format writes without the 0x.
std::string format_hexadecimal(double value) {
  if (!std::isfinite(value)) return std::format("{}", value);
  return std::format("{}0x{:a}", std::signbit(value) ? "-" : "", std::fabs(value));
}

Json field_to_json(const Case::Field& field) {
  if (const auto* text = std::get_if<std::string>(&field.values)) return {{"text", *text}};
  Json result = {{"shape", field.shape}};
  if (const auto* reals = std::get_if<std::vector<double>>(&field.values)) {
    Json& texts = result["reals"] = Json::array();
    for (const double value : *reals) texts.push_back(format_hexadecimal(value));
  } else {
    Json& texts = result["integers"] = Json::array();
    for (const std::int64_t value : std::get<std::vector<std::int64_t>>(field.values)) {
      texts.push_back(std::to_string(value));
    }
  }
  return result;
}

}  // namespace

std::invalid_argument add_location(const std::string& location, const std::exception& error) {
  std::string_view cause = error.what();
  if (cause.starts_with("[json.")) cause.remove_prefix(cause.find("] ") + 2);
  return std::invalid_argument(std::format("{}: {}", location, cause));
}

Json fields_to_json(const Case& input) {
  Json fields = Json::object();
  for (const auto& [name, field] : input.fields()) fields[name] = field_to_json(field);
  return fields;
}

Case fields_from_json(const Json& fields) {
  Case input;
  for (const auto& [name, field] : fields.get_ref<const Json::object_t&>()) {
    try {
      input.set(name, parse_field(field));
    } catch (const std::exception& error) {
      throw add_location("field '" + name + "'", error);
    }
  }
  return input;
}

Json parse_versioned(std::string_view text, const char* format, int version) {
  Json file;
  try {
    file = Json::parse(text);
  } catch (const Json::exception& error) {
    throw add_location("not JSON", error);
  }
  if (!file.is_object() || file["format"] != format) {
    throw std::invalid_argument(std::format(R"(its "format" is not "{}")", format));
  }
  if (file["version"] != version) {
    throw std::invalid_argument(
        std::format(R"(its "version" is not {}, the one this program reads)", version));
  }
  return file;
}

std::string dump(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::vector<StoredCase> parse_cases(std::string_view text) {
  Json file = parse_versioned(text, kFormat, kVersion);
  if (!file["cases"].is_array()) throw std::invalid_argument(R"(it has no list of "cases")");
  std::vector<StoredCase> cases;
  for (const Json& entry : file["cases"]) {
    try {
      StoredCase stored;
      stored.name = entry.at("name").get<std::string>();
      stored.claim = entry.at("claim").get<std::string>();
      stored.input = fields_from_json(entry.at("fields"));
      // Version 0.1.0 had two more claims about the budget, whose cases this one now checks.
      if (stored.claim == "core.metering" || stored.claim == "decision.charges") {
        stored.claim = "core.costs";
      }
      cases.push_back(std::move(stored));
    } catch (const std::exception& error) {
      throw add_location(std::format("case {}", cases.size() + 1), error);
    }
  }
  return cases;
}

std::string format_cases(const std::vector<StoredCase>& cases) {
  std::string text =
      std::format(R"({{"format": "{}", "version": {}, "cases": [)", kFormat, kVersion);
  for (const StoredCase& stored : cases) {
    text += &stored == cases.data() ? "\n" : ",\n";
    text += dump(
        {{"name", stored.name}, {"claim", stored.claim}, {"fields", fields_to_json(stored.input)}});
  }
  return text + "\n]}\n";
}

}  // namespace verikern::oracle
