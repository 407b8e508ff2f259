// The devices of the other ranks of an MPI job.
#pragma once

#include <atomic>
#include <span>
#include <string>

#include "backends/device.h"
#include "base/lock.h"

namespace gantry::mpi {

struct Cluster;

/// A process has one.
class Backend final : public backend::Backend {
 public:
  /// `kinds` are the backends that other ranks may have. They are asked only about images.
  constexpr Backend(backend::HostServices& host, std::span<backend::Backend* const> kinds,
                    const char* version)
      : host_(host), kinds_(kinds), version_(version) {}

  bool recognises(backend::Image image) override;
  base::Status check(backend::Image image) override;

  /// The first call joins the job. `wanted` counts ranks.
  int device_count(int wanted) override;

  int fit(int index, backend::Image image) override;
  bool reaches_host_memory(int /*index*/) override { return false; }
  std::string inventory() override;
  backend::Device& open(int index, int device_number) override;
  void pause_for_fork() override {}
  void lock_for_fork() override;
  void resume_after_fork(bool in_child) override;

 private:
  void join_job(int ranks_wanted);

  backend::HostServices& host_;
  std::span<backend::Backend* const> kinds_;
  const char* version_;
  base::Lock joining_;
  std::atomic<const char*> why_no_job_ = nullptr;
  Cluster* locked_for_fork_ = nullptr;
};

}  // namespace gantry::mpi
