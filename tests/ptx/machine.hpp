// The executor alone, without the runtime: it runs a kernel from the text of its PTX.
#pragma once

#include "emulator/execute/worker.hpp"
#include "forms.hpp"

namespace toy::test {

class Machine final : public emulator::KernelServices {
 public:
  // The kernel has one parameter, which points to a copy of `data`. The copy comes back.
  template <typename T>
  std::optional<emulator::Stop> run(const std::string& text, const std::string& kernel,
                                    unsigned blocks, unsigned threads, std::vector<T>& data) {
    using namespace emulator;
    const std::size_t bytes = data.size() * sizeof(T);
    const Address first =
        regions_.allocate(bytes, Space::global, Origin::allocated, nullptr)->usable.first;
    std::memcpy(pointer_to(first), data.data(), bytes);
    Launch launch{
        modules_.emplace_back(emulator::ptx::parse(text), regions_, sources_).kernel_named(kernel),
        {{blocks, 1, 1}, {threads, 1, 1}},
        std::string(reinterpret_cast<const char*>(&first), sizeof first)};
    launch.resident_blocks = 4;
    std::optional<Stop> stop = worker_.run(launch);
    std::memcpy(data.data(), pointer_to(first), bytes);
    return stop;
  }

  std::vector<Row> run(const Form& form) {
    std::vector<Row> rows = rows_for(form);
    if (run(module_for(form), "form", threads_of_a_form / block_size_of_a_form,
            block_size_of_a_form, rows))
      throw std::runtime_error("the kernel was stopped: " + form.code);
    return rows;
  }

  std::string printed;

 private:
  void print(const emulator::Launch&, const std::string& text) override { printed += text; }
  void assertion_failed(const emulator::Worker&, emulator::ThreadAt, const std::string&) override {}
  emulator::Address allocate(std::size_t, const emulator::CodePlace*) override { return 0; }
  bool release(emulator::Address, const emulator::CodePlace*) override { return false; }

  emulator::Regions regions_;
  emulator::Sources sources_;
  std::deque<emulator::Module> modules_;
  std::vector<emulator::Tool*> tools_;
  emulator::Worker worker_{regions_, *this, tools_};
};

}  // namespace toy::test
