#include "server/api.hpp"
#include "storage/directories.hpp"

namespace genrekit::server {

using StringTable = std::map<std::string_view, std::string_view>;

Response get_page_asset(const std::string& path) {
  static const StringTable assets{
#include "assets.inc"
  };
  static const StringTable types{{".html", "text/html; charset=utf-8"},
                                 {".css", "text/css; charset=utf-8"},
                                 {".js", "text/javascript; charset=utf-8"},
                                 {".svg", "image/svg+xml"}};
  const auto found =
      path.starts_with('/') ? assets.find(path == "/" ? "index.html" : path.substr(1)) : assets.end();
  if (found == assets.end()) throw HttpError(HttpStatus::not_found, "no page asset has the path '{}'", path);
  return {std::string(found->second), HttpStatus::ok,
          std::string(types.at(storage::get_extension(found->first)))};
}

std::string get_mime_type(const Path& path) {
  static const StringTable types{{".aac", "audio/aac"},  {".flac", "audio/flac"}, {".m4a", "audio/mp4"},
                                 {".mid", "audio/midi"}, {".midi", "audio/midi"}, {".mp3", "audio/mpeg"},
                                 {".mp4", "audio/mp4"},  {".oga", "audio/ogg"},   {".ogg", "audio/ogg"},
                                 {".opus", "audio/ogg"}, {".wav", "audio/wav"},   {".webm", "audio/webm"}};
  const auto found = types.find(storage::get_extension(path));
  return std::string(found == types.end() ? "application/octet-stream" : found->second);
}

}  // namespace genrekit::server
