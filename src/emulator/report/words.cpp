#include "words.hpp"

#include <algorithm>
#include <cctype>

namespace emulator {
namespace {

std::string index_text(s64 number, Dim3 size) {
  const Dim3 index = index_of(number, size);
  if (size[1] * size[2] == 1) return std::to_string(number);
  return '(' + std::to_string(index[0]) + ", " + std::to_string(index[1]) +
         (size[2] > 1 ? ", " + std::to_string(index[2]) : "") + ')';
}

// d_a, from a line such as cudaMalloc((void**)&d_a, bytes).
std::string pointer_named_in(std::string_view line) {
  const std::size_t call = std::min(line.find("cudaMalloc"), line.find("cudaHostAlloc"));
  const std::size_t start = line.find('&', call) + 1;
  std::size_t end = start;
  while (end < line.size() && (std::isalnum(static_cast<unsigned char>(line[end])) != 0 ||
                               std::strchr("_.->", line[end]) != nullptr))
    ++end;
  return start == 0 || end == line.size() || std::strchr(",) ", line[end]) == nullptr
             ? ""
             : std::string(line.substr(start, end - start));
}

std::string name_of(const Region& region) {
  if (!region.name.empty() || region.origin == Origin::dynamic_shared) return region.name;
  const Line line = line_of(region.made_at);
  const std::string name = line.file == nullptr ? "" : pointer_named_in(line.text());
  return name.rfind("this->", 0) == 0 ? "" : name;  // a wrapper's member means nothing to its user
}

}  // namespace

std::string with_commas(s64 number) {
  std::string text = std::to_string(number);
  for (auto at = static_cast<int>(text.size()) - 3; at > (number < 0 ? 1 : 0); at -= 3)
    text.insert(at, ",");
  return text;
}

std::string counted(s64 count, const char* thing) {
  return with_commas(count) + ' ' + thing + (count == 1 ? "" : "s");
}

std::string thread_name(int number, Dim3 block) { return "thread " + index_text(number, block); }
std::string block_name(s64 number, Dim3 grid) { return "block " + index_text(number, grid); }

std::string in_kernel(const Launch& launch, s64 block) {
  return ", in kernel " + launch.kernel->name.name + ", " + block_name(block, launch.shape.grid);
}

Place thread_does(const Launch& launch, ThreadAt who, const std::string& what) {
  return {line_of(who.place), thread_name(who.thread, launch.shape.block) + ' ' + what};
}

std::string title_of(const Region& region) {
  const std::string known = name_of(region);
  return !known.empty()                            ? known
         : region.space == Space::local            ? "the thread's local memory"
         : region.space == Space::parameter        ? "the list of the kernel's parameters"
         : region.origin == Origin::dynamic_shared ? "the extern __shared__ array"
                                                   : "the allocation";
}

std::string element_at(const Region& region, Span access) {
  const s64 offset = region.usable.offset_of(access.first);
  const auto size = static_cast<s64>(access.bytes);
  if (offset == 0 && access.bytes == region.usable.bytes) return title_of(region);
  if (size > 16 || offset % size != 0)
    return "byte " + with_commas(offset) + " of " + title_of(region);
  const std::string index = std::to_string(offset / size);
  return name_of(region).empty() ? "element " + index + " of " + title_of(region)
                                 : title_of(region) + '[' + index + ']';
}

Place birthplace_of(const Region& region) {
  return {line_of(region.made_at),
          title_of(region) + " has " + counted(static_cast<s64>(region.usable.bytes), "byte") +
              (region.origin == Origin::dynamic_shared ? ", from the third value in <<<>>>" : "")};
}

}  // namespace emulator
