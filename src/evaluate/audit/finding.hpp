#pragma once

// The result types of an audit.

#include "dataset/song.hpp"
#include "features/input.hpp"

namespace genrekit::evaluate {

/// In descending order of severity.
enum class Check : std::uint8_t {
  unusable,
  duplicate_leak,
  artist_leak,
  shortcut,
  conflicting_labels,
  wrong_label,
  exact_duplicate,
  near_duplicate,
  tiny_genre,
  damaged,
};

struct CheckDescription {
  Check check;
  std::string_view name;  ///< The identifier in options, CSV and JSON.
  std::string_view title;
  std::string_view advice;
};

/// Indexed by Check.
const std::vector<CheckDescription>& get_check_descriptions();
const CheckDescription& get_check_description(Check check);

struct Finding {
  Check check;
  std::string summary;
  std::vector<std::size_t> songs;  ///< Indices into `Audit::songs`.
};

using Findings = std::vector<Finding>;

struct Audit {
  features::Modality modality;
  std::vector<dataset::Song> songs;
  std::vector<Check> checks;  ///< The checks that were run, in order.
  Findings findings;          ///< Sorted by check.
};

/// Returns each song's partition from the table's split, or else its folds: "test", "train", "fold 2". The
/// strings are empty if the table has neither.
std::vector<std::string> get_partition_names(const std::vector<dataset::Song>& songs);

}  // namespace genrekit::evaluate
