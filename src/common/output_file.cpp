#include "common/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <utility>

#include "common/error.hpp"
#include "common/files.hpp"

namespace toy {
namespace {

std::atomic<const char*> draft_to_remove{nullptr};
std::atomic<bool> overwriting{false};
std::atomic<int> delayed_signal{0};

void end_by_signal(int signal) {
  if (overwriting) {
    delayed_signal = signal;
    return;
  }
  if (const char* draft = draft_to_remove) unlink(draft);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

// Signals that the program handles or ignores are left to it.
void watch_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction current {};
    sigaction(signal, nullptr, &current);
    if (current.sa_handler == SIG_DFL) std::signal(signal, end_by_signal);
  }
  std::signal(SIGXFSZ, [](int) {});  // so that a size limit is an error of write()
}

// Unlike fs::canonical, this also follows a link whose target does not exist yet.
fs::path follow_links(fs::path path) {
  std::error_code error;
  for (int depth = 0; depth < 40 && fs::is_symlink(path, error); ++depth) {
    path = path.parent_path() / fs::read_symlink(path);
  }
  return path;
}

bool write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t size = ::write(descriptor, text.data(), text.size());
    if (size < 0 && errno != EINTR) return false;
    if (size > 0) text.remove_prefix(size);
  }
  return true;
}

}  // namespace

OutputFile::OutputFile(std::string name) : name_(std::move(name)) {
  struct stat file {};
  if (stat(name_.c_str(), &file) == 0) {
    if (S_ISDIR(file.st_mode)) fail(EISDIR);
    for (const int stream : {STDERR_FILENO, STDOUT_FILENO}) {
      struct stat own {};
      if (fstat(stream, &own) == 0 && own.st_dev == file.st_dev && own.st_ino == file.st_ino) {
        standard_stream_ = stream;
      }
    }
    if (standard_stream_ >= 0) return;
    if (access(name_.c_str(), W_OK) != 0) fail(errno);
    if (!S_ISREG(file.st_mode)) return;
  } else if (errno != ENOENT || name_.empty()) {
    fail(errno);
  }
  target_ = follow_links(name_);
  open();
  discard();
}

OutputFile::~OutputFile() { discard(); }

bool OutputFile::is_null() const {
  struct stat file {};
  struct stat null {};
  return stat(name_.c_str(), &file) == 0 && stat("/dev/null", &null) == 0 &&
         S_ISCHR(file.st_mode) && file.st_rdev == null.st_rdev;
}

void OutputFile::open() {
  watch_signals();
  if (standard_stream_ >= 0) {
    std::fflush(stdout);
    descriptor_ = dup(standard_stream_);
  } else if (!is_regular()) {
    descriptor_ = ::open(name_.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    static std::atomic<int> serial{0};
    const fs::path stem = target_.parent_path() / (".mytoy-" + std::to_string(getpid()) + "-");
    do {
      draft_ = stem.string() + std::to_string(serial++) + ".part";
      descriptor_ = ::open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    } while (descriptor_ < 0 && errno == EEXIST);
    if (descriptor_ >= 0) draft_to_remove = draft_.c_str();
  }
  if (descriptor_ < 0) fail(errno);
}

void OutputFile::discard() {
  if (descriptor_ >= 0) close(std::exchange(descriptor_, -1));
  if (draft_.empty()) return;
  unlink(draft_.c_str());
  draft_to_remove = nullptr;
  draft_.clear();
}

void OutputFile::write(std::string_view text) {
  if (descriptor_ < 0) open();
  if (!write_all(descriptor_, text)) fail(errno);
}

void OutputFile::commit() {
  if (descriptor_ < 0) open();
  struct stat earlier {};
  const bool replaces = is_regular() && stat(target_.c_str(), &earlier) == 0;
  if (replaces) fchmod(descriptor_, earlier.st_mode & 0777);
  if (close(std::exchange(descriptor_, -1)) != 0) fail(errno);
  if (replaces && earlier.st_nlink > 1) {
    overwrite_target();
  } else if (is_regular() && std::rename(draft_.c_str(), target_.c_str()) != 0) {
    fail(errno);
  }
  discard();
}

// Renaming would part a file from its other hard links, so the draft is copied into it. The file
// is first grown to its new size, which finds a full disk while the old text is still there.
void OutputFile::overwrite_target() {
  const auto old_size = static_cast<off_t>(fs::file_size(target_));
  const auto new_size = static_cast<off_t>(fs::file_size(draft_));
  const int from = ::open(draft_.c_str(), O_RDONLY | O_CLOEXEC);
  descriptor_ = ::open(target_.c_str(), O_WRONLY | O_CLOEXEC);
  const auto copy_from = [&](off_t offset) {
    if (lseek(from, offset, SEEK_SET) < 0 || lseek(descriptor_, offset, SEEK_SET) < 0) return false;
    std::array<char, 1 << 16> buffer;
    ssize_t size = 0;
    while ((size = read(from, buffer.data(), buffer.size())) > 0) {
      if (!write_all(descriptor_, std::string_view(buffer.data(), size))) return false;
    }
    return size == 0;
  };
  overwriting = true;
  const bool copied = copy_from(old_size) && copy_from(0);
  const int cause = errno;
  const bool sized = ftruncate(descriptor_, copied ? new_size : old_size) == 0;
  close(from);
  overwriting = false;
  if (delayed_signal != 0) end_by_signal(delayed_signal);
  if (!copied || !sized) fail(cause);
}

void OutputFile::fail(int error_number) const {
  const char* cause = error_number == ENOENT ? "its folder does not exist" : strerror(error_number);
  throw InputError("cannot write " + name_ + ": " + cause);
}

void write_text(const fs::path& path, std::string_view text) {
  OutputFile file(path.string());
  file.write(text);
  file.commit();
}

void require_different(const std::string& output, const char* output_role, const std::string& other,
                       const char* other_role) {
  std::error_code error;
  const auto resolved = [&](const std::string& name) {
    return fs::weakly_canonical(fs::absolute(follow_links(name), error), error);
  };
  const bool same = fs::exists(output, error)
                        ? fs::is_regular_file(output, error) && fs::equivalent(output, other, error)
                        : !output.empty() && resolved(output) == resolved(other);
  if (same) {
    throw InputError(std::string(output_role) + " and " + other_role + " are the same file, " +
                     output + ": choose another name for " + output_role);
  }
}

}  // namespace toy
