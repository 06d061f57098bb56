#include "evaluate/protocol.hpp"

#include <algorithm>
#include <set>

#include "core/text.hpp"

namespace genrekit::evaluate {
namespace {

using learn::Indices;
using learn::Split;

/// Returns the split that trains on fold 0 and tests on fold 1, if both are non-empty.
std::vector<Split> make_hold_out_split(const Indices& fold_indices) {
  std::vector<Split> splits = learn::make_splits(fold_indices);
  if (!splits.empty()) splits.erase(splits.begin());
  return splits;
}

std::optional<SplitPlan> read_table_plan(const std::vector<dataset::Song>& songs) {
  Indices fold_indices;
  if (std::ranges::any_of(songs, &dataset::Song::held_out)) {
    for (const dataset::Song& song : songs) fold_indices.push_back(song.held_out ? 1 : 0);
    SplitPlan plan{"the table's split", make_hold_out_split(fold_indices), {}};
    if (plan.splits.empty()) throw Error("every song's split is 'test', which leaves no training songs");
    return plan;
  }
  if (songs.front().fold.empty()) return {};
  // Natural sort order, so that folds named 1 to 10 keep their numbering.
  std::map<std::pair<std::size_t, std::string>, std::size_t> folds;
  for (const dataset::Song& song : songs) folds[{song.fold.size(), song.fold}];
  for (std::size_t next = 0; auto& [name, index] : folds) index = next++;
  for (const dataset::Song& song : songs) fold_indices.push_back(folds[{song.fold.size(), song.fold}]);
  if (folds.size() < 2) throw Error("the fold column has one value; use at least two, or remove the column");
  return SplitPlan{std::format("the table's {} folds", folds.size()), learn::make_splits(fold_indices), {}};
}

SplitPlan generate_plan(const learn::Labels& labels, const Indices& groups, const ProtocolOptions& options,
                        std::uint64_t seed) {
  const Indices all = learn::make_index_range(groups.size());
  if (options.protocol == Protocol::re_substitution)
    return {"re-substitution, which is optimistically biased", {{all, all}}, {}};
  SplitPlan plan;
  if (options.protocol == Protocol::leave_one_out) {
    plan = {"leave-one-out", learn::make_splits(groups), {}};
  } else if (const double fraction = options.test_fraction; options.protocol == Protocol::hold_out) {
    plan = {std::format("{:.0f}% held out", 100 * fraction),
            make_hold_out_split(learn::assign_folds(labels, groups, {1 - fraction, fraction}, seed)),
            {}};
  } else {
    plan.splits = learn::make_grouped_folds(labels, groups, options.folds, seed);
    plan.description = format_count(plan.splits.size(), "fold");
  }
  if (plan.splits.empty()) {
    throw Error(
        "the songs cannot be split into folds grouped by artist; add other artists, or use "
        "--ignore-artists");
  }
  plan.description += options.ignore_groups ? ", artists ignored" : ", artists kept together";
  return plan;
}

/// A genre without training songs scores 0 in that fold for every method, which users may mistake for a bug.
void warn_untrained_genres(const SplitPlan& plan, const std::vector<dataset::Song>& songs,
                           const learn::Labels& labels, ProgressReporter& reporter) {
  std::set<std::string> untrained;
  for (const Split& split : plan.splits) {
    const Indices sizes = labels.select_rows(split.train).count_class_sizes();
    for (const std::size_t song : split.test) {
      for (std::size_t i = 0; i < labels.row_classes[song].size(); ++i) {
        if (sizes[labels.row_classes[song][i]] == 0) untrained.insert(songs[song].genres[i]);
      }
    }
  }
  if (untrained.empty()) return;
  reporter.report_warning(
      std::format("tested with no song of their own to learn from: {}; add songs by other artists",
                  join({untrained.begin(), untrained.end()}, ", ")));
}

}  // namespace

ProtocolOptions resolve_protocol_options(ProtocolOptions options) {
  if (options.protocol == Protocol::automatic && (options.folds > 0) != (options.test_fraction > 0)) {
    options.protocol = options.folds > 0 ? Protocol::folds : Protocol::hold_out;
  }
  if (options.folds == 0) options.folds = ProtocolOptions().folds;
  if (options.test_fraction == 0) options.test_fraction = ProtocolOptions().test_fraction;
  return options;
}

SplitPlan make_split_plan(const std::vector<dataset::Song>& songs, const learn::Labels& labels,
                          const ProtocolOptions& options, const Context& context) {
  Indices groups =
      options.ignore_groups ? learn::make_index_range(songs.size()) : dataset::group_songs(songs);
  std::optional<SplitPlan> plan;
  if (options.protocol == Protocol::automatic) plan = read_table_plan(songs);
  if (!plan) {
    plan = generate_plan(labels, groups, options, context.seed);
    const auto artist_known_count = static_cast<std::size_t>(std::ranges::count_if(
        songs, [](const dataset::Song& song) { return !song.artist.value_or("").empty(); }));
    if (artist_known_count < songs.size() && !options.ignore_groups &&
        options.protocol != Protocol::re_substitution) {
      plan->description += std::format(" (known for {} of {} songs)", artist_known_count, songs.size());
    }
  }
  plan->groups = std::move(groups);
  warn_untrained_genres(*plan, songs, labels, context.reporter);
  return std::move(*plan);
}

SplitPlan make_naive_plan(const SplitPlan& grouped_plan, const learn::Labels& labels, Protocol protocol,
                          std::uint64_t seed) {
  const Indices singleton_groups = learn::make_index_range(grouped_plan.groups.size());
  if (protocol != Protocol::leave_one_out)
    protocol = grouped_plan.splits.size() == 1 ? Protocol::hold_out : Protocol::folds;
  const double fraction = static_cast<double>(grouped_plan.splits.front().test.size()) /
                          static_cast<double>(singleton_groups.size());
  SplitPlan plan = generate_plan(labels, singleton_groups,
                                 {.protocol = protocol,
                                  .folds = grouped_plan.splits.size(),
                                  .test_fraction = fraction,
                                  .ignore_groups = true},
                                 seed);
  plan.groups = singleton_groups;
  return plan;
}

}  // namespace genrekit::evaluate
