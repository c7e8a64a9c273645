
#include <set>

#include "common/format.hpp"
#include "common/text.hpp"
#include "mylab/profile_view/words.hpp"

namespace toy::mylab {
namespace {

// In the drawing's own units. Lanes stand in a row, with their targets below.
constexpr double margin = 72;
constexpr double pitch = 28;
constexpr double row_width = 32 * pitch;
constexpr double lane_height = 26;
constexpr double targets_top = 96;
// Of the streams' boxes.
constexpr double column_pitch = 122;
constexpr double row_pitch = 48;

struct Drawing {
  std::string shapes;
  double width = margin + row_width;
  double height = lane_height;

  void box(const char* style, double x, double y, double wide, double high) {
    shapes += format(R"(<rect class="{}" x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}"/>)",
                     style, x, y, wide, high);
    height = std::max(height, y + high);
  }
  void text(const char* style, double x, double y, const std::string& words) {
    shapes += format(R"(<text class="{}" x="{:.1f}" y="{:.1f}">{}</text>)", style, x, y,
                     html_text(words));
    height = std::max(height, y + 8);
  }
  void lead(int lane, double x) {
    shapes += format(R"(<path class="lead" d="M{:.1f} {}L{:.1f} {}"/>)",
                     margin + pitch * (lane + 0.5), lane_height, x, targets_top);
  }
};

std::string figure_of(const Drawing& drawing, const std::string& caption) {
  return format(
      R"(<figure><figcaption>{0}</figcaption><div class="scrolls" tabindex="0"><svg role="img" aria-label="{0}" )"
      R"(width="{1:.0f}" viewBox="0 -2 {1:.0f} {2:.0f}">{3}</svg></div></figure>)",
      html_text(caption), drawing.width + 2, drawing.height + 5, drawing.shapes);
}

std::vector<int> active_lanes_of(const Example& example) {
  std::vector<int> lanes;
  for (int lane = 0; lane < 32; ++lane) {
    if (example.has(lane)) lanes.push_back(lane);
  }
  return lanes;
}

// Its offset, so that it never is negative.
Count place_of(const Example& example, int lane) {
  return static_cast<unsigned>(example.offsets[lane]);
}

Drawing lanes_drawing(const Example& example) {
  Drawing drawing;
  drawing.text("side", 0, lane_height / 2, "lane");
  for (int lane = 0; lane < 32; ++lane) {
    const bool is_other_way = example.act == Act::branch && (example.taken >> lane & 1) == 0;
    const char* style = !example.has(lane) ? "idle" : is_other_way ? "other" : "active";
    const double x = margin + pitch * lane;
    drawing.box(style, x + 1, 0, pitch - 2, lane_height);
    drawing.text(style, x + pitch / 2, lane_height / 2, std::to_string(lane));
    if (example.act == Act::branch && example.has(lane))
      drawing.text("plain", x + pitch / 2, lane_height + 12, is_other_way ? "B" : "A");
  }
  return drawing;
}

std::string cost_of(const Example& example, const char* unit) {
  return counted(example.transfers, unit) + (example.transfers == example.needed
                                                 ? ", which is the least possible."
                                                 : format(", where {} would do.", example.needed));
}

// Only the sectors that are touched, with a gap where others lie between them.
std::string draw_sectors(const Example& example, Drawing& drawing) {
  constexpr double gap = 0.25;
  std::map<Count, double> starts;  // in sectors' widths
  for (const int lane : active_lanes_of(example)) starts[place_of(example, lane) / 32];
  double end = 0;
  for (auto& [sector, start] : starts) {
    start = end + (end > 0 && starts.count(sector - 1) == 0 ? gap : 0);
    end = start + 1;
  }
  const double wide = std::min(row_width / end, 8 * pitch);
  const double left = margin + (row_width - wide * end) / 2;
  drawing.text("side", 0, targets_top + 15, "sector");
  for (const int lane : active_lanes_of(example)) {
    const Count place = place_of(example, lane);
    const double byte = (wide - 4) / 32;  // within the frame
    const double x = left + wide * starts[place / 32] + 2 + byte * static_cast<double>(place % 32);
    drawing.box("used", x, targets_top + 2, std::max(byte * example.bytes - 1, 3.0), 26);
    drawing.lead(lane, x + byte * example.bytes / 2);
  }
  for (const auto& [sector, start] : starts) {
    drawing.box("frame", left + wide * start, targets_top, wide, 30);
    const std::string number = std::to_string(sector - starts.begin()->first);
    if (6.0 * number.size() <= wide + 2)
      drawing.text("small", left + wide * (start + 0.5), targets_top + 41, number);
  }
  return cost_of(example, "sector") +
         " Each box is a sector of 32 bytes, which must be moved whole. The filled parts are the "
         "bytes that the lanes use.";
}

// A row for each wavefront. Lanes that want other words of one bank go in different rows.
std::string draw_banks(const Example& example, Drawing& drawing) {
  constexpr double high = 16;
  const double top = targets_top + high;
  drawing.text("side", 0, targets_top + high / 2, "bank");
  drawing.text("side", 0, top + high / 2, "wavefronts");
  const int span = std::max(example.bytes / 4, 1);
  int first_row = 0;
  int rows = 0;
  int group = 0;
  std::set<Count> words;
  std::array<int, 32> depths{};
  for (const int lane : active_lanes_of(example)) {
    if (lane / example.together != group) {
      group = lane / example.together;
      first_row = rows;
      words.clear();
      depths = {};
    }
    const Count word = place_of(example, lane) / 4;
    const double x = margin + pitch * static_cast<double>(word % 32);
    drawing.lead(lane, x + pitch * span / 2);
    if (!words.insert(word).second) continue;
    const bool waits = depths[word % 32] > 0;
    const int row = first_row + depths[word % 32]++;
    rows = std::max(rows, row + 1);
    drawing.box(waits ? "other" : "active", x + 1, top + high * row + 1, pitch * span - 2,
                high - 2);
    drawing.text(waits ? "other small" : "active small", x + pitch * span / 2,
                 top + high * (row + 0.5), std::to_string(lane));
  }
  const std::string words_drawn = std::exchange(drawing.shapes, "");
  for (int bank = 0; bank < 32; ++bank) {
    drawing.box("frame faint", margin + pitch * bank, targets_top, pitch, high * (rows + 1));
    drawing.text("small", margin + pitch * (bank + 0.5), targets_top + high / 2,
                 std::to_string(bank));
  }
  drawing.shapes += words_drawn;
  return cost_of(example, "wavefront") +
         " Each row is one wavefront. In a wavefront, each bank gives one word to all the lanes "
         "that want that word.";
}

std::string draw_addresses(const Example& example, Drawing& drawing) {
  std::map<Count, std::vector<int>> lanes_at;
  for (const int lane : active_lanes_of(example)) lanes_at[place_of(example, lane)].push_back(lane);
  const double wide = row_width / lanes_at.size();
  double x = margin + wide / 2;
  drawing.text("side", 0, targets_top + 13, "address");
  for (const auto& [place, lanes] : lanes_at) {
    const char* style = lanes.size() > 1 ? "other" : "active";
    for (const int lane : lanes) drawing.lead(lane, x);
    drawing.box(style, x - pitch / 2 + 1, targets_top, pitch - 2, lane_height);
    drawing.text(style, x, targets_top + lane_height / 2, "×" + std::to_string(lanes.size()));
    x += wide;
  }
  return format("{} on {} address{}. Atomics on the same address take turns.",
                counted(example.transfers, "atomic"), example.needed,
                example.needed == 1 ? "" : "es");
}

std::string describe_lanes(const Example& example) {
  const int active = __builtin_popcount(example.lanes);
  const int taken = __builtin_popcount(example.taken);
  if (example.act == Act::step) return format("{} active, and {} idle.", active, 32 - active);
  return format(
      "the warp splits, with {} on one path (A) and {} on the other (B). While one path runs, the "
      "lanes of the other path wait.",
      counted(taken, "lane"), active - taken);
}

// A long one runs between the rows, where no box can seem to be its start.
std::string arrow(double from_x, double from_y, double x, double y) {
  const bool detours = from_y != y && x - from_x > column_pitch;
  const double between = y + (from_y < y ? -row_pitch : row_pitch) / 2;
  return format(R"(<path class="lead" d="M{} {}h3{}L{} {}h7m-5 -4l5 4l-5 4"/>)", from_x, from_y,
                detours ? format("L{} {}H{}", from_x + 15, between, x - 18) : "", x - 8, y);
}

std::string label_of(const QueuedWork& work) {
  if (work.kind == QueuedWork::Kind::copy_in) return "copy in";
  if (work.kind == QueuedWork::Kind::copy_out) return "copy out";
  const bool is_long = work.name.size() > 12;
  return is_long ? as_utf8(work.name.substr(0, 11)) + "…" : work.name;
}

}  // namespace

