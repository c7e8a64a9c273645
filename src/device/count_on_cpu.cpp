// On the CPU back end, the counter is one of the emulator's tools.
#include "device/counter.hpp"

#ifdef MYTOY_EMULATOR
#include "emulator/execute/tool.hpp"
#include "emulator/runtime/control.hpp"

namespace toy {
namespace {

LaunchSize size_of(const emulator::Operation& operation) {
  LaunchSize size;
  if (operation.launch) {
    size.blocks = emulator::volume(operation.launch->grid);
    size.block_size = emulator::volume(operation.launch->block);
  }
  return size;
}

class CountingTool : public emulator::Tool {
 public:
  CountingTool() { emulator::add_tool(*this); }

  void requested(const emulator::Operation& operation) override {
    const auto bytes = static_cast<Index>(operation.bytes_copied);
    counter().note({static_cast<cudaStream_t>(const_cast<void*>(operation.stream)),
                    size_of(operation),
                    operation.direction == emulator::Operation::to_device ? bytes : 0,
                    operation.direction == emulator::Operation::to_host ? bytes : 0});
  }
  void launch_rejected(const emulator::Operation& operation) override {
    counter().note_rejected(size_of(operation));
  }
  void graph_launched() override { counter().note_graph_launch(); }
  void host_waits() override { counter().note_wait(); }
};

[[maybe_unused]] const auto* const counting_tool = new CountingTool;

}  // namespace
}  // namespace toy
#endif
