#include "common/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace toy {

void parallel_for(Index count, Index grain, const std::function<void(Index, Index)>& body,
                  int threads) {
  std::atomic<Index> next{0};
  std::exception_ptr failure;
  std::mutex failure_lock;
  const auto work = [&] {
    try {
      for (Index begin = next.fetch_add(grain); begin < count; begin = next.fetch_add(grain)) {
        body(begin, std::min(begin + grain, count));
      }
    } catch (...) {
      next = count;
      const std::lock_guard lock(failure_lock);
      if (!failure) failure = std::current_exception();
    }
  };

  const Index pieces = (count + grain - 1) / grain;
  std::vector<std::thread> helpers;
  try {
    for (Index i = 1; i < std::min<Index>(threads, pieces); ++i) helpers.emplace_back(work);
  } catch (const std::system_error&) {
    // Under a cap on memory or processes, the threads that did start do all the work.
  }
  work();
  for (std::thread& helper : helpers) helper.join();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace toy
