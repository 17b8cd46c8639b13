#include "cli/assignment/certificate.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <functional>
#include <nlohmann/json.hpp>

#include "cli/core/error.hpp"
#include "cli/core/text.hpp"
#include "cli/report/json.hpp"

namespace verikern::cli {
namespace {

constexpr const char* kFormat = "verikern-assignment-certificate";
constexpr int kLatestVersion = 2;

Json make_decimal_array(const std::vector<Dyadic>& numbers) {
  Json array = Json::array();
  for (const Dyadic& number : numbers) array.push_back(format_exact_decimal(number));
  return array;
}

Json make_decimal_array(const std::vector<double>& numbers) {
  Json array = Json::array();
  for (const double number : numbers)
    array.push_back(std::isinf(number) ? Json() : Json(format_exact_decimal(to_dyadic(number))));
  return array;
}

// Returns the first version that has all the certificate's fields.
int get_min_version(const Certificate& certificate) {
  const Objective& objective = certificate.objective;
  const double required = objective.get_forbidden_cost();
  const bool needs_version_2 = certificate.bottleneck || !objective.col_capacities.empty() ||
                               objective.nan_policy == NanPolicy::forbid ||
                               std::ranges::contains(objective.unmatched_row_cost, required) ||
                               std::ranges::contains(objective.unmatched_col_cost, required);
  return needs_version_2 ? 2 : 1;
}

Json make_pairs_object(const Pairs& pairs) { return {{"rows", pairs.rows}, {"cols", pairs.cols}}; }

// A JSON value with its path in the document, for error messages.
class Field {
 public:
  Field(const nlohmann::json& value, std::string path) : value_(value), path_(std::move(path)) {}

  bool is_null() const { return value_.is_null(); }
  bool has_member(const char* key) const { return value_.contains(key); }
  Field operator[](const char* key) const {
    check_condition(has_member(key), std::format("has no field '{}'", key));
    return {value_[key], std::format("{} {}", path_, key)};
  }
  template <class Read>
  auto get_list(Read read) const {
    check_condition(value_.is_array(), "is not a list");
    std::vector<std::invoke_result_t<Read, Field>> items;
    for (const nlohmann::json& item : value_) {
      items.push_back(std::invoke(read, Field(item, std::format("{}[{}]", path_, items.size()))));
    }
    return items;
  }

  bool get_boolean() const {
    check_condition(value_.is_boolean(), "is not true or false");
    return value_.get<bool>();
  }
  std::int64_t get_integer() const {
    const double number = value_.is_number() ? value_.get<double>() : NAN;
    check_condition(std::fabs(number) < 0x1p53 && number == std::floor(number),
                    "is not an integer below 2^53");
    return value_.get<std::int64_t>();
  }
  std::string get_string() const {
    check_condition(value_.is_string(), "is not a string");
    return value_.get<std::string>();
  }
  Dyadic get_dyadic() const {
    const std::optional<Dyadic> number = parse_exact_decimal(get_string());
    check_condition(number.has_value(),
                    "is not the full decimal expansion of a multiple of 2^-1074");
    return *number;
  }
  double get_double() const {
    const Dyadic number = get_dyadic();
    const double value = approximate_as_double(number);
    check_condition(std::isfinite(value) && to_dyadic(value) == number, "is not a double");
    return value;
  }
  Pairs get_pairs() const {
    return {(*this)["rows"].get_list(&Field::get_integer),
            (*this)["cols"].get_list(&Field::get_integer)};
  }

  void check_condition(bool condition, std::string_view message) const {
    if (!condition) throw Error("{} {}", path_, message);
  }

