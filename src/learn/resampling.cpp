#include "learn/resampling.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "core/parallel.hpp"
#include "core/random.hpp"

namespace genrekit::learn {
namespace {

/// All metrics derive from counts that are additive over rows: two totals, then three counts per class.
using CountVector = std::vector<double>;
constexpr std::size_t rows_slot = 0;
constexpr std::size_t exact_slot = 1;
constexpr std::size_t get_true_slot(std::size_t label) { return 2 + 3 * label; }
constexpr std::size_t get_predicted_slot(std::size_t label) { return get_true_slot(label) + 1; }
constexpr std::size_t get_hit_slot(std::size_t label) { return get_true_slot(label) + 2; }

struct MetricValues {
  double accuracy = 0;
  double macro_f1 = 0;
  double micro_f1 = 0;
  double kappa = undefined;
};

MetricValues compute_metric_values(const CountVector& counts) {
  const double rows = counts[rows_slot];
  double f1_sum = 0, present = 0, hits = 0, f1_denominator = 0, chance_agreement = 0;
  for (std::size_t label = 0; get_true_slot(label) < counts.size(); ++label) {
    const double class_denominator = counts[get_true_slot(label)] + counts[get_predicted_slot(label)];
    if (class_denominator == 0) continue;
    f1_sum += 2 * counts[get_hit_slot(label)] / class_denominator;
    ++present;
    hits += counts[get_hit_slot(label)];
    f1_denominator += class_denominator;
    chance_agreement += counts[get_true_slot(label)] * counts[get_predicted_slot(label)] / (rows * rows);
  }
  return {counts[exact_slot] / rows, f1_sum / present, 2 * hits / f1_denominator,
          chance_agreement < 1 ? (hits / rows - chance_agreement) / (1 - chance_agreement) : undefined};
}

/// A group's sparse contribution to a CountVector, keyed by slot.
using GroupCounts = std::map<std::size_t, double>;

std::vector<GroupCounts> count_by_group(const Labels& truth, const std::vector<Indices>& predicted,
                                        const Indices& groups) {
  std::map<std::size_t, std::size_t> group_indices;
  std::vector<GroupCounts> per_group;
  for (std::size_t row = 0; row < groups.size(); ++row) {
    const std::size_t group_index = group_indices.emplace(groups[row], group_indices.size()).first->second;
    per_group.resize(group_indices.size());
    GroupCounts& group_counts = per_group[group_index];
    ++group_counts[rows_slot];
    if (std::ranges::is_permutation(truth.row_classes[row], predicted[row])) ++group_counts[exact_slot];
    for (const std::size_t label : truth.row_classes[row]) ++group_counts[get_true_slot(label)];
    for (const std::size_t label : predicted[row]) {
      ++group_counts[get_predicted_slot(label)];
      if (std::ranges::count(truth.row_classes[row], label) > 0) ++group_counts[get_hit_slot(label)];
    }
  }
  return per_group;
}

/// Stores each distinct GroupCounts once. Most groups are a single song, so few are distinct, and a resample
/// only has to count the multiplicity of each.
class GroupSampler {
 public:
  GroupSampler(const std::vector<GroupCounts>& per_group, std::size_t class_count)
      : slot_count_(get_true_slot(class_count)) {
    std::map<GroupCounts, std::size_t> unique_indices;
    for (const GroupCounts& group_counts : per_group) {
      const auto [entry, is_new] = unique_indices.emplace(group_counts, unique_indices.size());
      if (is_new) {
        unique_counts_.emplace_back(group_counts.begin(), group_counts.end());
        sizes_.push_back(0);
      }
      ++sizes_[entry->second];
      unique_indices_.push_back(entry->second);
    }
  }

  [[nodiscard]] CountVector compute_total() const { return sum_counts(sizes_); }

  /// Samples all groups with replacement. Equal generators select the same groups in two samplers.
  [[nodiscard]] CountVector resample(Random random) const {
    Indices multiplicities(unique_counts_.size());
    for (std::size_t i = 0; i < unique_indices_.size(); ++i)
      ++multiplicities[unique_indices_[random.uniform_index(unique_indices_.size())]];
    return sum_counts(multiplicities);
  }

  /// Includes each group with probability 0.5.
  [[nodiscard]] CountVector sample_half(Random random) const {
    constexpr std::size_t bits = 64;
    Indices multiplicities(unique_counts_.size());
    for (std::size_t unique_index = 0; unique_index < unique_counts_.size(); ++unique_index) {
      for (std::size_t drawn = 0; drawn < sizes_[unique_index]; drawn += bits)
        multiplicities[unique_index] +=
            std::popcount(random.next() >> (bits - std::min(bits, sizes_[unique_index] - drawn)));
    }
    return sum_counts(multiplicities);
  }

 private:
  [[nodiscard]] CountVector sum_counts(const Indices& multiplicities) const {
    CountVector counts(slot_count_);
    for (std::size_t unique_index = 0; unique_index < unique_counts_.size(); ++unique_index) {
      if (multiplicities[unique_index] == 0) continue;
      for (const auto& [slot, count] : unique_counts_[unique_index])
        counts[slot] += count * static_cast<double>(multiplicities[unique_index]);
    }
    return counts;
  }

