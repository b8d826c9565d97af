#ifndef OBJECTS_PACK_HELD_H
#define OBJECTS_PACK_HELD_H

#include <inttypes.h>

#include "lib/compress.h"
#include "objects/format/object.h"

/* codec_inflate_claimed() within the limit on what is held in memory. */
static inline MUST_CHECK int inflate_held(struct buffer *out, uint64_t size, size_t *consumed,
					  struct codec *codec, struct span in,
					  struct vcs_error *err)
{
	size_t unused;

	if (size <= OBJECT_MAX_HELD_SIZE)
		return codec_inflate_claimed(out, (size_t)size, consumed ? consumed : &unused,
					     codec, in, err);
	return error_set(err, VCS_ELIMIT,
			 "its stated size of %" PRIu64
			 " bytes is over the limit of 2 GiB for an object held in memory",
			 size);
}

#endif
