// Times one learner for bench/learners.py: learn_learners JOB THREADS INPUT OUTPUT.
// The input is a list of rows and then the job's own lists, in the form of core/bytes.hpp. The output is a
// list of floats: wall seconds, processor seconds, and then answers for the script to check.

#include <chrono>
#include <ctime>
#include <map>

#include "core/file.hpp"
#include "core/parallel.hpp"
#include "learn/classifiers/distances.hpp"
#include "learn/classifiers/logistic.hpp"
#include "learn/clustering/linkage.hpp"
#include "learn/folds.hpp"
#include "learn/pipeline.hpp"
#include "learn/transforms/vocabulary.hpp"

namespace genrekit::learn {
namespace {

/// A job reads the rest of its input, and returns the work to be timed.
using Work = std::function<Vector()>;

Work ward(const Rows& rows, Reader& /*reader*/) {
  return [rows] {
    Vector heights;
    for (const Merge& merge : cluster_rows(rows, Linkage::ward).merges)
      heights.push_back(static_cast<float>(merge.height));
    return heights;
  };
}

Work all_pairs(const Rows& rows, Reader& /*reader*/) {
  return [rows] {
    const Matrix distances = PairwiseDistances(rows).compute_all_pairs();
    return Vector(distances.row(0).begin(), distances.row(0).end());
  };
}

Work query(const Rows& rows, Reader& /*reader*/) {
  return [distances = PairwiseDistances(rows), asked = rows.front()] {
    const auto neighbours = distances.find_nearest({asked}, 10);
    Vector found;
    for (const Neighbor& neighbour : neighbours.front()) found.push_back(neighbour.distance);
    return found;
  };
}

Work logistic(const Rows& rows, Reader& reader) {
  const Labels labels{reader.read<std::size_t>(), reader.read<std::vector<Indices>>(), true, {}};
  return [all = TrainingSet{rows, labels, make_index_range(rows.size()), 0},
          splits = make_splits(reader.read<Indices>())] {
    const Estimator learner = make_pipeline({make_vocabulary()}, make_sparse_logistic());
    Vector answers;
    for (const Split& split : splits) {
      const Matrix probabilities =
          learner.fit(all.select_rows(split.train))->predict(select_items(all.rows, split.test));
      answers.insert(answers.end(), probabilities.values().begin(), probabilities.values().end());
    }
    return answers;
  };
}

Work read_work(const std::string& job, const Path& input) {
  const std::map<std::string, Work (*)(const Rows&, Reader&)> jobs{
      {"ward", ward}, {"all-pairs", all_pairs}, {"query", query}, {"logistic", logistic}};
  const std::string bytes = read_file(input, SIZE_MAX / 2);
  Reader reader(bytes);
  Rows rows(reader.read<std::size_t>());
  for (Row& row : rows) row = make_row(read_features(reader));
  return jobs.at(job)(rows, reader);
}

void time_work(const Work& work, const Path& output) {
  const auto start = std::chrono::steady_clock::now();
  const std::clock_t processor_start = std::clock();
  Vector results = work();
  const std::chrono::duration<float> wall = std::chrono::steady_clock::now() - start;
  const float processor = static_cast<float>(std::clock() - processor_start) / CLOCKS_PER_SEC;
  results.insert(results.begin(), {wall.count(), processor});
  Writer writer;
  writer.write(results);
  write_file(output, writer.bytes());
}

}  // namespace
}  // namespace genrekit::learn

int main(int count, char** arguments) try {
  using namespace genrekit;
  if (count != 5) throw std::invalid_argument("usage: learn_learners JOB THREADS INPUT OUTPUT");
  run_with_threads(std::stoul(arguments[2]),
                   [&] { learn::time_work(learn::read_work(arguments[1], arguments[3]), arguments[4]); });
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
