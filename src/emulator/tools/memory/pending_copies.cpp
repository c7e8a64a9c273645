#include "pending_copies.hpp"

namespace emulator {

void PendingCopies::starts(const Worker& worker, const WarpAccess& access) {
  for (const int lane : EachLane{access.lanes}) {
    Thread& thread = threads_[worker.warp->thread(lane)];
    const Address first = access.address_of_lane(lane);
    thread.copies.push_back({first + access.op->bytes, thread.groups});
    targets_[first + access.op->bytes] = {first, worker.thread_at(*access.op, lane)};
  }
}

void PendingCopies::waits(int thread, s64 groups_left) {
  auto& [groups, copies] = threads_[thread];
  for (; !copies.empty() && copies.front().group < groups - groups_left; copies.pop_front())
    targets_.erase(copies.front().end);
}

void PendingCopies::check(const Worker& worker, const WarpAccess& access, FaultLog& faults) const {
  for (const int lane : EachLane{access.lanes}) {
    const Span span{access.address_of_lane(lane), access.op->bytes};
    const auto next = targets_.upper_bound(span.first);
    if (next == targets_.end() || next->second.first >= span.first + span.bytes) continue;
    const ThreadAt reader = worker.thread_at(*access.op, lane);
    const ThreadAt copier = next->second.copier;
    faults.note({"races", reader.place, copier.place}, [&]() -> Fault {
      const Launch& launch = *worker.launch;
      return {"race with an asynchronous copy" + in_kernel(launch, worker.block->number),
              {thread_does(launch, reader, "reads " + element_at(*access.region, span)),
               thread_does(launch, copier, "has started a copy to it")},
              "The thread that starts the copy must commit the copy and wait for it, for example "
              "with __pipeline_commit() and __pipeline_wait_prior(0). Other threads then need "
              "__syncthreads()."};
    });
  }
}

}  // namespace emulator
