#ifndef OBJECTS_CONVERT_PIPELINE_BODY_H
#define OBJECTS_CONVERT_PIPELINE_BODY_H

/* Makes the translated bytes of a tree, commit or tag from its recipe. */

#include "objects/convert/pipeline/trace.h"
#include "objects/format/translate.h"

#define BODY_CACHE_SLOTS 1024

/*
 * One thread's. Set @pipeline and zero the rest. Bodies are laid into a ring, where recent trees
 * serve as bases for the next ones.
 */
struct body_maker {
	const struct pipeline *pipeline;
	uint8_t *ring;
	size_t ring_size;
	uint64_t ring_used; /* counts on past the end of the ring */
	struct recent_tree {
		uint32_t node;
		uint64_t end; /* in @ring_used's terms; 0 for an empty slot */
	} recent[BODY_CACHE_SLOTS];
	struct trace trace;
	struct translator translator;
	struct buffer translated;
};

/* Whether making @n now leaves intact the last @held_size bytes of bodies. */
bool body_fits(const struct body_maker *maker, uint32_t n, size_t held_size);

/*
 * Fails with VCS_ENOTFOUND if something that @n links to has no new id. If @reversible is
 * given, it says whether the old bytes can be recovered from the new.
 */
MUST_CHECK int body_make(struct span *out, bool *reversible, struct body_maker *maker, uint32_t n,
			 struct vcs_error *err);
void body_maker_release(struct body_maker *maker);

#endif
