// Simulated GPUs, which run the IR of an NVIDIA or AMD GPU on the host's processors.
#pragma once

#include <vector>

#include "backends/device.h"
#include "backends/hosted/runners.h"

namespace gantry::sim {

class Device;

class Backend final : public backend::Backend {
 public:
  constexpr explicit Backend(backend::HostServices& host) : host_(host), runners_(host) {}

  bool recognises(backend::Image image) override;
  base::Status check(backend::Image /*image*/) override { return {}; }  // Compiling checks it.
  int device_count(int wanted) override { return wanted < 0 ? 1 : wanted; }
  int fit(int index, backend::Image image) override;
  backend::Device& open(int index, int device_number) override;
  void pause_for_fork() override { runners_.pause_for_fork(); }
  void lock_for_fork() override;
  void resume_after_fork(bool in_child) override;

 private:
  backend::HostServices& host_;
  hosted::Runners runners_;
  std::vector<Device*> devices_;  ///< Under the runners' lock.
};

}  // namespace gantry::sim
