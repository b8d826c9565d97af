#ifndef OBJECTS_CONVERT_STRAGGLERS_REWRITE_H
#define OBJECTS_CONVERT_STRAGGLERS_REWRITE_H

/* Replaces the old ids in a file that may also hold new ones, and keeps all else. */

#include "lib/buffer.h"
#include "objects/format/oid_set.h"

/* Replaces *@id, which is not zero. @ref holds it, and is empty for a reflog and the like. */
typedef int id_translator(struct vcs_oid *id, void *context, struct span ref,
			  struct vcs_error *err);

struct id_rewriter {
	const struct vcs_hash *from;
	const struct vcs_hash *to;
	id_translator *translate;
	void *context;
};

/* Whether any line of @text starts with an id of @hash. */
bool text_has_ids(struct span text, const struct vcs_hash *hash);
/* These replace @out with the file @path, which holds @in, under the new hash. */
MUST_CHECK int rewrite_text(struct buffer *out, struct span in, const char *path,
			    const struct id_rewriter *rewriter, struct vcs_error *err);
MUST_CHECK int rewrite_reftable(struct buffer *out, struct span in, const char *path,
				const struct id_rewriter *rewriter, struct vcs_error *err);

#endif
