// Before main() starts, nvcc's host code registers each source file's kernels and variables. The
// Toolkit's crt/host_runtime.h declares the functions for that. The fat binary is never read: its
// address only names the PTX that ../driver has put into the same object.
#include "device.hpp"

using namespace emulator;

namespace {

Module& module_of(void** handle) { return *reinterpret_cast<Module*>(handle); }

// The texts of a program are all known before the first is registered. So that is when the
// relocatable ones are linked.
void load_module(Device& device, DeviceTexts& first) {
  std::vector<DeviceTexts*> parts;
  std::vector<std::string_view> optimised, unoptimised;
  std::string usage;
  bool needs_rehearsal = false;
  for (auto& [binary, texts] : device.texts) {
    if (&texts != &first &&
        (!first.is_relocatable || !texts.is_relocatable || texts.module != nullptr))
      continue;
    parts.push_back(&texts);
    optimised.push_back(texts.ptx);
    unoptimised.push_back(texts.unoptimised_ptx.empty() ? texts.ptx : texts.unoptimised_ptx);
    usage += texts.usage;
    needs_rehearsal |= !texts.unoptimised_ptx.empty();
  }
  Module& module =
      device.modules.emplace_back(joined_program(optimised), device.regions, device.sources, usage);
  if (needs_rehearsal) device.unoptimised[&module].first = unoptimised;
  for (DeviceTexts* part : parts) part->module = &module;
}

}  // namespace

ptx::Program emulator::joined_program(const std::vector<std::string_view>& texts) {
  if (texts.size() == 1) return ptx::parse(texts[0]);
  std::vector<ptx::Program> parts(texts.size());
  std::transform(texts.begin(), texts.end(), parts.begin(), ptx::parse);
  return ptx::link(std::move(parts));
}

// NOLINTBEGIN(bugprone-reserved-identifier): nvcc sets the names
extern "C" {

void emulator_add_source(const char* path, const char* name, const char* text, std::size_t bytes) {
  the_device().sources.add({path, name, {text, bytes}});
  the_device().sources.add_code_near(text);
}

void emulator_add_ptx(const void* fat_binary, const char* ptx, const char* usage,
                      const char* unoptimised_ptx, int is_relocatable) {
  the_device().texts[fat_binary] = {ptx, usage, unoptimised_ptx, is_relocatable != 0};
}

void emulator_sum_up_at_end() { the_device().sums_up = true; }
void emulator_use_stream_of_each_thread() { the_device().has_stream_of_each_thread = true; }

// The linker has put a call of this in the place of a function that the runtime lacks.
void emulator_lacks(const char* function) { end_for_want_of_gpu(Entry().device, function); }

void** __cudaRegisterFatBinary(void* fat_binary) {
  Device& device = the_device();
  try {
    if (device.texts.count(fat_binary) == 0) {
      print_note(
          "A part of this program was compiled for a GPU. Remove the old objects, as `make clean` "
          "does, and build the whole program with `mylab with`.\n");
      device.faults.end_program();
    }
    DeviceTexts& texts = device.texts[fat_binary];
    if (texts.module == nullptr) load_module(device, texts);
    return reinterpret_cast<void**>(texts.module);
  } catch (const ptx::SyntaxError& error) {
    print_note(std::string("This program needs a GPU: the CPU back end cannot read its PTX, at ") +
               error.what() + '\n');
    leave_outcome("needs-gpu");
  } catch (const std::bad_alloc&) {
    print_note("There is not enough memory for this program's __device__ variables.\n");
  }
  device.faults.end_program();
}

void __cudaRegisterFatBinaryEnd(void** /*handle*/) {}
void __cudaUnregisterFatBinary(void** /*handle*/) {}
char __cudaInitModule(void** /*handle*/) { return 1; }

void __cudaRegisterFunction(void** handle, const char* on_host, char* /*on_device*/,
                            const char* name, int /*thread_limit*/, uint3* /*thread*/,
                            uint3* /*block*/, dim3* /*block_size*/, dim3* /*grid_size*/,
                            int* /*warp_size*/) {
  the_device().kernels.try_emplace(on_host, HostKernel{&module_of(handle), name});
}

// In host code, the variable's name means another variable, which no kernel sees.
void __cudaRegisterVar(void** handle, char* on_host, char* /*on_device*/, const char* name,
                       int /*is_extern*/, std::size_t bytes, int /*is_constant*/,
                       int /*is_global*/) {
  Device& device = the_device();
  Region* variable = module_of(handle).variable_named(name);
  if (variable == nullptr) return;
  device.symbols[on_host] = variable;
  Region& twin = device.regions.add(
      region_at({address_of(on_host), bytes}, 0, variable->space, Origin::host_twin));
  twin.name = variable->name;
  twin.made_at = variable->made_at;
}

void __cudaRegisterManagedVar(void** handle, void** pointer_on_host, char* /*on_device*/,
                              const char* name, int /*is_extern*/, std::size_t /*bytes*/,
                              int /*is_constant*/, int /*is_global*/) {
  Region* variable = module_of(handle).variable_named(name);
  if (variable == nullptr) return;
  *pointer_on_host = pointer_to(variable->usable.first);
  the_device().symbols[*pointer_on_host] = variable;
}
}
// NOLINTEND(bugprone-reserved-identifier)

cudaError_t cudaGetSymbolAddress(void** address, const void* symbol) {
  MYTOY_ENTER();
  if (device.symbols.count(symbol) == 0) return device.fail(cudaErrorInvalidSymbol);
  *address = pointer_to(device.symbols[symbol]->usable.first);
  return cudaSuccess;
}

cudaError_t cudaGetSymbolSize(std::size_t* bytes, const void* symbol) {
  MYTOY_ENTER();
  if (device.symbols.count(symbol) == 0) return device.fail(cudaErrorInvalidSymbol);
  *bytes = device.symbols[symbol]->usable.bytes;
  return cudaSuccess;
}
