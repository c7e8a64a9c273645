#include "routine.hpp"

#include <cstring>

namespace emulator {
namespace {

// It is never destroyed, as the Device is not.
std::map<const void*, std::shared_ptr<void>>& library_objects() {
  static auto* const all = new std::map<const void*, std::shared_ptr<void>>;
  return *all;
}

Span span_of(const Operand& operand) {
  return {address_of(operand.first),
          ((operand.columns - 1) * operand.leading + operand.rows) * bytes_of(operand.type)};
}

std::string shape_of(const Operand& operand) {
  if (operand.leading_name == nullptr)
    return counted(operand.count(), "element") +
           (operand.rows == 1 && operand.leading > 1
                ? ", with a stride of " + with_commas(operand.leading)
                : "");
  return counted(operand.rows, "row") + " and " + counted(operand.columns, "column") + ", with " +
         operand.leading_name + " = " + with_commas(operand.leading);
}

constexpr const char* cure_for_leading =
    "cuBLAS stores a matrix column by column. The leading dimension counts the elements from the "
    "start of one column to the start of the next. Without gaps, that is the number of rows of the "
    "matrix as it is stored, before any transposition.";

// Calls `visit` with each run of neighbouring elements, its length, and its place among all
// elements.
template <typename Visit>
void for_each_run(const Operand& operand, const Visit& visit) {
  const bool has_gaps = operand.leading != operand.rows;
  const s64 length = has_gaps ? operand.rows : operand.count();
  for (s64 done = 0, run = 0; done < operand.count(); done += length, ++run)
    visit(pointer_to(address_of(operand.first) + run * operand.leading * bytes_of(operand.type)),
          length, done);
}

}  // namespace

void Routine::refuse(const std::string& title, const std::string& note, const std::string& cure,
                     const Region* region) const {
  device_->report("library-calls", place_, [&](Line call) {
    Fault fault{title + ", in " + name_, {{call, note}}, cure};
    if (region != nullptr)
      fault.places.push_back(region->is_freed() ? Place{line_of(region->freed_at), "freed it"}
                                                : birthplace_of(*region));
    return fault;
  });
  throw Refusal();
}

void Routine::require_leading(const Operand& matrix) const {
  if (matrix.rows < 0 || matrix.columns < 0)
    refuse("negative size", "gives " + std::string(matrix.name) + ' ' + shape_of(matrix),
           "Check the order of the arguments.");
  if (matrix.leading < std::max<s64>(matrix.rows, 1))
    refuse("wrong leading dimension",
           std::string("gives ") + matrix.name + ' ' + shape_of(matrix) +
               ", which is less than its rows",
           cure_for_leading);
}

void Routine::require_on_host(const char* name, const void* pointer) const {
  const Region* region = device_->regions.around(address_of(pointer));
  if (pointer == nullptr ||
      (region != nullptr && region->is_on_device() && region->origin != Origin::host_twin))
    refuse("pointer that the host cannot use",
           std::string("gives ") + (region != nullptr ? "device memory" : "a null pointer") +
               " for " + name,
           "By default, single numbers such as alpha, beta and a result are in the host's memory. "
           "Give the address of a variable, or set the handle's pointer mode to the device.");
}

void Routine::needs_gpu(const std::string& form) const {
  end_for_want_of_gpu(*device_, name_ + ' ' + form);
}

Number Routine::number(const LibraryHandle& handle, const char* name, const void* pointer,
                       cudaDataType type) const {
  Number number{{name, pointer, type}, {}};
  if (handle.pointer_mode != 0) return number;
  require_on_host(name, pointer);
  convert_from(pointer, type, 1, &number.value.emplace());
  return number;
}

Complex Routine::value_of(const Number& number) const {
  Complex value = number.value.value_or(0);
  if (!number.value) read(number.place, &value);
  return value;
}

bool Routine::submit(cudaStream_t stream, const Work& work,
                     std::function<void(const Routine&)> compute) const {
  Operation operation{"call of " + name_, place_, identity_of(*device_, stream)};
  operation.library_cost = cost_of(work);
  const auto run = [routine = *this, compute = std::move(compute)] {
    try {
      compute(routine);
    } catch (const Refusal&) {  // NOLINT(bugprone-empty-catch): the fault is noted
    }
  };
  return emulator::submit(*device_, stream, {{}, run, operation}) == cudaSuccess;
}

const Region& Routine::region_for(const Operand& operand, AccessKind kind) const {
  const Span span = span_of(operand);
  const Region* region = device_->regions.around(span.first);
  const std::string name = operand.name;
  if (region == nullptr || region->origin == Origin::host_twin)
    refuse(
        span.first == 0 ? "null pointer" : "host memory on the device",
        "gives " + std::string(span.first == 0 ? "a null pointer" : "host memory") + " for " + name,
        "The library runs on the GPU. Give it memory from cudaMalloc, and copy the values there "
        "first.");
  if (region->is_freed())
    refuse("use after free", "uses " + title_of(*region) + " as " + name,
           cure_for_use_after_free(*region), region);
  if (!region->usable.holds(span.first, span.bytes))
    refuse(operand.leading_name != nullptr && operand.leading > operand.rows
               ? "wrong leading dimension"
               : "out of bounds",
           (changes_memory(kind) ? "writes " : "reads ") + name + " as " + shape_of(operand) +
               ". That ends at byte " +
               with_commas(region->usable.offset_of(span.first + span.bytes)) + " of " +
               title_of(*region),
           operand.leading_name != nullptr
               ? cure_for_leading
               : "Check the number of elements, their type and the size of the allocation.",
           region);
  return *region;
}

void Routine::touch(const Operand& operand, AccessKind kind) const {
  if (operand.count() == 0) return;
  const Region& region = region_for(operand, kind);
  for_each_run(operand, [&](const char* first, s64 length, s64 /*done*/) {
    const HostAccess access{
        region, {address_of(first), length * bytes_of(operand.type)}, kind, place_};
    tell(device_->tools, &Tool::host_accesses, access);
    if (!changes_memory(kind)) tell(device_->tools, &Tool::library_computes_with, access, name_);
  });
}

template <typename Scalar>
void Routine::read(const Operand& operand, Scalar* values) const {
  touch(operand, AccessKind::copy_from);
  for_each_run(operand, [&](const char* first, s64 length, s64 done) {
    convert_from(first, operand.type, length, values + done);
  });
}

template <typename Scalar>
void Routine::write(const Operand& operand, const Scalar* values) const {
  touch(operand, AccessKind::copy_to);
  for_each_run(operand, [&](char* first, s64 length, s64 done) {
    convert_to(first, operand.type, length, values + done);
  });
}

template void Routine::read(const Operand&, float*) const;
template void Routine::read(const Operand&, double*) const;
template void Routine::read(const Operand&, Complex*) const;
template void Routine::read(const Operand&, s64*) const;
template void Routine::write(const Operand&, const float*) const;
template void Routine::write(const Operand&, const double*) const;
template void Routine::write(const Operand&, const Complex*) const;

void* remember(std::shared_ptr<void> object) {
  const Entry entry;
  void* const handle = object.get();
  library_objects()[handle] = std::move(object);
  return handle;
}

bool is_remembered(const void* object) { return library_objects().count(object) > 0; }

bool forget(const void* object) {
  const Entry entry;
  return library_objects().erase(object) > 0;
}

int call_routine(const std::string& name, const void* handle, Statuses statuses,
                 const std::function<bool(const Routine&)>& body) {
  MYTOY_LOCK();
  const Routine routine(device, name);
  const bool is_known = is_remembered(handle);
  try {
    if (!is_known)
      routine.refuse("no handle",
                     "gives a handle or a generator that was never created, or is destroyed",
                     "Create it first, with the library's function whose name has Create.");
    return !device.is_running_tasks && device.sticky_error == cudaSuccess && body(routine)
               ? 0
               : statuses.failed;
  } catch (const Routine::Refusal&) {
    return is_known ? statuses.invalid_value : statuses.not_initialised;
  }
}

int use_setting(const std::string& name, const void* handle, Statuses statuses,
                const std::function<void()>& use) {
  return call_routine(name, handle, statuses,
                      [&](const Routine& /*routine*/) { return use(), true; });
}

}  // namespace emulator
