#include "report/predict/format.hpp"

#include <algorithm>
#include <cmath>

#include "core/text.hpp"

namespace genrekit::report {
namespace {

std::span<const model::RankedGenre> take_top(const std::vector<model::RankedGenre>& genres, std::size_t top) {
  return std::span(genres).first(std::min(top, genres.size()));
}

std::vector<std::string> get_chosen_labels(const model::Prediction& prediction) {
  std::vector<std::string> labels;
  for (const model::RankedGenre& genre : prediction.genres) {
    if (genre.chosen) labels.push_back(genre.label);
  }
  return labels;
}

Json genre_to_json(const model::RankedGenre& genre) {
  Json::Members members{{"label", genre.label}, {"probability", genre.probability}};
  if (genre.chosen) members.emplace_back("chosen", true);
  return Json::object(members);
}

Json::Members append_prediction(Json::Members members, const model::Prediction& prediction, std::size_t top) {
  members.emplace_back("status", to_string(prediction.status));
  members.emplace_back("genres", Json::array(take_top(prediction.genres, top), genre_to_json));
  if (!prediction.subgenres.empty())
    members.emplace_back("subgenres", Json::array(take_top(prediction.subgenres, top), genre_to_json));
  if (!prediction.message.empty()) members.emplace_back("message", prediction.message);
  if (!prediction.warnings.empty()) members.emplace_back("notes", Json::array(prediction.warnings));
  return members;
}

double to_milliseconds(Seconds time) { return std::round(time.value * 1000) / 1000; }

std::string format_time(Seconds time) {
  const long total_seconds = std::lround(time.value);
  return std::format("{}:{:02}:{:02}", total_seconds / 3600, total_seconds / 60 % 60, total_seconds % 60);
}

/// Inserts the times after the first cell, which is the file path.
template <class Row>
Row insert_times(Row row, const typename Row::value_type& start, const typename Row::value_type& end) {
  row.insert(row.begin() + 1, {start, end});
  return row;
}

}  // namespace

Json prediction_to_json(const model::Prediction& prediction, std::size_t top) {
  return Json::object(append_prediction(make_path_members(prediction.path), prediction, top));
}

Json prediction_to_json(const model::Prediction& prediction, const std::vector<model::Section>& sections,
                        std::size_t top) {
  Json::Members members = append_prediction(make_path_members(prediction.path), prediction, top);
  members.emplace_back("sections", sections_to_json(sections, top));
  return Json::object(members);
}

Json sections_to_json(const std::vector<model::Section>& sections, std::size_t top) {
  return Json::array(sections, [top](const model::Section& section) {
    return Json::object(
        append_prediction({{"start", to_milliseconds(section.start)}, {"end", to_milliseconds(section.end)}},
                          section.prediction, top));
  });
}

Cells make_prediction_csv_header(std::size_t top) {
  Cells header{"path", "status"};
  for (std::size_t rank = 1; rank <= top; ++rank) {
    const std::string suffix = rank == 1 ? "" : std::format("_{}", rank);
    header.insert(header.end(), {"genre" + suffix, "probability" + suffix});
  }
  header.insert(header.end(), {"chosen", "message", "path_base64"});
  return header;
}

Cells make_prediction_csv_row(const model::Prediction& prediction, std::size_t top) {
  Cells row{Cell::path(prediction.path), to_string(prediction.status)};
  for (const model::RankedGenre& genre : take_top(prediction.genres, top)) {
    row.insert(row.end(), {genre.label, Cell::percent(genre.probability)});
  }
  row.resize(2 + 2 * top);
  row.insert(row.end(), {join(get_chosen_labels(prediction), "|"), prediction.message,
                         encode_path_base64(prediction.path)});
  return row;
}

Table make_prediction_table() { return {{"file", "genre", "probability", "status", "then"}}; }

Cells make_prediction_table_row(const model::Prediction& prediction, std::size_t top) {
  if (prediction.genres.empty()) {
    return {Cell::path(prediction.path), {}, {}, to_string(prediction.status), prediction.message};
  }
  std::vector<std::string> predicted = get_chosen_labels(prediction);
  if (predicted.empty()) predicted.push_back(prediction.genres.front().label);
  std::vector<std::string> others;
  for (std::size_t rank = predicted.size(); rank < take_top(prediction.genres, top).size(); ++rank) {
    const model::RankedGenre& genre = prediction.genres[rank];
    others.push_back(std::format("{} {:.0f}%", genre.label, 100 * genre.probability));
  }
  if (!prediction.message.empty()) others.push_back(std::format("but {}", prediction.message));
  return {Cell::path(prediction.path), join(predicted, " | "),
          Cell::percent(prediction.genres.front().probability), to_string(prediction.status),
          join(others, ", ")};
}

Cells make_timeline_csv_header(std::size_t top) {
  return insert_times(make_prediction_csv_header(top), "start", "end");
}

std::vector<Cells> make_timeline_csv_rows(const model::Prediction& prediction,
                                          const std::vector<model::Section>& sections, std::size_t top) {
  if (sections.empty()) return {insert_times(make_prediction_csv_row(prediction, top), {}, {})};
  std::vector<Cells> rows;
  for (model::Section section : sections) {
    section.prediction.path = prediction.path;
    rows.push_back(insert_times(make_prediction_csv_row(section.prediction, top),
                                Cell::number(to_milliseconds(section.start), 3),
                                Cell::number(to_milliseconds(section.end), 3)));
  }
  return rows;
}

Table make_timeline_table() { return {insert_times(make_prediction_table().header, "start", "end")}; }

std::vector<Cells> make_timeline_table_rows(const model::Prediction& prediction,
                                            const std::vector<model::Section>& sections, std::size_t top) {
  std::vector<Cells> rows{insert_times(make_prediction_table_row(prediction, top), {}, {})};
  for (const auto& [start, end, predicted] : sections)
    rows.push_back(
        insert_times(make_prediction_table_row(predicted, top), format_time(start), format_time(end)));
  return rows;
}

}  // namespace genrekit::report
