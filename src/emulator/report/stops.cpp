// The words for each reason why a kernel cannot go on.
#include <dlfcn.h>

#include <cstdio>

#include "words.hpp"

namespace emulator {
namespace {

using Report = std::pair<const char*, Fault>;  // with its topic

std::string mask_text(Lanes mask) {
  std::array<char, 16> text{};
  std::snprintf(text.data(), text.size(), "0x%08x", mask);
  return text.data();
}

// As in a[threadIdx.x - 1], where an unsigned index goes below 0 and comes out near 2^32.
const Region* region_before_wrapping(Span& access, Regions& regions) {
  for (const std::size_t element : std::array<std::size_t, 5>{access.bytes, 4, 8, 12, 16}) {
    const Address meant = access.first - (element << 32);
    const Region* region = regions.around(meant);
    if (region == nullptr || !region->mapped.holds(meant) || region->usable.offset_of(meant) >= 0)
      continue;
    access.first = meant;
    return region;
  }
  return nullptr;
}

// A virtual call loads the function's address from a table, and the object points to that table.
bool loads_function(const Op& load) {
  for (const Op* op = &load + 1; op->kind != Op::ret && load.result_count > 0; ++op) {
    if (op->kind == Op::call && op->source_count > 0) return op->sources[0] == load.results[0];
  }
  return false;
}

bool is_in_program_file(Address address) {
  Dl_info found{};
  return dladdr(pointer_to(address), &found) != 0;
}

// None unless the stop comes from a virtual call on an object that no kernel has built.
std::optional<Report> wrong_virtual_call(const Stop& stop, const Launch& launch) {
  if ((stop.cause != Stop::stray_address && stop.cause != Stop::misaligned) ||
      !loads_function(*stop.op))
    return {};
  const Address table = stop.address - stop.op->value;
  const bool is_from_host = is_in_program_file(table);
  if (!is_from_host && table != 0 && table != unset_pattern) return {};
  return Report{
      "host-memory-in-a-kernel",
      {std::string("virtual call on an object that ") +
           (is_from_host ? "the host built" : "nothing built") + in_kernel(launch, stop.block),
       {thread_does(launch, stop.who, "calls a virtual function")},
       "An object holds a hidden pointer to a table of its virtual functions. Only a constructor "
       "sets that pointer, and an assignment does not. An object that the host built points to the "
       "host's table, even after it is copied to the device. Build the object in a kernel, or do "
       "without virtual functions."}};
}

Report stray_address(const Stop& stop, const Launch& launch, Regions& regions) {
  Stray stray = stray_of_thread(launch, stop.block, stop.who, *stop.op, stop.address);
  const Region* wrapped = region_before_wrapping(stray.span, regions);
  const Region* near = wrapped != nullptr ? wrapped : stop.near ? &*stop.near : nullptr;
  if (near != nullptr) {
    return {topic_of_stray(*near, true), near->origin == Origin::host_twin
                                             ? address_of_variable(line_of(launch.place), *near)
                                             : describe_stray(stray, *near)};
  }
  const auto uses = [&](const char* object) {
    return std::vector<Place>{{line_of(stray.place), stray.deed + object}};
  };
  if (stop.address < 1 << 22) {
    return {"host-memory-in-a-kernel",
            {"kernel used a null pointer" + stray.where, uses("through a null pointer"),
             "Was cudaMalloc called for this pointer, and did it succeed?"}};
  }
  if (is_mapped(stop.address)) {
    return {"host-memory-in-a-kernel",
            {"kernel used host memory" + stray.where, uses("an address in host memory"),
             "A kernel may use only memory that CUDA has allocated, such as memory from "
             "cudaMalloc. Look for a pointer to host memory among the kernel's arguments. The "
             "pointer may be inside a struct, or may be a C++ reference."}};
  }
  return {"out-of-bounds",
          {"out of bounds" + stray.where, uses("an address that is far from every array"),
           "Look for an index that is huge or negative, or a pointer that was never set."}};
}

std::string misaligned_use(const Stop& stop) {
  const std::string size = std::to_string(stop.op->bytes);
  return "uses " + size + " bytes at " +
         (stop.near ? "byte " + with_commas(stop.near->usable.offset_of(stop.address)) + " of " +
                          title_of(*stop.near)
                    : "an address that is not a multiple of " + size);
}

Fault overflow_of_stack(const Stop& stop, const Launch& launch) {
  const std::string title = "stack overflow" + in_kernel(launch, stop.block);
  const std::string depth = "is " + counted(stop.calls, "call") + " deep";
  if (stop.stack_bytes <= launch.stack_bytes) {
    return {
        title,
        {thread_does(launch, stop.who, depth + ", which is more than the CPU back end can hold")},
        "Look for a recursion that never ends. Otherwise the program may be right: use a smaller "
        "input, or a GPU."};
  }
  const auto own_bytes = static_cast<s64>(launch.kernel->frame_bytes_of(*launch.kernel->code));
  return {
      title,
      {thread_does(launch, stop.who,
                   depth + ". That needs " + counted(static_cast<s64>(stop.stack_bytes), "byte") +
                       ", and its stack has " + with_commas(static_cast<s64>(launch.stack_bytes)))},
      (2 * own_bytes > static_cast<s64>(launch.stack_bytes)
           ? "The kernel's own arrays take " + counted(own_bytes, "byte") +
                 ", and leave too little for a recursion. Use"
           : "Look for a recursion that never ends. Otherwise use") +
          " a loop, or ask for a larger stack with cudaDeviceSetLimit(cudaLimitStackSize, bytes) "
          "before the launch."};
}

Fault absent_lane(const Stop& stop, const Launch& launch) {
  Fault fault = wrong_mask(launch, stop.block, stop.who, stop.mask,
                           "which names lane " + std::to_string(stop.absent.thread % warp_size));
  fault.places.push_back(
      {line_of(stop.absent.place),
       "that lane waits here" +
           (stop.mask_of_absent == 0 ? "" : ", with the mask " + mask_text(stop.mask_of_absent))});
  return fault;
}

// For a call, that is the function.
std::string what_is_lacking(const ptx::Instruction& instruction, const Launch& launch) {
  for (const ptx::Operand& operand : instruction.operands) {
    if (operand.kind != ptx::Operand::function || instruction.name.rfind("call", 0) != 0) continue;
    std::string name =
        plain_name_of(launch.kernel->module->program().functions[operand.index].name).name;
    const std::string prefix = "__cudaCDP2";
    return (name.rfind(prefix, 0) == 0 ? name.replace(0, prefix.size(), "cuda") : name) +
           " in a kernel";
  }
  return "the PTX instruction " + instruction.name;
}

Report describe(const Stop& stop, const Launch& launch, Regions& regions) {
  const auto simple = [&](const char* topic, const char* title, const std::string& deed,
                          const char* cure) {
    return Report{
        topic,
        {title + in_kernel(launch, stop.block), {thread_does(launch, stop.who, deed)}, cure}};
  };
  if (const std::optional<Report> report = wrong_virtual_call(stop, launch)) return *report;
  switch (stop.cause) {
    case Stop::stray_address:
      return stray_address(stop, launch, regions);
    case Stop::misaligned:
      return simple("alignment", "misaligned access", misaligned_use(stop),
                    "The address of a value must be a multiple of the value's size. For a float4, "
                    "that is 16 bytes. Cast the start of the array and then apply the index, as in "
                    "((float4*)in)[i]. Handle the elements that are left over one by one.");
    case Stop::division_by_zero:
      return simple("arithmetic", "integer division by zero", "divides by zero",
                    "A GPU reports no error here, and gives a meaningless result. Test the divisor "
                    "first. If the line has no division, look for a loop whose increment is 0.");
    case Stop::grid_barrier_in_ordinary_launch:
      return simple("barriers", "barrier for the grid, in an ordinary launch",
                    "waits for all blocks",
                    "Launch the kernel with cudaLaunchCooperativeKernel, or split the kernel into "
                    "two kernels.");
    case Stop::stack_overflow:
      return {"the-stack", overflow_of_stack(stop, launch)};
    case Stop::no_function:
      return simple("host-memory-in-a-kernel", "call of something that is no device function",
                    "calls through a pointer",
                    "A pointer to a function, or an object with virtual functions, must be made in "
                    "device code.");
    case Stop::wrong_free:
      return simple("freed-memory", "wrong free",
                    "frees memory that no kernel allocated, or that is already free",
                    "Free each allocation only once, in one thread.");
    case Stop::mask_omits_own_lane:
      return {"masks", wrong_mask(launch, stop.block, stop.who, stop.mask,
                                  "which leaves out its own lane, " +
                                      std::to_string(stop.who.thread % warp_size))};
    case Stop::mask_names_absent_lane:
      return {"masks", absent_lane(stop, launch)};
    case Stop::part_of_warp_at_tensor_core:
      return simple("tensor-cores", "matrix operation by a part of a warp",
                    "makes the call without all 32 lanes of its warp",
                    "A fragment is spread over all 32 lanes of a warp, so all 32 must make the "
                    "call. Give the block a multiple of 32 threads. If the call is inside an if, "
                    "let all lanes of a warp take the same branch.");
    case Stop::misaligned_matrix:
      return simple("tensor-cores", "misaligned matrix",
                    "gives rows that do not start at multiples of 16 bytes",
                    "Check the pointer and the leading dimension. The leading dimension must be a "
                    "multiple of 8 for the type half, and a multiple of 4 for float.");
    case Stop::no_texture:
      return simple("textures", "use of something that is no texture or surface",
                    "reads or writes through that object",
                    "Was cudaCreateTextureObject or cudaCreateSurfaceObject called for this "
                    "object, and did it succeed?");
    case Stop::outside_surface:
      return simple("textures", "out of bounds of a surface",
                    "gives coordinates outside the surface",
                    "A surface's x coordinate is in bytes, so x is the column times sizeof(texel). "
                    "Test the coordinates first, or give a boundary mode.");
    case Stop::barrier_never_fills:
      return simple("barriers", "barrier that only some threads reach", "waits here for ever",
                    "The other threads wait at a barrier with another number. Check each barrier's "
                    "number and its count of threads.");
    default:
      return simple(
          "deadlocks", "deadlock", "waits for a change that no thread makes",
          "Every thread that has started is waiting, so no thread can go on. Is a lock never "
          "released? Is a flag set only after a barrier? Is the flag declared volatile? A kernel "
          "must not wait for a block that has not started, or for another kernel.");
  }
}

}  // namespace

// `problem` ends the sentence "Thread 3 gives the mask 0x000000ff, ...".
Fault wrong_mask(const Launch& launch, s64 block, ThreadAt who, Lanes mask,
                 const std::string& problem) {
  return {"wrong mask" + in_kernel(launch, block),
          {thread_does(launch, who, "gives the mask " + mask_text(mask) + ", " + problem)},
          "A mask must name exactly the lanes that make the call. Let all 32 lanes make the call "
          "with the full mask, and give lanes without data a neutral value, such as 0 for a sum. "
          "Or get the mask from __ballot_sync before the branch."};
}

void report_stop(FaultLog& faults, const Stop& stop, const Launch& launch, Regions& regions) {
  if (stop.cause == Stop::reported) return;
  const std::string line = line_of(stop.who.place).name();
  if (stop.cause == Stop::trap)
    return print_note(line + ": trap" + in_kernel(launch, stop.block) + ", " +
                      thread_name(stop.who.thread, launch.shape.block) + '\n');
  if (stop.cause == Stop::lacking_instruction) {
    print_note(line + ": " + what_is_lacking(*stop.op->instruction, launch) +
               " needs a GPU: the CPU back end lacks it\n");
    leave_outcome("needs-gpu");
    faults.end_program();
  }
  const Report report = describe(stop, launch, regions);
  faults.note({report.first, stop.op}, [&] { return report.second; });
}

}  // namespace emulator
