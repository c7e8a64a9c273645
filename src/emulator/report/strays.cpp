// The words for an access to memory that may not be used.
#include "words.hpp"

namespace emulator {

Stray stray_of_thread(const Launch& launch, s64 block, ThreadAt who, const Op& op,
                      Address address) {
  return {who.place,
          thread_name(who.thread, launch.shape.block) +
              (changes_memory(op.access) ? " writes " : " reads "),
          in_kernel(launch, block),
          {address, std::max<std::size_t>(op.bytes, 1)}};
}

const char* topic_of_stray(const Region& near, bool is_in_kernel) {
  if (near.origin == Origin::host_twin || (!is_in_kernel && near.is_on_device()))
    return "device-memory-on-the-host";
  return near.is_freed() ? "freed-memory" : "out-of-bounds";
}

std::string cure_for_use_after_free(const Region& region) {
  return region.is_stream_ordered
             ? "cudaFree does not wait for work that uses memory from cudaMallocAsync. Free such "
               "memory with cudaFreeAsync, on the stream of its last use and after that use. Or "
               "wait for the work first."
             : "Free memory after its last use.";
}

std::string cure_for_pitch(const Region& region) {
  return "Is the pitch ignored? The rows of this array start " +
         counted(static_cast<s64>(region.pitch), "byte") + " apart, although each holds only " +
         with_commas(static_cast<s64>(region.row_bytes)) +
         ". The pitch counts bytes, so row y starts at (char*)array + y * pitch. Copy such an "
         "array "
         "with cudaMemcpy2D, which takes the pitch as an argument.";
}

Fault describe_stray(const Stray& stray, const Region& near) {
  const Place own{line_of(stray.place), stray.deed + element_at(near, stray.span)};
  if (stray.where.empty() && near.is_virtual_table) {
    return {"virtual call on an object that a kernel built",
            {{own.line, "the host calls a virtual function"}},
            "An object that a kernel built points to the device's table of virtual functions. So "
            "only kernels can call that object's virtual functions. For a call on the host, build "
            "the object on the host."};
  }
  if (stray.where.empty() && near.is_on_device()) {
    return {"host code used device memory",
            {own, birthplace_of(near)},
            near.origin == Origin::allocated
                ? "Only kernels may read or write device memory. Copy the data with cudaMemcpy, or "
                  "allocate the memory with cudaMallocManaged."
                : "Only kernels may read or write a variable on the device. On the host, use "
                  "cudaMemcpyToSymbol and cudaMemcpyFromSymbol."};
  }
  if (near.is_freed())
    return {"use after free" + stray.where,
            {own, {line_of(near.freed_at), "freed it"}},
            cure_for_use_after_free(near)};
  const char* side =
      near.usable.offset_of(stray.span.first) < 0 ? ", before the start of " : ", past the end of ";
  return {"out of bounds" + stray.where,
          {{own.line, own.note + side + title_of(near)}, birthplace_of(near)},
          near.pitch != 0 ? cure_for_pitch(near)
          : near.origin == Origin::dynamic_shared
              ? "The third value in <<<>>> gives this array's size, in bytes. Check that size, and "
                "check the index."
              : "Test the index before using it, as in if (i < n). Also check that the array's "
                "size was given in bytes, with sizeof."};
}

Fault address_of_variable(Line call, const Region& variable) {
  return {"host code used device memory",
          {{call, "takes the address of " + title_of(variable)}, birthplace_of(variable)},
          "In host code, the name of a __device__ variable does not give the variable's address on "
          "the device. Use cudaMemcpyToSymbol, cudaMemcpyFromSymbol or cudaGetSymbolAddress."};
}

}  // namespace emulator
