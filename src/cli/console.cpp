#include "cli/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cmath>
#include <system_error>

#include "core/error.hpp"
#include "core/hash.hpp"
#include "core/text.hpp"

namespace genrekit::cli {
namespace {

/// About 10% of real MIDI files need a minor repair, and those messages must not hide the failures.
constexpr std::size_t max_repair_messages = 5;

void write_error(const std::string& text) { std::fwrite(text.data(), 1, text.size(), stderr); }

void check_output(bool succeeded) {
  if (!succeeded) throw Error("the results cannot be written: {}", std::generic_category().message(errno));
}

std::string format_duration(double seconds) {
  const auto total_seconds = static_cast<long>(std::ceil(seconds));
  if (total_seconds < 60) return std::format("{} s", total_seconds);
  if (total_seconds < 3600) return std::format("{} min {:02} s", total_seconds / 60, total_seconds % 60);
  return std::format("{} h {:02} min", total_seconds / 3600, total_seconds / 60 % 60);
}

std::string format_progress_bar(std::string_view stage, std::size_t done, std::size_t total, double elapsed) {
  constexpr std::size_t width = 24;
  std::string line = std::format("{} [{:<{}}] {}/{}", escape_unprintable(stage),
                                 std::string(width * done / total, '#'), width, done, total);
  if (done > 0) line += std::format(", {} left", format_duration(elapsed / done * (total - done)));
  // A line that wraps cannot be erased.
  if (winsize window{}; ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0) {
    line.resize(std::min<std::size_t>(line.size(), window.ws_col - 1));
  }
  return line;
}

}  // namespace

Console::Console(Format format) : format_(format), has_terminal_(isatty(STDERR_FILENO) != 0) {}

Console::~Console() { erase_bar(); }

void Console::erase_bar() {
  if (is_bar_visible_) write_error("\r\x1b[K");
  is_bar_visible_ = false;
}

void Console::print(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  erase_bar();
  check_output(std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0);
}

void Console::print(const report::Table& table) {
  print(format_ == Format::table ? report::format_table(table)
        : format_ == Format::csv ? report::table_to_csv(table)
                                 : report::table_to_json_lines(table));
}

int Console::finish() {
  if (repair_count_ > max_repair_messages) {
    report_warning(std::format("{} read despite damage; `predict --format json` lists every repair",
                               format_count(repair_count_ - max_repair_messages, "more file")));
  }
  if (failure_count_ > 1)
    report_warning(std::format("{} could not be read", format_count(failure_count_, "file")));
  return failure_count_ > 0 ? 1 : 0;
}

void Console::report_progress(std::string_view stage, std::size_t done, std::size_t total) {
  if (!has_terminal_) return;
  const std::scoped_lock lock(mutex_);
  const auto now = Clock::now();
  if (done == 0) stage_start_ = now;
  if (done >= total) return erase_bar();
  if (done > 0 && now - last_draw_time_ < std::chrono::milliseconds(100)) return;
  write_error(std::format(
      "\r{}\x1b[K",
      format_progress_bar(stage, done, total, std::chrono::duration<double>(now - stage_start_).count())));
  last_draw_time_ = now;
  is_bar_visible_ = true;
}

void Console::report_warning(std::string_view message) {
  const std::scoped_lock lock(mutex_);
  erase_bar();
  write_error(std::format("genrekit: {}\n", escape_unprintable(message)));
}

bool Console::register_message(const Path& path, std::string_view repair) {
  const std::scoped_lock lock(mutex_);
  return reported_.insert(hash_bytes(repair, hash_bytes(path.native()))).second;
}

void Console::report_repair(const Path& path, std::string_view repair) {
  if (register_message(path, repair) && ++repair_count_ <= max_repair_messages)
    report_warning(std::format("{}: {}", path.string(), repair));
}

void Console::report_failure(const Path& path, std::string_view cause) {
  if (!register_message(path, {})) return;
  report_warning(std::format("{}: {}", path.string(), cause));
  ++failure_count_;
}

}  // namespace genrekit::cli
