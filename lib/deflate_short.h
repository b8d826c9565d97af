#ifndef LIB_DEFLATE_SHORT_H
#define LIB_DEFLATE_SHORT_H

/*
 * Deflate for inputs the size of a commit. The libraries spend most of such a call clearing match
 * tables that are made for long ones; this gives about the same size in a third of the time.
 * It saves a whole conversion to SHA-256 6% of its CPU time on git/git, and 3% on libgit2.
 */

#include "lib/cursor.h"

#define DEFLATE_SHORT_MAX_SIZE 4096

/* A literal takes at most 15 bits, the code tables under 600 bytes, and writes overshoot by 8. */
static inline size_t deflate_short_bound(size_t size)
{
	return 2 * size + 640;
}

/* Writes one final block (RFC 1951) for 1 to DEFLATE_SHORT_MAX_SIZE bytes; returns its size. */
size_t deflate_short(uint8_t *out, struct span in);

#endif
