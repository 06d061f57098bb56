#include "learn/transforms/vocabulary.hpp"

#include <algorithm>
#include <bit>
#include <format>
#include <numeric>
#include <ranges>

#include "core/parallel.hpp"
#include "learn/transforms/inputs.hpp"

namespace genrekit::learn {
namespace {

using Keys = std::vector<std::uint64_t>;

/// Counts keys in an open-addressing hash table, which is several times faster than a node-based map.
class KeyCounter {
 public:
  void add_keys(std::span<const std::uint64_t> keys) {
    while (2 * (used_ + keys.size()) > slots_.size()) grow_table();
    for (const std::uint64_t key : keys) __builtin_prefetch(&slots_[get_home_slot(key)]);
    for (const std::uint64_t key : keys) {
      Slot& slot = find_slot(key);
      used_ += slot.count == 0 ? 1 : 0;
      slot = {key, slot.count + 1};
    }
  }

  /// Returns the keys counted at least `min_count` times, in ascending order.
  [[nodiscard]] Keys get_frequent_keys(std::size_t min_count) const {
    Keys keys;
    for (const Slot& slot : slots_) {
      if (slot.count > 0 && slot.count >= min_count) keys.push_back(slot.key);
    }
    std::ranges::sort(keys);
    return keys;
  }

 private:
  struct Slot {
    std::uint64_t key = 0;
    std::size_t count = 0;
  };

  [[nodiscard]] std::size_t get_home_slot(std::uint64_t key) const {
    return (key * 0x9E3779B97F4A7C15ULL) >> std::countl_zero(slots_.size() - 1);
  }

  Slot& find_slot(std::uint64_t key) {
    std::size_t index = get_home_slot(key);
    while (slots_[index].count > 0 && slots_[index].key != key) index = (index + 1) & (slots_.size() - 1);
    return slots_[index];
  }

  void grow_table() {
    std::vector<Slot> old(2 * slots_.size());
    old.swap(slots_);
    for (const Slot& slot : old) {
      if (slot.count > 0) find_slot(slot.key) = slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(64);
  std::size_t used_ = 0;
};

/// Partitions the keys into ranges of similar size, so that each task's hash table fits in cache.
Keys sample_range_starts(const Rows& rows) {
  constexpr std::size_t range_count = 32;
  constexpr std::size_t sampling_step = 1009;
  Keys sample;
  std::size_t index = 0;
  for (const Row& row : rows) {
    const Keys& keys = std::get<Tokens>(*row).keys;
    for (; index < keys.size(); index += sampling_step) sample.push_back(keys[index]);
    index -= keys.size();
  }
  std::ranges::sort(sample);
  Keys starts{0};
  for (std::size_t i = 0; i < sample.size(); i += sample.size() / range_count + 1)
    starts.push_back(sample[i]);
  return starts;
}

Keys find_frequent_keys(const Rows& rows, std::size_t min_rows) {
  const Keys starts = sample_range_starts(rows);
  std::vector<Keys> range_keys(starts.size());
  parallel_for(starts.size(), [&](std::size_t range) {
    KeyCounter counter;
    for (const Row& row : rows) {
      const Keys& keys = std::get<Tokens>(*row).keys;
      const auto first = std::ranges::lower_bound(keys, starts[range]);
      counter.add_keys({first, range + 1 < starts.size()
                                   ? std::lower_bound(first, keys.end(), starts[range + 1])
                                   : keys.end()});
    }
    range_keys[range] = counter.get_frequent_keys(min_rows);
  });
  return range_keys | std::views::join | std::ranges::to<Keys>();
}

class Vocabulary final : public Transform {
 public:
  explicit Vocabulary(Keys keys) : keys_(std::move(keys)) {
    const std::uint64_t max_key = keys_.empty() ? 0 : keys_.back();
    while ((max_key >> shift_) > keys_.size()) ++shift_;
    bucket_starts_.resize((max_key >> shift_) + 3);
    for (const std::uint64_t key : keys_) ++bucket_starts_[get_bucket(key) + 1];
    std::partial_sum(bucket_starts_.begin(), bucket_starts_.end(), bucket_starts_.begin());
  }

  [[nodiscard]] Rows apply(const Rows& rows) const override {
    Rows result(rows.size());
    parallel_for(rows.size(),
                 [&](std::size_t i) { result[i] = make_row(encode_tokens(get_features<Tokens>(*rows[i]))); });
    return result;
  }

  [[nodiscard]] std::vector<std::string> get_output_columns(
      const std::vector<std::string>& /*input*/) const override {
    std::vector<std::string> names(keys_.size());
    for (std::size_t j = 0; j < names.size(); ++j) names[j] = std::format("{:016x}", keys_[j]);
    return names;
  }

  [[nodiscard]] std::string_view type() const override { return "vocabulary"; }
  [[nodiscard]] FeatureType input_type() const override { return FeatureType::tokens; }
  [[nodiscard]] FeatureType output_type() const override { return FeatureType::tokens; }
  void save(Writer& writer) const override { writer.write(keys_); }
  [[nodiscard]] std::vector<std::string> describe(const DisplayNames& /*names*/) const override {
    return {std::format("Vocabulary of {} tokens", keys_.size())};
  }

 private:
  /// Keys with the same leading bits share a bucket. The last is empty, for out-of-range keys.
  [[nodiscard]] std::size_t get_bucket(std::uint64_t key) const {
    return std::min<std::size_t>(key >> shift_, bucket_starts_.size() - 2);
  }

  [[nodiscard]] Tokens encode_tokens(const Tokens& tokens) const {
    for (const std::uint64_t key : tokens.keys)
      __builtin_prefetch(keys_.data() + bucket_starts_[get_bucket(key)]);
    Tokens sparse;
    sparse.keys.reserve(tokens.keys.size());
    sparse.counts.reserve(tokens.keys.size());
    for (std::size_t i = 0; i < tokens.keys.size(); ++i) {
      const std::uint64_t key = tokens.keys[i];
      const auto* last = keys_.data() + bucket_starts_[get_bucket(key) + 1];
      const auto* found = std::lower_bound(keys_.data() + bucket_starts_[get_bucket(key)], last, key);
      if (found == last || *found != key) continue;
      sparse.keys.push_back(found - keys_.data());
      sparse.counts.push_back(tokens.counts[i]);
    }
    return sparse;
  }

  Keys keys_;
  unsigned shift_ = 0;
  std::vector<std::uint32_t> bucket_starts_;
};

}  // namespace

Transformer make_vocabulary(VocabularySettings settings) {
  return {"a vocabulary", FeatureType::tokens, FeatureType::tokens, [settings](const TrainingSet& training) {
            return std::make_shared<const Vocabulary>(find_frequent_keys(training.rows, settings.min_rows));
          }};
}

FittedTransform load_vocabulary(Reader& reader) {
  auto keys = reader.read<Keys>();
  Reader::expect(std::ranges::adjacent_find(keys, std::greater_equal()) == keys.end(),
                 "the vocabulary keys are unsorted or repeated, expected strictly ascending");
  return std::make_shared<const Vocabulary>(std::move(keys));
}

}  // namespace genrekit::learn
