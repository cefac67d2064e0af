// The compiler's own header has the rest.
#pragma once
#include <linux/limits.h>

#define SSIZE_MAX __LONG_MAX__
