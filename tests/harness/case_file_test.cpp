#include "oracle/harness/case_file.hpp"

#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <limits>

#include "oracle/harness/describe.hpp"
#include "oracle/harness/doubles.hpp"
#include "oracle/harness/fuzz_input.hpp"
#include "oracle/harness/theorems.hpp"

namespace verikern::oracle {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Case round_trip(const Case& input) {
  return parse_cases(format_cases({{"a \"name\"", "a.claim", input}})).at(0).input;
}

std::string rejection(const std::string& text) {
  try {
    parse_cases(text);
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
  return "accepted";
}

std::string with_field(const std::string& field) {
  return R"({"format":"verikern-cases","version":1,"cases":[{"name":"","claim":"","fields":{"x":)" +
         field + "}}]}";
}

TEST(CaseFile, KeepsEveryBitOfEveryDouble) {
  Source source = Source::from_seed(1);
  std::vector<double> values = {-0.0, INFINITY, -INFINITY};
  for (int i = 0; i < 5000; ++i) values.push_back(draw_finite_double(source));
  const std::vector<double> read = round_trip(Case().set("x", values)).get_reals("x");
  ASSERT_EQ(read.size(), values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    ASSERT_EQ(std::bit_cast<std::uint64_t>(read[i]), std::bit_cast<std::uint64_t>(values[i]));
  }
}

TEST(CaseFile, KeepsShapesIntegersAndText) {
  using Limits = std::numeric_limits<std::int64_t>;
  const Case read = round_trip(Case()
                                   .set("empty", Matrix<double>(0, 7))
                                   .set("ends", std::vector{Limits::min(), Limits::max()})
                                   .set_real("nan", NAN)
                                   .set_text("word", "é\n"));
  EXPECT_EQ(read.get_matrix("empty").cols, 7U);
  EXPECT_THAT(read.get_integers("ends"), ElementsAre(Limits::min(), Limits::max()));
  EXPECT_TRUE(std::isnan(read.get_real("nan")));
  EXPECT_EQ(read.get_text("word"), "é\n");
}

TEST(CaseFile, ReadsPythonsHexFloats) {
  const auto cases = parse_cases(with_field(
      R"({"shape":[3],"reals":["0x1.8000000000000p+1","0x0.0000000000001p-1022","-inf"]})"));
  EXPECT_THAT(cases.at(0).input.get_reals("x"), ElementsAre(3.0, 0x1p-1074, -INFINITY));
}

TEST(CaseFile, NamesTheCauseAndThePlaceOfAFault) {
  EXPECT_THAT(rejection("{"), HasSubstr("not JSON"));
  EXPECT_THAT(rejection("[]"), HasSubstr("format"));
  EXPECT_THAT(rejection(R"({"format":"verikern-cases","version":2})"), HasSubstr("version"));
  EXPECT_EQ(rejection(with_field(R"({"shape":[2],"reals":["1"]})")),
            "case 1: field 'x': its shape needs 2 values, but it has 1");
  EXPECT_THAT(rejection(with_field(R"({"shape":[],"reals":["1x"]})")), HasSubstr("'1x'"));
  EXPECT_THAT(rejection(with_field(R"({"shape":[-1],"reals":[]})")), HasSubstr("counts"));
  EXPECT_THAT(rejection(with_field(R"({"shape":[4294967296,4294967296],"reals":[]})")),
              HasSubstr("shape needs"));
  EXPECT_THAT(rejection(with_field(R"({"shape":[],"integers":["9223372036854775808"]})")),
              HasSubstr("64-bit"));
}

TEST(CaseFile, SurvivesDeepNesting) {
  const std::string nest = std::string(200000, '[') + std::string(200000, ']');
  EXPECT_THAT(rejection(with_field(nest)), HasSubstr("field 'x'"));
}

TEST(Describe, ShowsRowsAndCutsLongFields) {
  EXPECT_EQ(describe(Case().set("m", Matrix<double>(2, 2)).set_real("t", 0.1)),
            "m (2 x 2) = [\n  0, 0,\n  0, 0]\nt = 0.1\n");
  EXPECT_THAT(describe(Case().set("v", std::vector<double>(150))), HasSubstr("and 6 more"));
}

TEST(FuzzInput, StartsWithItsClaim) {
  EXPECT_EQ(parse_fuzz_input("core.names\n\3")->claim, find_claim("core.names"));
  EXPECT_EQ(parse_fuzz_input("core.names\n\3")->source().draw_index(10), 3U);
  EXPECT_FALSE(parse_fuzz_input("core.names"));
  EXPECT_FALSE(parse_fuzz_input("core.nothing\n"));
}

TEST(Theorems, ComeFromTablesWithBothColumns) {
  const auto theorems = parse_theorem_tables(
      "| Theorem | Says | Claims |\n|---|---|---|\n| `one`, `two` | \\|`x`\\| > 0 | `a.b`, `a.c` "
      "|\n"
      "\n| Name | Claims |\n|---|---|\n| `three` | `a.d` |\n");
  EXPECT_EQ(theorems.size(), 2U);
  EXPECT_THAT(theorems.at("a.c"), ElementsAre("one", "two"));
}

TEST(CaseFile, CasesOfReplacedClaimsMigrate) {
  const std::vector<StoredCase> cases = parse_cases(R"({"format": "verikern-cases", "version": 1,
    "cases": [{"name": "a", "claim": "core.metering", "fields": {}},
              {"name": "b", "claim": "decision.charges", "fields": {}}]})");
  ASSERT_EQ(cases.size(), 2U);
  for (const StoredCase& stored : cases) EXPECT_EQ(stored.claim, "core.costs");
}

}  // namespace
}  // namespace verikern::oracle
