#include "tags/completeness.hpp"

#include <linux/fiemap.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "audio/io/probe.hpp"

namespace genrekit::tags {
namespace {

/// The smallest hole. No codec produces this many consecutive zero bytes, even for digital silence.
constexpr std::uint64_t disk_block_size = 4096;
constexpr std::uint64_t torrent_block_size = 16384;
constexpr std::uint64_t zero_tolerance = 2;  // The data around a hole may end or start with zero bytes.

/// Returns the runs of at least `disk_block_size` zero bytes.
std::vector<ByteRange> find_zero_runs(const OpenFile& file) {
  std::vector<ByteRange> runs;
  std::uint64_t run_start = 0;
  const auto end_run = [&](std::uint64_t end) {
    if (end - run_start >= disk_block_size) runs.push_back({run_start, end - run_start});
  };
  std::uint64_t offset = 0;
  file.read_blocks({0, file.size()}, [&](std::string_view block) {
    // No run fits inside one slice, so only the ends of a slice are scanned.
    for (std::size_t i = 0; i < block.size(); i += disk_block_size) {
      const std::string_view slice = block.substr(i, disk_block_size);
      if (const std::size_t first = slice.find_first_not_of('\0'); first != slice.npos) {
        end_run(offset + first);
        run_start = offset + slice.find_last_not_of('\0') + 1;
      }
      offset += slice.size();
    }
  });
  end_run(file.size());
  return runs;
}

/// Returns whether `range` contains a hole, or space that was preallocated and never written.
bool has_unwritten_blocks(const OpenFile& file, ByteRange range) {
  const off_t hole = lseek(file.descriptor(), static_cast<off_t>(range.offset), SEEK_HOLE);
  if (hole >= 0 && static_cast<std::uint64_t>(hole) < range.end()) return true;
  // SEEK_HOLE reports preallocated space as data once it has been read.
  alignas(fiemap) std::array<char, sizeof(fiemap) + sizeof(fiemap_extent)> buffer{};
  auto* request = reinterpret_cast<fiemap*>(buffer.data());
  request->fm_start = range.offset + range.size / 2;
  request->fm_length = request->fm_extent_count = 1;
  request->fm_flags = FIEMAP_FLAG_SYNC;
  return ioctl(file.descriptor(), FS_IOC_FIEMAP, request) == 0 &&
         (request->fm_extents[0].fe_flags & FIEMAP_EXTENT_UNWRITTEN) != 0;
}

/// Quiet integer samples have a most significant byte of 0x00 or 0xFF.
bool is_loud(std::string_view samples) {
  return 4 * (std::ranges::count(samples, '\0') + std::ranges::count(samples, '\xFF')) < std::ssize(samples);
}

bool is_block_aligned(ByteRange run) {
  return (run.offset + zero_tolerance) % disk_block_size <= zero_tolerance;
}

bool is_block_multiple(ByteRange run) { return run.size % torrent_block_size <= 2 * zero_tolerance; }

/// Distinguishes missing PCM data from digital silence, which a file system may also store as a hole.
bool is_missing_pcm(const OpenFile& file, ByteRange run, ByteRange samples) {
  constexpr std::uint64_t edge_size = 64;
  const bool is_abrupt =
      (run.offset >= samples.offset + edge_size && is_loud(file.read_before(run.offset, edge_size))) ||
      (run.end() + edge_size <= samples.end() && is_loud(file.read({run.end(), edge_size})));
  return is_abrupt && (is_block_aligned(run) || is_block_multiple(run) || has_unwritten_blocks(file, run));
}

}  // namespace

void check_not_downloading(const Path& path) {
  for (const char* suffix : {".part", ".partial", ".crdownload", ".!qB", ".aria2", ".lftp-pget-status"}) {
    if (std::error_code ignored; path.extension() == suffix || exists(Path(path.native() + suffix), ignored))
      throw UnsafeEditError("is an unfinished download, according to a '{}' file", suffix);
  }
}

void check_audio_complete(const OpenFile& file, const Layout& layout) {
  const FileFormat format = detect_format(file);
  bool allows_zero_runs = format == FileFormat::wav || format == FileFormat::aiff;
  if (format == FileFormat::mpeg || format == FileFormat::flac || format == FileFormat::mp4) {
    const audio::PacketSummary packets = audio::summarize_packets(file.path());
    // Only FLAC states an exact sample count.
    if (packets.missing_duration > Seconds(format == FileFormat::flac ? 1e-6 : 0.5))
      throw UnsafeEditError("is truncated: {:.2f} s of audio are missing", packets.missing_duration.value);
    if (packets.ends_inside_packet) throw UnsafeEditError("is truncated inside its last packet");
    allows_zero_runs = packets.has_pcm_or_video;
  }
  for (const ByteRange run : find_zero_runs(file)) {
    // Whole torrent blocks count as missing anywhere, including in cover art. Other runs may be padding.
    const auto is_missing_audio = [&](ByteRange audio) {
      const std::uint64_t start = std::max(run.offset, audio.offset);
      const std::uint64_t end = std::min(run.end(), audio.end());
      return end >= start + disk_block_size &&
             (!allows_zero_runs || is_missing_pcm(file, {start, end - start}, audio));
    };
    if ((is_block_aligned(run) && is_block_multiple(run)) ||
        std::ranges::any_of(layout.audio_ranges, is_missing_audio))
      throw UnsafeEditError("is incomplete: {} bytes at offset {} are zeros, not data", run.size, run.offset);
  }
}

}  // namespace genrekit::tags
