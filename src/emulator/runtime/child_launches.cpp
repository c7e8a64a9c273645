// Launches from kernels. CUDA does not promise that a child runs beside its parent. Here it runs
// after its parent's whole grid, as a part of the same task.
#include <cfenv>

#include "device.hpp"

namespace emulator {
namespace {

// The host's own code may round otherwise, or flush tiny numbers, as -ffast-math makes it do.
class UsualArithmetic {
 public:
  UsualArithmetic() {
    std::fegetenv(&of_host_);
    std::fesetenv(FE_DFL_ENV);
  }
  UsualArithmetic(const UsualArithmetic&) = delete;
  ~UsualArithmetic() { std::fesetenv(&of_host_); }

 private:
  std::fenv_t of_host_{};
};

}  // namespace

// The kernel stores the arguments at the address that this returns.
Address Device::prepare_launch(ThreadAt who, const Kernel& kernel, const Configuration& shape) {
  const Region* arguments =
      regions.allocate(kernel.parameter_bytes + 1, Space::global, Origin::allocated, who.place);
  if (arguments == nullptr) throw std::bad_alloc();
  prepared_launches[arguments->usable.first] = {&kernel, shape, "", who.place};
  return arguments->usable.first;
}

int Device::launch_prepared(const Worker& parent, ThreadAt who, Address arguments, u64 stream) {
  const auto prepared = prepared_launches.extract(arguments);
  if (!prepared) return cudaErrorInvalidValue;
  const Launch& request = prepared.mapped();
  const std::string parameters(pointer_to(arguments), request.kernel->parameter_bytes);
  free_region(*this, *regions.around(arguments), who.place);
  const std::string objection = objection_to_launch(*request.kernel, request.shape);
  if (!objection.empty()) {
    faults.note({"rejected-launches", who.place}, [&]() -> Fault {
      return {"kernel " + request.kernel->name.name + " cannot be launched" +
                  in_kernel(*parent.launch, parent.block->number),
              {thread_does(*parent.launch, who,
                           "launches " + counted(volume(request.shape.grid), "block") + " of " +
                               counted(volume(request.shape.block), "thread"))},
              objection};
    });
    return cudaErrorInvalidConfiguration;
  }
  constexpr u64 tail_stream = 3;  // cudaStreamTailLaunch, which only device code can name
  Launch launch = launch_of(*this, *request.kernel, request.shape, who.place);
  launch.parameters = parameters;
  (stream == tail_stream ? tail_launches : child_launches).push_back(std::move(launch));
  return cudaSuccess;
}

// A grid's children, and all of theirs, come before its tail launches.
void run_with_children(Device& device, const Launch& first) {
  const UsualArithmetic arithmetic;
  run_kernel(device, first);
  for (std::vector<Launch> waiting;;) {
    for (std::vector<Launch>* launches : {&device.tail_launches, &device.child_launches}) {
      waiting.insert(waiting.end(), launches->rbegin(), launches->rend());
      launches->clear();
    }
    if (waiting.empty() || device.sticky_error != cudaSuccess) return;
    const Launch child = std::move(waiting.back());
    waiting.pop_back();
    tell(device.tools, &Tool::child_starts,
         Operation{child.kernel->name.name, child.place, nullptr, child.shape});
    run_kernel(device, child);
  }
}

}  // namespace emulator
