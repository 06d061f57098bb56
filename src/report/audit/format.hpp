#pragma once

#include "evaluate/audit/finding.hpp"
#include "report/toolkit/table.hpp"

namespace genrekit::report {

/// Formats a count for each check, followed by each check's advice and first `top` findings.
std::string format_audit(const evaluate::Audit& audit, std::size_t top);

/// Returns one row for each song of each finding.
Table make_audit_table(const evaluate::Audit& audit);

Json audit_to_json(const evaluate::Audit& audit);

}  // namespace genrekit::report
