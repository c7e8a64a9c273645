#include "lab/launcher.hpp"

#include <wordexp.h>

#include <cstring>
#include <nlohmann/json.hpp>

#include "common/error.hpp"
#include "common/files.hpp"
#include "common/output_file.hpp"
#include "common/text.hpp"
#include "lab/workshop.hpp"
#include "report/json.hpp"

namespace toy::lab {
namespace {

std::vector<Finished> run_here(const std::vector<Command>& commands) {
  std::vector<Finished> results;
  for (const Command& command : commands) {
    results.push_back(run_process(command));
    if (results.back().how == Finished::How::timed_out) break;
  }
  return results;
}

// CBOR, unlike JSON, carries names and output that are not UTF-8.
void save(const fs::path& path, const Json& json) {
  std::string bytes;
  Json::to_cbor(json, bytes);
  write_text(path, bytes);
}

Json load(const fs::path& path) { return Json::from_cbor(read_text(path)); }

}  // namespace

Launcher::Launcher(const std::string& line, fs::path scratch) : scratch_(std::move(scratch)) {
  if (line.empty()) return;
  wordexp_t expansion{};
  if (wordexp(line.c_str(), &expansion, WRDE_NOCMD) != 0) {
    throw InputError(
        "--launcher takes one command with its options, without pipes or substitutions");
  }
  words_.assign(expansion.we_wordv, expansion.we_wordv + expansion.we_wordc);
  wordfree(&expansion);
}

std::vector<Finished> Launcher::run(const std::vector<Command>& commands) const {
  if (words_.empty() || commands.empty()) return run_here(commands);
  const ScratchFolder folder(scratch_);
  Json batch = Json::array();
  for (const Command& command : commands) {
    batch.push_back({command.words, fs::absolute(command.directory / ".").string(),
                     command.environment, command.timeout_s, command.max_output_bytes,
                     command.max_data_bytes, command.max_file_bytes});
  }
  save(folder / "commands", batch);
  Command launch{words_};
  launch.words.insert(launch.words.end(),
                      {own_program().string(), "run-batch", folder.path().string()});
  const Finished launched = run_process(launch);
  if (!launched.ok() || !fs::exists(folder / "results")) {
    throw InputError("the launcher " + shell_text(words_) +
                     " did not run the job. It must see mylab, the project and "
                     "--out under the same names.\n" +
                     first_lines(launched.err, 10));
  }
  std::vector<Finished> results;
  for (const Json& result : load(folder / "results"))
    results.push_back({result[0], result[1], result[2], result[3]});
  return results;
}

void run_batch(const fs::path& folder) {
  std::vector<Command> commands;
  for (const Json& c : load(folder / "commands"))
    commands.push_back({c[0], c[1].get<std::string>(), c[2], c[3], c[4], c[5], c[6]});
  Json results = Json::array();
  for (const Finished& result : run_here(commands))
    results.push_back({result.how, result.status, result.out, result.err});
  save(folder / "results", results);
}

std::string describe_ending(const Finished& finished) {
  if (finished.how == Finished::How::timed_out) return "ran out of time";
  if (finished.how == Finished::How::flooded) return "printed too much";
  if (finished.how == Finished::How::signalled)
    return "crashed (signal " + std::to_string(finished.status - 128) + ")";
  if (finished.status == exit_check_failed) return "failed its check";
  if (finished.err.find("out of host memory") != std::string::npos) return "ran out of memory";
  return finished.status == exit_gpu_error
             ? "stopped with a CUDA error"
             : "stopped with status " + std::to_string(finished.status);
}

}  // namespace toy::lab
