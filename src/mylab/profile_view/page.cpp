// A profile as a page.
#include <set>

#include "common/format.hpp"
#include "common/strings.hpp"
#include "common/text.hpp"
#include "mylab/build/builder.hpp"
#include "mylab/profile_view/estimates.hpp"
#include "mylab/profile_view/words.hpp"

namespace toy::mylab {
namespace {

std::string anchor_of(const ProfileReport& report, int kernel, const SourceLine& line = {}) {
  if (kernel < 0) return "streams";
  const auto& sources = report.profile.sources;
  return line.file.empty()
             ? format("kernel-{}", kernel + 1)
             : format("kernel-{}-file-{}-line-{}", kernel + 1,
                      std::distance(sources.begin(), sources.find(line.file)) + 1, line.number);
}

std::string findings_html(const ProfileReport& report) {
  std::string html;
  for (const Finding& finding : report.findings) {
    html += format(
        R"(<li><a href="#{}">{}.</a> {}</li>)", anchor_of(report, finding.kernel, finding.line),
        html_text(finding_text(report, finding)), html_text(advice_text(report, finding)));
  }
  return html.empty() ? "" : R"(<ol class="findings">)" + html + "</ol>\n";
}

std::string kernels_html(const ProfileReport& report, const Table& table) {
  std::string html = R"(<div class="scrolls" tabindex="0"><table><tr>)";
  for (const auto& [heading, cell] : table.front())
    html += format(R"(<th scope="col">{}</th>)", heading);
  for (int i = 0; i < static_cast<int>(table.size()); ++i) {
    html += format("</tr>\n<tr><th scope=\"row\"><a href=\"#{}\">{}</a></th>", anchor_of(report, i),
                   html_text(cell_text(table[i][0].second)));
    for (auto cell = table[i].begin() + 1; cell != table[i].end(); ++cell)
      html += format("<td>{}</td>", cell_text(cell->second));
  }
  return html + "</tr></table></div>\n";
}

// The lines that have counts, with the head of their function and the ends of their blocks.
std::set<int> lines_to_show(const std::map<int, const LineProfile*>& counted_lines,
                            const std::vector<std::string>& source) {
  constexpr int furthest = 12;
  const auto text_of = [&](int number) {
    return number >= 1 && number <= static_cast<int>(source.size()) ? source[number - 1] : "";
  };
  const auto is_head = [&](int number) {
    return text_of(number).find("__global__") != std::string::npos ||
           text_of(number).find("__device__") != std::string::npos;
  };
  std::set<int> shown;
  for (const auto& [number, line] : counted_lines) {
    int first = number;
    while (first > number - furthest && !is_head(first) && shown.count(first) == 0) --first;
    if (first == number - furthest) first = number;
    int last = number;
    const auto goes_on = [&](int at) {
      const std::string text(trimmed(text_of(at)));
      return !text.empty() && text.find_last_of(";{}") == text.npos;
    };
    while (last < number + furthest && (goes_on(last) || trimmed(text_of(last + 1)) == "}")) ++last;
    for (int at = std::max(first, 1); at <= std::min<int>(last, source.size()); ++at)
      shown.insert(at);
  }
  return shown;
}

// One kernel's part of the page.
class KernelSection {
 public:
  KernelSection(const ProfileReport& report, int number)
      : report_(report), number_(number), kernel_(report.profile.kernels[number]) {
    std::copy_if(report.findings.begin(), report.findings.end(), std::back_inserter(findings_),
                 [&](const Finding& finding) { return finding.kernel == number; });
  }

  std::string html() const {
    std::map<std::string, std::map<int, const LineProfile*>> files;
    for (const LineProfile& line : kernel_.lines) {
      if (!line.line.file.empty()) files[line.line.file][line.line.number] = &line;
    }
    std::string own;
    std::string others;
    for (const auto& [file, lines] : files)
      (file == report_.source ? own : others) += listing(file, lines);
    return format("<section id=\"{}\"><h2>Kernel <code>{}</code></h2>\n<p>{}</p>\n{}{}</section>\n",
                  anchor_of(report_, number_), html_text(title_of(kernel_)), facts(), own, others);
  }

