#include "emulator/tools/memory/byte_set.hpp"

#include <gtest/gtest.h>

namespace toy::test {
namespace {

TEST(ByteSet, HasExactlyWhatWasAddedAndNotRemoved) {
  emulator::ByteSet first, set;
  first.add({60, 140});
  set.add({255, 1});
  set.add(first);
  set.remove({62, 67});
  for (emulator::Address at = 0; at < 300; ++at)
    EXPECT_EQ(set.has_any_of({at, 1}), at == 60 || at == 61 || (at >= 129 && at < 200) || at == 255)
        << at;
  EXPECT_FALSE(set.has_any_of({62, 67}));
  EXPECT_TRUE(set.has_any_of({62, 68}));
}

}  // namespace
}  // namespace toy::test
