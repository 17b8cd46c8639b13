#include "cli/certify/text_report.hpp"

#include <algorithm>
#include <format>
#include <ranges>

#include "cli/core/number.hpp"
#include "cli/core/text.hpp"
#include "oracle/harness/describe.hpp"
#include "oracle/harness/join.hpp"

namespace verikern::cli {
namespace {

using namespace oracle;

constexpr std::size_t kLineWidth = 100, kNameWidth = 21;

std::string format_build_summary(const Report& report) {
  std::string text;
  for (const std::vector<std::string>& fact : get_fact_rows(report)) {
    if (!fact[0].starts_with("checker")) {
      const std::string value = sanitize_text(fact[1]);
      // Compiler flags can fill several lines.
      std::size_t column = kNameWidth;
      text += std::format("{:<{}}", fact[0], kNameWidth);
      for (const auto word : std::views::split(value, ' ')) {
        if (column > kNameWidth && column + 1 + word.size() > kLineWidth) {
          text += std::format("\n{:{}}", "", column = kNameWidth);
        }
        text += std::format(" {}", std::string_view(word));
        column += 1 + word.size();
      }
      text += '\n';
    }
  }
  return text + "\n";
}

std::string format_claim_table(const Report& report, bool shows_tiers) {
  std::size_t width = 0;
  for (const ClaimReport& claim : report.claims) width = std::max(width, claim.name.size());
  std::string text =
      std::format("{:<{}}  {:<10} {:>9} {:>7}\n", "claim", width, "verdict", "cases", "CPU s");
  for (const ClaimReport& claim : report.claims) {
    const Verdict verdict = report.verdict(claim);
    text += std::format("{:<{}}  {:<10} {:>9} {:>7.2f}{}\n", claim.name, width,
                        verdict == Verdict::failed ? "FAILED" : get_verdict_name(verdict),
                        claim.evidence.cases, claim.cpu_seconds,
                        claim.exhaustive ? "  exhaustive" : "");
    for (const std::string& tier : claim.find_missing_tiers()) {
      text += std::format("    {} NOT REACHED\n", tier);
    }
    if (!shows_tiers) continue;
    for (const auto& [tier, case_count] : claim.evidence.tiers) {
      text += std::format("    {:<{}} {:>9}\n", tier, width + 8, case_count);
    }
  }
  return text;
}

}  // namespace

std::string describe_failure(const Report& report, const ClaimReport& claim) {
  std::string text = std::format("{} FAILED: {}\n", claim.name, claim.statement);
  if (claim.evidence.failures.empty()) return text + report.get_failure_reason(claim) + "\n";
  for (const Failure& failure : claim.evidence.failures) {
    text += std::format("case {}, {}: {}\n", failure.index, get_kind_name(failure.fault.kind),
                        failure.fault.message);
  }
  const Failure& first = claim.evidence.failures.front();
  if (!first.input) return text + "The generator failed, so there is no input.\n";
  return text + std::format("The input of case {}:\n{}", first.index, describe(*first.input));
}

TextRows get_fact_rows(const Report& report) {
  TextRows rows;
  const auto add_metadata = [&](const char* owner, const Metadata& facts) {
    for (const auto& [name, value] : facts) rows.push_back({owner + name, value});
  };
  add_metadata("library.", report.library);
  add_metadata("checker.", report.checker);
  for (const Metadata& machine : report.machines) add_metadata("machine.", machine);
  return rows;
}

std::string describe_magnitudes(const Evidence& evidence) {
  std::vector<std::string> parts;
  if (evidence.max_magnitude != 0) {
    parts.push_back(
        std::format("{:.2g} to {:.2g}", evidence.min_magnitude, evidence.max_magnitude));
  }
  if (evidence.zeros != 0) parts.push_back(std::format("{} zero", evidence.zeros));
  if (evidence.subnormals != 0) parts.push_back(std::format("{} subnormal", evidence.subnormals));
  if (evidence.non_finite != 0) parts.push_back(std::format("{} not finite", evidence.non_finite));
  return parts.empty() ? "no doubles" : join(parts, ", ");
}

std::string describe_tightest(const Evidence& evidence) {
  return evidence.tightness.empty() ? "none" : std::format("{:.3g}", evidence.tightest);
}

std::string describe_tiers(const ClaimReport& claim) {
  const std::string own_family = claim.name.substr(0, claim.name.find('.') + 1);
  const auto strip_family = [&](const std::string& tier) {
    return tier.starts_with(own_family) ? tier.substr(own_family.size()) : tier;
  };
  std::vector<std::string> parts;
  for (const std::string& tier : claim.find_missing_tiers()) {
    parts.push_back(strip_family(tier) + " NOT REACHED");
  }
  for (const auto& [tier, cases] : claim.evidence.tiers) {
    parts.push_back(std::format("{} {}", strip_family(tier), cases));
  }
  return join(parts, ", ");
}

std::string describe_plan(const Plan& plan) {
  std::string text = std::format("seed {}, ", plan.seed);
  text += plan.seconds > 0 ? std::format("{} seconds", format_double(plan.seconds))
                           : std::format("effort {}", format_double(plan.effort));
  if (plan.release) text += " (release)";
  if (plan.large) text += ", large cases only";
  if (plan.shards > 1) text += std::format(", shard {}/{}", plan.shard, plan.shards);
  return text;
}

std::string describe_verdict(const Report& report) {
  const std::size_t failed = report.count(Verdict::failed);
  std::uint64_t exhaustive_count = 0;
  for (const ClaimReport& claim : report.claims) {
    if (claim.exhaustive) exhaustive_count += claim.evidence.cases;
  }
  const std::string counts =
      std::format("{} of {} claims failed in {} generated and {} exhaustive cases", failed,
                  report.claims.size(), report.cases() - exhaustive_count, exhaustive_count);
  if (failed != 0) {
    return std::format("FAILED{}: {}", report.complete ? "" : ", incomplete", counts);
  }
  return (report.complete ? "PASSED: " : "INCOMPLETE: ") + counts;
}

std::string format_terminal_report(const Report& report, bool shows_tiers) {
  std::string text = format_build_summary(report) + format_claim_table(report, shows_tiers);
  for (const ClaimReport& claim : report.claims) {
    if (report.verdict(claim) == Verdict::failed) text += "\n" + describe_failure(report, claim);
  }
  return text + std::format("\n{}; {:.1f} CPU seconds\n{}\n", describe_plan(report.plan),
                            report.cpu_seconds(), describe_verdict(report));
}

}  // namespace verikern::cli
