// A kernel's call of a function that the PTX only declares.
#pragma once

#include "accesses.hpp"

namespace emulator {

// One lane's call.
class LibraryCall {
 public:
  LibraryCall(const Op& op, int lane, Worker& worker)
      : worker(worker),
        op_(op),
        lane_(lane),
        frame_(*worker.path.frame),
        call_(frame_.code.calls[op.value]) {}

  ThreadAt who() const { return worker.thread_at(op_, lane_); }
  Stop stop(Stop::Cause cause) const { return worker.stop_at(cause, op_, lane_bits[lane_]); }

  u64 argument(std::size_t number) const {
    if (number >= call_.arguments.size()) throw stop(Stop::lacking_instruction);
    u64 value = 0;
    std::memcpy(&value, bytes_of(call_.arguments[number]),
                std::min(call_.arguments[number].bytes, 8U));
    return value;
  }
  void give(u64 result) const {
    for (const LocalPart& part : call_.results)
      std::memcpy(bytes_of(part), &result, std::min(part.bytes, 8U));
  }

  Dim3 dimensions(std::size_t number) const {
    if (number >= call_.arguments.size() || call_.arguments[number].bytes != sizeof(Dim3))
      throw stop(Stop::lacking_instruction);
    return read_as<Dim3>(bytes_of(call_.arguments[number]));
  }

  u64 read(Address address, int bytes) const {
    u64 value = 0;
    std::memcpy(&value, memory_at(address, bytes), bytes);
    return value;
  }
  void write(Address address, u64 value) const {
    std::memcpy(memory_at(address, sizeof value), &value, sizeof value);
  }
  std::string text_at(Address address, std::size_t most = std::string::npos) const {
    std::string text;
    for (char letter = 0;
         text.size() < most && (letter = static_cast<char>(read(address++, 1))) != '\0';)
      text += letter;
    return text;
  }

  Worker& worker;

 private:
  char* memory_at(Address address, int bytes) const {
    Op load = op_;
    load.bytes = static_cast<std::uint8_t>(bytes);
    WarpAccess access;
    access.op = &load;
    PerLane<Address> addresses;
    addresses.fill(address);
    try {
      find_region(worker, addresses, lane_bits[lane_], access);
    } catch (Stop& stop) {
      stop.op = &op_;
      throw;
    }
    return access.bytes_of(lane_);
  }

  char* bytes_of(const LocalPart& part) const {
    return frame_.locals + lane_ * frame_.code.local_bytes + part.offset;
  }

  const Op& op_;
  int lane_;
  const Frame& frame_;
  const Call& call_;
};

template <void (*function)(const LibraryCall&)>
void for_each_caller(const Op& op, char* /*registers*/, Lanes lanes, Worker& worker) {
  worker.spin_watch.note_progress();
  for (const int lane : EachLane{lanes}) function(LibraryCall(op, lane, worker));
}

// device_runtime.cpp: none if CUDA's runtime for kernels has no such function here.
Handler device_runtime_function(const std::string& name);

}  // namespace emulator
