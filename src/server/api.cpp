#include "server/api.hpp"

#include <charconv>

#include "core/text.hpp"
#include "report/chords/format.hpp"
#include "report/explain/format.hpp"
#include "report/predict/format.hpp"
#include "server/json_format.hpp"

namespace genrekit::server {
namespace {

Response make_json_response(const report::Json& value, HttpStatus code = HttpStatus::ok) {
  return {value.text() + '\n', code};
}

Response make_json_response(const report::Json& value, Status status) {
  return make_json_response(value,
                            status == Status::error ? HttpStatus::unprocessable_content : HttpStatus::ok);
}

/// Parses the query parameter `key`, which must be at least `min_value`.
std::size_t parse_integer(const Request& request, const std::string& key, std::size_t default_value,
                          std::size_t min_value = 1) {
  if (!request.query.contains(key)) return default_value;
  const std::string& text = request.query.at(key);
  std::size_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || value < min_value)
    throw UsageError("{} must be an integer of at least {}, not '{}'", key, min_value, text);
  return value;
}

/// Parses the query parameter `key`. `names` lists the enumerators in order.
template <class Enum>
std::optional<Enum> parse_choice(const Request& request, const std::string& key,
                                 const std::vector<std::string>& names) {
  if (!request.query.contains(key)) return {};
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i] == request.query.at(key)) return static_cast<Enum>(i);
  }
  throw UsageError("{} must be {}, not '{}'", key, join(names, " or "), request.query.at(key));
}

void require_method(HttpMethod method, const Request& request) {
  if (request.method != method)
    throw HttpError(HttpStatus::method_not_allowed, "{} requires the method {}", request.path,
                    method == HttpMethod::get ? "GET" : "POST");
}

/// An uploaded file or a song in the library.
struct SongSource {
  Input input;
  std::string name;  ///< The `path` in the response.
};

using Endpoint = Response (*)(InferenceService&, const SongSource&, const Request&);

Response handle_predict(InferenceService& service, const SongSource& source, const Request& request) {
  model::Prediction prediction = service.predict(source.input);
  prediction.path = source.name;
  return make_json_response(report::prediction_to_json(prediction, parse_integer(request, "top", SIZE_MAX)),
                            prediction.status);
}

Response handle_timeline(InferenceService& service, const SongSource& source, const Request& request) {
  report::Json::Members members = report::make_path_members(source.name);
  members.emplace_back("sections", report::sections_to_json(service.predict_timeline(source.input),
                                                            parse_integer(request, "top", SIZE_MAX)));
  return make_json_response(report::Json::object(members));
}

Response handle_chords(InferenceService& service, const SongSource& source, const Request& /*request*/) {
  app::SongChords song = service.recognize_chords(source.input);
  song.path = source.name;
  return make_json_response(report::chords_to_json(song), song.status);
}

Response handle_sheet(InferenceService& service, const SongSource& source, const Request& /*request*/) {
  const app::SongChords song = service.recognize_chords(source.input);
  if (song.status == Status::error) throw Error("{}", song.message);
  return make_json_response(chord_sheet_to_json(song.sheet));
}

Response handle_explain(InferenceService& service, const SongSource& source, const Request& request) {
  explain::SongExplanation song = service.explain(source.input, request.get_parameter("genre"));
  song.prediction.path = source.name;
  return make_json_response(report::song_explanation_to_json(song), song.prediction.status);
}

Response handle_outline(InferenceService& service, const SongSource& source, const Request& /*request*/) {
  return make_json_response(outline_to_json(service.compute_outline(source.input)));
}

Response handle_wav(InferenceService& service, const SongSource& source, const Request& /*request*/) {
  return {.content_type = "audio/wav", .next_chunk = service.stream_wav(source.input)};
}

/// Returns null if no endpoint has this name.
Endpoint find_endpoint(const std::string& name) {
  static const std::map<std::string, Endpoint> endpoints{
      {"predict", handle_predict}, {"timeline", handle_timeline}, {"chords", handle_chords},
      {"explain", handle_explain}, {"outline", handle_outline},   {"wav", handle_wav},
      {"sheet", handle_sheet}};
  const auto found = endpoints.find(name);
  return found == endpoints.end() ? nullptr : found->second;
}

class Router {
 public:
  Router(InferenceService& service, Library* library, std::size_t max_upload_bytes)
      : service_(service), library_(library), max_upload_bytes_(max_upload_bytes) {}

  Response operator()(const Request& request) const {
    constexpr std::string_view prefix = "/api/";
    if (!request.path.starts_with(prefix)) {
      Response file = get_page_asset(request.path);
      require_method(HttpMethod::get, request);
      return file;
    }
    const std::string route = request.path.substr(prefix.size());
    if (const Endpoint endpoint = find_endpoint(route)) return handle_upload(endpoint, request);
    if (route.starts_with("songs/")) return handle_song(split(route, '/'), request);

    using Route = std::pair<HttpMethod, Response (Router::*)(const Request&) const>;
    static const std::map<std::string, Route> routes_by_path{
        {"status", {HttpMethod::get, &Router::handle_status}},
        {"songs", {HttpMethod::get, &Router::handle_songs}},
        {"map", {HttpMethod::get, &Router::handle_map}},
        {"labels", {HttpMethod::post, &Router::handle_labels}},
        {"scan", {HttpMethod::post, &Router::handle_scan}},
        {"retrain", {HttpMethod::post, &Router::handle_retrain}},
        {"tags", {HttpMethod::get, &Router::handle_tags}},
        {"tags/preview", {HttpMethod::post, &Router::handle_tags_preview}},
        {"tags/write", {HttpMethod::post, &Router::handle_tags_write}},
        {"tags/undo", {HttpMethod::post, &Router::handle_tags_undo}}};
    const auto found = routes_by_path.find(route);
    if (found == routes_by_path.end()) throw_unknown_route(request);
    require_method(found->second.first, request);
    return (this->*found->second.second)(request);
  }

