// The user's source files, and places in them. A program carries its source, so that a fault can
// show the lines of a file that has changed since.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace emulator {

struct SourceFile {
  std::string path;  // as the compiler knew it
  std::string name;  // as the user knows it
  std::string_view text;
};

struct Line {
  const SourceFile* file = nullptr;  // none if the code is not the user's
  int number = 0;

  bool operator==(const Line& other) const { return file == other.file && number == other.number; }
  std::string name() const;       // FILE:LINE
  std::string_view text() const;  // without its indentation
};

class Sources;

// A place in the user's code. There is one object for each place, so places compare by address. The
// line of a place in host code is looked up when it is first asked for, because that is slow.
struct CodePlace {
  mutable Line line;
  mutable Sources* looks_up = nullptr;
  std::vector<const void*> return_addresses = {};  // the innermost call comes first
  mutable Line caller = {};                        // the next of the user's lines among them
};

// An empty Line if there is no place.
Line line_of(const CodePlace* place);
// Makes line_of() quick for these places, by looking all of them up at once.
void look_up_lines(const std::vector<const CodePlace*>& places);

class Sources {
 public:
  void add(SourceFile file);
  // The program or the shared library that holds this address has host code of the user's.
  void add_code_near(const void* address);
  Line line_in(std::string_view path, int number) const;
  // The first line from `start` on that declares this variable of the device. PTX does not say.
  Line declaration_of(std::string_view variable, Line start) const;

  const CodePlace* place_at(Line line, int column = 0);
  const CodePlace* place_of_calls(std::vector<const void*> return_addresses);
  // The calls that are under way on the host. The place has the innermost of the user's lines.
  const CodePlace* current_place();

  void look_up(const std::vector<const CodePlace*>& places);

 private:
  void ask_addr2line(const std::vector<const void*>& return_addresses);

  std::deque<SourceFile> files_;
  std::set<const void*> users_files_;  // where each such program or library is loaded
  std::map<std::tuple<const SourceFile*, int, int>, CodePlace> device_places_;
  std::map<std::vector<const void*>, CodePlace> host_places_;
  std::map<const void*, std::vector<Line>> lines_by_address_;  // one for each inlined call
  bool has_missed_addr2line_ = false;
};

// The names of a function or variable as its source writes them, from the name in the object file.
struct PlainName {
  std::string name;                // without namespaces
  std::string template_arguments;  // as in <float, 256>
};
PlainName plain_name_of(const std::string& mangled);

}  // namespace emulator
