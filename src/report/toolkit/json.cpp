#include "report/toolkit/json.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "core/text.hpp"

extern "C" {
#include <libavutil/base64.h>
}

namespace genrekit::report {

Json::Json(double number) : text_(std::isfinite(number) ? format_number(number) : "null") {}

Json::Json(float number) : text_(std::isfinite(number) ? format_number(number) : "null") {}

std::string Json::quote_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Json Json::object(const Members& members) {
  Json result;
  result.text_ = "{";
  for (const auto& [key, value] : members) {
    if (result.text_.size() > 1) result.text_ += ", ";
    result.text_.append(quote_string(key)).append(": ").append(value.text_);
  }
  result.text_ += '}';
  return result;
}

Json Json::from_string_map(const std::map<std::string, std::string>& members) {
  return object({members.begin(), members.end()});
}

std::string encode_path_base64(const std::string& path) {
  if (is_utf8(path)) return {};
  std::string text(AV_BASE64_SIZE(path.size()), '\0');
  av_base64_encode(text.data(), static_cast<int>(text.size()),
                   reinterpret_cast<const std::uint8_t*>(path.data()), static_cast<int>(path.size()));
  text.pop_back();
  return text;
}

Json::Members make_path_members(const std::string& path) {
  Json::Members members{{"path", path}};
  if (const std::string bytes = encode_path_base64(path); !bytes.empty())
    members.emplace_back("path_base64", bytes);
  return members;
}

}  // namespace genrekit::report
