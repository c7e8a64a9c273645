#include "mylab/charts/chart.hpp"

#include "common/error.hpp"
#include "common/process.hpp"
#include "common/strings.hpp"
#include "mylab/variants/builder.hpp"

namespace toy::mylab {

void draw_chart(const fs::path& folder) {
  const Command draw{{"python3", (project_root() / "src/mylab/charts/draw.py").string(),
                      fs::absolute(folder).string()}};
  const Finished result = run_process(draw);
  if (result.ok()) return;
  const std::vector<std::string> lines = split(result.err, '\n');
  warn("no chart was drawn (" + (lines.empty() ? "python3 failed" : lines.back()) +
       "). Where matplotlib is installed, run: " +
       shell_text({"python3", "charts/draw.py", folder.string()}));
}

}  // namespace toy::mylab
