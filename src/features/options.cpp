#include "features/options.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>

#include "core/error.hpp"
#include "core/text.hpp"

namespace genrekit::features {
namespace {

std::optional<double> parse_number(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return {};
  return value;
}

std::optional<std::string> normalize_value(const Option& option, const std::string& value) {
  const std::string key = normalize_name(value);
  switch (option.type) {
    case Option::Type::flag:
      if (key == "true" || key == "yes" || key == "on" || key == "1") return "true";
      if (key == "false" || key == "no" || key == "off" || key == "0") return "false";
      return {};
    case Option::Type::integer:
    case Option::Type::number: {
      const auto number = parse_number(key);
      const bool in_range = number && *number >= option.range.min && *number <= option.range.max;
      if (!in_range || (option.type == Option::Type::integer && *number != std::floor(*number))) return {};
      return format_number(*number);
    }
    case Option::Type::choice: {
      const auto choice = std::ranges::find(option.choices, key, normalize_name);
      if (choice == option.choices.end()) return {};
      return *choice;
    }
    case Option::Type::text:
      break;
  }
  return value;
}

}  // namespace

Option Option::make_flag(std::string name, std::string fallback, std::string help) {
  return {std::move(name), Type::flag, std::move(fallback), std::move(help)};
}

Option Option::make_integer(std::string name, std::size_t fallback, Range range, std::string help) {
  return {std::move(name), Type::integer, std::to_string(fallback), std::move(help), range};
}

Option Option::make_number(std::string name, double fallback, Range range, std::string help) {
  return {std::move(name), Type::number, format_number(fallback), std::move(help), range};
}

Option Option::make_choice(std::string name, std::vector<std::string> choices, std::string help) {
  return {std::move(name), Type::choice, choices.front(), std::move(help), {}, std::move(choices)};
}

Option Option::make_text(std::string name, std::string fallback, std::string help) {
  return {std::move(name), Type::text, std::move(fallback), std::move(help)};
}

std::string Option::describe_allowed_values() const {
  if (type == Type::flag) return "true, false";
  if (type == Type::choice) return join(choices, ", ");
  if (type == Type::text) return "text";
  return std::format("{}{} to {}", type == Type::integer ? "whole, " : "", format_number(range.min),
                     format_number(range.max));
}

OptionList merge_options(const std::vector<OptionList>& lists) {
  OptionList options;
  for (const OptionList& list : lists) {
    for (const Option& option : list) {
      if (std::ranges::find(options, option.name, &Option::name) == options.end()) options.push_back(option);
    }
  }
  return options;
}

void require_known_settings(const Settings& settings, const OptionList& options) {
  std::vector<std::string> names;
  for (const Option& option : options) names.push_back(option.name);
  for (const auto& [key, value] : settings) {
    if (std::ranges::find(names, key) != names.end()) continue;
    throw UsageError("there is no setting '{}' here; the settings are: {}", key,
                     names.empty() ? "none" : join(names, ", "));
  }
}

Options::Options(const OptionList& options, const Settings& settings) {
  for (const Option& option : options) {
    const auto found = settings.find(option.name);
    const std::string& value = found == settings.end() ? option.default_value : found->second;
    auto normalized = normalize_value(option, value);
    if (!normalized)
      throw UsageError("{} cannot be '{}'; allowed: {}", option.name, value,
                       option.describe_allowed_values());
    values_[option.name] = std::move(*normalized);
  }
}

std::size_t Options::get_integer(const std::string& name) const {
  return static_cast<std::size_t>(get_number(name));
}

double Options::get_number(const std::string& name) const { return parse_number(get_text(name)).value(); }

}  // namespace genrekit::features
