// On the CPU back end, the counter observes the emulator.
#include "device/counter.hpp"

#ifdef MYTOY_EMULATOR
#include "emulator/control.hpp"

namespace toy {
namespace {

class CountingObserver : public emulator::Observer {
 public:
  CountingObserver() { emulator::add_observer(*this); }

  void queued(const emulator::Operation& operation) override {
    const auto bytes = static_cast<Index>(operation.bytes_copied);
    const auto& launch = operation.launch;
    counter().note({operation.stream,
                    launch ? LaunchSize(launch->grid, launch->block) : LaunchSize(),
                    operation.direction == cudaMemcpyHostToDevice ? bytes : 0,
                    operation.direction == cudaMemcpyDeviceToHost ? bytes : 0});
  }
  void launch_rejected(const emulator::Configuration& launch) override {
    counter().note_rejected({launch.grid, launch.block});
  }
  void graph_launched() override { counter().note_graph_launch(); }
  void host_waits() override { counter().note_wait(); }
};

[[maybe_unused]] const auto* const counting_observer = new CountingObserver;

}  // namespace
}  // namespace toy
#endif
