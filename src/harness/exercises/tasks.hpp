// What differs in the harness between the kinds of input that a rule can ask for: the task that a
// student's file gets, its names, and the work that it stands for.
#pragma once

#include <any>

#include "common/format.hpp"
#include "common/text.hpp"
#include "exercises/rule.hpp"
#include "gpu/task.hpp"
#include "harness/options.hpp"
#include "matrix/picture.hpp"
#include "report/result.hpp"

namespace toy::harness {

// On the device, unless a name says otherwise.
struct TaskMemory {
  const void* values;
  const void* x;
  const void* host_x;
  void* output;
  int* output_count;
  const int* column_start;
  const int* row;
  const int* host_column_start;
  const int* host_row;
};

// As the student's file knows them.
struct TaskNames {
  const char* type;
  const char* values;
  const char* x;
  const char* output;
  const char* example;  // an INPUT and an OUTPUT
};

inline TaskNames names_for(const Rule& rule) {
  if (rule.input == Rule::Input::a_and_b)
    return {"ProductTask", "a", "b", "c", "dense:rows=200,columns=100 out.txt"};
  if (rule.input == Rule::Input::picture)
    return {"PictureTask", "input", "weights", "output", "picture:width=320,height=240 out.png"};
  return {"Task", "values", "x", "output", sample_arguments};
}

inline std::any task_for(const Rule& rule, const Operands& operands, const TaskMemory& memory) {
  const Matrix& matrix = operands.matrix;
  const auto rows = static_cast<int>(matrix.rows());
  const auto columns = static_cast<int>(matrix.columns());
  return with_type(operands.type, [&](auto zero) -> std::any {
    using T = decltype(zero);
    const auto* values = static_cast<const T*>(memory.values);
    const auto* x = static_cast<const T*>(memory.x);
    auto* output = static_cast<T*>(memory.output);
    if (rule.input == Rule::Input::a_and_b) {
      return ProductTask<T>{rows,   columns, static_cast<int>(columns_of_b(matrix)),
                            values, x,       output};
    }
    if (rule.input == Rule::Input::picture) {
      return PictureTask<T>{columns,
                            static_cast<int>(matrix.height()),
                            static_cast<int>(matrix.channels),
                            values,
                            output,
                            x,
                            static_cast<const T*>(memory.host_x)};
    }
    return Task<T>{rows,
                   columns,
                   static_cast<int>(matrix.nonzeros()),
                   values,
                   output,
                   memory.output_count,
                   memory.column_start,
                   memory.row,
                   x,
                   memory.host_column_start,
                   memory.host_row};
  });
}

// The bytes are those that any solution must move. The timed repetitions of a counted output keep
// about half of the values.
inline Work work_of(const Rule& rule, const Operands& operands, Index room) {
  const Matrix& matrix = operands.matrix;
  const auto values = static_cast<double>(operands.values.size());
  const auto x = static_cast<double>(operands.x.size());
  const int value_bytes = bytes_per_value(operands.type);
  if (rule.input == Rule::Input::a_and_b) {
    return {1.0 * room * matrix.columns(), (values + x + room) * value_bytes, room,
            format("a is {0} x {1}, b is {1} x {2}, and c is {0} x {2}", with_commas(matrix.rows()),
                   with_commas(matrix.columns()), with_commas(columns_of_b(matrix)))};
  }
  if (rule.input == Rule::Input::picture) {
    return {x * room, (values + room) * value_bytes, room,
            picture_text(matrix.columns(), matrix.height(), matrix.channels)};
  }
  const double positions = rule.uses_pattern() ? values + matrix.columns() + 1 : 0;
  const Index results = rule.is_counted() ? room / 2 : room;
  return {values, (values + std::min(values, x) + results) * value_bytes + 4 * positions};
}

}  // namespace toy::harness
