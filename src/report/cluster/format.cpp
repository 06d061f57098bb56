#include "report/cluster/format.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include "core/text.hpp"
#include "learn/metrics.hpp"

namespace genrekit::report {
namespace {

using learn::Indices;

std::vector<Indices> group_songs_by_cluster(const app::Clustering& clustering) {
  std::vector<Indices> members(clustering.cluster_count);
  for (const std::size_t song : clustering.tree.get_leaf_order())
    members[clustering.cluster_of_song[song]].push_back(song);
  return members;
}

Indices count_genres(const app::Clustering& clustering, const Indices& songs) {
  return clustering.labels.select_rows(songs).count_class_sizes();
}

/// Agreement between clusters and genres. Undefined unless every song has exactly one genre.
struct ClusterAgreement {
  double purity = learn::undefined;
  double adjusted_rand =
      learn::undefined;  ///< Adjusted Rand index: 0 for random partitions, 1 for identical ones.
};

double count_pairs(const Indices& sizes) {
  std::size_t pairs = 0;
  for (const std::size_t size : sizes) pairs += size * (size - 1) / 2;
  return static_cast<double>(pairs);
}

ClusterAgreement compute_agreement(const app::Clustering& clustering) {
  if (std::ranges::any_of(clustering.labels.row_classes,
                          [](const Indices& labels) { return labels.size() != 1; }))
    return {};
  std::size_t majority_count = 0;
  double joint_pairs = 0;
  double cluster_pairs = 0;
  for (const Indices& songs : group_songs_by_cluster(clustering)) {
    const Indices counts = count_genres(clustering, songs);
    majority_count += std::ranges::max(counts);
    joint_pairs += count_pairs(counts);
    cluster_pairs += count_pairs({songs.size()});
  }
  const double genre_pairs = count_pairs(clustering.labels.count_class_sizes());
  const double expected_index = cluster_pairs * genre_pairs / count_pairs({clustering.songs.size()});
  const double max_index = (cluster_pairs + genre_pairs) / 2;
  return {static_cast<double>(majority_count) / static_cast<double>(clustering.songs.size()),
          max_index == expected_index ? 1 : (joint_pairs - expected_index) / (max_index - expected_index)};
}

/// Clusters are the columns, as numbers are narrower than names.
Table make_contingency_table(const app::Clustering& clustering) {
  Table table{{"genre \\ cluster"}};
  for (const std::string& genre : clustering.genres) table.rows.push_back({genre});
  table.rows.push_back({"all songs"});
  for (const Indices& songs : group_songs_by_cluster(clustering)) {
    table.header.push_back(std::to_string(table.header.size()));
    const Indices counts = count_genres(clustering, songs);
    for (std::size_t label = 0; label < counts.size(); ++label)
      table.rows[label].push_back(counts[label] > 0 ? Cell(counts[label]) : Cell("."));
    table.rows.back().emplace_back(songs.size());
  }
  return table;
}

Table make_example_table(const app::Clustering& clustering) {
  constexpr std::size_t max_examples = 5;
  Table table{{"cluster", "songs", "such as"}};
  for (const Indices& songs : group_songs_by_cluster(clustering)) {
    const std::size_t count = std::min(songs.size(), max_examples);
    std::vector<std::string> names;
    names.reserve(count);
    for (std::size_t i = 0; i < count; ++i)
      names.push_back(clustering.songs[songs[i * songs.size() / count]].path.filename());
    table.rows.push_back({table.rows.size() + 1, songs.size(), join(names, ", ")});
  }
  return table;
}

}  // namespace

std::string format_clustering_heading(const app::Clustering& clustering) {
  return std::format("{} in {}", format_count(clustering.songs.size(), "song"),
                     format_count(clustering.cluster_count, "cluster"));
}

std::string format_clustering(const app::Clustering& clustering) {
  std::string text = std::format(
      "{}: {}\n\n{}", format_clustering_heading(clustering), escape_unprintable(clustering.description),
      format_table(clustering.genres.empty() ? make_example_table(clustering)
                                             : make_contingency_table(clustering)));
  if (const ClusterAgreement agreement = compute_agreement(clustering); !std::isnan(agreement.purity))
    text += std::format("\npurity {:.1f}%, adjusted Rand index {:.3f}\n", 100 * agreement.purity,
                        agreement.adjusted_rand);
  return text;
}

Table make_clustering_table(const app::Clustering& clustering) {
  Table table{{"path", "cluster", "genre", "path_base64"}};
  for (const dataset::Song& song : clustering.songs) {
    table.rows.push_back({Cell::path(song.path), clustering.cluster_of_song[table.rows.size()] + 1,
                          join(song.genres, "|"), encode_path_base64(song.path)});
  }
  return table;
}

Json clustering_to_json(const app::Clustering& clustering) {
  const auto cluster_to_json = [&](const Indices& songs) {
    return Json::object({{"cluster", clustering.cluster_of_song[songs.front()] + 1},
                         {"songs", songs.size()},
                         {"by_genre", Json::array(count_genres(clustering, songs))}});
  };
  const auto song_to_json = [&](std::size_t song) {
    Json::Members members = make_path_members(clustering.songs[song].path);
    members.emplace_back("cluster", clustering.cluster_of_song[song] + 1);
    members.emplace_back("genres", Json::array(clustering.songs[song].genres));
    return Json::object(members);
  };
  const auto merge_to_json = [](const learn::Merge& merge) {
    return Json::array(std::vector<Json>{merge.left, merge.right, merge.height, merge.size});
  };
  const ClusterAgreement agreement = compute_agreement(clustering);
  return Json::object({{"description", clustering.description},
                       {"genres", Json::array(clustering.genres)},
                       {"purity", agreement.purity},
                       {"adjusted_rand", agreement.adjusted_rand},
                       {"clusters", Json::array(group_songs_by_cluster(clustering), cluster_to_json)},
                       {"songs", Json::array(learn::make_index_range(clustering.songs.size()), song_to_json)},
                       {"merges", Json::array(clustering.tree.merges, merge_to_json)}});
}

}  // namespace genrekit::report
