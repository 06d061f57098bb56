#pragma once

// Fitted transforms and classifiers, and the estimators that fit them. A fitted step is immutable and
// thread-safe, and its result for a row does not depend on the batch.

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/bytes.hpp"
#include "learn/training_set.hpp"

namespace genrekit::learn {

/// Column and class names for `describe`. They are never passed to `fit`.
struct DisplayNames {
  std::vector<std::string> columns;  ///< The step's input columns; empty for tokens.
  std::vector<std::string> classes;
};

class Step {
 public:
  virtual ~Step() = default;

  /// The key of the step's loader in serialization.cpp.
  [[nodiscard]] virtual std::string_view type() const = 0;
  virtual void save(Writer& writer) const = 0;

  /// Describes the fitted parameters: a summary line, then any details.
  [[nodiscard]] virtual std::vector<std::string> describe(const DisplayNames& names) const = 0;
};

class Transform : public Step {
 public:
  [[nodiscard]] virtual Rows apply(const Rows& rows) const = 0;

  /// Returns the output column names for the given input column names.
  [[nodiscard]] virtual std::vector<std::string> get_output_columns(
      const std::vector<std::string>& input) const = 0;

  /// Whether `fit` used the labels.
  [[nodiscard]] virtual bool is_supervised() const { return false; }
  [[nodiscard]] virtual FeatureType input_type() const { return FeatureType::vector; }
  [[nodiscard]] virtual FeatureType output_type() const { return FeatureType::vector; }
};

using FittedTransform = std::shared_ptr<const Transform>;

class Classifier : public Step {
 public:
  /// Returns probabilities of shape (rows, classes). Each row sums to 1 unless the labels are multi-label. A
  /// class without training rows has probability 0.
  [[nodiscard]] virtual Matrix predict(const Rows& rows) const = 0;

  /// The steps of a Pipeline. Any other classifier has no transforms and is its own final estimator.
  [[nodiscard]] virtual const std::vector<FittedTransform>& transforms() const {
    static const std::vector<FittedTransform> empty;
    return empty;
  }
  [[nodiscard]] virtual const Classifier& final_estimator() const { return *this; }

  /// Returns the final estimator if it implements `Interface`, and null otherwise.
  template <class Interface>
  [[nodiscard]] const Interface* find_estimator() const {
    return dynamic_cast<const Interface*>(&final_estimator());
  }

  /// Apply `transforms()` to rows and to column names, which gives the input of the final estimator.
  [[nodiscard]] Rows transform(Rows rows) const;
  [[nodiscard]] std::vector<std::string> transform_columns(std::vector<std::string> columns) const;
};

using FittedClassifier = std::shared_ptr<const Classifier>;

struct Transformer {
  std::string name;
  FeatureType input_type;
  FeatureType output_type;
  std::function<FittedTransform(const TrainingSet&)> fit;
};

struct Estimator {
  std::string name;
  FeatureType input_type;
  std::function<FittedClassifier(const TrainingSet&)> fit;
};

/// Writes a step's type and parameters, for `load_transform` or `load_classifier`.
void save_step(Writer& writer, const Step& step);
FittedTransform load_transform(Reader& reader);
FittedClassifier load_classifier(Reader& reader);

}  // namespace genrekit::learn
