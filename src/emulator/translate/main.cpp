// Turns a .cu file into C++ with the same line numbers. Only launches need new syntax; what else
// the host compiler would trip over is removed, or made into an error that says why.
//
// usage: translate INPUT.cu OUTPUT.cpp
#include <algorithm>
#include <cctype>
#include <fstream>
#include <iostream>
#include <iterator>
#include <string>

namespace {

using std::string;

bool is_name(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

// The text with its comments and literals blanked out, in which it is safe to search.
string code_of(const string& text) {
  string code = text;
  for (std::size_t at = 0; at < text.size();) {
    std::size_t end = at + 1;
    const bool in_number = at > 0 && is_name(text[at - 1]);  // 1'000
    if (text.compare(at, 2, "//") == 0) {
      end = text.find('\n', at);
    } else if (text.compare(at, 2, "/*") == 0) {
      end = std::min(text.find("*/", at + 2), text.size() - 2) + 2;
    } else if (text[at] == '"' || (text[at] == '\'' && !in_number)) {
      while (end < text.size() && text[end] != text[at] && text[end] != '\n')
        end += text[end] == '\\' ? 2 : 1;
      ++end;
    } else {
      ++at;
      continue;
    }
    for (; at < std::min(end, text.size()); ++at) code[at] = text[at] == '\n' ? '\n' : ' ';
  }
  return code;
}

// Where the kernel's name starts, as in mylab::kernel<float, 4> or (*kernel) or kernels[i].
std::size_t start_of_kernel(const string& code, std::size_t chevrons) {
  std::size_t at = code.find_last_not_of(" \t\r\n\\", chevrons - 1) + 1;
  const bool parenthesised = at > 0 && code[at - 1] == ')';
  for (int depth = 0; at > 0; --at) {
    const char letter = code[at - 1];
    if (at > 1 && (code.compare(at - 2, 2, "->") == 0 || code.compare(at - 2, 2, "::") == 0)) {
      --at;
    } else if (letter == '>' || letter == ']' || (letter == ')' && (depth > 0 || parenthesised))) {
      ++depth;
    } else if (depth > 0) {
      depth -= letter == '<' || letter == '[' || letter == '(';
      if (depth == 0 && letter == '(') return at - 1;

    } else if (!is_name(letter) && letter != '.') {
      break;
    }
  }
  return at;
}

string translate_launches(const string& text) {
  const string code = code_of(text);
  string result;
  std::size_t done = 0;
  for (std::size_t open = code.find("<<<"); open != string::npos; open = code.find("<<<", done)) {
    std::size_t close = code.find(">>>", open);
    if (close == string::npos) break;
    while (code[close + 3] == '>') ++close;
    const std::size_t start = std::max(done, start_of_kernel(code, open));
    string kernel = code.substr(start, open - start);
    const string line_ends(std::count(kernel.begin(), kernel.end(), '\n'), '\n');
    std::replace_if(
        kernel.begin(), kernel.end(), [](char c) { return c == '\n' || c == '\r' || c == '\\'; },
        ' ');
    result.append(text, done, start - done)
        .append("::emulator::launcher(::emulator::Configuration(");
    for (const char line_end : line_ends) result.append({'\\', line_end});
    result.append(text, open + 3, close - open - 3);
    result.append("), [&](auto one_) -> decltype(one_.of(")
        .append(kernel)
        .append(")) { return one_.of(");
    result.append(kernel)
        .append("); }, [&](auto... all_) -> decltype(")
        .append(kernel)
        .append("(all_...)) { ");
    result.append(kernel).append("(all_...); })");
    done = close + 3;
  }
  return result + text.substr(done);
}

string translate_line(const string& line, const string& code) {
  string packed = line;
  packed.erase(
      std::remove_if(packed.begin(), packed.end(), [](char c) { return c == ' ' || c == '\t'; }),
      packed.end());
  const bool is_directive = code.find('#') != string::npos;
  const auto starts = [&](const string& prefix) {
    return is_directive && packed.rfind(prefix, 0) == 0;
  };
  if (starts("#pragmaunroll")) return "";
  for (const char* header : {"cub/", "thrust/", "cuda/", "cooperative_groups", "cuda_fp", "cuda_bf",
                             "cuda_pipeline", "cublas", "cusparse", "mma.h", "nvtx"}) {
    if (starts(string("#include<") + header) || starts(string("#include\"") + header)) {
      return "#error \"this header needs a GPU: the CPU back end lacks it\"";
    }
  }
  for (const string word : {"asm", "__asm__"}) {
    const std::size_t at = code.find(word);
    if (at != string::npos && (at == 0 || !is_name(code[at - 1])) &&
        !is_name(code[at + word.size()])) {
      return line.substr(0, at) + "MYTOY_NO_ASM " + line.substr(at);
    }
  }
  return line;
}

}  // namespace

int main(int argc, char** argv) {
  std::ifstream input(argc == 3 ? argv[1] : "", std::ios::binary);
  if (!input) {
    std::cerr << "usage: translate INPUT.cu OUTPUT.cpp, with an INPUT that can be read\n";
    return 2;
  }
  string text{std::istreambuf_iterator<char>(input), {}};
  // Compilers skip a byte order mark only at the very start, where #line will stand.
  if (text.rfind("\xEF\xBB\xBF", 0) == 0) text.erase(0, 3);
  text = translate_launches(text) + '\n';
  const string code = code_of(text);

  std::ofstream output(argv[2], std::ios::binary);
  output << "#line 1 \"";
  for (const char letter : string(argv[1]))
    output << (letter == '"' || letter == '\\' ? "\\" : "") << letter;
  output << "\"\n";
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t length = text.find('\n', at) - at;
    output << translate_line(text.substr(at, length), code.substr(at, length)) << '\n';
    at += length + 1;
  }
  return output.flush() ? 0 : 2;
}
