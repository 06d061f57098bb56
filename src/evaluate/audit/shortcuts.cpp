#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "audio/io/probe.hpp"
#include "core/parallel.hpp"
#include "dataset/duplicates.hpp"
#include "evaluate/audit/checks.hpp"
#include "midi/score.hpp"

namespace genrekit::evaluate {
namespace {

using learn::Indices;

/// Increment the version whenever the traits change.
constexpr std::string_view traits_cache_key = "traits 1";
/// The probability of any finding on a dataset whose formats are independent of its genres.
constexpr double family_wise_error_rate = 0.01;
/// The minimum difference in a trait's frequency inside and outside a genre that a model could exploit.
constexpr double min_gap = 0.4;

/// A trait has the format "property: value".
std::string get_property(const std::string& trait) { return trait.substr(0, trait.find(':')); }

void add_duration_traits(Seconds duration, std::vector<std::string>& traits) {
  traits.push_back(std::format("length: {:.0f} s", duration.value));
  for (const int limit : {5, 10, 20, 45, 90, 150, 240, 360, 600}) {
    traits.push_back(std::format("length: {} {} s", duration.value < limit ? "under" : "over", limit));
  }
}

void write_traits(const features::MusicReader& file, Writer& out) {
  std::vector<std::string> traits;
  if (file.modality() == features::Modality::midi) {
    traits = {std::format("resolution: {} ticks a beat", file.score().resolution.value),
              std::format("MIDI format: {}", file.score().format)};
    add_duration_traits(file.score().compute_duration(), traits);
  } else {
    const audio::StreamProperties metadata = audio::probe_stream(file.name());
    traits = {"codec: " + metadata.codec, std::format("sample rate: {} Hz", metadata.sample_rate.value),
              std::format("channels: {}", metadata.channel_count)};
    if (metadata.duration) add_duration_traits(*metadata.duration, traits);
  }
  out.write(traits);
}

/// Returns the ascending song indices for each trait.
std::map<std::string, Indices> index_songs_by_trait(const std::vector<dataset::Song>& songs,
                                                    const Context& context) {
  std::vector<std::string> entries(songs.size());
  ProgressCounter progress(context, "Reading formats", songs.size());
  parallel_for(songs.size(), [&](std::size_t i) {
    if (songs[i].content_hash)
      entries[i] = dataset::get_or_compute_for_song(songs[i], traits_cache_key, context, write_traits);
    progress.advance();
  });
  std::map<std::string, Indices> trait_songs;
  for (std::size_t song = 0; song < songs.size(); ++song) {
    if (entries[song].empty()) continue;
    for (const auto& trait : Reader(entries[song]).read<std::vector<std::string>>())
      trait_songs[trait].push_back(song);
  }
  return trait_songs;
}

struct TraitCount {
  double with_trait = 0;
  double total = 0;

  [[nodiscard]] double fraction() const { return total > 0 ? with_trait / total : 1; }
};

/// One-sided Fisher exact test: the probability of at least the observed trait count inside the genre.
double compute_fisher_p_value(TraitCount inside, TraitCount outside) {
  const auto log_binomial = [](double total, double chosen) {
    return std::lgamma(total + 1) - std::lgamma(chosen + 1) - std::lgamma(total - chosen + 1);
  };
  const double with_trait = inside.with_trait + outside.with_trait;
  const auto max_count = static_cast<int>(std::min(inside.total, with_trait));
  double p_value = 0;
  for (auto count = static_cast<int>(inside.with_trait); count <= max_count; ++count) {
    p_value += std::exp(log_binomial(inside.total, count) + log_binomial(outside.total, with_trait - count) -
                        log_binomial(inside.total + outside.total, with_trait));
  }
  return p_value;
}

/// Counts the songs that have a trait inside and outside each genre.
class TraitCounter {
 public:
  /// Counts only `counted_songs`, ignoring repeated indices.
  TraitCounter(const learn::Labels& labels, const Indices& counted_songs)
      : labels_(labels), counts_(labels.row_classes.size()) {
    for (const std::size_t song : counted_songs) counts_[song] = 1;
    genre_totals_ = count_by_genre(learn::make_index_range(counts_.size()));
  }

  /// Returns one count per genre, followed by the total.
  [[nodiscard]] std::vector<double> count_by_genre(const Indices& songs) const {
    std::vector<double> sums(labels_.class_count + 1);
    for (const std::size_t song : songs) {
      for (const std::size_t genre : labels_.row_classes[song]) sums[genre] += counts_[song];
      sums.back() += counts_[song];
    }
    return sums;
  }

  /// Returns the counts inside and outside `genre`.
  [[nodiscard]] std::pair<TraitCount, TraitCount> split_counts(const std::vector<double>& trait_songs,
                                                               std::size_t genre) const {
    return {{trait_songs[genre], genre_totals_[genre]},
            {trait_songs.back() - trait_songs[genre], genre_totals_.back() - genre_totals_[genre]}};
  }

 private:
  const learn::Labels& labels_;
  std::vector<double> counts_;
  std::vector<double> genre_totals_;
};

}  // namespace

Findings check_shortcuts(const std::vector<dataset::Song>& songs, const Context& context) {
  const auto [genres, labels] = dataset::encode_labels(songs);
  const auto independent =
      select_representatives(songs, labels) | std::views::join | std::ranges::to<Indices>();
  Indices readable = learn::make_index_range(songs.size());
  std::erase_if(readable, [&](std::size_t song) { return !songs[song].content_hash; });
  const TraitCounter independent_counter(labels, independent);
  const TraitCounter overall_counter(labels, readable);

  std::map<std::string, Indices> trait_songs = index_songs_by_trait(songs, context);
  std::erase_if(trait_songs, [&](const auto& trait) {
    return trait.second.size() < min_group_count || trait.second.size() == readable.size();
  });
  const double alpha = family_wise_error_rate / std::max<double>(trait_songs.size() * genres.size(), 1);

  // For each genre and property, only the trait with the largest gap is reported.
  std::map<std::pair<std::size_t, std::string>, std::pair<double, Finding>> best_findings;
  for (const auto& [trait, indices] : trait_songs) {
    const std::vector<double> tested = independent_counter.count_by_genre(indices);
    const std::vector<double> total = overall_counter.count_by_genre(indices);
    for (std::size_t genre = 0; genre < genres.size(); ++genre) {
      const auto [inside, outside] = overall_counter.split_counts(total, genre);
      const double gap = inside.fraction() - outside.fraction();
      if (gap < min_gap) continue;
      const auto [tested_inside, tested_outside] = independent_counter.split_counts(tested, genre);
      if (compute_fisher_p_value(tested_inside, tested_outside) > alpha) continue;
      auto& [max_gap, finding] = best_findings[{genre, get_property(trait)}];
      if (gap <= max_gap) continue;
      max_gap = gap;
      finding = {Check::shortcut,
                 std::format("{} in {:.0f}% of {}, and {:.0f}% of the other songs", trait,
                             100 * inside.fraction(), genres[genre], 100 * outside.fraction()),
                 indices};
      std::erase_if(finding.songs, [&, &classes = labels.row_classes](std::size_t song) {
        return std::ranges::count(classes[song], genre) == 0;
      });
    }
  }
  std::multimap<double, Finding, std::greater<>> by_gap;
  for (auto& [key, shortcut] : best_findings) by_gap.insert(std::move(shortcut));
  return by_gap | std::views::values | std::views::as_rvalue | std::ranges::to<Findings>();
}

}  // namespace genrekit::evaluate
