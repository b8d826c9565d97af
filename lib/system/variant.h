#ifndef LIB_SYSTEM_VARIANT_H
#define LIB_SYSTEM_VARIANT_H

/*
 * USE_LINUX_CALLS chooses Linux's own call over the POSIX one that does the same job. With
 * -Dportable=true it is off, so that tests on Linux run the code that other systems depend on.
 */

#include "lib/system/options.h"

#if defined(__linux__) && !FORCE_PORTABLE
#define USE_LINUX_CALLS 1
#else
#define USE_LINUX_CALLS 0
#endif

#if defined(__APPLE__) || defined(__FreeBSD__)
#define IS_BSD 1
#else
#define IS_BSD 0
#endif

#endif
