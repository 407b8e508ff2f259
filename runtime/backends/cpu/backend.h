// Devices that run on the host's own processors, each with its own copy of data and globals.
#pragma once

#include "backends/device.h"
#include "backends/hosted/runners.h"

namespace gantry::cpu {

class Backend final : public backend::Backend {
 public:
  constexpr explicit Backend(backend::HostServices& host) : host_(host), runners_(host) {}

  bool recognises(backend::Image image) override;
  base::Status check(backend::Image image) override;
  int device_count(int wanted) override;
  backend::Device& open(int index, int device_number) override;
  void pause_for_fork() override { runners_.pause_for_fork(); }
  void lock_for_fork() override { runners_.lock().lock(); }
  void resume_after_fork(bool in_child) override;

 private:
  backend::HostServices& host_;
  hosted::Runners runners_;
};

}  // namespace gantry::cpu
