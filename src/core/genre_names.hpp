#pragma once

// The text form of genres: "|" separates genres, and ">" separates the levels of a sub-genre.

#include <string>
#include <string_view>
#include <vector>

namespace genrekit {

/// Returns "Rock > Punk" and "pop" for the text "Rock>Punk | pop".
std::vector<std::string> parse_genres(std::string_view text);

/// Returns "Rock" and "Punk" for the genre "Rock > Punk".
std::vector<std::string> split_levels(std::string_view genre);

/// Joins the levels of a sub-genre into one label.
std::string join_levels(const std::vector<std::string>& levels);

/// Returns "Rock" for "Rock > Punk" and for "Rock".
std::string get_top_level(const std::string& genre);

/// Returns "Punk" for "Rock > Punk" and for "Punk".
std::string get_last_level(const std::string& genre);

/// Keeps the first of the genres that differ only in case or whitespace.
std::vector<std::string> deduplicate_genres(std::vector<std::string> genres);

}  // namespace genrekit
