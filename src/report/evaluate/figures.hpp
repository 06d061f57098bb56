#pragma once

// The figures of an evaluation, as SVG.

#include "evaluate/results.hpp"

namespace genrekit::report {

/// Draws each method's and baseline's estimates and intervals, with the naive and leak-free estimates.
std::string draw_comparison(const evaluate::Evaluation& evaluation);

/// Plots the metric at index `estimate` against the swept setting. A method without that setting is constant.
std::string draw_sweep(const evaluate::Evaluation& evaluation, std::size_t estimate);

using MethodResultList = std::vector<const evaluate::MethodResult*>;

/// Draws each genre's precision, recall and F1.
std::string draw_genre_scores(const evaluate::Evaluation& evaluation, const MethodResultList& results);

/// Draws one panel for each tested genre.
std::string draw_roc_curves(const evaluate::Evaluation& evaluation, const MethodResultList& results);

std::string draw_reliability_diagram(const evaluate::Evaluation& evaluation, const MethodResultList& results);

/// Plots a network's loss by epoch, with one line for each split.
std::string draw_training_curves(const evaluate::MethodResult& result);

/// Rows are true genres and columns are top predictions. Each non-empty cell has the attribute
/// data-cell="`number` row column", where the column after the last genre means no prediction.
std::string draw_confusion_matrix(const evaluate::MethodResult& result,
                                  const std::vector<std::string>& genres, std::size_t number);

/// Draws a marker for each genre of each song. A genre's markers form one path, so that thousands render
/// quickly, and its data-songs attribute lists their song indices.
std::string draw_song_projection(const evaluate::SongMap& projection, const learn::Labels& labels,
                                 const std::vector<std::string>& genres);

}  // namespace genrekit::report
