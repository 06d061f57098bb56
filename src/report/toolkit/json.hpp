#pragma once

#include <concepts>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace genrekit::report {

/// A JSON value, stored as its single-line serialization.
class Json {
 public:
  using Members = std::vector<std::pair<std::string, Json>>;

  Json() = default;  ///< null

  /// Bytes that are not UTF-8 become U+FFFD.
  template <std::convertible_to<std::string_view> Text>
  Json(const Text& text) : text_(quote_string(text)) {}
  template <std::integral Number>
  Json(Number number)
      : text_(std::same_as<Number, bool> ? (number ? "true" : "false") : std::to_string(number)) {}
  /// NaN becomes null.
  Json(double number);
  Json(float number);

  static Json object(const Members& members);
  static Json from_string_map(const std::map<std::string, std::string>& members);

  /// Builds an array by applying `convert` to each item.
  template <class Items, class Convert = std::identity>
  static Json array(const Items& items, Convert convert = {}) {
    Json result;
    result.text_ = "[";
    for (const auto& item : items) {
      if (result.text_.size() > 1) result.text_ += ", ";
      result.text_ += Json(convert(item)).text_;
    }
    result.text_ += ']';
    return result;
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  static std::string quote_string(std::string_view text);

  std::string text_ = "null";
};

/// Encodes a path that is not UTF-8, so that its exact bytes can be recovered. Returns "" for other paths.
std::string encode_path_base64(const std::string& path);

/// Returns "path" and, for a path that is not UTF-8, "path_base64".
Json::Members make_path_members(const std::string& path);

}  // namespace genrekit::report
