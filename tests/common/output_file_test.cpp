#include "common/output_file.hpp"

#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <future>

#include "common/files.hpp"
#include "support/checks.hpp"

namespace toy::test {
namespace {

class Output : public testing::Test {
 protected:
  long files() const { return std::distance(fs::directory_iterator(scratch.path()), {}); }

  ScratchFolder scratch;
  std::string path = save(scratch / "out.txt", "earlier");
};

TEST_F(Output, ReplacesAFileOnlyOnCommitAndKeepsItsMode) {
  fs::permissions(path, fs::perms(0640));
  OutputFile file(path);
  file.write("new");
  EXPECT_EQ(read_text(path), "earlier");
  file.commit();
  EXPECT_EQ(read_text(path), "new");
  EXPECT_EQ(fs::status(path).permissions(), fs::perms(0640));
  EXPECT_EQ(files(), 1);
}

TEST_F(Output, AnAbandonedWriteLeavesNothing) {
  OutputFile(path).write("half");
  EXPECT_EQ(read_text(path), "earlier");
  EXPECT_EQ(files(), 1);
}

TEST_F(Output, AnInterruptLeavesTheEarlierFileAndNoDraft) {
  const auto interrupted_write = [&] {
    std::signal(SIGTERM, SIG_DFL);
    OutputFile file(path);
    file.write("half");
    std::raise(SIGTERM);
  };
  EXPECT_EXIT(interrupted_write(), testing::KilledBySignal(SIGTERM), "");
  EXPECT_EQ(read_text(path), "earlier");
  EXPECT_EQ(files(), 1);
}

TEST_F(Output, RunningOutOfRoomLeavesTheEarlierFile) {
  const auto limited_write = [&] {
    const rlimit limit{1000, 1000};
    setrlimit(RLIMIT_FSIZE, &limit);
    return exit_status_of("test", [&] { return write_text(path, std::string(5000, 'x')), 0; });
  };
  EXPECT_EXIT(_exit(limited_write()), testing::ExitedWithCode(2), "cannot write .*out.txt");
  EXPECT_EQ(read_text(path), "earlier");
  EXPECT_EQ(files(), 1);
}

TEST_F(Output, AnUnwritableNameIsFoundAtOnce) {
  EXPECT_TRUE(
      contains(error_of([&] { OutputFile(scratch / "no/out.txt"); }), "folder does not exist"));
  EXPECT_TRUE(contains(error_of([&] { OutputFile(scratch.path().string()); }), "directory"));
  EXPECT_TRUE(contains(error_of([] { OutputFile(""); }), "cannot write"));
}

TEST_F(Output, LinksStayLinks) {
  fs::create_symlink("out.txt", scratch / "soft");
  fs::create_symlink("later.txt", scratch / "dangling");
  fs::create_hard_link(path, scratch / "hard");
  write_text(scratch / "soft", "a longer text than before");
  EXPECT_EQ(read_text(scratch / "hard"), "a longer text than before");
  write_text(scratch / "hard", "short");
  EXPECT_EQ(read_text(path), "short");
  write_text(scratch / "dangling", "made");
  EXPECT_EQ(read_text(scratch / "later.txt"), "made");
  EXPECT_TRUE(fs::is_symlink(scratch / "soft") && fs::is_symlink(scratch / "dangling"));
}

TEST_F(Output, PipesAndDevicesAreWrittenDirectly) {
  const std::string pipe = scratch / "pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  auto received = std::async(std::launch::async, [&] { return read_text(pipe); });
  write_text(pipe, "through");
  EXPECT_EQ(received.get(), "through");
  EXPECT_TRUE(fs::is_fifo(pipe));
  EXPECT_TRUE(OutputFile("/dev/null").is_null());
  EXPECT_FALSE(OutputFile("/dev/null").is_regular());
}

TEST_F(Output, MayNotBeTheInputUnderAnyName) {
  fs::create_symlink(path, scratch / "soft");
  fs::create_hard_link(path, scratch / "hard");
  for (const char* name : {"./out.txt", "soft", "hard"}) {
    EXPECT_TRUE(
        contains(error_of([&] { require_different(scratch / name, "OUTPUT", path, "INPUT"); }),
                 "same file"));
  }
  EXPECT_TRUE(
      contains(error_of([&] { require_different(scratch / "new", "a", scratch / "./new", "b"); }),
               "same file"));
  EXPECT_EQ(error_of([] { require_different("/dev/null", "a", "/dev/null", "b"); }), "no error");
}

}  // namespace
}  // namespace toy::test
