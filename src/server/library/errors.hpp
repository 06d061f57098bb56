#pragma once

#include "core/error.hpp"

namespace genrekit::server {

/// The requested song is not in the library.
class NotFoundError : public Error {
 public:
  using Error::Error;
};

/// The request conflicts with the current state: a task is running, or the data has changed.
class ConflictError : public Error {
 public:
  using Error::Error;
};

/// The server is shutting down. It does not derive from Error, so that it is not reported as a per-file
/// error.
class ShutdownException : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override { return "the server is stopping"; }
};

}  // namespace genrekit::server
