// The repairs of what Clang's front end gets wrong or leaves unsaid. repairs.def lists them.
#pragma once

#include "compiler/clang/pragma.h"
#include "compiler/clang/site.h"

namespace gantry::repairs {

#define GANTRY_PRAGMA_REPAIR(name) void name(Pragma& pragma);
#define GANTRY_DIRECTIVE_REPAIR(name) void name(Site& site);
#include "compiler/clang/repairs.def"
#undef GANTRY_PRAGMA_REPAIR
#undef GANTRY_DIRECTIVE_REPAIR

/// Makes a device's compilation emit the class's virtual functions that are for the device.
void virtual_functions(clang::CXXRecordDecl& record);

/// Keeps the alignment of a local variable on a GPU.
void aligned_variables(clang::VarDecl& variable);

}  // namespace gantry::repairs
