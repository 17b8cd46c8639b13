// Reports as text: complete for a terminal, and in parts for the other formats.
#pragma once

#include <string>

#include "cli/report/aligned_table.hpp"
#include "oracle/harness/report.hpp"

namespace verikern::cli {

/// "name 12, other 3", with a listed tier that no case reached as "name NOT REACHED".
std::string describe_tiers(const oracle::ClaimReport& claim);

/// "1e-300 to 4, 12 zero", and the largest fraction of a bound that an error used.
std::string describe_magnitudes(const oracle::Evidence& evidence);
std::string describe_tightest(const oracle::Evidence& evidence);

/// Why a failed claim failed, with its first failing input.
std::string describe_failure(const oracle::Report& report, const oracle::ClaimReport& claim);

/// A name and a value for each fact of the library, the checker and the machines.
TextRows get_fact_rows(const oracle::Report& report);

/// The plan in words: "seed 1, effort 4, shard 2/8".
std::string describe_plan(const oracle::Plan& plan);

/// The verdict with its counts, in a sentence.
std::string describe_verdict(const oracle::Report& report);

/// A row for each claim, the first failing input of each, and the verdict.
std::string format_terminal_report(const oracle::Report& report, bool shows_tiers);

}  // namespace verikern::cli
