#include "learn/classifiers/deduplicated.hpp"

#include <algorithm>
#include <format>
#include <unordered_map>

#include "core/hash.hpp"

namespace genrekit::learn {
namespace {

Indices find_unique_rows(const Rows& rows) {
  std::unordered_map<std::uint64_t, Indices> rows_by_hash;
  Indices unique_rows;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    Writer writer;
    write_features(writer, *rows[i]);
    Indices& bucket = rows_by_hash[hash_bytes(writer.bytes())];
    if (std::ranges::any_of(bucket, [&](std::size_t other) { return *rows[other] == *rows[i]; })) continue;
    bucket.push_back(i);
    unique_rows.push_back(i);
  }
  return unique_rows;
}

}  // namespace

void DeduplicatedClassifier::save(Writer& writer) const {
  writer.write(dropped_count_);
  save_step(writer, *inner_);
}

std::vector<std::string> DeduplicatedClassifier::describe(const DisplayNames& names) const {
  auto lines = inner_->describe(names);
  lines.insert(lines.begin(),
               std::format("Training rows dropped as identical to another: {}", dropped_count_));
  return lines;
}

Estimator make_deduplicated(Estimator estimator) {
  estimator.fit = [fit = estimator.fit](const TrainingSet& training) {
    const Indices unique_rows = find_unique_rows(training.rows);
    return std::make_shared<const DeduplicatedClassifier>(training.rows.size() - unique_rows.size(),
                                                          fit(training.select_rows(unique_rows)));
  };
  return estimator;
}

FittedClassifier load_distinct_rows(Reader& reader) {
  const auto dropped = reader.read<std::size_t>();
  return std::make_shared<const DeduplicatedClassifier>(dropped, load_classifier(reader));
}

}  // namespace genrekit::learn
