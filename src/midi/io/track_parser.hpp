#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "midi/io/patches.hpp"
#include "midi/io/repairs.hpp"
#include "midi/score.hpp"

namespace genrekit::midi {

/// The decoded events of all tracks, in file order.
struct TrackEvents {
  std::vector<Note> notes;
  std::vector<Control> controls;
  std::vector<Tempo> tempos;
  std::vector<Meter> meters;
  PatchResolver patches;
  Repairs repairs;
};

struct Clock {
  Ticks resolution;
  Ticks step{1};  ///< Ticks per unit of delta time.
};

/// Decodes the tracks of one file sequentially into `events`.
class TrackParser {
 public:
  TrackParser(TrackEvents& events, Clock clock) : events_(events), clock_(clock) {}

  /// Parses the next track, which begins at time `start`. Returns the number of bytes consumed.
  std::size_t parse(std::string_view body, Ticks start);

  [[nodiscard]] std::size_t track_count() const { return track_; }
  [[nodiscard]] Ticks now() const { return now_; }

 private:
  enum class ParseStatus : std::uint8_t { in_progress, ended, truncated };

  /// A FIFO of the active notes of one key, as note indices plus one; 0 means empty.
  struct Queue {
    std::uint32_t oldest = 0;
    std::uint32_t newest = 0;
  };

  ParseStatus read_event();
  ParseStatus read_channel_message();
  ParseStatus read_system_message(std::uint8_t status);
  void handle_meta_event(std::uint8_t type, std::string_view data);
  void handle_control_change(MessageOrigin origin, std::uint8_t number, std::uint8_t value);
  void start_note(MessageOrigin origin, std::uint8_t pitch, std::uint8_t velocity);
  void end_note(Queue& queue);
  void end_active_notes(std::size_t first_note);

  std::uint8_t read_byte();
  std::uint8_t read_data_byte();
  std::uint32_t read_variable_length();
  Queue& get_queue(std::size_t channel, std::uint8_t pitch) {
    return queues_[channel % channels_per_port][pitch];
  }

  TrackEvents& events_;
  Clock clock_;
  std::string_view remaining_;
  Ticks now_;
  std::uint16_t track_ = 0;
  std::uint16_t first_channel_ = 0;
  std::uint8_t running_status_ = 0;
  std::array<std::array<Queue, 128>, channels_per_port> queues_{};
};

}  // namespace genrekit::midi
