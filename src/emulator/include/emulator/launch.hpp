// What the translator turns `kernel<<<grid, block, shared, stream>>>(arguments)` into.
#pragma once

#include <functional>
#include <initializer_list>
#include <tuple>
#include <type_traits>

#include "emulator/api.hpp"
#include "emulator/language.hpp"

namespace emulator {

struct Configuration {
  Configuration(dim3 grid, dim3 block, std::size_t shared_bytes = 0, cudaStream_t stream = nullptr)
      : grid(grid), block(block), shared_bytes(shared_bytes), stream(stream) {}
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes;
  cudaStream_t stream;
};

// `thread` is run once for each thread of the grid. `pointers` are those among its arguments.
void enqueue_kernel(const Configuration& launch, std::function<void()> thread,
                    std::initializer_list<const void*> pointers);

template <typename T>
const void* data_pointer([[maybe_unused]] const T& argument) {
  if constexpr (std::is_convertible_v<T, const void*> && std::is_pointer_v<T>) return argument;
  return nullptr;
}

// Arguments are copied at the launch, as they are on a GPU.
template <typename Kernel, typename... Arguments>
void enqueue(const Configuration& launch, Kernel kernel, Arguments... arguments) {
  enqueue_kernel(launch, [=] { kernel(arguments...); }, {data_pointer(arguments)...});
}

// Where the name stands for one function, its parameters decide how the arguments are converted.
struct OneFunction {
  template <typename... Parameters>
  auto of(void (*kernel)(Parameters...)) const {
    return kernel;
  }
};

template <typename... Parameters>
auto launcher_for(const Configuration& launch, void (*kernel)(Parameters...)) {
  return [=](Parameters... arguments) { enqueue(launch, kernel, arguments...); };
}

// Otherwise (overloads, a template with deduced arguments), `call` resolves it as a call would.
template <typename Find, typename Call>
auto launcher(const Configuration& launch, [[maybe_unused]] Find find, [[maybe_unused]] Call call) {
  if constexpr (std::is_invocable_v<Find, OneFunction>) {
    return launcher_for(launch, find(OneFunction{}));
  } else {
    return [=](auto... arguments) { enqueue(launch, call, arguments...); };
  }
}

}  // namespace emulator
