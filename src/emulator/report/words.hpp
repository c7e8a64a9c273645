// How a fault names numbers, threads and memory.
#pragma once

#include "emulator/execute/worker.hpp"
#include "fault_log.hpp"

namespace emulator {

std::string with_commas(s64 number);
std::string counted(s64 count, const char* thing);

std::string thread_name(int number, Dim3 block);
std::string block_name(s64 number, Dim3 grid);
// As in ", in kernel sum, block 3".
std::string in_kernel(const Launch& launch, s64 block);
// The thread's line, and a note that starts with its name.
Place thread_does(const Launch& launch, ThreadAt who, const std::string& what);

// Its name, or words such as "the allocation".
std::string title_of(const Region& region);
// As in tile[7], for an access of so many bytes.
std::string element_at(const Region& region, Span access);
// Where it was made, and how large it is.
Place birthplace_of(const Region& region);

// An access to memory that may not be used, by a thread or by the host.
struct Stray {
  const CodePlace* place;
  std::string deed;   // as in "thread 3 reads "
  std::string where;  // as from in_kernel(), and empty for the host
  Span span;
};
Stray stray_of_thread(const Launch& launch, s64 block, ThreadAt who, const Op& op, Address address);
// `near` is the region that the address was meant for.
const char* topic_of_stray(const Region& near, bool is_in_kernel);
Fault describe_stray(const Stray& stray, const Region& near);
std::string cure_for_use_after_free(const Region& region);
// For memory from cudaMallocPitch.
std::string cure_for_pitch(const Region& region);
Fault address_of_variable(Line call, const Region& variable);

Fault wrong_mask(const Launch& launch, s64 block, ThreadAt who, Lanes mask,
                 const std::string& problem);

// Notes the fault for which a kernel was stopped.
void report_stop(FaultLog& faults, const Stop& stop, const Launch& launch, Regions& regions);

}  // namespace emulator
