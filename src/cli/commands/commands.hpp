#pragma once

#include "cli/command.hpp"
#include "report/info/format.hpp"

namespace genrekit::cli {

Command make_predict_command();
Command make_train_command();
Command make_evaluate_command();
Command make_audit_command();
Command make_explain_command();
Command make_features_command();
Command make_cluster_command();
Command make_similar_command();
Command make_chords_command();
Command make_patterns_command();
Command make_rhythm_command();
Command make_tag_command();
Command make_serve_command();
Command make_info_command();
Command make_methods_command();

/// Prints in the format of `info`. The first file of a command also gets the CSV header.
void print_info(const report::InfoFields& info, bool is_first, Console& console);

}  // namespace genrekit::cli
