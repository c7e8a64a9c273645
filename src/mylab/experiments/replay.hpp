// What mylab replay adds to an experiment.
#pragma once

#include "mylab/experiments/record.hpp"

namespace toy::mylab {

// The stored record, with the paths of its sources' copies from here.
Record record_to_replay(const fs::path& folder);

// The old table beside the new one.
Table replay_table(const Record& record);

}  // namespace toy::mylab
