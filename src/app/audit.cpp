#include "app/audit.hpp"

#include <algorithm>
#include <mutex>

#include "core/text.hpp"
#include "dataset/duplicates.hpp"
#include "evaluate/audit/checks.hpp"

namespace genrekit::app {
namespace {

using evaluate::Check;
using evaluate::Findings;

std::vector<Check> parse_check_names(const std::vector<std::string>& requested) {
  std::vector<Check> checks;
  std::vector<std::string> names;
  for (const evaluate::CheckDescription& description : evaluate::get_check_descriptions()) {
    names.emplace_back(description.name);
    if (requested.empty() || std::ranges::count(requested, description.name) > 0)
      checks.push_back(description.check);
  }
  for (const std::string& name : requested) {
    if (std::ranges::count(names, name) == 0)
      throw UsageError("there is no check named '{}'; choose from: {}", name, join(names, ", "));
  }
  return checks;
}

/// Records failure messages for the audit report, and suppresses repairs because the report lists them.
class FailureRecorder final : public ProgressReporter {
 public:
  explicit FailureRecorder(ProgressReporter& delegate) : delegate_(delegate) {}

  void report_progress(std::string_view stage, std::size_t done, std::size_t total) override {
    delegate_.report_progress(stage, done, total);
  }
  void report_warning(std::string_view message) override { delegate_.report_warning(message); }
  void report_repair(const Path& /*path*/, std::string_view /*repair*/) override {}
  void report_failure(const Path& path, std::string_view cause) override {
    delegate_.report_failure(path, cause);
    const std::scoped_lock lock(mutex_);
    causes_[path] = cause;
  }

  [[nodiscard]] const std::string& get_cause(const Path& path) const { return causes_.at(path); }

 private:
  ProgressReporter& delegate_;
  std::mutex mutex_;
  std::map<Path, std::string> causes_;
};

Findings check_files(const std::vector<dataset::Song>& songs, const std::vector<features::Analysis>& analyses,
                     const FailureRecorder& recorder) {
  Findings findings;
  for (std::size_t i = 0; i < songs.size(); ++i) {
    const features::Analysis& analysis = analyses[i];
    if (!analysis.features) {
      findings.push_back({Check::unusable,
                          songs[i].content_hash ? analysis.message : recorder.get_cause(songs[i].path),
                          {i}});
    } else if (!analysis.warnings.empty()) {
      findings.push_back({Check::damaged, join(analysis.warnings, "; "), {i}});
    }
  }
  return findings;
}

}  // namespace

evaluate::Audit audit_songs(const AuditRequest& request, const Context& context) {
  const std::vector<Check> checks = parse_check_names(request.checks);
  const auto is_enabled = [&](Check check) { return std::ranges::binary_search(checks, check); };
  FailureRecorder recorder(context.reporter);
  const Context recording_context{recorder, context.cache, context.seed};
  std::vector<dataset::Song> songs = dataset::list_labeled_songs(request.data, context);
  const features::Modality modality =
      dataset::identify_songs(songs, request.data.modality, recording_context);
  dataset::find_duplicates(songs, modality, context);

  Findings findings;
  const auto add_findings = [&](Findings new_findings) {
    for (evaluate::Finding& finding : new_findings) {
      if (is_enabled(finding.check)) findings.push_back(std::move(finding));
    }
  };
  add_findings(evaluate::check_duplicates(songs));
  add_findings(evaluate::check_distribution(songs));
  if (is_enabled(Check::shortcut)) add_findings(evaluate::check_shortcuts(songs, context));
  if (is_enabled(Check::unusable) || is_enabled(Check::damaged) || is_enabled(Check::wrong_label)) {
    const model::PipelineSpec spec = model::make_pipeline_spec("auto", modality, {});
    const std::vector<features::Analysis> analyses =
        dataset::analyze_songs(songs, spec.feature_union, recording_context);
    add_findings(check_files(songs, analyses, recorder));
    learn::Rows rows;
    for (const features::Analysis& analysis : analyses) rows.push_back(analysis.features);
    if (is_enabled(Check::wrong_label))
      add_findings(evaluate::check_labels(songs, rows, spec.estimator, context));
  }
  std::ranges::stable_sort(findings, {}, &evaluate::Finding::check);
  return {modality, std::move(songs), checks, std::move(findings)};
}

}  // namespace genrekit::app
