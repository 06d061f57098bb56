#include "learn/classifiers/neighbors.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "learn/classifiers/label_mode.hpp"
#include "learn/classifiers/softmax.hpp"
#include "learn/exemplars.hpp"

namespace genrekit::learn {
namespace {

void expect_same_type(const Features& row, const Features& stored) {
  Reader::expect(row.index() == stored.index(), "a row has {} features, expected {}",
                 to_string(get_feature_type(row)), to_string(get_feature_type(stored)));
}

class KNeighborsClassifier final : public Classifier, public ExemplarClassifier {
 public:
  KNeighborsClassifier(std::size_t k, Rows rows, Labels labels)
      : k_(k), rows_(std::move(rows)), labels_(std::move(labels)), distances_(rows_) {}

  [[nodiscard]] Matrix predict(const Rows& rows) const override {
    if (!rows.empty()) expect_same_type(*rows.front(), *rows_.front());
    const auto neighbors = distances_.find_nearest(rows, k_);
    Matrix probabilities(rows.size(), labels_.class_count);
    for (std::size_t i = 0; i < rows.size(); ++i) count_votes(probabilities.row(i), neighbors[i]);
    return probabilities;
  }

  [[nodiscard]] Indices get_exemplar_indices(const TrainingSet& /*training*/) const override {
    return make_index_range(rows_.size());
  }

  [[nodiscard]] std::vector<Neighbor> find_nearest(const Row& row, std::size_t count) const override {
    return distances_.find_nearest({row}, count).front();
  }

  [[nodiscard]] std::string_view type() const override { return "neighbours"; }

  void save(Writer& writer) const override {
    writer.write(k_);
    writer.write(labels_.class_count);
    writer.write(get_label_mode(labels_));
    writer.write(rows_.size());
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      write_features(writer, *rows_[i]);
      writer.write(labels_.row_classes[i]);
    }
  }

  [[nodiscard]] std::vector<std::string> describe(const DisplayNames& /*names*/) const override {
    return {std::format("A vote of the {} nearest of {} rows, by {}", k_, rows_.size(),
                        get_feature_type(*rows_.front()) == FeatureType::vector ? "Euclidean distance"
                                                                                : "symmetric KL divergence")};
  }

 private:
  void count_votes(std::span<float> votes, const std::vector<Neighbor>& neighbors) const {
    constexpr float tie_breaker = 0.01F;
    for (const Neighbor& neighbor : neighbors) {
      for (const std::size_t label : labels_.row_classes[neighbor.row]) ++votes[label];
    }
    if (labels_.multi_label) {
      // Each class is an independent binary vote, which is tied at exactly half.
      const auto neighbor_count = static_cast<float>(neighbors.size());
      const Indices& nearest = labels_.row_classes[neighbors.front().row];
      for (std::size_t label = 0; label < votes.size(); ++label) {
        if (2 * votes[label] == neighbor_count)
          votes[label] += std::ranges::count(nearest, label) > 0 ? tie_breaker : -tie_breaker;
        votes[label] /= neighbor_count;
      }
      return;
    }
    const float max_votes = std::ranges::max(votes);
    for (const Neighbor& neighbor : neighbors) {
      float& class_votes = votes[labels_.row_classes[neighbor.row].front()];
      if (class_votes < max_votes) continue;
      if (std::ranges::count(votes, max_votes) > 1) class_votes += tie_breaker;
      break;
    }
    normalize_sum(votes);
  }

  std::size_t k_;
  Rows rows_;
  Labels labels_;
  PairwiseDistances distances_;
};

Estimator make_knn(FeatureType input_type, std::size_t k) {
  if (k == 0) throw UsageError("k must be at least 1, not 0");
  return {"kNN", input_type, [k](const TrainingSet& training) {
            return std::make_shared<const KNeighborsClassifier>(k, training.rows, training.labels);
          }};
}

}  // namespace

Estimator make_vector_knn(NeighborSettings settings) { return make_knn(FeatureType::vector, settings.k); }

Estimator make_gaussian_knn(NeighborSettings settings) { return make_knn(FeatureType::gaussian, settings.k); }

FittedClassifier load_knn(Reader& reader) {
  const auto k = reader.read<std::size_t>();
  Labels labels{read_class_count(reader), {}, read_label_mode(reader) == LabelMode::multi_label, {}};
  Rows rows;
  for (auto count = reader.read<std::size_t>(); count > 0; --count) {
    rows.push_back(make_row(read_features(reader)));
    labels.row_classes.push_back(read_classes(reader, labels.class_count));
    Reader::expect_at_least("the label count of a row", labels.row_classes.back().size(), 1);
    expect_same_type(*rows.back(), *rows.front());
  }
  Reader::expect_at_least("k", k, 1);
  Reader::expect_at_least("the training row count", rows.size(), 1);
  const FeatureType type = get_feature_type(*rows.front());
  Reader::expect(type == FeatureType::vector || type == FeatureType::gaussian,
                 "the feature type is {}, expected vector or Gaussian", to_string(type));
  return std::make_shared<const KNeighborsClassifier>(k, std::move(rows), std::move(labels));
}

}  // namespace genrekit::learn
