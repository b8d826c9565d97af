#ifndef OBJECTS_BRIDGE_EXPORT_FILTER_H
#define OBJECTS_BRIDGE_EXPORT_FILTER_H

#include "objects/bridge/export/export.h"

/* An object passes if it meets all three, which is how filters combine. */
struct object_filter {
	unsigned types;	      /* a bit for each that passes */
	uint64_t blob_limit;  /* a blob must be smaller */
	uint64_t depth_limit; /* a tree or blob must be less deep; a commit's tree is at 0 */
};

#define OBJECT_FILTER_NONE ((struct object_filter){ ~0u, UINT64_MAX, UINT64_MAX })

static inline bool filter_passes_type(const struct object_filter *filter, enum vcs_object_type type)
{
	return filter->types >> type & 1;
}

static inline bool filter_is_blob_none(const struct object_filter *filter)
{
	return filter->types == ~(1u << VCS_OBJECT_BLOB) && filter->depth_limit == UINT64_MAX;
}

#endif