 private:
  [[noreturn]] static void throw_unknown_route(const Request& request) {
    throw HttpError(HttpStatus::not_found, "unknown API route '{}'", request.path);
  }

  [[nodiscard]] Library& get_library() const {
    if (library_ == nullptr)
      throw HttpError(HttpStatus::not_found,
                      "this route requires a library; start `genrekit serve DIRECTORY`");
    return *library_;
  }

  [[nodiscard]] Response handle_upload(Endpoint endpoint, const Request& request) const {
    require_method(HttpMethod::post, request);
    const Input upload("upload", request.read_body(max_upload_bytes_));
    const std::string name = request.get_parameter("name");
    return endpoint(service_, {.input = upload, .name = name.empty() ? "upload" : name}, request);
  }

  /// `parts` holds "songs", the song ID and optionally an endpoint name.
  [[nodiscard]] Response handle_song(const std::vector<std::string>& parts, const Request& request) const {
    require_method(HttpMethod::get, request);
    const RootDirectory& root = get_library().directory();
    if (parts.size() < 2 || parts.size() > 3) throw_unknown_route(request);
    const SharedSong song = get_library().songs().find(parse_song_id(parts[1]));
    if (parts.size() == 2) return make_json_response(library_song_to_json(*song));
    if (parts[2] == "file") return {.content_type = get_mime_type(song->name), .file = root.open(song->name)};
    if (parts[2] == "similar") {
      const auto neighbors = get_library().find_similar(song->id, parse_integer(request, "top", 10));
      return make_json_response(
          report::Json::object({{"songs", neighbors_to_json(neighbors, get_library().songs())}}));
    }
    const Endpoint endpoint = find_endpoint(parts[2]);
    if (endpoint == nullptr) throw_unknown_route(request);
    return endpoint(service_, {.input = root.resolve_path(song->name), .name = song->name}, request);
  }

  [[nodiscard]] Response handle_status(const Request& request) const {
    if (library_ != nullptr && request.query.contains("wait")) library_->tasks().wait_until_idle();
    const report::Json library = library_ != nullptr ? library_to_json(*library_) : report::Json();
    return make_json_response(report::Json::object({{"largest_upload", max_upload_bytes_},
                                                    {"models", models_to_json(service_.models())},
                                                    {"library", library}}));
  }

  [[nodiscard]] Response handle_songs(const Request& request) const {
    return make_json_response(changes_to_json(get_library().songs().get_changes_since(
        parse_integer(request, "since", 0, 0), parse_integer(request, "limit", SIZE_MAX))));
  }

  [[nodiscard]] Response handle_map(const Request& /*request*/) const {
    return make_json_response(library_index_to_json(*get_library().get_index()));
  }

  [[nodiscard]] Response handle_labels(const Request& request) const {
    constexpr std::size_t max_body_bytes = 4U << 20U;
    Library& songs_library = get_library();
    const Correction correction = parse_correction(*request.read_body(max_body_bytes));
    std::vector<SongId> ids;
    ids.reserve(correction.ids.size());
    for (const std::string& id : correction.ids) ids.push_back(parse_song_id(id));
    return make_json_response(report::Json::object(
        {{"songs", library_songs_to_json(songs_library.correct_labels(ids, correction.genres))}}));
  }

  [[nodiscard]] Response make_task_response(const report::Json& task, const Request& request) const {
    return request.query.contains("wait")
               ? handle_status(request)
               : make_json_response(report::Json::object({{"task", task}}), HttpStatus::accepted);
  }

  [[nodiscard]] Response handle_scan(const Request& request) const {
    get_library().tasks().schedule_scan();
    return make_task_response({}, request);
  }

  [[nodiscard]] Response handle_retrain(const Request& request) const {
    return make_task_response(
        get_library().retrain(parse_choice<features::Modality>(request, "kind", {"audio", "midi"})), request);
  }

  [[nodiscard]] Response handle_tags(const Request& /*request*/) const {
    return make_json_response(tag_report_to_json(*get_library().get_tag_report()));
  }

  [[nodiscard]] Response handle_tags_preview(const Request& request) const {
    const auto scope = parse_choice<TagScope>(request, "scope", {"all", "corrections"});
    return make_task_response(get_library().preview_tags(scope.value_or(TagScope::all)), request);
  }

  [[nodiscard]] Response handle_tags_write(const Request& request) const {
    if (!request.query.contains("plan"))
      throw UsageError("the parameter plan is missing; pass the preview's number, as in ?plan=1");
    return make_task_response(get_library().write_tags(parse_integer(request, "plan", 0)), request);
  }

  [[nodiscard]] Response handle_tags_undo(const Request& request) const {
    return make_task_response(get_library().undo_tags(), request);
  }

  InferenceService& service_;
  Library* library_;
  std::size_t max_upload_bytes_;
};

}  // namespace

Handler make_router(InferenceService& service, Library* library, std::size_t max_upload_bytes) {
  return Router(service, library, max_upload_bytes);
}

}  // namespace genrekit::server
