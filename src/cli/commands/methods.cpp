#include <algorithm>

#include "cli/commands/commands.hpp"
#include "core/text.hpp"
#include "features/extractor.hpp"
#include "model/method.hpp"

namespace genrekit::cli {
namespace {

/// A method or a feature set.
struct RegistryEntry {
  std::string type;
  std::string name;
  std::vector<std::string> inputs;
  std::string summary;
  features::OptionList options;
};

std::vector<RegistryEntry> find_entries(const std::string& requested) {
  std::vector<RegistryEntry> entries;
  for (const model::Method& method : model::get_methods()) {
    RegistryEntry& entry = entries.emplace_back(
        RegistryEntry{"method", method.name, {}, method.summary, method.get_all_options({})});
    for (const features::Modality modality : method.modalities)
      entry.inputs.emplace_back(features::name(modality));
  }
  for (const features::FeatureSet& set : features::get_feature_sets()) {
    entries.push_back({"features",
                       set.name,
                       {std::string(features::name(set.modality))},
                       std::format("{} ({})", set.summary, to_string(set.feature_type)),
                       set.options});
  }
  std::erase_if(entries,
                [&](const RegistryEntry& entry) { return !requested.empty() && entry.name != requested; });
  if (entries.empty())
    throw UsageError("no method or features are named '{}'; `genrekit methods` lists them", requested);
  return entries;
}

report::Json entry_to_json(const RegistryEntry& entry) {
  const auto option_to_json = [](const features::Option& option) {
    return report::Json::object({{"name", option.name},
                                 {"default", option.default_value},
                                 {"allowed", option.describe_allowed_values()},
                                 {"help", option.help}});
  };
  return report::Json::object({{"type", entry.type},
                               {"name", entry.name},
                               {"input", report::Json::array(entry.inputs)},
                               {"summary", entry.summary},
                               {"options", report::Json::array(entry.options, option_to_json)}});
}

std::string format_defaults(const RegistryEntry& entry) {
  std::vector<std::string> pairs;
  for (const features::Option& option : entry.options)
    pairs.push_back(option.name + '=' + option.default_value);
  return join(pairs, " ");
}

std::string format_overview(const std::vector<RegistryEntry>& entries) {
  report::Table methods{{"method", "input", "summary, and settings with their defaults"}};
  report::Table sets{{"features", "input", "summary"}};
  for (const RegistryEntry& entry : entries) {
    const bool is_method = entry.type == "method";
    (is_method ? methods : sets).rows.push_back({entry.name, join(entry.inputs, ", "), entry.summary});
    if (is_method) methods.rows.push_back({{}, {}, "  " + format_defaults(entry)});
  }
  return std::format("{}\n{}\n`genrekit methods NAME` explains the settings.\n",
                     report::format_table(methods), report::format_table(sets));
}

std::string format_details(const std::vector<RegistryEntry>& entries) {
  std::vector<std::string> sections;
  for (const RegistryEntry& entry : entries) {
    report::Table table{{"setting", "default", "meaning"}};
    for (const features::Option& option : entry.options) {
      const std::string allowed = option.type == features::Option::Type::text
                                      ? ""
                                      : std::format(" [{}]", option.describe_allowed_values());
      table.rows.push_back({option.name, option.default_value, option.help + allowed});
    }
    sections.push_back(std::format("{} {}, for {}: {}\n{}", entry.type, entry.name,
                                   join(entry.inputs, " and "), entry.summary, report::format_table(table)));
  }
  return join(sections, "\n");
}

void run_methods(const std::string& requested, Console& console) {
  const std::vector<RegistryEntry> entries = find_entries(normalize_name(requested));
  if (console.format() == Format::table)
    return console.print(requested.empty() ? format_overview(entries) : format_details(entries));
  report::Table table{{"type", "name", "input", "summary", "defaults"}};
  for (const RegistryEntry& entry : entries) {
    if (console.format() == Format::json) console.print(entry_to_json(entry));
    table.rows.push_back(
        {entry.type, entry.name, join(entry.inputs, "|"), entry.summary, format_defaults(entry)});
  }
  if (console.format() == Format::csv) console.print(table);
}

}  // namespace

Command make_methods_command() {
  return {"methods", "List the methods and features, with their settings",
          "Example:\n  genrekit methods auto", [](Arguments& arguments) {
            auto requested = std::make_shared<std::string>();
            arguments.add_text({"NAME", "", "A method or a set of features to explain"}, *requested);
            return [requested](const Context&, Console& console) { run_methods(*requested, console); };
          }};
}

}  // namespace genrekit::cli
