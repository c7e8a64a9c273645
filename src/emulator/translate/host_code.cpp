// nvcc compiles a file twice, with and without __CUDA_ARCH__. Here one compilation holds both.
#include <map>
#include <utility>

#include "translate.hpp"

namespace emulator::translate {
namespace {

// Functions' opening braces, by their place in the source.
std::map<std::pair<std::string_view, int>, std::vector<Position>> bodies_in(const Tokens& tokens) {
  std::map<std::pair<std::string_view, int>, std::vector<Position>> bodies;
  for (Position at = 0; at < tokens.size(); ++at) {
    if (!tokens.is(at, "{")) continue;
    const bool is_class = !tokens.is_any(at - 1, {")", "const", "noexcept"}) &&
                          tokens.has_any(start_of_declaration(tokens, at), at,
                                         {"struct", "class", "union", "namespace"});
    if (is_class || !tokens.has_any(start_of_declaration(tokens, at), at, {")"})) continue;
    bodies[{tokens[at].file, tokens[at].line}].push_back(at);
    at = tokens.partner(at);
  }
  return bodies;
}

std::string marker_for(const Token& token) {
  return "\n# " + std::to_string(token.line) + ' ' + std::string(token.file) + '\n';
}

std::string body_text(const Tokens& tokens, Position body) {
  std::string text = marker_for(tokens[body]) + '{';
  for (Position at = body + 1; at <= tokens.partner(body); ++at)
    text += tokens[at].space + tokens[at].text;
  return text;
}

void merge_bodies(Tokens& device, Position body, const Tokens& host, Position host_body) {
  const Position close = device.partner(body);
  if (device.joined(body, close) == host.joined(host_body, host.partner(host_body))) return;
  Position start = start_of_declaration(device, body);
  if (device.is(start - 1, ":") && device.is(start - 2, ")"))
    start = start_of_declaration(device, start - 1);
  const bool on_device = device.has_any(start, body, {"__device__", "__global__"});
  if (on_device && !device.has_any(start, body, {"__host__"})) return;
  const std::string for_host = body_text(host, host_body) + marker_for(device[close]);
  if (on_device) {
    device[body].text = "{ if (::emulator::is_on_device()) {";
    device[close].text = "} else" + for_host + '}';
  } else {
    device.erase(body, close);
    device[close].text = for_host;
  }
}

}  // namespace

std::string with_host_code(std::string_view for_device, std::string_view for_host) {
  Tokens device(for_device);
  const Tokens host(for_host);
  auto host_bodies = bodies_in(host);
  for (const auto& [place, bodies] : bodies_in(device)) {
    const std::vector<Position>& others = host_bodies[place];
    for (std::size_t i = 0; i < bodies.size() && i < others.size(); ++i)
      merge_bodies(device, bodies[i], host, others[i]);
  }
  return device.text();
}

}  // namespace emulator::translate
