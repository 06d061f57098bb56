#include "report/toolkit/page.hpp"

#include <gtest/gtest.h>

#include "report/toolkit/svg.hpp"
#include "support/browser.hpp"
#include "support/scratch.hpp"

namespace genrekit::report {
namespace {

TEST(Page, UsersTextStaysTextAndFiguresSave) {
  const std::string label = R"(</script><b id="made">&amp;'موال)";
  Svg drawing({50, 20}, label);
  drawing.draw_text({0, 10}, label);
  Page page(label);
  page.add_table({{label}, {{label}}});
  page.add_figure(drawing.to_xml(), label, label);
  page.add_data("songs", Json(label));
  const test::TemporaryDirectory scratch;
  EXPECT_EQ(test::run_in_browser(scratch.write("page.html", page.to_html()), R"(
    let saved;
    URL.createObjectURL = (blob) => { saved = blob; return "#"; };
    HTMLAnchorElement.prototype.click = () => {};
    document.querySelector("button").click();
    const texts = ["h1", "th", "td", "svg text"].map((tag) => document.querySelector(tag).textContent);
    texts.push(JSON.parse(document.getElementById("songs").textContent));
    return [...new Set(texts), document.getElementById("made"), saved.type].join("|");)"),
            label + "||image/svg+xml");
}

}  // namespace
}  // namespace genrekit::report
