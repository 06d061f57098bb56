#include <gmock/gmock.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "core/random.hpp"
#include "report/toolkit/plot.hpp"
#include "report/toolkit/table.hpp"

namespace genrekit::report {
namespace {

TEST(Json, NumbersUseFixedNotationInTheDocumentedRange) {
  EXPECT_EQ(Json::array(std::vector{100000.0, 0.0001, 0.00001, double{NAN}}).text(),
            "[100000, 0.0001, 1e-05, null]");
  EXPECT_EQ(Json(0.1F).text(), "0.1");
  EXPECT_EQ(Cell::number(100000, 1).to_csv(), "100000");
}

TEST(Json, RandomTextRoundTrips) {
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    std::string text(random.uniform_index(20), ' ');
    for (char& character : text) character = static_cast<char>(random.uniform_index(128));
    EXPECT_EQ(nlohmann::json::parse(Json::object({{text, text}}).text()).at(text), text);
  }
}

TEST(Json, PathThatIsNotUtf8GetsBase64) {
  EXPECT_EQ(Json::object(make_path_members("é")).text(), R"({"path": "é"})");
  EXPECT_EQ(Json::object(make_path_members("a\xff")).text(),
            "{\"path\": \"a\uFFFD\", \"path_base64\": \"Yf8=\"}");
}

TEST(Table, CsvQuotesSeparatorsAndEscapesFormulas) {
  EXPECT_EQ(format_csv_line({"a,b", "say \"hi\"", "a;b", "=1+1", Cell::path("-a.mp3"), Cell::number(-1.5, 0),
                             Cell::number(NAN, 2)}),
            "\"a,b\",\"say \"\"hi\"\"\",\"a;b\",'=1+1,./-a.mp3,-1.5,\n");
}

TEST(Table, TextAlignsColumnsAndOmitsEmptyOnes) {
  const Table table{{"name", "empty", "score"},
                    {{"日本語", "", Cell::percent(0.5)}, {"a\n", "", Cell::percent(1)}}};
  EXPECT_EQ(format_table(table), "name     score\n日本語   50.0%\na\\x0a   100.0%\n");
}

TEST(Table, JsonLinesKeepFullPrecision) {
  EXPECT_EQ(table_to_json_lines({{"name", "score"}, {{"=a", Cell::number(0.123456, 1)}}}),
            "{\"name\": \"=a\", \"score\": 0.123456}\n");
}

TEST(PlotAxis, TicksCoverAnyRange) {
  Random random(2);
  for (int trial = 0; trial < 200; ++trial) {
    const double low = 100 * random.normal();
    const double high = low + std::exp(3 * random.normal());
    const PlotAxis axis = PlotAxis::from_range(low, high, "");
    const double tolerance = 1e-5 * (axis.high - axis.low);
    EXPECT_LE(axis.low, low + tolerance);
    EXPECT_GE(axis.high, high - tolerance);
    EXPECT_THAT(axis.ticks, testing::SizeIs(testing::AllOf(testing::Ge(2U), testing::Le(8U))));
  }
}

TEST(Svg, EscapesMarkup) { EXPECT_EQ(escape_xml("<a&\"'>"), "&#60;a&#38;&#34;&#39;&#62;"); }

}  // namespace
}  // namespace genrekit::report
