#pragma once

#include <string>
#include <vector>

namespace genrekit::test {

struct ProcessResult {
  int status = 0;  ///< The exit status, or 128 plus the signal that ended it.
  std::string out;
  std::string err;
  long peak_kilobytes = 0;
};

/// Runs a program from the PATH, with no shell and no input, and waits for it.
ProcessResult run_process(const std::vector<std::string>& command);

/// Runs ffmpeg to create a test file. Throws Error if it fails.
void run_ffmpeg(const std::vector<std::string>& arguments);

}  // namespace genrekit::test
