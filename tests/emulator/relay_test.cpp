#include "emulator/shortcuts/relay.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <numeric>
#include <thread>

namespace toy::test {
namespace {

// Each share has more work than the relay holds, so the threads must also wait for each other.
constexpr int pieces = 600;

TEST(Relay, DoesAllWorkInTheOrderOfTheShares) {
  constexpr int shares = 20;
  emulator::Relay relay;
  std::atomic<int> next{0};
  std::vector<int> done;
  std::vector<std::thread> threads(4);
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      for (int share = next++; share < shares; share = next++) {
        for (int i = 0; i < pieces; ++i)
          relay.hand_in(share, [&done, number = share * pieces + i] { done.push_back(number); });
        relay.close(share, share + 1);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  std::vector<int> expected(std::size_t{shares} * pieces);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(done, expected);
}

TEST(Relay, LetsAThreadGoThatWaitsForAnAbandonedShare) {
  emulator::Relay relay;
  std::atomic<int> handed_in{0};
  int done = 0;
  std::thread later([&] {
    for (; handed_in < pieces; ++handed_in) relay.hand_in(1, [&] { ++done; });
  });
  while (handed_in < 256) std::this_thread::yield();
  relay.abandon();
  later.join();
  relay.close(0, 1);
  EXPECT_EQ(done, 0);
}

}  // namespace
}  // namespace toy::test
