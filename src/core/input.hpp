#pragma once

#include <memory>
#include <span>
#include <variant>
#include <vector>

#include "core/file.hpp"
#include "core/units.hpp"

namespace genrekit {

/// Interleaved samples with a full scale of 1.
struct PcmBuffer {
  std::span<const float> samples;
  std::size_t channel_count = 1;
  Hertz sample_rate;
  std::shared_ptr<const void> owner{};  ///< Keeps `samples` alive. If it is null, the caller must do so.
};

/// A song to read: a file, the encoded bytes of a file (an upload), or samples. Copies share the data.
class Input {
 public:
  /// `std::monostate` means a file.
  using Data = std::variant<std::monostate, std::shared_ptr<const std::string>, PcmBuffer>;

  Input() = default;

  /// A file. The conversion is implicit, so that every function that takes an Input also takes a path.
  template <std::convertible_to<Path> PathLike>
  Input(const PathLike& path) : name_(path) {}  // NOLINT(google-explicit-constructor)

  Input(Path name, Data data) : name_(std::move(name)), data_(std::move(data)) {}

  /// The path of a file. For data in memory it is only a display name, which must never be opened.
  [[nodiscard]] const Path& name() const { return name_; }
  [[nodiscard]] const Data& data() const { return data_; }
  [[nodiscard]] bool is_file() const { return std::holds_alternative<std::monostate>(data_); }

  /// Each of these is null if the input has another form.
  [[nodiscard]] const PcmBuffer* pcm() const { return std::get_if<PcmBuffer>(&data_); }
  [[nodiscard]] const std::string* bytes() const {
    const auto* shared = std::get_if<std::shared_ptr<const std::string>>(&data_);
    return shared != nullptr ? shared->get() : nullptr;
  }

 private:
  Path name_;
  Data data_;
};

/// A vector of inputs to which a vector of paths converts implicitly.
struct InputList : std::vector<Input> {
  using vector::vector;
  InputList(std::vector<Input> inputs) : vector(std::move(inputs)) {}  // NOLINT(google-explicit-constructor)
  InputList(const std::vector<Path>& paths)                            // NOLINT(google-explicit-constructor)
      : vector(paths.begin(), paths.end()) {}
};

}  // namespace genrekit
