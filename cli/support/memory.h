#ifndef CLI_SUPPORT_MEMORY_H
#define CLI_SUPPORT_MEMORY_H

#include "lib/compiler.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

/*
 * By default glibc hands freed blocks back to the kernel early, and each page then costs a fault
 * and clearing when it is next needed. The setting is the process's, so the library leaves it.
 */
static inline void keep_freed_pages(void)
{
#ifdef __GLIBC__
	mallopt(M_MMAP_THRESHOLD, 16 * MIB);
	mallopt(M_TRIM_THRESHOLD, 32 * MIB);
#endif
}

#endif
