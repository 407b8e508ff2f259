// For a link without Gantry's plugin. It is apart so that no call is inlined before the link.
#include "team.h"

bool __gantry_is_lean() { return false; }
