#include "common/files.hpp"
#include "support/checks.hpp"

namespace toy::test {
namespace {

class Encodings : public testing::Test {
 protected:
  std::string text_of(const std::string& bytes) {
    return read_text(save(scratch / "file", bytes), &found);
  }

  ScratchFolder scratch;
  Encoding found;
};

TEST_F(Encodings, EachGivesTheSameTextAndIsWrittenBackAsItCame) {
  // The long text is read in many pieces, which end within its characters.
  std::string long_text;
  while (long_text.size() < 1'000'000) long_text += "ñ行😀";
  for (const std::string& text : {std::string(), std::string("a"), long_text}) {
    for (const std::string& bytes :
         {text, "\xEF\xBB\xBF" + text, as_utf16(text), as_utf16(text, true)}) {
      EXPECT_TRUE(text_of(bytes) == text);
      EXPECT_TRUE(encoded(text, found) == bytes);
    }
  }
}

TEST_F(Encodings, AnOldCodePageKeepsItsBytes) {
  EXPECT_EQ(text_of("N\xFA\xF1"), "N\xFA\xF1");
  EXPECT_EQ(text_of("\xEF\xBB\xBFN\xFA\xF1"), "N\xFA\xF1");
}

TEST_F(Encodings, HalfOfACharacterIsRefusedButAnAppendedNewlineIsNot) {
  const std::string half = as_utf16("😀").substr(0, 4);
  for (const std::string& bytes : {half, half + as_utf16("text").substr(2)})
    EXPECT_TRUE(
        contains(error_of([&] { text_of(bytes); }), "file starts as UTF-16, but is damaged"));
  EXPECT_EQ(text_of(as_utf16("text") + "\n"), "text");
}

}  // namespace
}  // namespace toy::test
