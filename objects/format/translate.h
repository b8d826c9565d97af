#ifndef OBJECTS_FORMAT_TRANSLATE_H
#define OBJECTS_FORMAT_TRANSLATE_H

/* Rewrites one object from one hash to another. docs/translation.md has the rules. */

#include "lib/buffer.h"
#include "objects/format/links.h"

/* Gives the new name of @link. Called for the links that object_each_link() visits, in order. */
typedef int link_resolver(struct vcs_oid *out, void *context, const struct object_link *link,
			  struct vcs_error *err);

/* Set the first four fields and zero the rest. One thread may reuse it for many objects. */
struct translator {
	const struct vcs_hash *from;
	const struct vcs_hash *to;
	link_resolver *resolve;
	void *context;
	struct translator_scratch *scratch;
};

/*
 * Replaces @out with the translation of @body. If @reversible is given, it says whether
 * translating the result back gives @body again. The caller adds the object's name to errors.
 */
MUST_CHECK int object_translate(struct buffer *out, bool *reversible, struct translator *translator,
				enum vcs_object_type type, struct span body, struct vcs_error *err);
void translator_release(struct translator *translator);

#endif
