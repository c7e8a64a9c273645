#include "module.hpp"

#include <algorithm>
#include <new>

#include "instructions/decoder.hpp"
#include "launch.hpp"

namespace emulator {
namespace {

// Such headers have __shfl_sync and atomicAdd, which do just what the user's own line says.
bool has_intrinsics(const std::string& path) {
  const std::string name = path.substr(path.rfind('/') + 1);
  return name.rfind("sm_", 0) == 0 || name.rfind("device_atomic_functions.", 0) == 0 ||
         name.rfind("device_functions.", 0) == 0;
}

}  // namespace

Module::Module(ptx::Program program, Regions& regions, Sources& sources, std::string_view usage,
               Module* original)
    : program_(std::move(program)),
      usages_(ptx::parse_usage(usage)),
      sources_(sources),
      codes_(program_.functions.size()),
      variables_(program_.variables.size()),
      original_(original),
      shared_variables_(dynamic_shared_slot + 1) {
  for (const auto& [number, path] : program_.files)
    user_files_[number] = sources.line_in(path, 1).file;
  for (std::size_t i = 0; i < codes_.size(); ++i) codes_[i].function = &program_.functions[i];
  for (std::size_t i = 0; i < variables_.size(); ++i) {
    const ptx::Variable& variable = program_.variables[i];
    const bool is_constant = variable.space == ptx::StateSpace::constant;
    if (variable.is_extern || (variable.space != ptx::StateSpace::global && !is_constant)) continue;
    if (original != nullptr && (variables_[i] = original->variable_like(variable)) != nullptr)
      continue;
    const Space space = is_constant           ? Space::constant
                        : variable.is_managed ? Space::managed
                                              : Space::global;
    variables_[i] = regions.allocate(variable.bytes, space, Origin::variable, nullptr);
    if (variables_[i] == nullptr) throw std::bad_alloc();
    describe(*variables_[i], variable, {});
  }
  reset_variables();
}

void Module::describe(Region& region, const ptx::Variable& variable, Line start) {
  region.name = plain_name_of(variable.name).name;
  region.is_virtual_table = variable.name.rfind("_ZTV", 0) == 0;
  region.made_at = sources_.place_at(sources_.declaration_of(region.name, start));
}

void Module::reset_variables() {
  for (std::size_t i = 0; i < variables_.size(); ++i) {
    const ptx::Variable& variable = program_.variables[i];
    if (variables_[i] == nullptr ||
        (original_ != nullptr && original_->variable_like(variable) != nullptr))
      continue;
    char* const first = pointer_to(variables_[i]->usable.first);
    std::memset(first, 0, variable.bytes);
    variable.initial_bytes.copy(first, variable.bytes);
    for (const ptx::Relocation& relocation : variable.relocations) {
      const Address part = address_of_symbol(relocation.target) >> relocation.shift;
      std::memcpy(first + relocation.offset, &part, relocation.bytes);
    }
  }
}

Region* Module::variable_named(const std::string& name) {
  for (std::size_t i = 0; i < variables_.size(); ++i) {
    if (program_.variables[i].name == name) return variables_[i];
  }
  return nullptr;
}

// nvcc numbers its own variables, such as $str$1, anew in each compile.
Region* Module::variable_like(const ptx::Variable& variable) {
  return variable.name.find('$') == std::string::npos && variable.name.rfind("__unnamed", 0) != 0
             ? variable_named(variable.name)
             : nullptr;
}

std::size_t Kernel::frame_bytes_of(const Code& function) const {
  return frame_bytes[&function - &module->code_of(0)];
}

BlockNeeds Kernel::needs_of(const Configuration& shape) const {
  return {static_cast<int>(volume(shape.block)), usage.registers,
          static_cast<s64>(static_shared_bytes + shape.shared_bytes)};
}

Address Module::address_of_symbol(const ptx::Operand& symbol) const {
  if (symbol.kind == ptx::Operand::function) return address_of(&codes_[symbol.index]);
  const Region* region = variables_[symbol.index];
  return region == nullptr ? 0 : region->usable.first + symbol.value;
}

const Code* Module::function_at(Address address) const {
  const Address offset = address - address_of(codes_.data());
  const std::size_t index = offset / sizeof(Code);
  const bool is_function =
      index < codes_.size() && offset % sizeof(Code) == 0 && !codes_[index].function->is_kernel;
  return is_function && !codes_[index].ops.empty() ? &codes_[index] : nullptr;
}

const Kernel* Module::kernel_at(Address address) {
  const std::size_t index = (address - address_of(codes_.data())) / sizeof(Code);
  return index < codes_.size() ? kernel_named(codes_[index].function->name) : nullptr;
}

u32 Module::slot_of_shared(std::size_t index, const ptx::Function& user) {
  const ptx::Variable& variable = program_.variables[index];
  if (variable.is_extern) return dynamic_shared_slot;
  const auto [entry, is_new] = shared_slots_.try_emplace(index, shared_variables_.size());
  if (entry->second >= slots_in_a_window || variable.bytes > slot_bytes / 2) throw Undecodable{};
  if (is_new) {
    const Span span{shared_window + start_in_slot(entry->second), variable.bytes};
    Op start;
    locate(start, user.location);
    describe(shared_variables_.emplace_back(
                 region_at(span, margin_bytes, Space::shared, Origin::variable)),
             variable, line_of(start.place));
  }
  return entry->second;
}

void Module::locate(Op& op, int location) {
  op.is_in_library = false;
  for (int at = location; at >= 0 && op.place == nullptr; at = program_.locations[at].caller) {
    const ptx::Location& here = program_.locations[at];
    const SourceFile* file = user_files_[here.file];
    if (file == nullptr) op.is_in_library |= !has_intrinsics(program_.files[here.file]);
    if (here.line != 0) op.place = sources_.place_at({file, here.line}, here.column);
  }
}

// A call through a pointer may reach any function.
void Module::decode_with_callees(Code& code, std::vector<const Code*>& reached) {
  if (!code.function->has_body || std::count(reached.begin(), reached.end(), &code) > 0) return;
  reached.push_back(&code);
  if (code.ops.empty()) Decoder(*this, code).decode();
  for (const Call& call : code.calls) {
    if (call.callee != nullptr) decode_with_callees(codes_[call.callee - codes_.data()], reached);
    for (std::size_t i = 0; call.callee == nullptr && i < codes_.size(); ++i) {
      if (!codes_[i].function->is_kernel) decode_with_callees(codes_[i], reached);
    }
  }
}

const Kernel* Module::kernel_named(const std::string& name) {
  if (const auto known = kernels_.find(name); known != kernels_.end()) return &known->second;
  const auto code = std::find_if(codes_.begin(), codes_.end(), [&](const Code& one) {
    return one.function->is_kernel && one.function->has_body && one.function->name == name;
  });
  if (code == codes_.end()) return nullptr;

  std::vector<const Code*> reached;
  decode_with_callees(*code, reached);
  Kernel kernel{this, &*code, plain_name_of(name)};
  kernel.usage = usages_[name];
  kernel.frame_bytes.resize(codes_.size());
  std::size_t all_frames_bytes = 0;
  bool is_linked = false;
  for (const Code* user : reached) {
    const ptx::Function& function = *user->function;
    const bool is_apart = function.has_linkage && !function.is_kernel;
    is_linked |= is_apart;
    all_frames_bytes += kernel.frame_bytes[user - codes_.data()] =
        (is_apart ? usages_[""] : kernel.usage).frame_bytes[function.name];
  }
  // With -rdc, only the device's linker would add the frames up.
  if (is_linked) kernel.usage.stack_bytes = std::max(kernel.usage.stack_bytes, all_frames_bytes);
  const auto cooperates = [](const Op& op) {
    return op.window != shared_window &&
           (op.access >= AccessKind::atomic_update || op.purpose.is_awaited);
  };
  const auto at_most_reduces = [&](const Op& op) {
    return !cooperates(op) || (op.is_reduction && op.scope != Scope::block);
  };
  for (const Code* user : reached) {
    kernel.blocks_only_reduce &= std::all_of(user->ops.begin(), user->ops.end(), at_most_reduces);
    kernel.blocks_may_cooperate |= std::any_of(user->ops.begin(), user->ops.end(), cooperates);
    kernel.is_self_contained &= user->is_self_contained;
  }
  for (const LocalPart& part : code->parameters) kernel.parameter_bytes = part.offset + part.bytes;
  kernel.shared_offsets.assign(shared_variables_.size(), -1);
  const auto place_next = [&](u32 slot, std::size_t bytes) {
    kernel.shared_offsets[slot] = static_cast<s64>((kernel.shared_end + 15) / 16 * 16);
    kernel.shared_end = kernel.shared_offsets[slot] + bytes;
    kernel.static_shared_bytes += bytes;
  };
  for (const Code* user : reached) {
    for (const u32 slot : user->shared_slots) {
      if (slot != dynamic_shared_slot && kernel.shared_offsets[slot] < 0)
        place_next(slot, shared_variables_[slot].usable.bytes);
    }
  }
  place_next(dynamic_shared_slot, 0);
  return &kernels_.emplace(name, std::move(kernel)).first->second;
}

}  // namespace emulator