 private:
  const nlohmann::json& value_;
  std::string path_;
};

nlohmann::json parse_json(std::string_view text, const std::string& name) {
  try {
    return nlohmann::json::parse(text);
  } catch (const nlohmann::json::exception& error) {
    throw Error("{} is not JSON: {}", name, sanitize_text(error.what()));
  }
}

CertifiedAssignment read_assignment(const Field& field) {
  CertifiedAssignment assignment;
  assignment.pairs = field.get_pairs();
  assignment.total = field["total"].get_dyadic();
  assignment.row_duals = field["row_duals"].get_list(&Field::get_dyadic);
  assignment.col_duals = field["col_duals"].get_list(&Field::get_dyadic);
  if (field.has_member("penalty_exponent")) {
    assignment.penalty_exponent = field["penalty_exponent"].get_integer();
  }
  if (field.has_member("fixed")) assignment.fixed = field["fixed"].get_integer();
  if (field.has_member("barred")) assignment.barred = field["barred"].get_list(&Field::get_integer);
  return assignment;
}

// Requires one item, or one for each of `count` rows or columns.
template <class Read>
auto read_per_index_list(const Field& field, std::size_t count, Read read) {
  auto items = field.get_list(read);
  field.check_condition(items.size() == 1 || (items.size() == count && count != 0),
                        std::format("needs 1 or {} numbers", count));
  return items;
}

Objective read_objective(const Field& root, std::size_t row_count, std::size_t column_count) {
  Objective objective{.maximize = root["maximize"].get_boolean(),
                      .max_cardinality = root.has_member("max_cardinality") &&
                                         root["max_cardinality"].get_boolean(),
                      .is_bottleneck = root.has_member("bottleneck")};
  if (root.has_member("nan_policy")) {
    root["nan_policy"].check_condition(root["nan_policy"].get_string() == "forbid",
                                       "is not 'forbid'");
    objective.nan_policy = NanPolicy::forbid;
  }
  if (root.has_member("unmatched_row_cost") || root.has_member("unmatched_col_cost")) {
    root.check_condition(!objective.max_cardinality,
                         "has both max_cardinality and unmatched costs");
    const auto read_cost = [&](const Field& item) {
      return item.is_null() ? objective.get_forbidden_cost() : item.get_double();
    };
    objective.unmatched_row_cost =
        read_per_index_list(root["unmatched_row_cost"], row_count, read_cost);
    objective.unmatched_col_cost =
        read_per_index_list(root["unmatched_col_cost"], column_count, read_cost);
  }
  if (root.has_member("col_capacities")) {
    objective.col_capacities =
        read_per_index_list(root["col_capacities"], column_count, [](const Field& item) {
          item.check_condition(item.get_integer() >= 0, "is negative");
          return item.get_integer();
        });
  }
  return objective;
}

}  // namespace

CertifiedAssignment::CertifiedAssignment(const Assignment& assignment)
    : pairs{{assignment.rows.begin(), assignment.rows.end()},
            {assignment.cols.begin(), assignment.cols.end()}},
      total(to_dyadics(assignment.total).at(0)),
      row_duals(to_dyadics(assignment.row_duals)),
      col_duals(to_dyadics(assignment.col_duals)),
      penalty_exponent(assignment.penalty_exponent),
      fixed(static_cast<std::int64_t>(assignment.fixed)),
      barred(assignment.barred.begin(), assignment.barred.end()) {}

std::string format_certificate(const Certificate& certificate) {
  const Objective& objective = certificate.objective;
  Json document = {{"format", kFormat},
                   {"version", get_min_version(certificate)},
                   {"shape", Json::array({certificate.row_count, certificate.column_count})},
                   {"maximize", objective.maximize}};
  if (objective.max_cardinality) document["max_cardinality"] = true;
  if (objective.nan_policy == NanPolicy::forbid) document["nan_policy"] = "forbid";
  if (!objective.col_capacities.empty()) document["col_capacities"] = objective.col_capacities;
  if (!objective.unmatched_row_cost.empty()) {
    document["unmatched_row_cost"] = make_decimal_array(objective.unmatched_row_cost);
    document["unmatched_col_cost"] = make_decimal_array(objective.unmatched_col_cost);
  }
  if (certificate.witness) {
    document["witness"] = make_pairs_object(*certificate.witness);
    return format_json(document);
  }
  if (const auto& bottleneck = certificate.bottleneck) {
    document["bottleneck"] = {{"value", format_exact_decimal(bottleneck->value)},
                              {"rows", bottleneck->witness.rows},
                              {"cols", bottleneck->witness.cols}};
  }
  Json& objects = document["assignments"] = Json::array();
  for (const CertifiedAssignment& assignment : certificate.assignments) {
    Json& object = objects.emplace_back(make_pairs_object(assignment.pairs));
    object["total"] = format_exact_decimal(assignment.total);
    object["row_duals"] = make_decimal_array(assignment.row_duals);
    object["col_duals"] = make_decimal_array(assignment.col_duals);
    if (objective.max_cardinality) object["penalty_exponent"] = assignment.penalty_exponent;
    if (assignment.fixed != 0 || !assignment.barred.empty()) {
      object["fixed"] = assignment.fixed;
      object["barred"] = assignment.barred;
    }
  }
  return format_json(document);
}

Certificate parse_certificate(std::string_view text, const std::string& name) {
  const nlohmann::json json = parse_json(text, name);
  const Field root(json, name + ":");
  root["format"].check_condition(root["format"].get_string() == kFormat,
                                 std::format("is not '{}'", kFormat));
  const std::int64_t version = root["version"].get_integer();
  root["version"].check_condition(
      1 <= version && version <= kLatestVersion,
      std::format("is not from 1 to {}; a later release may read it", kLatestVersion));
  const std::vector<std::int64_t> shape = root["shape"].get_list(&Field::get_integer);
  root["shape"].check_condition(shape.size() == 2 && shape[0] >= 0 && shape[1] >= 0,
                                "is not [rows, columns]");
  Certificate certificate{static_cast<std::size_t>(shape[0]), static_cast<std::size_t>(shape[1])};
  certificate.objective = read_objective(root, certificate.row_count, certificate.column_count);
  root.check_condition(root.has_member("witness") != root.has_member("assignments"),
                       "needs either 'assignments' or 'witness'");
  if (root.has_member("witness")) {
    certificate.witness = root["witness"].get_pairs();
  } else {
    certificate.assignments = root["assignments"].get_list(read_assignment);
    root["assignments"].check_condition(!certificate.assignments.empty(), "is empty");
  }
  if (root.has_member("bottleneck")) {
    const Field bottleneck = root["bottleneck"];
    certificate.bottleneck = {bottleneck["value"].get_dyadic(), bottleneck.get_pairs()};
  }
  root["version"].check_condition(version >= get_min_version(certificate),
                                  "is too low for the certificate's fields");
  return certificate;
}

std::optional<Pairs> parse_json_pairs(std::string_view text, const std::string& name) {
  const nlohmann::json json = parse_json(text, name);
  const Field root(json, name + ":");
  return root.has_member("format") ? std::nullopt : std::optional(root.get_pairs());
}

}  // namespace verikern::cli
