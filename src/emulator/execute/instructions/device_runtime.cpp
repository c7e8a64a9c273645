// The functions of CUDA's runtime that a kernel calls to launch another. The Toolkit's
// cuda_device_runtime_api.h declares them.
#include "library_call.hpp"

namespace emulator {
namespace {

std::pair<s64, int> caller_of(const LibraryCall& call) {
  return {call.worker.block->number, call.who().thread};
}

void prepare_launch(const LibraryCall& call) {
  const Kernel* kernel = call.worker.launch->kernel->module->kernel_at(call.argument(0));
  if (kernel == nullptr) throw call.stop(Stop::no_function);
  call.give(call.worker.services.prepare_launch(
      call.who(), *kernel, {call.dimensions(1), call.dimensions(2), call.argument(3)}));
}

void launch_prepared(const LibraryCall& call) {
  const int error = call.worker.services.launch_prepared(call.worker, call.who(), call.argument(0),
                                                         call.argument(1));
  if (error != 0) call.worker.last_errors[caller_of(call)] = error;
  call.give(error);
}

template <bool forgets>
void give_last_error(const LibraryCall& call) {
  const auto found = call.worker.last_errors.find(caller_of(call));
  call.give(found == call.worker.last_errors.end() ? 0
            : forgets                              ? std::exchange(found->second, 0)
                                                   : found->second);
}

void give_text_of_error(const LibraryCall& call) {
  call.give(call.worker.services.text_of_error(static_cast<int>(call.argument(0))));
}

// The children run one after another, so a stream or an event needs nothing but a handle.
void create_handle(const LibraryCall& call) {
  call.write(call.argument(0), call.worker.services.new_handle());
  call.give(0);
}

void succeed(const LibraryCall& call) { call.give(0); }

}  // namespace

Handler device_runtime_function(const std::string& name) {
  const std::map<std::string, Handler> functions{
      {"GetParameterBufferV2", for_each_caller<prepare_launch>},
      {"LaunchDeviceV2", for_each_caller<launch_prepared>},
      {"LaunchDeviceV2_ptsz", for_each_caller<launch_prepared>},
      {"GetLastError", for_each_caller<give_last_error<true>>},
      {"PeekAtLastError", for_each_caller<give_last_error<false>>},
      {"GetErrorString", for_each_caller<give_text_of_error>},
      {"StreamCreateWithFlags", for_each_caller<create_handle>},
      {"EventCreateWithFlags", for_each_caller<create_handle>},
      {"StreamDestroy", for_each_caller<succeed>},
      {"EventDestroy", for_each_caller<succeed>},
      {"EventRecord", for_each_caller<succeed>},
      {"StreamWaitEvent", for_each_caller<succeed>}};
  const std::string prefix = "__cudaCDP2";
  const auto found =
      name.rfind(prefix, 0) == 0 ? functions.find(name.substr(prefix.size())) : functions.end();
  return found == functions.end() ? nullptr : found->second;
}

}  // namespace emulator
