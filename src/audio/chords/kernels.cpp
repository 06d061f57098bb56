#include "audio/chords/kernels.hpp"

#include <algorithm>
#include <vector>

#include "core/argmax.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "audio/chords/kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace genrekit::audio::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<float, simd_width> d;
using Values = hn::Vec<decltype(d)>;
constexpr float relaxation = 1.2F;  // Successive over-relaxation converges faster.

HWY_INLINE Values compute_running_mean(const FrameBatch* bins, std::size_t count, std::size_t bin,
                                       std::size_t lane, std::span<const float> window) {
  const std::size_t radius = window.size() / 2;
  const FrameBatch* first = bins + std::clamp(bin, radius, count - 1 - radius) - radius;
  Values sum = hn::Zero(d);
  for (std::size_t i = 0; i < window.size(); ++i)
    sum = hn::MulAdd(hn::Set(d, window[i]), hn::Load(d, first[i].frames + lane), sum);
  return sum;
}

}  // namespace

void whiten_kernel(FrameBatch* bins, FrameBatch* excess, FrameBatch* squares, std::size_t count,
                   std::span<const float> window) {
  for (std::size_t lane = 0; lane < simd_width; lane += hn::Lanes(d)) {
    for (std::size_t bin = 0; bin < count; ++bin) {
      const Values centered =
          hn::Sub(hn::Load(d, bins[bin].frames + lane), compute_running_mean(bins, count, bin, lane, window));
      hn::Store(hn::Max(centered, hn::Zero(d)), d, excess[bin].frames + lane);
      hn::Store(hn::Mul(centered, centered), d, squares[bin].frames + lane);
    }
    for (std::size_t bin = 0; bin < count; ++bin) {
      const Values variance =
          hn::Add(compute_running_mean(squares, count, bin, lane, window), hn::Set(d, 1e-20F));
      hn::Store(hn::Div(hn::Load(d, excess[bin].frames + lane), hn::Sqrt(variance)), d,
                bins[bin].frames + lane);
    }
  }
}

void solve_nnls_kernel(FrameBatch* solution, MatrixView<const float> gram, const FrameBatch* projections,
                       std::size_t sweeps) {
  for (std::size_t lane = 0; lane < simd_width; lane += hn::Lanes(d)) {
    for (std::size_t sweep = 0; sweep < sweeps; ++sweep) {
      for (std::size_t note = 0; note < gram.rows; ++note) {
        const float* row = gram.row(note).data();
        const auto subtract_term = [&](Values sum, std::size_t other) HWY_ATTR {
          return hn::NegMulAdd(hn::Set(d, row[other]), hn::Load(d, solution[other].frames + lane), sum);
        };
        // Four independent accumulators hide the latency of the fused multiply-add.
        Values a = hn::Load(d, projections[note].frames + lane), b = hn::Zero(d), c = b, e = b;
        for (std::size_t other = 0; other < gram.columns; other += 4) {
          a = subtract_term(a, other);
          b = subtract_term(b, other + 1);
          c = subtract_term(c, other + 2);
          e = subtract_term(e, other + 3);
        }
        float* value = solution[note].frames + lane;
        const Values residual = hn::Add(hn::Add(a, b), hn::Add(c, e));
        hn::Store(hn::Max(hn::MulAdd(residual, hn::Set(d, relaxation / row[note]), hn::Load(d, value)),
                          hn::Zero(d)),
                  d, value);
      }
    }
  }
}

void extend_paths_kernel(float* scores, std::int32_t* starts, const float* log_likelihoods, std::size_t count,
                         float restart, std::int32_t frame) {
  const hn::RebindToSigned<decltype(d)> integers;
  const Values floor = hn::Set(d, restart);
  for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
    const Values previous = hn::LoadU(d, scores + i);
    const auto restarts = hn::RebindMask(integers, hn::Lt(previous, floor));
    hn::StoreU(hn::IfThenElse(restarts, hn::Set(integers, frame), hn::LoadU(integers, starts + i)), integers,
               starts + i);
    hn::StoreU(hn::Add(hn::Sub(hn::Max(previous, floor), floor), hn::LoadU(d, log_likelihoods + i)), d,
               scores + i);
  }
}

std::size_t find_argmax_kernel(const float* values, std::size_t count) {
  const std::size_t lanes = hn::Lanes(d);
  if (count < lanes) return argmax(std::span(values, count));
  // The last vector overlaps the one before it.
  Values best = hn::LoadU(d, values + count - lanes);
  for (std::size_t i = 0; i + lanes < count; i += lanes) best = hn::Max(best, hn::LoadU(d, values + i));
  best = hn::MaxOfLanes(d, best);
  for (std::size_t i = 0; i < count; i += lanes) {
    const std::size_t first = std::min(i, count - lanes);
    const auto lane = hn::FindFirstTrue(d, hn::Eq(hn::LoadU(d, values + first), best));
    if (lane >= 0) return first + lane;
  }
  return 0;
}

}  // namespace genrekit::audio::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace genrekit::audio {

HWY_EXPORT(whiten_kernel);
HWY_EXPORT(solve_nnls_kernel);
HWY_EXPORT(extend_paths_kernel);
HWY_EXPORT(find_argmax_kernel);

void whiten(std::span<FrameBatch> bins, std::span<const float> window) {
  assert(window.size() % 2 == 1 && window.size() <= bins.size());
  std::vector<FrameBatch> scratch(2 * bins.size());
  HWY_DYNAMIC_DISPATCH(whiten_kernel)(bins.data(), scratch.data(), &scratch[bins.size()], bins.size(),
                                      window);
}

void solve_nnls(std::span<FrameBatch> solution, const Matrix& gram, std::span<const FrameBatch> projections,
                std::size_t sweeps) {
  assert(gram.rows() % 4 == 0 && solution.size() == gram.rows() && projections.size() == gram.rows());
  std::ranges::fill(solution, FrameBatch{});
  HWY_DYNAMIC_DISPATCH(solve_nnls_kernel)(solution.data(), gram.view(), projections.data(), sweeps);
}

void extend_paths(std::span<float> scores, std::span<std::int32_t> starts,
                  std::span<const float> log_likelihoods, float restart, std::int32_t frame) {
  assert(scores.size() == pad_to_simd_width(log_likelihoods.size()) &&
         scores.size() == log_likelihoods.size() && starts.size() == log_likelihoods.size());
  HWY_DYNAMIC_DISPATCH(extend_paths_kernel)(scores.data(), starts.data(), log_likelihoods.data(),
                                            log_likelihoods.size(), restart, frame);
}

std::size_t find_argmax(std::span<const float> values) {
  assert(!values.empty());
  return HWY_DYNAMIC_DISPATCH(find_argmax_kernel)(values.data(), values.size());
}

}  // namespace genrekit::audio
#endif
