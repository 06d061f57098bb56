#pragma once

// Access to the pattern weights of a fitted model.

#include "app/pattern_source.hpp"
#include "learn/classifiers/logistic.hpp"

namespace genrekit::app {

/// A view of a model, which must outlive it.
class TokenWeights {
 public:
  /// Throws Error unless the model is a vocabulary followed by one logistic regression.
  explicit TokenWeights(const model::Model& model);

  /// Returns the zero-based column, or nothing for a token outside the vocabulary.
  [[nodiscard]] std::optional<std::size_t> find_column(std::uint64_t token) const;
  [[nodiscard]] std::uint64_t token(std::size_t column) const { return tokens_[column]; }
  [[nodiscard]] const Matrix& weights() const { return logistic_->weights(); }

 private:
  std::vector<std::uint64_t> tokens_;
  const learn::LogisticRegression* logistic_;
};

struct GenrePattern {
  std::string genre;
  float weight = 0;  ///< The change in the genre's log-odds for each occurrence.
  std::size_t column = 0;
  std::uint64_t token = 0;
  std::string key;  ///< Empty if the token is a hash that no searched song contains.
};

/// Returns up to `top` patterns for each genre, in descending order of weight.
std::vector<GenrePattern> select_top_patterns(const model::Model& model, std::size_t top);

/// Applies `select_top_patterns` to the source's model, and resolves hashed tokens in the source's songs.
std::vector<GenrePattern> list_genre_patterns(const PatternSource& source, std::size_t top,
                                              const Context& context);

}  // namespace genrekit::app
