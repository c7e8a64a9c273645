#include "lab/experiments/experiment.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <fstream>

#include "common/error.hpp"
#include "common/output_file.hpp"
#include "common/parallel.hpp"
#include "common/text.hpp"
#include "lab/experiments/record.hpp"
#include "lab/experiments/runs.hpp"
#include "lab/table.hpp"
#include "matrix/recipe.hpp"

namespace toy::lab {
namespace {

fs::path choose_folder(const Plan& plan, const Venue& venue) {
  if (venue.jobs > 1 && venue.launcher.empty()) {
    throw InputError(
        "--jobs needs a --launcher that gives each job a GPU: runs that share one slow each other");
  }
  fs::path folder = venue.out;
  for (int number = 1; venue.out.empty() && (folder.empty() || fs::exists(folder)); ++number) {
    folder = fmt::format("runs/{}-{}", plan.experiment, number);
  }
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder))) {
    throw InputError(folder.string() +
                     " exists, and a record is never overwritten: choose another --out");
  }
  return folder;
}

// Beside the record, where a cluster's nodes can see it too.
fs::path scratch_parent(const fs::path& folder) {
  fs::path parent = fs::absolute(folder).lexically_normal();
  parent = (parent.has_filename() ? parent : parent.parent_path()).parent_path();
  fs::create_directories(parent);
  return parent;
}

std::string checksum_of(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::vector<char> buffer(1 << 20);
  uLong sum = crc32(0, nullptr, 0);
  while (file.read(buffer.data(), static_cast<std::streamsize>(buffer.size())) ||
         file.gcount() > 0) {
    sum = crc32(sum, reinterpret_cast<const Bytef*>(buffer.data()), file.gcount());
  }
  return fmt::format("{:08x}", sum);
}

// Only TOY and the switches decide the program.
Setup program_of(const Setup& setup) {
  Setup program = switches_of(setup);
  program["TOY"] = setup.at("TOY");
  return program;
}

}  // namespace

const Method& method_named(const std::string& experiment) {
  static const std::map<std::string, const Method*> methods{
      {"sweep", &sweep_method}, {"compare", &compare_method},   {"roofline", &roofline_method},
      {"tune", &tune_method},   {"timeline", &timeline_method}, {"device", &device_method}};
  if (methods.count(experiment) == 0)
    throw InputError("this mylab knows no experiment called " + experiment);
  return *methods.at(experiment);
}

Experiment::Experiment(const Plan& plan, Venue venue)
    : plan_(plan),
      venue_(std::move(venue)),
      folder_(choose_folder(plan, venue_)),
      scratch_(scratch_parent(folder_)),
      launcher_(venue_.launcher, scratch_.path()),
      record_(new_record(plan)) {
  if (method_named(plan.experiment).needs_gpu && !workshop_.has_gpu_backend()) {
    throw GpuError(plan.experiment +
                   " needs GPU times, and the last make built for the CPU back end. mylab sweep "
                   "works here, with checks and counts; mylab device says what a GPU build lacks");
  }
  if (!venue_.replayed.empty()) old_record_ = load_record(venue_.replayed);
}

Json Experiment::probe(const std::vector<std::string>& arguments) {
  std::vector<std::string> words{"probe", std::to_string(plan_.device)};
  words.insert(words.end(), arguments.begin(), arguments.end());
  Command command{words};
  command.words[0] = workshop_.probe().string();
  const Finished result = launcher_.run({command}).front();
  if (!result.ok()) throw GpuError(first_lines(replaced(result.err, "probe: ", ""), 20));
  Json json = Json::parse(result.out);
  record_["probes"].push_back({{"command", shell_text(words)}, {"output", json}});
  record_["device"] = json["device"];
  return json;
}

const Source& Experiment::source(const std::string& name) {
  if (sources_.count(name) == 0) {
    fs::path path = name;
    if (old_record_) {
      path = fs::path(venue_.replayed) / "sources" /
             fs::path(old_record_->at("sources").at(name).get<std::string>()).filename();
    } else if (name == "mytoy.cu" && !fs::exists(path)) {
      path = project_root() / name;
    }
    sources_[name] = {name, read_text(path)};
    record_["sources"][name] =
        fmt::format("sources/{}-{}", sources_.size(), fs::path(name).filename().string());
  }
  return sources_.at(name);
}

void Experiment::note_input(const std::string& input) {
  if (record_["inputs"].contains(input)) return;
  if (is_recipe(input)) {
    parse_recipe(input);
    record_["inputs"][input] = "recipe";
    return;
  }
  if (!fs::is_regular_file(input))
    throw InputError("cannot read " + input + ": there is no such file");
  const std::string identity = record_["inputs"][input] = "crc32 " + checksum_of(input);
  if (old_record_ && old_record_->at("inputs").value(input, identity) != identity) {
    record_["notices"].push_back(input + " has changed since the old record was made");
  }
}

