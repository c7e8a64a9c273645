#pragma once

#include "common/files.hpp"

namespace toy::mylab {

// Has draw.py make chart.png from a record's folder. Warns if it cannot: everything else works
// without Python.
void draw_chart(const fs::path& folder);

}  // namespace toy::mylab
