// The contract between a student's file and the harness.
#pragma once

#include <functional>
#include <memory>
#include <type_traits>

#include "common/settings.hpp"

namespace toy {

// The harness owns all of this. The pointers stay the same for the whole run, and the buffers are
// aligned to 256 bytes; what they hold changes between repetitions.
template <typename T>
struct Job {
  Index columns;
  Index filled_columns;  // those that are not empty
  Index nonzeros;
  const Index* column_start;  // on the host: column j is [column_start[j], column_start[j + 1])
  int operations;
  T factor;             // what mul, div and fma multiply or divide by
  T* device_values;     // operated on in place
  const T* host_input;  // pinned
  T* host_output;       // pinned
};

template <typename T>
constexpr Type type_of = std::is_same_v<T, double>  ? Type::float64
                         : std::is_same_v<T, float> ? Type::float32
                                                    : Type::int32;

// A job as the harness sees it, which learns the type only at run time.
using AnyJob = Job<char>;

struct Steps {
  struct Kept {
    virtual ~Kept() = default;
  };

  std::function<void()> launch;
  std::function<void()> complete;
  std::unique_ptr<Kept> kept = {};  // what the two work on
};

struct Toy {
  template <typename T, typename Plan, typename Launch, typename Complete>
  Toy(Settings settings, Plan (*prepare_step)(const Job<T>&), Launch launch, Complete complete)
      : settings(settings), type(type_of<T>) {
    static_assert(std::is_same_v<T, double> || std::is_same_v<T, float> || std::is_same_v<T, int>,
                  "the data type must be double, float or int");
    // This is compiled after every edit, and a shared_ptr in place of State would take longer.
    struct State : Steps::Kept {
      State(const Job<T>& given, Plan (*make)(const Job<T>&)) : job(given), plan(make(job)) {}
      const Job<T> job;
      Plan plan;
    };
    prepare = [=](const AnyJob& any) {
      auto* state = new State(
          {any.columns, any.filled_columns, any.nonzeros, any.column_start, any.operations,
           factor_for<T>, reinterpret_cast<T*>(any.device_values),
           reinterpret_cast<const T*>(any.host_input), reinterpret_cast<T*>(any.host_output)},
          prepare_step);
      return Steps{[=] { launch(state->job, state->plan); },
                   [=] { complete(state->job, state->plan); }, std::unique_ptr<Steps::Kept>(state)};
    };
  }

  Settings settings;
  Type type;
  std::function<Steps(const AnyJob&)> prepare;
};

}  // namespace toy

// Defined by the student's file.
toy::Toy mytoy();
