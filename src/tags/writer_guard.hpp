#pragma once

#include "tags/open_file.hpp"

namespace genrekit::tags {

/// Detects processes that have a file open for writing. Replacing such a file would leave the writer on a
/// deleted inode. A read lease also delays new writers until the guard is destroyed.
class WriterGuard {
 public:
  /// Throws UnsafeEditError if the file has a writer. `file` must outlive the guard.
  explicit WriterGuard(const OpenFile& file);
  WriterGuard(const WriterGuard&) = delete;
  WriterGuard& operator=(const WriterGuard&) = delete;
  ~WriterGuard();

  /// False for another owner's file and on most network file systems. Only the processes that are readable
  /// in /proc are checked then.
  [[nodiscard]] bool has_lease() const { return has_lease_; }

  /// Throws UnsafeEditError if a process has opened the file for writing.
  void check_no_writer() const;

 private:
  const OpenFile& file_;
  bool has_lease_;
};

/// Returns whether a process that is readable in /proc has the file open for writing.
bool has_visible_writer(const OpenFile& file);

}  // namespace genrekit::tags
