// Input over a documented limit is rejected immediately; other input uses resources linear in its size.

#include "cli/program.hpp"
#include "midi/io/reader.hpp"
#include "support/model_bytes.hpp"
#include "support/smf.hpp"

namespace genrekit::test {
namespace {

class Limits : public Program {
 protected:
  /// Runs with 256 MB of heap and 10 s of CPU time. AddressSanitizer reserves more, so it runs unlimited.
  ProcessResult run_with_limits(StringList arguments) const {
    arguments.insert(arguments.end(), {"--threads", "1", "--no-cache"});
    StringList command_line = build_command(arguments);
#ifndef __SANITIZE_ADDRESS__
    command_line.insert(command_line.begin(), {"prlimit", "--data=268435456", "--cpu=10"});
#endif
    return run_process(command_line);
  }

  void expect_rejected(const StringList& arguments, std::string_view expected_message) const {
    const ProcessResult outcome = run_with_limits(arguments);
    EXPECT_EQ(outcome.status, 1) << expected_message;
    EXPECT_TRUE(contains(outcome.out + outcome.err, expected_message));
  }

  /// Writes a sparse file of `size` bytes that begins with `prefix`.
  void write_sparse_file(const Path& name, std::string_view prefix, std::size_t size) const {
    std::filesystem::resize_file(scratch.write(name, prefix), size);
  }
};

TEST_F(Limits, RejectsOversizedMidiFiles) {
  write_sparse_file("large.mid", encode_song(SongStyle::rock, 0), std::size_t{8} << 30U);
  expect_rejected({"predict", "large.mid"}, "limit of 32 MB");
  scratch.write("notes.mid",
                encode_smf({decode_hex("00 90 3C 64") + std::string(15 * midi::max_note_count, '\x01')}));
  expect_rejected({"predict", "notes.mid"}, "limit of 2000000 notes");
  scratch.write("tracks.mid", encode_smf(StringList(midi::max_track_count + 1)));
  expect_rejected({"predict", "tracks.mid"}, "limit of 65535 tracks");
  scratch.write("patterns.mid", encode_smf({decode_hex("00 90 3C 64") + std::string(3 * 300'000, '\x28')}));
  expect_rejected({"patterns", "patterns.mid"}, "limit of 200000");
}

TEST_F(Limits, ExtremeMidiDurationStaysWithinResourceLimits) {
  std::string events = decode_hex("00 FF 51 03 FF FF FF");
  for (int note = 0; note < 200; ++note) {
    const char pitch = static_cast<char>(40 + note % 24);
    events += decode_hex("00 90") + pitch + decode_hex("64  00 99 24 64  FF FF FF 7F 80") + pitch +
              decode_hex("00");
  }
  scratch.write("long.mid", encode_smf({events + decode_hex("00 FF 2F 00")}, {.division = 1}));
  for (const StringList& arguments :
       std::vector<StringList>{{"predict", "long.mid"},
                               {"info", "long.mid"},
                               {"rhythm", "long.mid"},
                               {"explain", "long.mid", "--report", "page.html"}}) {
    const ProcessResult outcome = run_with_limits(arguments);
    EXPECT_EQ(outcome.status, 0) << arguments.front() << ": " << outcome.err;
  }
  expect_rejected({"chords", "long.mid"}, "limit of 12 hours");
  expect_rejected({"patterns", "long.mid"}, "limit of 349525");
}

TEST_F(Limits, RejectsOversizedModelFiles) {
  // A zstd frame header that declares a content size of 2 GB minus one byte.
  const std::string frame_header = decode_hex("28 B5 2F FD 80 58 FF FF FF 7F");
  scratch.write("claim.model", wrap_model_frame(frame_header + decode_hex("01 00 00")));
  expect_rejected({"info", "claim.model"}, "corrupt data: decompressed size");

  // A decompression bomb: 64 kB of run-length blocks that do expand to the declared size.
  std::string blocks;
  for (int block = 1; block < 16384; ++block) blocks += decode_hex("02 00 10 00");
  scratch.write("zeros.model", wrap_model_frame(frame_header + blocks + decode_hex("FB FF 0F 00")));
  expect_rejected({"info", "zeros.model"}, "corrupt data: decompressed size");

  write_sparse_file("large.model", wrap_model_frame(""), std::size_t{8} << 30U);
  expect_rejected({"info", "large.model"}, "limit of");
}

}  // namespace
}  // namespace genrekit::test
