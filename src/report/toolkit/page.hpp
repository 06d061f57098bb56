#pragma once

// A self-contained HTML page: it loads nothing, and follows the viewer's light or dark scheme.

#include "report/toolkit/table.hpp"

namespace genrekit::report {

/// Returns the contents of a file in report/assets.
std::string_view get_asset(std::string_view name);

/// Every `text`, `title` and `caption` argument is escaped, so user input cannot inject markup.
class Page {
 public:
  explicit Page(std::string_view title);

  void add_heading(std::string_view text);
  void add_paragraph(std::string_view text);
  void add_table(const Table& table);

  /// Adds an SVG document, with a button that saves it as `name`.svg.
  void add_figure(std::string_view svg, std::string_view name, std::string_view caption);

  /// Adds raw HTML. Any user input in it must be escaped with `escape_xml`.
  void add_markup(std::string_view html) { body_ += html; }

  /// Embeds a value that scripts read with JSON.parse(document.getElementById(id).textContent).
  void add_data(std::string_view id, const Json& value);

  /// Adds a .css or .js asset.
  void add_asset(std::string_view name);

  [[nodiscard]] std::string to_html() const;

 private:
  std::string head_;
  std::string body_;
  std::string scripts_;
};

}  // namespace genrekit::report
