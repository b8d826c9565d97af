#ifndef OBJECTS_COMPARE_SIGNATURES_H
#define OBJECTS_COMPARE_SIGNATURES_H

/*
 * Where a tag's signatures belong, by docs/translation.md. The converter has its own code for that
 * rule, and the two must stay apart. Here a tag is what follows the "object" line.
 */

#include "lib/buffer.h"
#include "lib/hash/hash.h"

/* False only if it has no signature to move, under any hash. */
bool tag_may_be_signed(struct span tag);

/* Replaces @out with what @tag, which is under @from, must be under @to. */
MUST_CHECK int tag_place_signatures(struct buffer *out, struct span tag,
				    const struct vcs_hash *from, const struct vcs_hash *to,
				    struct vcs_error *err);

#endif
