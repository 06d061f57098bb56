#pragma once

#include "learn/blend/discriminant.hpp"
#include "learn/blend/landmarks.hpp"
#include "learn/blend/link.hpp"
#include "learn/exemplars.hpp"
#include "learn/out_of_fold.hpp"
#include "learn/transforms/standard_scaler.hpp"

namespace genrekit::learn {

/// Standardizes the rows and clips them to `Landmarks::clip_limit`, which gives the discriminants' input.
Matrix standardize_and_clip(const Scaling& scaling, const Rows& rows);

/// Returns all row indices, or a stratified sample that keeps a minimum number of rows of every class.
Indices select_landmark_rows(const Labels& labels, std::uint64_t seed);

/// Returns shape (rows, classes): the mean distance to the three nearest members of each class. Infinite
/// distances are skipped, and a class without a finite one gets 0.
Matrix compute_class_distances(const Matrix& distances, const std::vector<Indices>& members);

class BlendClassifier final : public Classifier, public ExemplarClassifier, public DistanceClassifier {
 public:
  struct Parameters {
    LinkFunction link;
    Scaling scaling;
    Landmarks landmarks;
    Discriminant linear;  ///< Its biases include the calibration and the priors.
    Discriminant kernel;
    std::vector<Indices> members{};  ///< The landmarks of each class; empty for the Gaussian kernel.
    std::optional<OutOfFoldPredictions> out_of_fold{};
  };

  explicit BlendClassifier(Parameters parameters) : parameters_(std::move(parameters)) {}

  [[nodiscard]] Matrix predict(const Rows& rows) const override;
  [[nodiscard]] DistancePredictions predict_with_distances(const Rows& rows) const override;
  [[nodiscard]] const std::optional<OutOfFoldPredictions>& out_of_fold_predictions() const override {
    return parameters_.out_of_fold;
  }
  [[nodiscard]] Indices get_exemplar_indices(const TrainingSet& training) const override;
  [[nodiscard]] std::vector<Neighbor> find_nearest(const Row& row, std::size_t count) const override;
  [[nodiscard]] std::string_view type() const override;
  void save(Writer& writer) const override;
  [[nodiscard]] std::vector<std::string> describe(const DisplayNames& names) const override;

 private:
  [[nodiscard]] Matrix compute_probabilities(const Matrix& inputs, Matrix distances) const;

  Parameters parameters_;
};

}  // namespace genrekit::learn
