// The functions that a GPU's driver gives every kernel: printf, assert, malloc and free. "PTX
// Writer's Guide to Interoperability" gives their parameters.
#include <cstdio>

#include "library_call.hpp"

namespace emulator {
namespace {

template <typename Value>
std::string formatted(const std::string& format, Value value) {
  std::string text(std::max(std::snprintf(nullptr, 0, format.c_str(), value), 0), '\0');
  std::snprintf(text.data(), text.size() + 1, format.c_str(), value);
  return text;
}

// The values for a printf lie one after another, each at a multiple of its size.
class PrintedValues {
 public:
  explicit PrintedValues(const LibraryCall& call) : call_(call), next_(call.argument(1)) {}

  // `start` is the percent sign with its flags, its width and its precision.
  std::string convert(std::string start, const std::string& size, char kind) {
    for (std::size_t star = 0; (star = start.find('*')) != start.npos;)
      start.replace(star, 1, std::to_string(static_cast<s32>(take(4))));
    const auto is_among = [&](std::string_view kinds) { return kinds.find(kind) != kinds.npos; };
    if (is_among("aAeEfFgG")) return formatted(start + kind, bit_cast<double>(take(8)));
    if (kind == 'p') return formatted(start + kind, pointer_to(take(8)));
    if (kind == 's') {
      const std::size_t dot = start.find('.');
      const Address text = take(8);
      return formatted(
          start + kind,
          text == 0
              ? "(null)"
              : call_.text_at(text, dot == start.npos ? dot : std::atoi(&start[dot + 1])).c_str());
    }
    if (!is_among("cdiouxX")) return kind == '%' ? "%" : start + size + kind;
    if (size.empty() || size[0] == 'h' || kind == 'c')
      return formatted(start + (size == "h" || size == "hh" ? size : "") + kind,
                       static_cast<u32>(take(4)));
    return formatted(start + "ll" + kind, static_cast<unsigned long long>(take(8)));
  }

  int taken = 0;

 private:
  u64 take(int bytes) {
    ++taken;
    if (next_ == 0) return 0;
    next_ = (next_ + bytes - 1) / bytes * bytes + bytes;
    return call_.read(next_ - bytes, bytes);
  }

  const LibraryCall& call_;
  Address next_;
};

// Unlike the host's printf, it returns the number of values that it has taken.
void print(const LibraryCall& call) {
  if (call.argument(0) == 0) return call.give(~u64{0});
  const std::string format = call.text_at(call.argument(0));
  PrintedValues values(call);
  std::string text;
  for (std::size_t at = 0; at < format.size(); ++at) {
    const std::size_t size =
        format[at] == '%' ? format.find_first_not_of("#0- +.*123456789", at + 1) : format.npos;
    const std::size_t kind = format.find_first_not_of("hljzt", size);
    if (kind == format.npos) {
      text += format[at];
    } else {
      text += values.convert(format.substr(at, size - at), format.substr(size, kind - size),
                             format[kind]);
      at = kind;
    }
  }
  call.worker.services.print(*call.worker.launch, text);
  call.give(values.taken);
}

void allocate(const LibraryCall& call) {
  call.give(call.worker.services.allocate(call.argument(0), call.who().place));
}

void release(const LibraryCall& call) {
  if (call.argument(0) != 0 && !call.worker.services.release(call.argument(0), call.who().place))
    throw call.stop(Stop::wrong_free);
}

void report_assertion(const LibraryCall& call) {
  call.worker.has_failed_assertion = true;
  call.worker.services.assertion_failed(call.worker, call.who(), call.text_at(call.argument(0)));
}

}  // namespace

Handler library_function(const std::string& name) {
  if (name == "vprintf") return for_each_caller<print>;
  if (name == "malloc") return for_each_caller<allocate>;
  if (name == "free") return for_each_caller<release>;
  return name == "__assertfail" ? for_each_caller<report_assertion> : device_runtime_function(name);
}

}  // namespace emulator
