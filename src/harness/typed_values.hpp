// Values travel as doubles on the host, and as the student's type in the buffers.
#pragma once

#include <algorithm>

#include "common/array.hpp"
#include "common/parallel.hpp"
#include "harness/guarded_buffer.hpp"
#include "reference/reference.hpp"

namespace toy::harness {

using Bytes = Array<char>;

inline Bytes values_as(Type type, const Array<double>& doubles) {
  Bytes bytes(doubles.size() * bytes_per_value(type));
  with_type(type, [&](auto zero) {
    auto* values = reinterpret_cast<decltype(zero)*>(bytes.data());
    parallel_for(static_cast<Index>(doubles.size()), 1 << 19, [&](Index begin, Index end) {
      for (Index k = begin; k < end; ++k)
        values[k] = static_cast<decltype(zero)>(convert(doubles[k], type));
    });
  });
  return bytes;
}

inline Array<double> as_doubles(const Bytes& values, Type type) {
  Array<double> doubles(values.size() / bytes_per_value(type));
  with_type(type, [&](auto zero) {
    const auto* typed = reinterpret_cast<const decltype(zero)*>(values.data());
    parallel_for(static_cast<Index>(doubles.size()), 1 << 19, [&](Index begin, Index end) {
      std::copy(typed + begin, typed + end, doubles.data() + begin);
    });
  });
  return doubles;
}

inline double filler_as(Type type) { return as_doubles(Bytes(8, filler_byte), type)[0]; }

}  // namespace toy::harness
