#include "oracle/harness/report_json.hpp"

#include <format>

#include <nlohmann/json.hpp>
#include <stdexcept>

#include "oracle/harness/case_json.hpp"

namespace verikern::oracle {
namespace {

constexpr const char* kReportFormat = "verikern-report";
constexpr int kReportVersion = 1;

Json write_failure(const Failure& failure) {
  return {{"case", failure.index},
          {"kind", get_kind_name(failure.fault.kind)},
          {"message", failure.fault.message},
          {"fields", failure.input ? fields_to_json(*failure.input) : Json()}};
}

bool holds_fraction(const Json& json) {
  return json.is_structured() ? std::any_of(json.begin(), json.end(), holds_fraction)
                              : json.is_number_float();
}

// The JSON library would cast any real to an integer, which is undefined for a huge one.
template <class T>
void read_field(const Json& json, const char* key, T& value) {
  if (!std::is_floating_point_v<T> && holds_fraction(json.at(key))) {
    throw std::invalid_argument(std::format("'{}' is not an integer in range", key));
  }
  json.at(key).get_to(value);
}

Failure read_failure(const Json& json) {
  Failure failure;
  read_field(json, "case", failure.index);
  json.at("message").get_to(failure.fault.message);
  for (const auto kind : {Fault::Kind::error, Fault::Kind::crash, Fault::Kind::hang}) {
    if (json.at("kind") == get_kind_name(kind)) failure.fault.kind = kind;
  }
  if (!json.at("fields").is_null()) failure.input = fields_from_json(json.at("fields"));
  return failure;
}

// Each lists the keys of one object, once for both directions.
void visit_counts(auto& evidence, auto&& visit) {
  visit("cases", evidence.cases);
  visit("large_cases", evidence.large_cases);
  visit("largest_input", evidence.largest_input);
  visit("tiers", evidence.tiers);
}
void visit_magnitudes(auto& evidence, auto&& visit) {
  visit("least", evidence.min_magnitude);
  visit("greatest", evidence.max_magnitude);
  visit("zeros", evidence.zeros);
  visit("subnormals", evidence.subnormals);
  visit("non_finite", evidence.non_finite);
  visit("by_exponent", evidence.exponents);
}
void visit_tightness(auto& evidence, auto&& visit) {
  visit("tightest", evidence.tightest);
  visit("by_halvings", evidence.tightness);
}
void visit_description(auto& claim, auto&& visit) {
  visit("name", claim.name);
  visit("statement", claim.statement);
  visit("theorems", claim.theorems);
  visit("listed_tiers", claim.listed_tiers);
  visit("exhaustive", claim.exhaustive);
}
void visit_settings(auto& plan, auto&& visit) {
  visit("effort", plan.effort);
  visit("release", plan.release);
  visit("large", plan.large);
  visit("seconds", plan.seconds);
  visit("shard", plan.shard);
  visit("shards", plan.shards);
}
void visit_metadata(auto& report, auto&& visit) {
  visit("complete", report.complete);
  visit("library", report.library);
  visit("checker", report.checker);
  visit("machines", report.machines);
}

auto make_writer(Json& json) {
  return [&json](const char* key, const auto& value) { json[key] = value; };
}
auto make_reader(const Json& json) {
  return [&json](const char* key, auto& value) { read_field(json, key, value); };
}

// 64-bit words are written as text, because JSON readers round large integers.
Json write_evidence(const Evidence& evidence) {
  Json json = {{"digest", std::format("{:016x}", evidence.digest)}, {"failures", Json::array()}};
  visit_counts(evidence, make_writer(json));
  visit_magnitudes(evidence, make_writer(json["magnitudes"]));
  visit_tightness(evidence, make_writer(json["tightness"]));
  for (const Failure& failure : evidence.failures) json["failures"] += write_failure(failure);
  return json;
}

void require_keys(const std::map<int, std::uint64_t>& histogram, int lowest, int span) {
  for (const auto& [key, count] : histogram) {
    if (key < lowest || key >= lowest + span) {
      throw std::invalid_argument(std::format("{} is not a bin of its histogram", key));
    }
  }
}

Evidence read_evidence(const Json& json) {
  Evidence evidence;
  evidence.digest = std::stoull(json.at("digest").get<std::string>(), nullptr, 16);
  visit_counts(evidence, make_reader(json));
  visit_magnitudes(evidence, make_reader(json.at("magnitudes")));
  visit_tightness(evidence, make_reader(json.at("tightness")));
  require_keys(evidence.exponents, Evidence::kMinBandExponent,
               Evidence::kBandWidth * Evidence::kBandCount);
  require_keys(evidence.tightness, 0, Evidence::kLastTightnessBin + 1);
  for (const Json& failure : json.at("failures"))
    evidence.failures.push_back(read_failure(failure));
  return evidence;
}

Report read_report(const Json& json) {
  Report report;
  visit_metadata(report, make_reader(json));
  visit_settings(report.plan, make_reader(json.at("plan")));
  report.plan.seed = std::stoull(json.at("plan").at("seed").get<std::string>());
  if (report.plan.shard < 1 || report.plan.shard > report.plan.shards) {
    throw std::invalid_argument("its shard is not one of its shards");
  }
  for (const Json& entry : json.at("claims")) {
    ClaimReport& claim = report.claims.emplace_back();
    visit_description(claim, make_reader(entry));
    claim.evidence = read_evidence(entry);
    json.at("cpu_seconds").at(claim.name).get_to(claim.cpu_seconds);
  }
  if (report.claims.empty()) throw std::invalid_argument("it holds no claim");
  return report;
}

}  // namespace

std::string report_to_json(const Report& report) {
  Json json = {{"format", kReportFormat},
               {"version", kReportVersion},
               {"verdict", get_verdict_name(report.verdict())},
               {"cases", report.cases()}};
  visit_metadata(report, make_writer(json));
  visit_settings(report.plan, make_writer(json["plan"]));
  json["plan"]["seed"] = std::to_string(report.plan.seed);
  for (const ClaimReport& claim : report.claims) {
    Json entry = write_evidence(claim.evidence);
    visit_description(claim, make_writer(entry));
    entry["verdict"] = get_verdict_name(report.verdict(claim));
    entry["objection"] = report.get_failure_reason(claim);
    entry["missing_tiers"] = claim.find_missing_tiers();
    json["claims"].push_back(std::move(entry));
    // Apart from the claims, as the one thing that differs between two runs of a plan.
    json["cpu_seconds"][claim.name] = claim.cpu_seconds;
  }
  return dump(json, 1) + "\n";
}

Report report_from_json(std::string_view text) {
  const Json json = parse_versioned(text, kReportFormat, kReportVersion);
  try {
    return read_report(json);
  } catch (const std::exception& error) {
    throw add_location("the report is damaged", error);
  }
}

std::string evidence_to_json(const Evidence& evidence) { return dump(write_evidence(evidence)); }

Evidence evidence_from_json(std::string_view text) { return read_evidence(Json::parse(text)); }

}  // namespace verikern::oracle
