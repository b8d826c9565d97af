#ifndef LIB_SORT_H
#define LIB_SORT_H

#include <stddef.h>
#include <stdint.h>

#include "lib/error.h"

struct __attribute__((packed, aligned(4))) sort_item {
	uint64_t key;
	uint32_t value;
};

/* A stable radix sort by key: linear time, whatever the keys. */
MUST_CHECK int sort_by_key(struct sort_item *items, size_t count, unsigned threads,
			   struct vcs_error *err);

#endif
