// The JSON that mytoy and the probe write. Scripts read these fields: add to them, change none.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "common/json.hpp"
#include "report/probe.hpp"
#include "report/result.hpp"

namespace toy {

Json to_json(const DeviceFacts& device);
Json to_json(const Probe& probe);
Json to_json(const RunResult& result);

std::string utc_now();

}  // namespace toy