  std::size_t slot_count_;
  std::vector<std::vector<std::pair<std::size_t, double>>> unique_counts_;
  Indices sizes_;
  Indices unique_indices_;
};

MetricValues subtract_metrics(const MetricValues& a, const MetricValues& b) {
  return {a.accuracy - b.accuracy, a.macro_f1 - b.macro_f1, a.micro_f1 - b.micro_f1, a.kappa - b.kappa};
}

std::vector<MetricValues> repeat_draws(std::size_t count, std::uint64_t seed,
                                       const std::function<MetricValues(Random)>& draw) {
  std::vector<MetricValues> draws(count);
  parallel_for(count, [&](std::size_t i) { draws[i] = draw(Random(seed, i)); });
  return draws;
}

/// Returns the central 95% of the draws, shifted so that their median equals the observed value. A resample
/// omits a third of the groups, which depletes small classes and would bias the macro-F1 interval downward.
Interval compute_percentile_interval(const std::vector<MetricValues>& draws, const MetricValues& observed,
                                     double MetricValues::* metric) {
  std::vector<double> values;
  for (const MetricValues& draw : draws) {
    if (!std::isnan(draw.*metric)) values.push_back(draw.*metric);
  }
  if (values.empty()) return {};
  std::ranges::sort(values);
  const std::size_t tail = values.size() / 40;
  const double shift = observed.*metric - values[values.size() / 2];
  return {std::max(values[tail] + shift, -1.0), std::min(values[values.size() - 1 - tail] + shift, 1.0)};
}

Interval compute_wilson_interval(double correct, double rows) {
  constexpr double z = 1.959964;
  const double center = (correct + z * z / 2) / (rows + z * z);
  const double half_width = z * std::sqrt(correct * (rows - correct) / rows + z * z / 4) / (rows + z * z);
  return {std::max(0.0, center - half_width), std::min(1.0, center + half_width)};
}

}  // namespace

Intervals compute_confidence_intervals(const Labels& truth, const std::vector<Indices>& predicted,
                                       const Indices& groups, std::uint64_t seed) {
  const std::vector<GroupCounts> per_group = count_by_group(truth, predicted, groups);
  if (per_group.size() < 2) return {};
  const GroupSampler pool(per_group, truth.class_count);
  const auto draws = repeat_draws(bootstrap_resample_count, seed, [&](Random random) {
    return compute_metric_values(pool.resample(random));
  });
  const CountVector total = pool.compute_total();
  const MetricValues observed = compute_metric_values(total);
  const auto compute_clamped_interval = [&](double MetricValues::* metric) {
    const Interval interval = compute_percentile_interval(draws, observed, metric);
    return Interval{std::max(interval.low, 0.0), interval.high};
  };
  const Interval drawn = compute_clamped_interval(&MetricValues::accuracy);
  const Interval wilson = compute_wilson_interval(total[exact_slot], total[rows_slot]);
  return {
      {std::min(drawn.low, wilson.low), std::max(drawn.high, wilson.high)},
      compute_clamped_interval(&MetricValues::macro_f1),
      compute_clamped_interval(&MetricValues::micro_f1),
      truth.multi_label ? Interval() : compute_percentile_interval(draws, observed, &MetricValues::kappa)};
}

Differences run_paired_test(const Labels& truth, const std::vector<Indices>& first,
                            const std::vector<Indices>& second, const Indices& groups, std::uint64_t seed) {
  const std::vector<GroupCounts> first_counts = count_by_group(truth, first, groups);
  std::vector<GroupCounts> changes = count_by_group(truth, second, groups);
  const GroupSampler a(first_counts, truth.class_count);
  const GroupSampler b(changes, truth.class_count);
  for (std::size_t group = 0; group < changes.size(); ++group) {
    for (const auto& [slot, count] : first_counts[group]) changes[group][slot] -= count;
    std::erase_if(changes[group], [](const auto& entry) { return entry.second == 0; });
  }
  const GroupSampler swaps(changes, truth.class_count);
  const CountVector a_total = a.compute_total();
  const CountVector b_total = b.compute_total();

  const auto bootstrap_differences =
      repeat_draws(changes.size() < 2 ? 0 : bootstrap_resample_count, seed, [&](Random random) {
        return subtract_metrics(compute_metric_values(a.resample(random)),
                                compute_metric_values(b.resample(random)));
      });
  const auto swapped = repeat_draws(permutation_count, seed, [&](Random random) {
    CountVector a_swapped = swaps.sample_half(random);
    CountVector b_swapped = b_total;
    for (std::size_t slot = 0; slot < a_total.size(); ++slot) {
      b_swapped[slot] -= a_swapped[slot];
      a_swapped[slot] += a_total[slot];
    }
    return subtract_metrics(compute_metric_values(a_swapped), compute_metric_values(b_swapped));
  });
  const MetricValues observed =
      subtract_metrics(compute_metric_values(a_total), compute_metric_values(b_total));
  const auto difference = [&](double MetricValues::* metric) -> Difference {
    constexpr double epsilon = 1e-12;
    const auto extreme_count = std::ranges::count_if(swapped, [&](const MetricValues& draw) {
      return std::abs(draw.*metric) >= std::abs(observed.*metric) - epsilon;
    });
    return {observed.*metric, compute_percentile_interval(bootstrap_differences, observed, metric),
            static_cast<double>(extreme_count + 1) / (permutation_count + 1)};
  };
  return {difference(&MetricValues::accuracy), difference(&MetricValues::macro_f1)};
}

std::vector<double> apply_holm_correction(const std::vector<double>& p_values) {
  Indices order = make_index_range(p_values.size());
  std::ranges::stable_sort(order, {}, [&](std::size_t test) { return p_values[test]; });
  std::vector<double> corrected(p_values.size());
  double running_max = 0;
  for (std::size_t rank = 0; rank < order.size(); ++rank) {
    running_max = std::max(running_max, p_values[order[rank]] * static_cast<double>(order.size() - rank));
    corrected[order[rank]] = std::min(running_max, 1.0);
  }
  return corrected;
}

}  // namespace genrekit::learn
