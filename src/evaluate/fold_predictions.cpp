#include "evaluate/fold_predictions.hpp"

#include "core/parallel.hpp"

namespace genrekit::evaluate {
namespace {

using learn::Indices;

FoldPredictions predict_fold(learn::Split split, const learn::Rows& rows, const FitFunction& fit) {
  for (Indices* indices : {&split.train, &split.test})
    std::erase_if(*indices, [&](std::size_t song) { return !rows.at(song); });
  const auto classifier = split.test.empty() ? nullptr : fit(split.train);
  if (!classifier) return {};
  return {split.test, classifier->predict(learn::select_items(rows, split.test)),
          learn::get_training_curve(*classifier)};
}

void write_training(Writer& writer, const learn::TrainingSet& training) {
  writer.write(training.rows.size());
  for (const learn::Row& row : training.rows) {
    writer.write(static_cast<std::uint8_t>(row != nullptr));
    if (row) write_features(writer, *row);
  }
  writer.write(training.labels.class_count);
  writer.write(training.labels.row_classes);
  writer.write(static_cast<std::uint8_t>(training.labels.multi_label));
  writer.write(training.labels.parents);
  writer.write(training.groups);
  writer.write(training.seed);
}

learn::TrainingSet read_training(Reader& reader, ProgressReporter& reporter) {
  learn::Rows rows;
  for (auto count = reader.read<std::size_t>(); count > 0; --count)
    rows.push_back(reader.read<std::uint8_t>() != 0 ? learn::make_row(read_features(reader)) : nullptr);
  return {std::move(rows),
          {reader.read<std::size_t>(), reader.read<std::vector<Indices>>(), reader.read<std::uint8_t>() != 0,
           reader.read<Indices>()},
          reader.read<Indices>(),
          reader.read<std::uint64_t>(),
          &reporter};
}

}  // namespace

FitFunction make_fit_function(const model::PipelineSpec& pipeline, const learn::TrainingSet& dataset) {
  return [&](const Indices& train) {
    return train.empty() ? nullptr : pipeline.estimator.fit(dataset.select_rows(train));
  };
}

std::vector<FoldPredictions> predict_folds(const std::vector<learn::Split>& splits, const learn::Rows& rows,
                                           const FitFunction& fit, ProgressCounter& progress) {
  std::vector<FoldPredictions> predictions(splits.size());
  parallel_for(splits.size(), [&](std::size_t index) {
    predictions[index] = predict_fold(splits[index], rows, fit);
    progress.advance();
  });
  return predictions;
}

std::vector<FoldPredictions> predict_folds_remotely(const std::vector<learn::Split>& splits,
                                                    const model::PipelineSpec& pipeline,
                                                    const learn::TrainingSet& dataset,
                                                    const FoldExecutor& executor) {
  Writer serialized_training_set;
  serialized_training_set.write(pipeline.method);
  serialized_training_set.write(pipeline.feature_union.modality());
  features::write_settings(serialized_training_set, pipeline.settings);
  write_training(serialized_training_set, dataset);
  std::vector<std::string> folds;
  for (const learn::Split& split : splits) {
    Writer fold;
    fold.write(split.train);
    fold.write(split.test);
    folds.push_back(fold.bytes());
  }
  std::vector<FoldPredictions> predictions;
  for (const std::string& serialized : executor(serialized_training_set.bytes(), folds)) {
    Reader reader(serialized);
    predictions.push_back(
        {reader.read<Indices>(), reader.read<Matrix>(), reader.read<std::vector<learn::EpochLoss>>()});
  }
  Reader::expect_equal("the fold result count", predictions.size(), splits.size());
  return predictions;
}

std::string predict_serialized_fold(std::string_view serialized_training_set, std::string_view fold,
                                    ProgressReporter& reporter) {
  Reader reader(serialized_training_set);
  const auto method = reader.read<std::string>();
  const auto modality = reader.read<features::Modality>();
  const model::PipelineSpec pipeline =
      model::make_pipeline_spec(method, modality, features::read_settings(reader));
  const learn::TrainingSet dataset = read_training(reader, reporter);
  Reader fold_reader(fold);
  const FoldPredictions predictions = predict_fold({fold_reader.read<Indices>(), fold_reader.read<Indices>()},
                                                   dataset.rows, make_fit_function(pipeline, dataset));
  Writer serialized;
  serialized.write(predictions.songs);
  serialized.write(predictions.probabilities);
  serialized.write(predictions.training_curve);
  return serialized.bytes();
}

}  // namespace genrekit::evaluate
