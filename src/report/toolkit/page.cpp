#include "report/toolkit/page.hpp"

#include <format>

#include "core/text.hpp"
#include "report/toolkit/svg.hpp"

namespace genrekit::report {

std::string_view get_asset(std::string_view name) {
  static const std::map<std::string_view, std::string_view> assets{
#include "assets.inc"
  };
  return assets.at(name);
}

Page::Page(std::string_view title)
    : head_(std::format("<title>{}</title>\n", escape_xml(title))),
      body_(std::format("<h1>{}</h1>\n", escape_xml(title))) {
  add_asset("page.css");
  add_asset("page.js");
}

void Page::add_heading(std::string_view text) { body_ += std::format("<h2>{}</h2>\n", escape_xml(text)); }

void Page::add_paragraph(std::string_view text) { body_ += std::format("<p>{}</p>\n", escape_xml(text)); }

void Page::add_table(const Table& table) {
  const auto alignment = [&](std::size_t column) {
    const bool is_numeric =
        !table.rows.empty() && column < table.rows[0].size() && table.rows[0][column].is_number();
    return is_numeric ? R"( class="number")" : "";
  };
  body_ += R"(<div class="wide"><table><tr>)";
  for (std::size_t i = 0; i < table.header.size(); ++i) {
    body_ += std::format("<th{}>{}</th>", alignment(i), escape_xml(table.header[i]));
  }
  for (const Cells& row : table.rows) {
    body_ += "</tr>\n<tr>";
    for (std::size_t i = 0; i < row.size(); ++i)
      body_ += std::format("<td{}>{}</td>", alignment(i), escape_xml(row[i].to_text()));
  }
  body_ += "</tr></table></div>\n";
}

void Page::add_figure(std::string_view svg, std::string_view name, std::string_view caption) {
  body_ += std::format(
      R"(<figure><div class="wide">{}</div><figcaption>{} <button data-save="{}">Save SVG</button>)"
      "</figcaption></figure>\n",
      svg, escape_xml(caption), escape_xml(name));
}

void Page::add_data(std::string_view id, const Json& value) {
  // Escaping "<" prevents the JSON text from closing the script element.
  body_ += std::format("<script type=\"application/json\" id=\"{}\">{}</script>\n", escape_xml(id),
                       join(split(value.text(), '<'), "\\u003c"));
}

void Page::add_asset(std::string_view name) {
  if (name.ends_with(".css")) {
    head_ += std::format("<style>\n{}</style>\n", get_asset(name));
  } else {
    scripts_ += std::format("<script type=\"module\">\n{}</script>\n", get_asset(name));
  }
}

std::string Page::to_html() const {
  return std::format(R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:">
{}</head>
<body>
<main>
{}</main>
{}</body>
</html>
)",
                     head_, body_, scripts_);
}

}  // namespace genrekit::report