 private:
  std::string facts() const {
    const Occupancy occupancy = occupancy_of(kernel_, report_.target.architecture);
    return format(
        "The kernel had {} launch{}, with {} and {} in all. Of those warps, {} touched no memory. "
        "The busiest warp ran {} times as many instructions as the average warp. The busiest block "
        "ran {} times as many as the average block. A block has {}, {} for each thread, and {} of "
        "shared memory. So a multiprocessor (SM) of {} ({}) holds {}, and the occupancy is {}. The "
        "SM has no room for more {}.",
        with_commas(kernel_.launches), kernel_.launches == 1 ? "" : "es",
        counted(kernel_.blocks, "block"), counted(kernel_.warps, "warp"),
        with_commas(kernel_.idle_warps), three_digits(busiest_over_mean(kernel_.warp_balance)),
        three_digits(busiest_over_mean(kernel_.block_balance)),
        counted(occupancy.shape.block_size, "thread"), counted(kernel_.registers, "register"),
        counted(occupancy.shape.shared_bytes, "byte"), report_.target.architecture.name,
        report_.target.architecture.cards, counted(occupancy.blocks, "block"),
        format_percent(occupancy.share), limit_name(occupancy));
  }

  bool is_found(const SourceLine& line, std::optional<Act> act = {}) const {
    return std::any_of(findings_.begin(), findings_.end(), [&](const Finding& finding) {
      return finding.line == line && finding.act == act.value_or(finding.act);
    });
  }

  std::string cells_of(const LineProfile& line) const {
    const Tally& tally = line.tally;
    const auto entry = [&](bool is_wanted, Act act, const std::string& text) -> std::string {
      if (!is_wanted) return "";
      return is_found(line.line, act) ? "<mark>▲ " + text + "</mark>" : "<span>" + text + "</span>";
    };
    std::array<std::string, 2> memory;
    for (const Act act : memory_acts) {
      memory[is_global(act) ? 0 : 1] +=
          entry(tally[act].requests > 0, act,
                format("{} {} → {}", is_load(act) ? "load" : "store",
                       with_commas(tally[act].requests), with_commas(tally[act].transfers)));
    }
    const double time_share =
        ratio_of(time_of_line(report_.profile, number_, line.line).microseconds,
                 kernel_.estimate.microseconds);
    const std::string other =
        (time_share < 0.01 ? "" : format("<b>{:.0f} % of the estimate</b>", 100 * time_share)) +
        entry(tally.splits > 0, Act::branch,
              format("splits {} of {}", with_commas(tally.splits), with_commas(tally.branches))) +
        entry(tally.atomic_requests > 0, Act::atomic, counted(tally.atomic_operations, "atomic")) +
        entry(tally.barriers > 0, Act::step, counted(tally.barriers, "barrier"));
    return format(
        R"(<span class="global">{}</span><span class="shared">{}</span><span class="lanes">{}</span><span>{}</span>)",
        memory[0], memory[1],
        entry(tally.steps > 0, Act::step, format("{:.3g}", mean_active_lanes(tally))), other);
  }

  // Empty if there is nothing to draw.
  std::string explanation_of(const LineProfile& line) const {
    std::string found;
    std::string others;
    bool shows_idle_lanes = false;
    for (const Example& example : line.examples) {
      const std::string counts = counts_text(line.tally, example.act);
      if (counts.empty() || (example.act == Act::step && shows_idle_lanes)) continue;
      shows_idle_lanes |= example.act != Act::branch && example.lanes != ~0U;
      (is_found(line.line, example.act) ? found : others) +=
          format("<p><b>{}</b>: {}</p>{}", words_for(example.act), counts, warp_figure(example));
    }
    return found + others;
  }

