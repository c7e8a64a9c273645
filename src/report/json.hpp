// The JSON that mytoy and the probe write. Scripts read these fields: add to them, change none.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "report/result.hpp"

namespace toy {

using Json = nlohmann::ordered_json;

Json to_json(const DeviceFacts& device);
Json to_json(const RunResult& result);

// With a final newline. Bytes that are not UTF-8, as a file's name may hold, are replaced.
std::string json_text(const Json& json);

// Null if the file is missing or is not JSON.
Json read_json(const std::string& path);

std::string utc_now();

}  // namespace toy
