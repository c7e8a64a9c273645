#include "profile/profile.hpp"

#include <filesystem>

namespace toy {
namespace {

using emulator::CountName;

constexpr std::array<const char*, 5> kind_names{"kernel", "copy_in", "copy_out", "other",
                                                "host_wait"};

template <typename Choice, std::size_t size>
Choice named_in(const std::array<const char*, size>& names, const Json& json) {
  const auto found = std::find(names.begin(), names.end(), json.text());
  if (found == names.end()) json.refuse("names nothing that a profile holds");
  return static_cast<Choice>(found - names.begin());
}

Json::Members tally_json(const Tally& tally) {
  std::vector<std::pair<std::string, Json::Members>> groups;
  const auto add = [&](const char* group, const char* name, const Json& value) {
    auto own = std::find_if(groups.begin(), groups.end(),
                            [&](const auto& known) { return known.first == group; });
    if (own == groups.end()) own = groups.insert(own, {group, {}});
    own->second.emplace_back(name, value);
  };
  for_each_count([&](const CountName& name, Count count) { add(name.group, name.name, count); },
                 tally);
  for (const Act act : memory_acts) {
    add(name_of(act), is_global(act) ? "sectors_per_request" : "wavefronts_per_request",
        per_request(tally[act]));
    if (is_global(act)) add(name_of(act), "used_share", used_share(tally[act]));
  }
  add("divergence", "mean_active_lanes", mean_active_lanes(tally));
  Json::Members members;
  for (const auto& [name, group] : groups) members.emplace_back(name, Json::object(group));
  return members;
}

Tally tally_from(const Json& json) {
  Tally tally;
  for_each_count(
      [&](const CountName& name, Count& count) { count = json[name.group][name.name].count(); },
      tally);
  return tally;
}

Json example_json(const Example& example) {
  const Json lanes = Json::object({{"act", name_of(example.act)},
                                   {"block", example.block},
                                   {"warp", example.warp},
                                   {"lanes", Count{example.lanes}}});
  if (example.act > Act::atomic) return lanes.with({{"taken", Count{example.taken}}});
  return lanes.with({{"bytes", example.bytes},
                     {"together", example.together},
                     {"transfers", example.transfers},
                     {"needed", example.needed},
                     {"offsets", Json::array_of(example.offsets)}});
}

Example example_from(const Json& json) {
  Example example{named_in<Act>(emulator::act_names, json["act"]), json["block"].count(),
                  json["warp"].integer(), static_cast<unsigned>(json["lanes"].count())};
  if (example.act > Act::atomic) {
    example.taken = static_cast<unsigned>(json["taken"].count());
    return example;
  }
  example.bytes = json["bytes"].integer();
  example.together = json["together"].integer();
  example.transfers = json["transfers"].integer();
  example.needed = json["needed"].integer();
  const Json::Items offsets = json["offsets"].items();
  if (offsets.size() != 32) json["offsets"].refuse("must hold 32 numbers");
  for (int lane = 0; lane < 32; ++lane) example.offsets[lane] = offsets[lane].integer();
  return example;
}

SourceLine line_from(const Json& json) { return {json["file"].text(), json["line"].integer()}; }

Json estimate_json(const KernelEstimate& estimate) {
  if (estimate.microseconds == 0) return nullptr;
  Json::Members caches;
  for (const auto& [name, count] : emulator::named_cache_counts)
    caches.emplace_back(name, estimate.caches.*count);
  return Json::object({{"microseconds", estimate.microseconds},
                       {"limit", name_of(estimate.limit())},
                       {"alone_microseconds", to_json(estimate.alone_us)},
                       {"local_microseconds", to_json(estimate.local_us)},
                       {"float_flops", estimate.float_flops},
                       {"double_flops", estimate.double_flops},
                       {"tensor_flops", estimate.tensor_flops},
                       {"tensor_cycles", estimate.tensor_cycles},
                       {"caches", Json::object(caches)}});
}

// A profile of format 1 may lack any field that came with the estimates.
bool has_estimate(const Json& json) { return json.has("estimate") && !json["estimate"].is_null(); }

KernelEstimate estimate_from(const Json& json) {
  KernelEstimate estimate;
  estimate.microseconds = json["microseconds"].number();
  estimate.alone_us = per_limit_from(json["alone_microseconds"]);
  estimate.local_us = per_limit_from(json["local_microseconds"]);
  estimate.float_flops = json["float_flops"].number();
  estimate.double_flops = json["double_flops"].number();
  estimate.tensor_flops = json["tensor_flops"].number();
  estimate.tensor_cycles = json["tensor_cycles"].number();
  for (const auto& [name, count] : emulator::named_cache_counts)
    estimate.caches.*count = json["caches"][name].number();
  return estimate;
}

Json line_json(const KernelProfile& kernel, const LineProfile& line) {
  Json::Items examples;
  for (const Example& example : line.examples) examples.push_back(example_json(example));
  return Json::object({{"file", line.line.file}, {"line", line.line.number}})
      .with(tally_json(line.tally))
      .with({{"estimate", kernel.estimate.microseconds == 0
                              ? Json()
                              : Json::object({{"alone_microseconds",
                                               to_json(estimate_of(kernel, line.line))}})},
             {"examples", Json::array(examples)}});
}

Json kernel_json(const KernelProfile& kernel) {
  Json::Items shapes;
  for (const emulator::LaunchShape& shape : kernel.shapes) {
    shapes.push_back(Json::object({{"block_size", shape.block_size},
                                   {"shared_bytes", shape.shared_bytes},
                                   {"blocks", shape.blocks}}));
  }
  Json::Items lines;
  for (const LineProfile& line : kernel.lines) lines.push_back(line_json(kernel, line));
  return Json::object({{"name", kernel.name},
                       {"template_arguments", kernel.template_arguments},
                       {"launches", kernel.launches},
                       {"blocks", kernel.blocks},
                       {"threads", kernel.threads},
                       {"warps", kernel.warps},
                       {"idle_blocks", kernel.idle_blocks},
                       {"skipped_blocks", kernel.skipped_blocks},
                       {"registers", kernel.registers},
                       {"spill_bytes", kernel.spill_bytes},
                       {"local_bytes", kernel.local_bytes},
                       {"estimate", estimate_json(kernel.estimate)},
                       {"approximate", false},
                       {"stopped", kernel.was_stopped},
                       {"shapes", Json::array(shapes)}})
      .with(counts_json(kernel))
      .with({{"lines", Json::array(lines)}});
}

KernelProfile kernel_from(const Json& json) {
  const Json balance = json["balance"];
  KernelProfile kernel{
      json["name"].text(),
      json["template_arguments"].text(),
      json["launches"].count(),
      json["blocks"].count(),
      json["threads"].count(),
      json["warps"].count(),
      balance["idle_warps"].count(),
      {balance["busiest_warp_steps"].count(), balance["mean_warp_steps"].number()},
      {balance["busiest_block_steps"].count(), balance["mean_block_steps"].number()},
      {},
      json["stopped"].boolean(),
      tally_from(json),
      {}};
  if (json.has("registers")) {
    kernel.idle_blocks = json["idle_blocks"].count();
    kernel.skipped_blocks = json["skipped_blocks"].count();
    kernel.registers = json["registers"].integer();
    kernel.spill_bytes = json["spill_bytes"].count();
    kernel.local_bytes = json["local_bytes"].count();
  }
  if (has_estimate(json)) kernel.estimate = estimate_from(json["estimate"]);
  for (const Json& shape : json["shapes"].items()) {
    kernel.shapes.push_back(
        {shape["block_size"].integer(), shape["shared_bytes"].count(), shape["blocks"].count()});
  }
  for (const Json& line : json["lines"].items()) {
    kernel.lines.push_back({line_from(line), tally_from(line), {}});
    if (has_estimate(line))
      kernel.estimate.lines[{line["file"].text(), line["line"].integer()}] =
          per_limit_from(line["estimate"]["alone_microseconds"]);
    for (const Json& example : line["examples"].items())
      kernel.lines.back().examples.push_back(example_from(example));
  }
  return kernel;
}

Json work_json(const QueuedWork& work) {
  return Json::object({{"kind", kind_names[static_cast<int>(work.kind)]},
                       {"name", work.name},
                       {"file", work.line.file},
                       {"line", work.line.number},
                       {"stream", work.stream},
                       {"after", Json::array_of(work.after)}});
}

emulator::Overlap overlap_from(const Json& json) {
  emulator::Overlap overlap{json["operations"].count(),
                            json["streams"].count(),
                            json["longest_chain"].count(),
                            json["share"].number(),
                            json["copied_bytes"].count(),
                            json["bytes_beside_kernels"].count(),
                            {}};
  for (const Json& work : json["drawn"].items()) {
    overlap.drawn.push_back({named_in<QueuedWork::Kind>(kind_names, work["kind"]),
                             work["name"].text(),
                             line_from(work),
                             work["stream"].integer(),
                             {}});
    for (const Json& other : work["after"].items())
      overlap.drawn.back().after.push_back(other.integer());
  }
  return overlap;
}

}  // namespace

PerLimit estimate_of(const KernelProfile& kernel, const SourceLine& line) {
  const auto found = kernel.estimate.lines.find({line.file, line.number});
  return found == kernel.estimate.lines.end() ? PerLimit() : found->second;
}

KernelProfile sum_of(const std::vector<KernelProfile>& kernels) {
  KernelProfile sum;
  for (const KernelProfile& kernel : kernels) {
    for (const auto count :
         {&KernelProfile::launches, &KernelProfile::blocks, &KernelProfile::threads,
          &KernelProfile::warps, &KernelProfile::idle_warps, &KernelProfile::skipped_blocks})
      sum.*count += kernel.*count;
    for (const auto balance : {&KernelProfile::warp_balance, &KernelProfile::block_balance}) {
      (sum.*balance).busiest_steps += (kernel.*balance).busiest_steps;
      (sum.*balance).mean_steps += (kernel.*balance).mean_steps;
    }
    sum.tally += kernel.tally;
  }
  return sum;
}

Json::Members counts_json(const KernelProfile& kernel) {
  Json::Members members = tally_json(kernel.tally);
  members.emplace_back(
      "balance",
      Json::object({{"idle_warps", kernel.idle_warps},
                    {"idle_warp_share", ratio_of(kernel.idle_warps, kernel.warps)},
                    {"busiest_warp_steps", kernel.warp_balance.busiest_steps},
                    {"mean_warp_steps", kernel.warp_balance.mean_steps},
                    {"busiest_warp_over_mean", busiest_over_mean(kernel.warp_balance)},
                    {"busiest_block_steps", kernel.block_balance.busiest_steps},
                    {"mean_block_steps", kernel.block_balance.mean_steps},
                    {"busiest_block_over_mean", busiest_over_mean(kernel.block_balance)}}));
  return members;
}

Json counts_json(const emulator::Overlap& overlap) {
  return Json::object(
      {{"operations", overlap.operations},
       {"streams", overlap.streams},
       {"longest_chain", overlap.longest_chain},
       {"share", overlap.share},
       {"copied_bytes", overlap.copied_bytes},
       {"bytes_beside_kernels", overlap.bytes_beside_kernels},
       {"share_beside_kernels", ratio_of(overlap.bytes_beside_kernels, overlap.copied_bytes)}});
}

Json to_json(const Profile& profile) {
  Json::Items kernels;
  for (const KernelProfile& kernel : profile.kernels) kernels.push_back(kernel_json(kernel));
  Json::Items drawn;
  for (const QueuedWork& work : profile.overlap.drawn) drawn.push_back(work_json(work));
  return Json::object(
      {{"estimate", profile.path_us.sum() == 0
                        ? Json()
                        : path_json(profile.path_us)
                              .with({{"summed_microseconds", profile.summed_us},
                                     {"busy_microseconds", profile.busy_us},
                                     {"pageable_microseconds", profile.pageable_us},
                                     {"routines_microseconds", profile.routines_us}})},
       {"bytes_to_host", profile.bytes_to_host},
       {"kernels", Json::array(kernels)},
       {"overlap", counts_json(profile.overlap).with({{"drawn", Json::array(drawn)}})},
       {"sources", Json::object({profile.sources.begin(), profile.sources.end()})}});
}

Profile profile_from(const Json& json) {
  Profile profile{{}, overlap_from(json["overlap"]), {}};
  for (const Json& kernel : json["kernels"].items()) profile.kernels.push_back(kernel_from(kernel));
  for (const auto& [name, text] : json["sources"].members()) profile.sources[name] = text.text();
  if (json.has("bytes_to_host")) profile.bytes_to_host = json["bytes_to_host"].count();
  if (has_estimate(json)) {
    profile.path_us = per_limit_from(json["estimate"]["microseconds_by_limit"]);
    profile.summed_us = json["estimate"]["summed_microseconds"].number();
    profile.busy_us = json["estimate"]["busy_microseconds"].number();
    profile.pageable_us = json["estimate"]["pageable_microseconds"].number();
    if (json["estimate"].has("routines_microseconds"))
      profile.routines_us = json["estimate"]["routines_microseconds"].number();
  }
  return profile;
}

std::vector<std::string> asking_for_profile(const std::string& path, std::optional<Step> step) {
  return {"MYTOY_PROFILE=" + path,
          "MYTOY_PROFILE_STEP" + (step ? '=' + std::string(name_of(*step)) : "")};
}

}  // namespace toy