std::map<Setup, Variant> Experiment::build(const std::vector<Batch>& batches) {
  std::map<Setup, Variant> variants;
  for (const Batch& batch : batches) {
    for (const Request& request : batch) {
      note_input(request.setup.at("INPUT"));
      source(request.setup.at("TOY"));
      variants[program_of(request.setup)];
    }
  }
  const auto count = static_cast<Index>(variants.size());
  const auto nth = [&](Index i) -> auto& { return *std::next(variants.begin(), i); };
  parallel_for(count, 1, [&](Index i, Index) { workshop_.validate(switches_of(nth(i).first)); });
  fmt::print(stderr, "building {}\n", counted(count, "variant"));
  parallel_for(count, 1, [&](Index i, Index) {
    auto& [program, variant] = nth(i);
    variant = workshop_.build(sources_.at(program.at("TOY")), switches_of(program));
  });
  const auto is_built = [](const auto& entry) { return !entry.second.program.empty(); };
  if (count > 0 && std::none_of(variants.begin(), variants.end(), is_built)) {
    throw InputError("the build failed:\n" + first_lines(variants.begin()->second.log, 30));
  }
  return variants;
}

std::vector<Json> Experiment::run_batch(const Batch& batch,
                                        const std::map<Setup, Variant>& variants) const {
  const ScratchFolder files(scratch_.path());
  const auto file = [&](std::size_t i, const char* kind) {
    return files / (std::to_string(i) + kind);
  };
  std::vector<Command> commands;
  for (std::size_t i = 0; i < batch.size(); ++i) {
    const Setup& setup = batch[i].setup;
    const fs::path& program = variants.at(program_of(setup)).program;
    if (program.empty()) continue;
    std::vector<std::string> words{program.string(), "--json", file(i, ".json")};
    if (plan_.repeat > 0) words.insert(words.end(), {"--repeat", std::to_string(plan_.repeat)});
    if (plan_.experiment == "timeline") words.insert(words.end(), {"--trace", file(i, ".trace")});
    words.insert(words.end(), {"--", std::to_string(plan_.device), setup.at("OPERATIONS"),
                               setup.at("INPUT"), "/dev/null"});
    commands.push_back({words});
  }
  const std::vector<Finished> results = launcher_.run(commands);

  std::vector<Json> runs;
  auto result = results.begin();
  for (std::size_t i = 0; i < batch.size(); ++i) {
    const Request& request = batch[i];
    const Variant& variant = variants.at(program_of(request.setup));
    Json run{{"setup", request.setup},
             {"role", request.role},
             {"round", request.round},
             {"command", command_for(request.setup, plan_)},
             {"failure", "did not compile"},
             {"output", first_lines(variant.log, 30)},
             {"report", nullptr}};
    if (!variant.program.empty()) add_outcome(run, *result++, read_json(file(i, ".json")));
    if (succeeded(run) && plan_.experiment == "timeline")
      run["trace"] = read_json(file(i, ".trace"));
    runs.push_back(run);
  }
  return runs;
}

void Experiment::run(const std::vector<Batch>& batches) {
  const std::map<Setup, Variant> variants = build(batches);
  if (record_["device"].is_null()) probe({});  // so that a missing GPU is one error, not one a row
  std::size_t total = record_["runs"].size();
  for (const Batch& batch : batches) total += batch.size();
  std::mutex record_lock;
  const auto work = [&](Index i, Index) {
    const std::vector<Json> runs = run_batch(batches[i], variants);
    const std::lock_guard lock(record_lock);
    for (const Json& run : runs) {
      record_["runs"].push_back(run);
      fmt::print(stderr, "[{}/{}] {}{}\n", record_["runs"].size(), total, cell_text(run["command"]),
                 succeeded(run) ? "" : ": " + cell_text(run["failure"]));
    }
    save();
  };
  parallel_for(static_cast<Index>(batches.size()), 1, work, venue_.jobs);
}

void Experiment::save() {
  fs::create_directories(folder_);
  for (const auto& [name, source] : sources_) {
    fs::create_directories(folder_ / "sources");
    write_text(folder_ / record_["sources"][name].get<std::string>(), source.text);
  }
  analyse(record_);
  write_record(folder_, record_);
}

int Experiment::finish(const std::string& status) {
  record_["status"] = status;
  if (old_record_)
    record_["replay_of"] = {{"started", old_record_->at("started")},
                            {"device", old_record_->at("device")},
                            {"table", old_record_->at("table")}};
  save();
  print_result(record_);
  if (status == "complete") draw_chart(folder_);
  fmt::print("record    {}\n", folder_.string());
  const Json& runs = record_["runs"];
  return std::all_of(runs.begin(), runs.end(), succeeded) ? exit_fine : exit_check_failed;
}

}  // namespace toy::lab
