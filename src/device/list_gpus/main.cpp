// Lists the GPUs that a CUDA program would see, in its order. The Makefile runs this before
// anything else is built, so it stands alone. It prints any of these lines:
//
//   driver 13000            the newest CUDA that the driver supports
//   gpu sm_90 NAME
//   trouble MESSAGE         a driver is installed, and does not work
#include <dlfcn.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace {

// The functions and constants are those of cuda.h. False if there is no driver to ask.
bool ask_the_driver() {
  constexpr int stub_library = 34;
  constexpr int no_device = 100;
  constexpr int capability_major = 75;
  constexpr int capability_minor = 76;
  void* library = dlopen("libcuda.so.1", RTLD_NOW);
  if (library == nullptr) return false;
  const auto call = [library](const char* name, auto... arguments) {
    const auto function = reinterpret_cast<int (*)(decltype(arguments)...)>(dlsym(library, name));
    return function == nullptr ? -1 : function(arguments...);
  };
  const int status = call("cuInit", 0U);
  if (status == stub_library) return false;
  if (int version = 0; call("cuDriverGetVersion", &version) == 0)
    std::printf("driver %d\n", version);
  if (status != 0 && status != no_device) {
    const char* message = nullptr;
    call("cuGetErrorString", status, &message);
    std::printf("trouble CUDA does not start: %s\n",
                message != nullptr ? message : "unknown error");
  }
  int count = 0;
  call("cuDeviceGetCount", &count);
  for (int number = 0; number < count; ++number) {
    int device = 0;
    int major = 0;
    int minor = 0;
    std::array<char, 256> name{};
    call("cuDeviceGet", &device, number);
    call("cuDeviceGetAttribute", &major, capability_major, device);
    call("cuDeviceGetAttribute", &minor, capability_minor, device);
    call("cuDeviceGetName", name.data(), int{name.size()}, device);
    std::printf("gpu sm_%d%d %s\n", major, minor, name.data());
  }
  return true;
}

struct Answer {
  int status = 127;  // not found
  std::vector<std::string> lines;
};

Answer nvidia_smi(const std::string& options) {
  Answer answer;
  std::FILE* output = popen(("nvidia-smi " + options + " 2>&1").c_str(), "r");
  if (output == nullptr) return answer;
  for (std::array<char, 512> line{}; std::fgets(line.data(), line.size(), output) != nullptr;) {
    const std::string text = line.data();
    answer.lines.push_back(text.substr(0, text.find('\n')));
  }
  const int status = pclose(output);
  answer.status = WIFEXITED(status) ? WEXITSTATUS(status) : 1;
  return answer;
}

struct Card {
  int capability;  // 90
  std::string name;
  std::size_t bus_position;
};

// CUDA_VISIBLE_DEVICES lists numbers, or the beginnings of UUIDs. A wrong entry ends it.
std::vector<Card> chosen_among(const std::vector<Card>& cards, std::string list) {
  const std::vector<std::string> uuids = nvidia_smi("--query-gpu=uuid --format=csv,noheader").lines;
  std::vector<Card> chosen;
  for (list += ','; !list.empty(); list.erase(0, list.find(',') + 1)) {
    const std::string entry = list.substr(0, list.find(','));
    const auto card = std::find_if(cards.begin(), cards.end(), [&](const Card& one) {
      const bool is_uuid = entry.rfind("GPU-", 0) == 0 && one.bus_position < uuids.size();
      return is_uuid ? uuids[one.bus_position].rfind(entry, 0) == 0
                     : entry == std::to_string(&one - cards.data());
    });
    if (card == cards.end()) break;
    chosen.push_back(*card);
  }
  return chosen;
}

// nvidia-smi lists every card, by its place on the bus. CUDA by default starts with the fastest,
// which is taken here to be the newest.
void ask_nvidia_smi() {
  const Answer listed = nvidia_smi("--query-gpu=compute_cap,name --format=csv,noheader");
  if (listed.status == 127) return;
  if (listed.status != 0) {
    std::printf("trouble nvidia-smi says: %s\n",
                listed.lines.empty() ? "" : listed.lines[0].c_str());
    return;
  }
  int major = 0;
  int minor = 0;
  for (const std::string& line : nvidia_smi("").lines) {
    // "CUDA Version: 12.4", and from driver 610 on "CUDA UMD Version: 13.3".
    const std::size_t colon = line.find(':', line.find("CUDA "));
    if (colon != line.npos && std::sscanf(&line[colon], ": %d.%d", &major, &minor) == 2) {
      std::printf("driver %d\n", 1000 * major + 10 * minor);
      break;
    }
  }
  std::vector<Card> cards;
  for (const std::string& line : listed.lines) {
    if (int name = 0; std::sscanf(line.c_str(), "%d.%d, %n", &major, &minor, &name) == 2)
      cards.push_back({10 * major + minor, line.substr(name), cards.size()});
  }
  const char* order = std::getenv("CUDA_DEVICE_ORDER");
  if (order == nullptr || order != std::string("PCI_BUS_ID")) {
    std::stable_sort(cards.begin(), cards.end(),
                     [](const Card& a, const Card& b) { return a.capability > b.capability; });
  }
  if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES"))
    cards = chosen_among(cards, visible);
  for (const Card& card : cards) std::printf("gpu sm_%d %s\n", card.capability, card.name.c_str());
}

}  // namespace

int main() {
  if (!ask_the_driver()) ask_nvidia_smi();
}
