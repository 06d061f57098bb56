#pragma once

#include "dataset/load_dataset.hpp"
#include "evaluate/audit/finding.hpp"

namespace genrekit::app {

struct AuditRequest {
  dataset::DatasetRequest data;
  std::vector<std::string> checks;  ///< Check names; empty for all checks.
};

/// Finds dataset problems that would bias training or evaluation. It modifies no file.
evaluate::Audit audit_songs(const AuditRequest& request, const Context& context);

}  // namespace genrekit::app
