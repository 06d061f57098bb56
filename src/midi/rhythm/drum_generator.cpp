#include "midi/rhythm/drum_generator.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "core/error.hpp"
#include "core/random.hpp"
#include "midi/general_midi.hpp"
#include "midi/onsets.hpp"
#include "midi/order.hpp"
#include "midi/score.hpp"

namespace genrekit::midi {
namespace {

constexpr Ticks grid{12};

std::int64_t count_bar_positions(TimeSignature signature) {
  return std::max<std::int64_t>(quantize_time(signature.bar_length(), grid).value, 1);
}

/// General MIDI has two kicks and two snares. They are merged so that a walk across pieces does not switch
/// between them within a bar.
std::uint8_t normalize_drum_key(std::uint8_t key) {
  constexpr std::uint8_t bass_drum = 36;
  constexpr std::uint8_t acoustic_snare = 38;
  return get_drum_type(key) == DrumType::kick    ? bass_drum
         : get_drum_type(key) == DrumType::snare ? acoustic_snare
                                                 : key;
}

/// The hits at each grid position, counted from the start of the piece.
using Strokes = std::map<std::int64_t, std::vector<DrumHit>>;

Strokes collect_strokes(const Score& score, const NoteIndices& hits, TimeSignature signature) {
  Strokes strokes;
  for (const std::uint32_t index : hits) {
    const Note& note = score.notes[index];
    if (score.get_meter_at(note.start).signature != signature) continue;
    const BarPosition bar_position = score.get_bar_position(note.start);
    auto& stroke = strokes[bar_position.bar * count_bar_positions(signature) +
                           quantize_time(bar_position.offset, grid).value];
    const DrumHit hit{normalize_drum_key(note.pitch), note.velocity};
    if (std::ranges::find(stroke, hit.key, &DrumHit::key) == stroke.end()) stroke.push_back(hit);
  }
  return strokes;
}

using NodeWeights = std::map<DrumNode, double>;

NodeWeights compute_node_weights(const DrumGraph& piece) {
  NodeWeights weights;
  for (const DrumStep& step : piece.steps) weights[step.to] += step.weight;
  return weights;
}

/// Returns the histogram intersection of two pieces, from 0 to 1.
double compute_similarity(const NodeWeights& first, const NodeWeights& other) {
  double shared = 0;
  for (const auto& [node, weight] : first) {
    if (const auto found = other.find(node); found != other.end()) shared += std::min(weight, found->second);
  }
  return shared;
}

using Steps = std::vector<const DrumStep*>;

class RandomWalk {
 public:
  /// A genre mixes feels, such as straight and swung. For consistency, one piece is sampled and the others
  /// are weighted by their similarity to it.
  RandomWalk(const std::vector<const DrumGraph*>& pieces, std::uint64_t seed) : random_(seed) {
    const NodeWeights reference = compute_node_weights(*pieces[random_.uniform_index(pieces.size())]);
    for (const DrumGraph* piece : pieces) {
      const double similarity = compute_similarity(compute_node_weights(*piece), reference);
      if (similarity == 0) continue;
      for (const DrumStep& step : piece->steps) {
        const Choice choice{&step, similarity * similarity * step.weight};
        outgoing_[step.from].push_back(choice);
        if (step.opens_bar) openings_.push_back(choice);
      }
    }
  }

  /// Samples a bar that can follow `previous`, or any bar if that is empty.
  Steps sample_bar(const Steps& previous) {
    Choices openings = previous.empty() ? Choices() : outgoing_[previous.back()->to];
    std::erase_if(openings, [](const Choice& choice) { return !choice.step->opens_bar; });
    Steps bar{sample_step(openings.empty() ? openings_ : openings)};
    while (!outgoing_[bar.back()->to].empty()) {
      const DrumStep* step = sample_step(outgoing_[bar.back()->to]);
      if (step->opens_bar) break;
      bar.push_back(step);
    }
    return bar;
  }

 private:
  struct Choice {
    const DrumStep* step;
    double weight;
  };
  using Choices = std::vector<Choice>;

