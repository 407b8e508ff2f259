// The kernel's number for the calling thread.
#pragma once

#include <sys/syscall.h>
#include <unistd.h>

namespace gantry::base {

/// The C library has gettid only from 2.30 on, which is newer than RHEL 8's.
inline pid_t thread_id() { return static_cast<pid_t>(syscall(SYS_gettid)); }

}  // namespace gantry::base
