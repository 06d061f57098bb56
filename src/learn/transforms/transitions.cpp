#include "learn/transforms/transitions.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "core/argmax.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "learn/transforms/inputs.hpp"

namespace genrekit::learn {
namespace {

using StatePath = std::uint64_t;
using PathCounts = std::map<StatePath, double>;

StatePath get_last_state(StatePath path) { return path & ((StatePath{1} << state_bits) - 1); }
StatePath get_prefix(StatePath path) { return path >> state_bits; }
std::size_t get_path_length(StatePath path) { return (std::bit_width(path) + state_bits - 1) / state_bits; }

/// The row labels or column labels of the matrix.
struct Axis {
  std::vector<StatePath> paths;  ///< In ascending order.
  std::vector<std::string> names;

  /// Returns `paths.size()` if `path` is absent.
  [[nodiscard]] std::size_t find_index(StatePath path) const {
    const auto found = std::ranges::lower_bound(paths, path);
    return found != paths.end() && *found == path ? found - paths.begin() : paths.size();
  }
};

class TransitionMatrix final : public Transform {
 public:
  TransitionMatrix(Axis from, Axis to) : from_(std::move(from)), to_(std::move(to)) {}

  [[nodiscard]] Rows apply(const Rows& rows) const override {
    Rows result;
    result.reserve(rows.size());
    for (const Row& row : rows) result.push_back(make_row(compute_probabilities(get_features<Tokens>(*row))));
    return result;
  }

  [[nodiscard]] std::vector<std::string> get_output_columns(
      const std::vector<std::string>& /*input*/) const override {
    std::vector<std::string> names;
    for (const std::string& from : from_.names) {
      for (const std::string& to : to_.names) names.push_back(std::format("{}>{}", from, to));
    }
    return names;
  }

  [[nodiscard]] std::string_view type() const override { return "transitions"; }
  [[nodiscard]] FeatureType input_type() const override { return FeatureType::tokens; }

  void save(Writer& writer) const override {
    for (const Axis* axis : {&from_, &to_}) {
      writer.write(axis->paths);
      writer.write(axis->names);
    }
  }

  [[nodiscard]] std::vector<std::string> describe(const DisplayNames& /*names*/) const override {
    std::vector<std::string> lines{
        std::format("Transition probabilities, {} by {}", from_.paths.size(), to_.paths.size()),
        "  states: " + join(to_.names, ", ")};
    if (from_.paths != to_.paths) lines.push_back("  after: " + join(from_.names, ", "));
    return lines;
  }

 private:
  [[nodiscard]] Vector compute_probabilities(const Tokens& tokens) const {
    const std::size_t width = to_.paths.size();
    Vector matrix(from_.paths.size() * width);
    Vector totals(from_.paths.size());
    for (std::size_t i = 0; i < tokens.keys.size(); ++i) {
      const std::size_t row = from_.find_index(get_prefix(tokens.keys[i]));
      const std::size_t column = to_.find_index(get_last_state(tokens.keys[i]));
      if (row == totals.size() || column == width) continue;
      matrix[row * width + column] = tokens.counts[i];
      totals[row] += tokens.counts[i];
    }
    for (std::size_t cell = 0; cell < matrix.size(); ++cell) {
      if (matrix[cell] > 0) matrix[cell] /= totals[cell / width];
    }
    return matrix;
  }

  Axis from_;
  Axis to_;
};

[[noreturn]] void reject_token(StatePath key) {
  throw UsageError("the tokens are not counts of transitions: {:#x} is not a valid state path", key);
}

std::string format_path(StatePath path, const std::vector<std::string>& names) {
  if (get_last_state(path) == 0 || get_last_state(path) > names.size()) reject_token(path);
  const std::string& last = names[get_last_state(path) - 1];
  return get_prefix(path) == 0 ? last : format_path(get_prefix(path), names) + '>' + last;
}

Axis select_most_frequent(const PathCounts& path_counts, const TransitionSettings& settings) {
  std::vector<StatePath> paths;
  std::vector<double> counts;
  for (const auto& [path, count] : path_counts) {
    paths.push_back(path);
    counts.push_back(count);
  }
  Indices indices = argsort_descending(counts);
  indices.resize(std::min(indices.size(), settings.states));
  std::ranges::sort(indices);
  Axis axis{select_items(paths, indices), {}};
  for (const StatePath path : axis.paths) axis.names.push_back(format_path(path, settings.names));
  return axis;
}

FittedTransform fit_transitions(const TrainingSet& training, const TransitionSettings& settings) {
  // Unobserved states are included, so that the matrix size does not depend on the training rows.
  PathCounts states;
  for (StatePath state = 1; state <= settings.names.size(); ++state) states[state] = 0;
  PathCounts prefixes;
  for (const Row& row : training.rows) {
    const auto& [keys, counts] = std::get<Tokens>(*row);
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const StatePath prefix = get_prefix(keys[i]);
      if (!states.contains(get_last_state(keys[i])) || !states.contains(get_last_state(prefix)))
        reject_token(keys[i]);
      states[get_last_state(keys[i])] += counts[i];
      states[get_last_state(prefix)] += counts[i];
      prefixes[prefix] += counts[i];
    }
  }
  const std::size_t order = prefixes.empty() ? 1 : get_path_length(prefixes.rbegin()->first);
  if (order > 1 && get_path_length(prefixes.begin()->first) != order) reject_token(prefixes.begin()->first);
  return std::make_shared<const TransitionMatrix>(
      select_most_frequent(order == 1 ? states : prefixes, settings), select_most_frequent(states, settings));
}

Axis load_axis(Reader& reader) {
  Axis axis{reader.read<std::vector<StatePath>>(), reader.read<std::vector<std::string>>()};
  Reader::expect_at_least("the path count", axis.paths.size(), 1);
  Reader::expect_equal("the path name count", axis.names.size(), axis.paths.size());
  Reader::expect(std::ranges::is_sorted(axis.paths), "the transition paths are unsorted, expected ascending");
  return axis;
}

}  // namespace

Transformer make_transition_matrix(TransitionSettings settings) {
  assert(settings.states > 0 && !settings.names.empty());
  return {"a transition matrix", FeatureType::tokens, FeatureType::vector,
          std::bind(fit_transitions, std::placeholders::_1, std::move(settings))};
}

FittedTransform load_transitions(Reader& reader) {
  Axis from = load_axis(reader);
  return std::make_shared<const TransitionMatrix>(std::move(from), load_axis(reader));
}

}  // namespace genrekit::learn
