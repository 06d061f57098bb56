// Runs the commands on four threads. Under ThreadSanitizer, a race causes a non-zero exit status.

#include "cli/program.hpp"

namespace genrekit::test {
namespace {

class ThreadsCommands : public Program {
 protected:
  /// Expects the same output on four threads, with a cold or warm cache, and on one thread.
  void expect_thread_independent_output(StringList arguments) const {
    SCOPED_TRACE(arguments.front());
    arguments.insert(arguments.end(), {"--format", "csv", "--threads", "4"});
    const std::string parallel = run_for_output(arguments);
    arguments.back() = "1";
    EXPECT_EQ(parallel, run_for_output(arguments));
  }

  void expect_success(StringList arguments) const {
    arguments.insert(arguments.end(), {"--threads", "4"});
    run_for_output(arguments);
  }
};

TEST_F(ThreadsCommands, AudioCommandsAreRaceFree) {
  write_audio_collection("songs", 2);
  expect_thread_independent_output({"predict", "songs"});
  expect_thread_independent_output({"train", "songs", "-o", "m.model"});
  expect_thread_independent_output({"predict", "songs", "--model", "m.model"});
  expect_success({"chords", "songs/rock"});
}

TEST_F(ThreadsCommands, MidiCommandsAreRaceFree) {
  write_midi_collection("songs", 5);
  expect_thread_independent_output({"train", "songs", "-o", "m.model"});
  expect_thread_independent_output({"predict", "songs", "--model", "m.model"});
  expect_thread_independent_output({"similar", "songs/rock/0.mid", "--in", "songs"});
  expect_thread_independent_output({"cluster", "songs"});
  expect_success({"audit", "songs"});
  expect_success({"explain", "songs/rock/0.mid", "--model", "m.model"});
}

TEST_F(ThreadsCommands, EvaluateIsRaceFree) {
  write_midi_collection("songs", 4);
  expect_success({"evaluate", "songs", "--folds", "2", "--method", "auto,two-step,rhythm-network,patterns"});
}

TEST_F(ThreadsCommands, ServeIsRaceFree) {
  write_midi_collection("songs", 4);
  StringList words{"bash", "-c", R"(
    set -eu
    coproc server { exec "$@"; }
    process=$server_PID
    trap 'kill $process' ERR
    read -r address <&"${server[0]}"
    request() { curl --silent --show-error --fail --noproxy '*' --output /dev/null "${address%/}/api/$1" "${@:2}"; }
    request_concurrently() {
      local waiting=()
      for route in status songs map songs status; do request $route & waiting+=($!); done
      for route in predict predict chords outline; do request $route --data-binary "@$0" & waiting+=($!); done
      for one in "${waiting[@]}"; do wait "$one" || return; done
    }
    request_concurrently && request 'status?wait' && request retrain -d '' && request_concurrently && request 'status?wait' && request 'scan?wait' -d '' || false
    kill $process
    wait $process)",
                   scratch / "songs/rock/0.mid"};
  for (const std::string& word : build_command(
           {"serve", "songs", "--labels", "folders", "--port", "0", "--threads", "4", "-o", "m.model"}))
    words.push_back(word);
  const ProcessResult outcome = run_process(words);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_TRUE(exists(scratch / "m.model"));
}

}  // namespace
}  // namespace genrekit::test
