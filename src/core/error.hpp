#pragma once

#include <cstdint>
#include <format>
#include <stdexcept>
#include <string_view>

namespace genrekit {

/// The result of processing one file. The cache stores these values.
enum class Status : std::uint8_t { ok, unsure, silent, too_short, not_music, not_applicable, error };

/// Returns the documented name, such as "too-short".
std::string_view to_string(Status status);

/// Invalid input or a failed operation. The message is one line with the cause and, if there is one, the
/// remedy.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(std::format_string<Args...> format, Args&&... args)
      : std::runtime_error(std::format(format, std::forward<Args>(args)...)) {}
};

/// An invalid request, such as an unknown method or an option out of range.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// The file is readable but has nothing to classify: silence, no notes, or no drums.
class NoPrediction : public Error {
 public:
  template <class... Args>
  NoPrediction(Status status, std::format_string<Args...> format, Args&&... args)
      : Error(format, std::forward<Args>(args)...), status_(status) {}

  [[nodiscard]] Status status() const { return status_; }

 private:
  Status status_;
};

}  // namespace genrekit
