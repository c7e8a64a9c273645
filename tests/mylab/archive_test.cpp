// archives/lzma.zip was made with ZIP_LZMA of Python's zipfile.
#include "mylab/archives/archive.hpp"

#include "mylab/grading/submission.hpp"
#include "support/programs.hpp"

namespace toy::test {
namespace {
using namespace mylab;

class Archives : public testing::Test {
 protected:
  using Files = std::map<std::string, std::string>;

  void shell(const std::string& commands) const {
    const Finished result = run_process({{"sh", "-ec", commands}, scratch.path()});
    ASSERT_TRUE(result.ok()) << result.err;
  }
  // A zip with one file, made by our own writer.
  std::string zip_with(const std::string& name, const std::string& text = "text") const {
    const ScratchFolder folder;
    pack(fs::path(save(folder / name, text)).parent_path(), scratch / "made.zip");
    return read_text(scratch / "made.zip");
  }
  Files files_in(const fs::path& archive, Allowance allowance = {1 << 20, 99}) const {
    const fs::path folder = unpack(archive, scratch.path(), allowance);
    Files files;
    for (const fs::path& path : fs::recursive_directory_iterator(folder)) {
      if (!fs::is_directory(path))
        files[path.lexically_relative(folder)] = is_plain_file(path) ? read_text(path) : "a link";
    }
    return files;
  }
  Files files_in_bytes(const std::string& bytes) const {
    return files_in(save(scratch / "a.zip", bytes));
  }

  ScratchFolder scratch;
};

TEST_F(Archives, AnLzmaZipOpens) {
  EXPECT_EQ(files_in("tests/mylab/archives/lzma.zip"),
            (Files{{"mytoy.cu", "Toy mytoy() { return \"packed with LZMA\"; }\n"}}));
}

TEST_F(Archives, AnEmptyOneIsCalledEmpty) {
  for (const std::string& bytes : {"PK\5\6" + std::string(18, '\0'), std::string()}) {
    const std::string zip = save(scratch / "work.zip", bytes);
    const Submission one =
        submission_in({{"ana"}, {{"work.zip", zip}}}, "basic", "", scratch.path());
    EXPECT_EQ(one.problem, "work.zip is empty");
    EXPECT_FALSE(one.is_unreadable);
    EXPECT_EQ(error_of([&] { read_download(zip, scratch.path()); }), zip + " is empty");
  }
}

TEST_F(Archives, WhatIsPackedComesBackWithItsNamesAndItsPrograms) {
  shell(
      "mkdir -p in/Núñez; echo 1 >in/Núñez/a.cu; echo 'echo ran' >in/run; chmod +x in/run; : "
      ">in/none");
  for (const char* name : {"all.zip", "all.tar.gz"}) {
    pack(scratch / "in", scratch / name);
    EXPECT_EQ(files_in(scratch / name),
              (Files{{"Núñez/a.cu", "1\n"}, {"run", "echo ran\n"}, {"none", ""}}));
  }
  shell("mkdir out; tar -xzf all.tar.gz -C out; diff -r in out; out/run; test ! -x out/none");
}

TEST_F(Archives, NamesAreReadAsEachSystemWritesThem) {
  EXPECT_EQ(files_in_bytes(zip_with("lab\\mytoy.cu")), (Files{{"lab/mytoy.cu", "text"}}));
  // Windows writes a name in its own code page, and does not say so.
  EXPECT_EQ(files_in_bytes(replaced(zip_with("a#o.cu"), "a#o", "a\xA4o")),
            (Files{{"a\xA4o.cu", "text"}}));
  // A zip may also claim UTF-8 for a name that is none, but our own never does.
  EXPECT_EQ(files_in_bytes(replaced(zip_with("año.cu"), "ñ", "\xF1\xF1")),
            (Files{{"damaged name 1", "text"}}));
  EXPECT_EQ(files_in_bytes(zip_with("a\xF1o.cu")), (Files{{"a\uFFFDo.cu", "text"}}));
}

TEST_F(Archives, TheKindIsToldByTheContents) {
  shell("echo 1 >a.cu; ln a.cu b.cu; tar -cf plain.zip a.cu b.cu; tar -czf gzipped.tar a.cu b.cu");
  for (const char* name : {"plain.zip", "gzipped.tar"})
    EXPECT_EQ(files_in(scratch / name), (Files{{"a.cu", "1\n"}, {"b.cu", "1\n"}}));
}

TEST_F(Archives, ALinkIsNeverWrittenThrough) {
  shell(
      "mkdir outside; echo kept >outside/a; ln -s \"$PWD/outside\" folder; ln -s "
      "\"$PWD/outside/a\" file;"
      "tar -cf folder.tar folder; tar -cf file.tar file; rm folder file; mkdir folder; echo new | "
      "tee folder/a >file;"
      "tar -rf folder.tar folder/a; tar -rf file.tar file");
  EXPECT_TRUE(contains(error_of([&] { files_in(scratch / "folder.tar"); }), "no file can have"));
  EXPECT_EQ(files_in(scratch / "file.tar"), (Files{{"file", "new\n"}}));
  EXPECT_EQ(read_text(scratch / "outside/a"), "kept\n");
}

TEST_F(Archives, DamageAndTheLimitsAreNamed) {
  std::string text;
  for (int i = 0; i < 999; ++i) text += std::to_string(i * i);
  const std::string zip = zip_with("a.cu", text);
  std::string changed = zip;
  changed[zip.size() / 2] ^= 1;
  for (const std::string& bytes : {changed, zip.substr(0, zip.size() / 2), text})
    EXPECT_TRUE(contains(error_of([&] { files_in_bytes(bytes); }), "is damaged"));
  EXPECT_TRUE(contains(error_of([&] {
                         files_in(scratch / "made.zip", {99, 1});
                       }),
                       "more than 99 B"));

  shell("mkdir -p lab/.deps; seq 999 >lab/.deps/big; echo 1 >lab/a.cu; tar -cf lab.tar lab");
  EXPECT_EQ(files_in(scratch / "lab.tar", {99, 9}), (Files{{"lab/a.cu", "1\n"}}));
  EXPECT_TRUE(contains(error_of([&] {
                         files_in(scratch / "lab.tar", {99, 9, 999});
                       }),
                       "too large a .deps/"));
}

}  // namespace
}  // namespace toy::test