  std::string listing(const std::string& file,
                      const std::map<int, const LineProfile*>& lines) const {
    const std::vector<std::string> source = lines_of(report_.profile, file);
    const bool has_shared = shared_traffic(kernel_.tally).requests > 0;
    std::string html = format(
        R"(<div class="listing{}"><div class="row head"><span></span><span>{}</span><span>global requests → sectors</span>)"
        R"(<span>{}</span><span>active lanes</span><span></span></div>)",
        has_shared ? "" : " without-shared", html_text(file),
        has_shared ? "shared requests → wavefronts" : "");
    int before = 0;
    for (const int number : lines_to_show(lines, source)) {
      if (before > 0 && number > before + 1) html += "<hr>";
      before = number;
      const LineProfile* line = lines.count(number) > 0 ? lines.at(number) : nullptr;
      const std::string anchor = anchor_of(report_, number_, {file, number});
      const std::string explanation = line == nullptr ? "" : explanation_of(*line);
      const std::string row =
          format(R"(<span class="number">{}</span><code>{}</code>{})", number,
                 html_text(source[number - 1]), line == nullptr ? "" : cells_of(*line));
      const bool is_open = !findings_.empty() && findings_[0].line == SourceLine{file, number};
      html += explanation.empty() ? format("<div class=\"row\" id=\"{}\">{}</div>\n", anchor, row)
                                  : format(
                                        "<details{}><summary class=\"row\">{}</summary><div "
                                        "class=\"warp\" id=\"{}\">{}</div></details>\n",
                                        is_open ? " open" : "", row, anchor, explanation);
    }
    return html + "</div>\n";
  }

  const ProfileReport& report_;
  int number_;
  const KernelProfile& kernel_;
  std::vector<Finding> findings_;
};

std::string estimates_html(const ProfileReport& report) {
  std::string html =
      format("<h2>Estimate</h2>\n<p>It would take {}</p>\n{}", html_text(estimate_text(report)),
             kernels_html(report, estimates_table(report)));
  std::string lines;
  for (const LineTime& time : costliest_lines(report.profile)) {
    lines += format(R"(<li><a href="#{}">{}:{}</a> is {}.</li>)",
                    anchor_of(report, time.kernel, time.line), html_text(time.line.file),
                    time.line.number, html_text(line_time_text(report.profile, time)));
  }
  if (!lines.empty())
    html += "<h2>The lines that cost most</h2>\n<ul class=\"costliest\">" + lines + "</ul>\n";
  if (report.changes.empty()) return html;
  html += format("<h2>Changes {}</h2>\n<ul class=\"changes\">", html_text(report.changes[0]));
  for (auto change = report.changes.begin() + 1; change != report.changes.end(); ++change)
    html += format("<li>{}</li>", html_text(*change));
  return html + "</ul>\n";
}

std::string body_of(const ProfileReport& report) {
  std::string html;
  for (const std::string& warning : report.warnings)
    html += format("<p><mark>▲ Warning: {}.</mark></p>\n", html_text(warning));
  const Profile& profile = report.profile;
  if (profile.kernels.empty())
    return html + format("<p>No kernel ran.{}</p>\n", html_text(routines_text(report)));
  if (report.is_estimated()) html += estimates_html(report);
  html += "<h2>Findings</h2>\n" + (report.findings.empty()
                                       ? "<p>Nothing in these counts stands out.</p>\n"
                                       : findings_html(report));
  html += "<h2>Kernels</h2>\n" + kernels_html(report, kernels_table(report));
  if (report.is_estimated())
    html += "<p>In the next table, the hits and the share of the roof are estimates.</p>\n" +
            kernels_html(report, work_table(report));
  for (int i = 0; i < static_cast<int>(profile.kernels.size()); ++i)
    html += KernelSection(report, i).html();
  return html + format("<section id=\"streams\"><h2>Streams</h2>\n<p>{} {}</p>\n{}</section>\n",
                       overlap_text(profile.overlap),
                       report.is_estimated() ? timeline_text(profile) : "",
                       streams_figure(profile.overlap));
}

}  // namespace

// What is filled in is not searched again, so the user's text cannot name a slot.
std::string profile_page(const ProfileReport& report) {
  const fs::path parts = project_root() / "src/mylab/profile_view";
  return format(read_text(parts / "page.html"), html_text(printable(report.subject)),
                read_text(parts / "page.css"), body_of(report));
}

}  // namespace toy::mylab
