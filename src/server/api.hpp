#pragma once

#include "core/file.hpp"
#include "server/http_types.hpp"

namespace genrekit::server {
class Library;
class InferenceService;
}  // namespace genrekit::server

namespace genrekit::server {

/// Returns the handler for the page's assets and the API routes. `library` is null if no directory is served.
Handler make_router(InferenceService& service, Library* library, std::size_t max_upload_bytes);

/// Returns a page asset that is embedded in the program. Throws HttpError for any other path.
Response get_page_asset(const std::string& path);

/// Returns the MIME type for a song's file extension. It is never a type that a browser would execute.
std::string get_mime_type(const Path& path);

}  // namespace genrekit::server
