#include "report/audit/format.hpp"

#include <algorithm>
#include <format>
#include <set>
#include <span>

#include "core/text.hpp"

namespace genrekit::report {
namespace {

using evaluate::Audit;
using evaluate::Check;
using evaluate::Finding;

std::span<const Finding> get_findings(const Audit& audit, Check check) {
  const auto found = std::ranges::equal_range(audit.findings, check, {}, &Finding::check);
  return {found.begin(), found.end()};
}

std::size_t count_songs(std::span<const Finding> findings) {
  std::set<std::size_t> songs;
  for (const Finding& finding : findings) songs.insert(finding.songs.begin(), finding.songs.end());
  return songs.size();
}

std::string format_finding(const Finding& finding, const Audit& audit,
                           const std::vector<std::string>& splits) {
  const std::string summary = escape_unprintable(finding.summary);
  const auto format_path = [&](std::size_t song) {
    return escape_unprintable(audit.songs[song].path.string());
  };
  const Check check = finding.check;
  if (check == Check::artist_leak || check == Check::shortcut || check == Check::tiny_genre)
    return std::format("  {}\n", summary);
  if (finding.songs.size() == 1)
    return std::format("  {}: {}\n", format_path(finding.songs.front()), summary);

  constexpr std::size_t max_listed_songs = 6;
  const std::size_t listed_count = std::min(finding.songs.size(), max_listed_songs);
  std::string text = std::format("  {}\n", summary);
  for (const std::size_t song : std::span(finding.songs).first(listed_count)) {
    const std::string& split_name = splits[song];
    const std::string details =
        join(audit.songs[song].genres, "|") + (split_name.empty() ? "" : ", " + split_name);
    text += std::format("    {} ({})\n", format_path(song), escape_unprintable(details));
  }
  if (listed_count < finding.songs.size())
    text += std::format("    and {} more\n", finding.songs.size() - listed_count);
  return text;
}

}  // namespace

std::string format_audit(const Audit& audit, std::size_t top) {
  const std::vector<std::string> splits = evaluate::get_partition_names(audit.songs);
  Table counts{{"check", "findings", "songs"}};
  std::string details;
  for (const Check check : audit.checks) {
    const evaluate::CheckDescription& description = evaluate::get_check_description(check);
    const std::span<const Finding> findings = get_findings(audit, check);
    counts.rows.push_back({description.name, findings.size(), count_songs(findings)});
    if (findings.empty()) continue;
    details += std::format("\n{} ({})\n{}\n", description.title, findings.size(), description.advice);
    for (const Finding& finding : findings.first(std::min(findings.size(), top)))
      details += format_finding(finding, audit, splits);
    if (findings.size() > top)
      details += std::format("  and {} more; --top or --format csv lists them\n", findings.size() - top);
  }
  return std::format("{}, {}\n\n{}{}",
                     format_count(audit.songs.size(), std::format("{} file", features::name(audit.modality))),
                     format_count(audit.findings.size(), "finding"), format_table(counts), details);
}

Table make_audit_table(const Audit& audit) {
  const std::vector<std::string> splits = evaluate::get_partition_names(audit.songs);
  Table table{{"finding", "check", "path", "genre", "artist", "side", "summary", "advice", "path_base64"}};
  std::size_t number = 0;
  for (const Finding& finding : audit.findings) {
    const evaluate::CheckDescription& description = evaluate::get_check_description(finding.check);
    ++number;
    for (const std::size_t index : finding.songs) {
      const dataset::Song& song = audit.songs[index];
      table.rows.push_back({number, description.name, Cell::path(song.path), join(song.genres, "|"),
                            song.artist.value_or(""), splits[index], finding.summary, description.advice,
                            encode_path_base64(song.path)});
    }
  }
  return table;
}

Json audit_to_json(const Audit& audit) {
  const std::vector<std::string> splits = evaluate::get_partition_names(audit.songs);
  const auto song_to_json = [&](std::size_t index) {
    const dataset::Song& song = audit.songs[index];
    Json::Members members = make_path_members(song.path);
    members.emplace_back("genres", Json::array(song.genres));
    if (const std::string artist = song.artist.value_or(""); !artist.empty())
      members.emplace_back("artist", artist);
    if (!splits[index].empty()) members.emplace_back("side", splits[index]);
    return Json::object(members);
  };
  const auto finding_to_json = [&](const Finding& finding) {
    const evaluate::CheckDescription& description = evaluate::get_check_description(finding.check);
    return Json::object({{"check", description.name},
                         {"summary", finding.summary},
                         {"advice", description.advice},
                         {"songs", Json::array(finding.songs, song_to_json)}});
  };
  Json::Members counts;
  for (const Check check : audit.checks)
    counts.emplace_back(evaluate::get_check_description(check).name, get_findings(audit, check).size());
  return Json::object({{"songs", audit.songs.size()},
                       {"counts", Json::object(counts)},
                       {"findings", Json::array(audit.findings, finding_to_json)}});
}

}  // namespace genrekit::report
