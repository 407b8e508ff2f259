# Flang calls for math that NVIDIA's code generator does not have. These are its names in libdevice.
function: {source: '^llvm\.(a?(sin|cos|tan)h?|atan2|exp(2|10)?|log(2|10)?|powi?)\.f64(\.i32)?$', transform: '__nv_\1'}
function: {source: '^llvm\.(a?(sin|cos|tan)h?|atan2|exp(2|10)?|log(2|10)?|powi?)\.f32(\.i32)?$', transform: '__nv_\1f'}
function: {source: '^((a?(sin|cos|tan)h?|atan2|erfc?|[lt]gamma|hypot|[jy][01n])f?)$', transform: '__nv_\1'}
# NINT, from the device runtime.
function: {source: '^llvm\.ll?round\.(i32|i64)\.(f32|f64)$', transform: '__gantry_nint_\1_\2'}
