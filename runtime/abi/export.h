// What every entry point needs. runtime/entry/libgantry.map gives each exported name its symbol
// version.
#pragma once

/// Marks the definition of a function that programs call.
#define GANTRY_API extern "C" [[gnu::visibility("default")]]

/// Exports `function`, which this file defines, under another name too.
#define GANTRY_ALIAS(name, function) GANTRY_API [[gnu::alias(#function)]] decltype(function) name

/// Where the program called the enclosing entry point, for tools.
#define GANTRY_CALLER \
  (::gantry::events::Caller{__builtin_return_address(0), __builtin_frame_address(0)})
