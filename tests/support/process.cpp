#include "support/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/error.hpp"
#include "support/scratch.hpp"

namespace genrekit::test {

ProcessResult run_process(const std::vector<std::string>& command) {
  const TemporaryDirectory scratch;
  const Path out = scratch / "out";
  const Path err = scratch / "err";
  posix_spawn_file_actions_t file_actions;
  posix_spawn_file_actions_init(&file_actions);
  posix_spawn_file_actions_addopen(&file_actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&file_actions, STDOUT_FILENO, out.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&file_actions, STDERR_FILENO, err.c_str(), O_WRONLY | O_CREAT, 0600);
  std::vector<char*> argv;
  argv.reserve(command.size() + 1);
  for (const std::string& argument : command) argv.push_back(const_cast<char*>(argument.c_str()));
  argv.push_back(nullptr);
  pid_t child = 0;
  const int error = posix_spawnp(&child, argv[0], &file_actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&file_actions);
  if (error != 0) throw Error("cannot start {}", command[0]);
  int status = 0;
  rusage usage{};
  wait4(child, &status, 0, &usage);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_contents(out),
          read_contents(err), usage.ru_maxrss};
}

void run_ffmpeg(const std::vector<std::string>& arguments) {
  std::vector<std::string> command{"ffmpeg", "-nostdin", "-y", "-v", "error"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  const ProcessResult outcome = run_process(command);
  if (outcome.status != 0) throw Error("ffmpeg failed: {}", outcome.err);
}

}  // namespace genrekit::test
