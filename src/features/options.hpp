#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace genrekit::features {

/// Maps each setting's key to its value, as text.
using Settings = std::map<std::string, std::string>;

/// One setting of a method or an extractor.
struct Option {
  enum class Type : std::uint8_t { flag, integer, number, choice, text };
  struct Range {
    double min;
    double max;
  };

  std::string name;
  Type type;
  std::string default_value;
  std::string help;
  Range range{};
  std::vector<std::string> choices{};

  /// The default value is "true" or "false".
  static Option make_flag(std::string name, std::string fallback, std::string help);
  static Option make_integer(std::string name, std::size_t fallback, Range range, std::string help);
  static Option make_number(std::string name, double fallback, Range range, std::string help);
  /// The first choice is the default.
  static Option make_choice(std::string name, std::vector<std::string> choices, std::string help);
  static Option make_text(std::string name, std::string fallback, std::string help);

  /// Returns text such as "1 to 128" or "pca, lda".
  [[nodiscard]] std::string describe_allowed_values() const;
};

using OptionList = std::vector<Option>;

/// Concatenates `lists`. Of two options with one name the first is kept, so a method can override the
/// defaults of its components.
OptionList merge_options(const std::vector<OptionList>& lists);

/// Throws UsageError if a setting is not among the options.
void require_known_settings(const Settings& settings, const OptionList& options);

/// A validated value for each option of a list.
class Options {
 public:
  /// Ignores settings that are not in `options`. Throws UsageError for an invalid value.
  Options(const OptionList& options, const Settings& settings);

  [[nodiscard]] bool get_flag(const std::string& name) const { return get_text(name) == "true"; }
  [[nodiscard]] std::size_t get_integer(const std::string& name) const;
  [[nodiscard]] double get_number(const std::string& name) const;
  [[nodiscard]] const std::string& get_text(const std::string& name) const { return values_.at(name); }

  /// Every value in its canonical spelling, defaults included.
  [[nodiscard]] const Settings& settings() const { return values_; }

 private:
  Settings values_;
};

}  // namespace genrekit::features
