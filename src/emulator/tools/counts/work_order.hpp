// How much of the queued work CUDA's ordering rules let run side by side.
#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "emulator/execute/tool.hpp"
#include "profile.hpp"

namespace emulator {

class WorkOrder {
 public:
  void queued(TaskId id, const std::vector<TaskId>& after, const Operation& operation);
  void ran(TaskId id, Count steps);
  // All that is queued from now on follows all that has run.
  void host_resumed(const CodePlace* call_site);

  // The call sites that overlap() will want the lines of.
  void add_places_to(std::vector<const CodePlace*>& places) const;
  Overlap overlap(std::map<std::string, std::string>& sources) const;

 private:
  using Kind = QueuedWork::Kind;
  struct Node {
    std::vector<int> after;
    Kind kind;
    std::string name;
    const CodePlace* call_site;  // none for one that only joins others, such as an event
    int stream;
    Count size;  // steps or bytes

    bool is_copy() const { return kind == Kind::copy_in || kind == Kind::copy_out; }
    bool is_work() const { return call_site != nullptr && kind != Kind::host_wait; }
  };

  void find_longest_chains(Overlap& overlap) const;
  Count bytes_beside_kernels() const;
  std::vector<int> nodes_to_draw() const;
  std::vector<QueuedWork> drawn(std::map<std::string, std::string>& sources) const;

  std::vector<Node> nodes_;  // each after those that it follows
  std::unordered_map<TaskId, int> places_;
  std::unordered_map<const void*, int> streams_;  // but for the default
  std::vector<int> have_run_;                     // since the last wait
  int last_wait_ = -1;
};

}  // namespace emulator