  const DrumStep* sample_step(const Choices& choices) {
    double total = 0;
    for (const Choice& choice : choices) total += choice.weight;
    double remaining = random_.uniform() * total;
    for (const Choice& choice : choices) {
      remaining -= choice.weight;
      if (remaining < 0) return choice.step;
    }
    return choices.back().step;
  }

  Random random_;
  std::map<DrumNode, Choices> outgoing_;
  Choices openings_;
};

std::vector<const DrumGraph*> select_most_common_meter(const std::vector<DrumGraph>& pieces) {
  std::map<std::pair<int, int>, std::vector<const DrumGraph*>> by_meter;
  for (const DrumGraph& piece : pieces) {
    if (!piece.steps.empty())
      by_meter[{piece.signature.numerator, piece.signature.denominator}].push_back(&piece);
  }
  if (by_meter.empty())
    throw Error("cannot generate drums: none of the {} pieces has a General MIDI drum note", pieces.size());
  return std::ranges::max_element(by_meter, {}, [](const auto& meter) { return meter.second.size(); })
      ->second;
}

void append_bar(const Steps& bar, Ticks bar_line, Score& score) {
  const Ticks grid_step(score.resolution.value / grid.value);
  for (const DrumStep* step : bar) {
    for (const DrumHit hit : step->hits) {
      score.notes.push_back({.start = bar_line + grid_step * step->to.position,
                             .length = grid_step,
                             .channel = drum_channel,
                             .pitch = hit.key,
                             .velocity = hit.velocity,
                             .drum = true});
    }
  }
}

}  // namespace

DrumGraph build_drum_graph(const Score& score) {
  const NoteIndices hits = select_notes(score.notes, [](const Note& note) {
    return note.drum && note.pitch >= first_drum_key && note.pitch < first_drum_key + drum_key_names.size();
  });
  if (hits.empty()) return {};
  const Ticks middle = score.notes[hits[hits.size() / 2]].start;
  DrumGraph graph{score.get_meter_at(middle).signature, score.get_tempo_at(middle).beat, {}};
  const std::int64_t bar = count_bar_positions(graph.signature);

  std::map<std::tuple<DrumNode, DrumNode, bool>, std::size_t> step_indices;
  DrumNode from;
  std::int64_t previous = -2 * bar;
  for (auto& [time, stroke] : collect_strokes(score, hits, graph.signature)) {
    DrumNode to{.position = time % bar, .value = time - previous <= bar ? time - previous : 0};
    for (const DrumHit hit : stroke) to.drums |= 1U << static_cast<unsigned>(get_drum_type(hit.key));
    const bool opens_bar = time / bar != previous / bar;
    const auto [entry, is_new] = step_indices.try_emplace({from, to, opens_bar}, graph.steps.size());
    if (is_new) graph.steps.push_back({from, to, opens_bar, 0, std::move(stroke)});
    ++graph.steps[entry->second].weight;
    from = to;
    previous = time;
  }
  // Squaring makes the repeated groove outweigh the many distinct fills.
  double total = 0;
  for (const DrumStep& step : graph.steps) total += step.weight * step.weight;
  for (DrumStep& step : graph.steps) step.weight *= step.weight / total;
  return graph;
}

Score generate_drums(const std::vector<DrumGraph>& pieces, const DrumGeneratorSettings& settings) {
  std::vector<const DrumGraph*> selected = select_most_common_meter(pieces);
  std::ranges::stable_sort(selected, {}, &DrumGraph::beat);
  const DrumGraph& median = *selected[selected.size() / 2];
  Score score;
  score.add_meter(Ticks(0), median.signature);
  score.add_tempo(Ticks(0), settings.beat.value_or(median.beat));

  RandomWalk walk(selected, settings.seed);
  const Steps first = walk.sample_bar({});
  const Steps second = walk.sample_bar(first);
  for (std::size_t bar = 0; bar < settings.bars; ++bar) {
    const Ticks bar_line =
        quantize_time(median.signature.bar_length() * static_cast<double>(bar), score.resolution);
    append_bar(bar % 2 == 0 ? first : bar % 4 == 1 ? second : walk.sample_bar(first), bar_line, score);
  }
  sort_notes(score.notes);
  return score;
}

}  // namespace genrekit::midi
