#pragma once

// The audit checks. They require identified songs with duplicate groups assigned.

#include "evaluate/audit/finding.hpp"
#include "model/model.hpp"

namespace genrekit::evaluate {

/// Finds exact and near duplicates, and those with conflicting labels or in different partitions.
Findings check_duplicates(const std::vector<dataset::Song>& songs);

/// Finds artists in several partitions, and genres with too few songs.
Findings check_distribution(const std::vector<dataset::Song>& songs);

/// Finds genres that are significantly associated with a file format or duration.
Findings check_shortcuts(const std::vector<dataset::Song>& songs, const Context& context);

/// Finds the labels with the lowest out-of-fold probability under `estimator`, least likely first. A song
/// without features has a null row.
Findings check_labels(const std::vector<dataset::Song>& songs, const learn::Rows& rows,
                      const learn::Estimator& estimator, const Context& context);

/// With fewer independent groups, some of the five folds cannot test a genre.
inline constexpr std::size_t min_group_count = 5;

/// Returns one song per group for each class, because songs by one artist are not independent samples.
std::vector<learn::Indices> select_representatives(const std::vector<dataset::Song>& songs,
                                                   const learn::Labels& labels);

}  // namespace genrekit::evaluate
