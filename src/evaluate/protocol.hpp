#pragma once

// Evaluation protocols: the assignment of songs to training and test sets.

#include "dataset/dataset.hpp"
#include "learn/folds.hpp"

namespace genrekit::evaluate {

enum class Protocol : std::uint8_t { automatic, folds, hold_out, leave_one_out, re_substitution };

struct ProtocolOptions {
  /// `automatic` uses the table's split, or else its folds, or else `folds`.
  Protocol protocol = Protocol::automatic;
  std::size_t folds = 5;
  double test_fraction = 0.3;  ///< For `hold_out`.
  bool ignore_groups = false;  ///< Allows an artist in both sets, as many papers do.
  bool naive = false;          ///< Also scores the methods on `make_naive_plan`.
};

/// Fills in defaults for `folds` and `test_fraction` where they are 0. If exactly one is set, it selects the
/// corresponding protocol.
ProtocolOptions resolve_protocol_options(ProtocolOptions options);

/// Indexed by Protocol.
inline const std::vector<std::string> protocol_names{"auto", "folds", "hold-out", "leave-one-out",
                                                     "re-substitution"};

struct SplitPlan {
  std::string description;  ///< Such as "5 folds, artists kept together".
  std::vector<learn::Split> splits;
  learn::Indices groups;  ///< For the estimators' inner folds.
};

/// Throws Error if the songs cannot be split.
SplitPlan make_split_plan(const std::vector<dataset::Song>& songs, const learn::Labels& labels,
                          const ProtocolOptions& options, const Context& context);

/// Returns ungrouped splits with the same count and sizes as those of `grouped_plan`.
SplitPlan make_naive_plan(const SplitPlan& grouped_plan, const learn::Labels& labels, Protocol protocol,
                          std::uint64_t seed);

}  // namespace genrekit::evaluate
