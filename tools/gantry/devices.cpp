#include "devices.h"

#include <fmt/format.h>

#include <string>
#include <vector>

#include "entry/device_report.h"
#include "tools/common/exit_status.h"
#include "tools/common/json.h"
#include "tools/common/terminal.h"

namespace gantry::command {
namespace {

struct Device {
  std::string backend;
  int number;
  std::string description;

  bool is_usable() const { return number >= 0; }
};

std::vector<Device> find_devices() {
  std::vector<Device> devices;
  gantry_visit_devices(
      [](const entry::DeviceReport* report, void* found) {
        static_cast<std::vector<Device>*>(found)->push_back({.backend = report->backend,
                                                             .number = report->number,
                                                             .description = report->description});
      },
      &devices);
  return devices;
}

std::string as_table(const std::vector<Device>& devices) {
  Table table({{"DEVICE"}, {"BACKEND"}, {"DESCRIPTION"}});
  for (const Device& device : devices) {
    table.add_row({device.is_usable() ? fmt::format("{}", device.number) : "-", device.backend,
                   device.description},
                  device.is_usable() ? Style::kPlain : Style::kFaint);
  }
  return table.render(Palette(stdout));
}

std::string as_json(const std::vector<Device>& devices) {
  Json usable = Json::array();
  Json unusable = Json::array();
  for (const Device& device : devices) {
    if (device.is_usable()) {
      usable.push_back({{"number", device.number},
                        {"backend", device.backend},
                        {"description", device.description}});
    } else {
      unusable.push_back({{"backend", device.backend}, {"reason", device.description}});
    }
  }
  return json_text({{"devices", usable}, {"unusable", unusable}});
}

}  // namespace

int list_devices(const DevicesOptions& options) {
  const std::vector<Device> devices = find_devices();
  return print_result(options.json ? as_json(devices) : as_table(devices));
}

}  // namespace gantry::command
