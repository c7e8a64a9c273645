// Runs a form on a real GPU, through the driver's library, which compiles the PTX.
#pragma once

#include <dlfcn.h>

#include <stdexcept>

#include "forms.hpp"

namespace toy::test {

class RealGpu {
 public:
  RealGpu() {
    void* context = nullptr;
    call("cuInit", 0);
    call("cuDevicePrimaryCtxRetain", &context, 0);
    call("cuCtxSetCurrent", context);
  }

  // The forms are written for sm_90, so an older card cannot compile them.
  bool is_new_enough() const {
    constexpr int compute_capability_major = 75;
    int major = 0;
    call("cuDeviceGetAttribute", &major, compute_capability_major, 0);
    return major >= 9;
  }

  std::vector<Row> run(const Form& form) const {
    std::vector<Row> rows = rows_for(form);
    const std::size_t bytes = rows.size() * sizeof(Row);
    void *module = nullptr, *kernel = nullptr, *on_device = nullptr;
    void* arguments[] = {static_cast<void*>(&on_device)};
    call("cuModuleLoadData", &module, module_for(form).c_str());
    call("cuModuleGetFunction", &kernel, module, "form");
    call("cuMemAlloc_v2", &on_device, bytes);
    call("cuMemcpyHtoD_v2", on_device, rows.data(), bytes);
    call("cuLaunchKernel", kernel, threads_of_a_form / block_size_of_a_form, 1, 1,
         block_size_of_a_form, 1, 1, 0, nullptr, arguments, nullptr);
    call("cuMemcpyDtoH_v2", rows.data(), on_device, bytes);
    call("cuMemFree_v2", on_device);
    call("cuModuleUnload", module);
    return rows;
  }

 private:
  template <typename... Arguments>
  void call(const std::string& name, Arguments... arguments) const {
    const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(driver_, name.c_str()));
    const int error = function == nullptr ? -1 : function(arguments...);
    if (error != 0) throw std::runtime_error(name + " gave the error " + std::to_string(error));
  }

  void* driver_ = dlopen("libcuda.so.1", RTLD_NOW);
};

}  // namespace toy::test