std::string warp_figure(const Example& example) {
  Drawing drawing = lanes_drawing(example);
  const std::string meaning = is_global(example.act)       ? draw_sectors(example, drawing)
                              : example.act < Act::atomic  ? draw_banks(example, drawing)
                              : example.act == Act::atomic ? draw_addresses(example, drawing)
                                                           : describe_lanes(example);
  return figure_of(drawing, format("Warp {} of block {}, {}: {}{}", example.warp,
                                   with_commas(example.block), words_for(example.act), meaning,
                                   example.lanes == ~0U ? "" : " Dashed lanes are idle."));
}

std::string streams_figure(const emulator::Overlap& overlap) {
  constexpr double wide = 92, high = 34;
  const auto stream_of = [](const QueuedWork& work) {
    return work.kind == QueuedWork::Kind::host_wait ? -1 : work.stream;
  };
  Drawing drawing{"", 0};
  std::map<int, double> tops;
  for (const QueuedWork& work : overlap.drawn) tops[stream_of(work)];
  double next_top = 0;
  for (auto& [stream, top] : tops) {
    top = std::exchange(next_top, next_top + row_pitch);
    drawing.text("side", 0, top + high / 2,
                 stream < 0    ? "host"
                 : stream == 0 ? "default"
                               : format("stream {}", stream));
  }

  std::vector<double> lefts;
  std::map<int, double> free_from;
  Count shown = 0;
  std::string arrows;
  for (const QueuedWork& work : overlap.drawn) {
    const double y = tops[stream_of(work)];
    double x = std::max(margin, free_from[stream_of(work)]);
    for (const int other : work.after) x = std::max(x, lefts.at(other) + column_pitch);
    lefts.push_back(x);
    free_from[stream_of(work)] = x + column_pitch;
    for (const int other : work.after) {
      arrows += arrow(lefts[other] + wide, tops[stream_of(overlap.drawn[other])] + high / 2, x,
                      y + high / 2);
    }
    const char* style =
        std::array{"active", "other", "other", "frame", "idle"}[static_cast<int>(work.kind)];
    const bool has_line = !work.line.file.empty();
    drawing.box(style, x, y, wide, high);
    drawing.text(style, x + wide / 2, y + (has_line ? 11 : high / 2), label_of(work));
    if (has_line) drawing.text(style, x + wide / 2, y + 25, format("line {}", work.line.number));
    drawing.width = std::max(drawing.width, x + wide);
    shown += stream_of(work) >= 0;
  }
  drawing.shapes.insert(0, arrows);
  return figure_of(
      drawing,
      "Each box is a kernel or a copy. An arrow points to the box that must wait. Two boxes may "
      "overlap in time if no chain of arrows joins them. The width of a box does not show its "
      "time." +
          (shown == overlap.operations
               ? ""
               : format(" Only the first {} kernels and copies, on the first streams, are drawn.",
                        shown)));
}

std::string html_text(const std::string& text) {
  std::string safe;
  for (const char letter : text) {
    const bool is_special = std::string_view("&<>\"'").find(letter) != std::string_view::npos;
    safe += is_special ? format("&#{};", int{letter}) : std::string(1, letter);
  }
  return safe;
}

}  // namespace toy::mylab
