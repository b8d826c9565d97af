#ifndef OBJECTS_PACK_DELTA_H
#define OBJECTS_PACK_DELTA_H

/* Git's delta encoding. Errors are VCS_ECORRUPT or VCS_ELIMIT; the caller adds the name. */

#include "lib/buffer.h"

/* The longest chain that is followed. Git writes at most 4,095, and fast-import 8,191. */
#define DELTA_MAX_DEPTH 10000

static inline int delta_refuse_depth(struct vcs_error *err)
{
	return error_set(
		err, VCS_ELIMIT,
		"a chain of deltas is over %d deep; in the SHA-1 or SHA-256 repository that it came from, `git repack -adf` shortens it",
		DELTA_MAX_DEPTH);
}

static inline int delta_refuse_cycle(struct vcs_error *err)
{
	return error_set(err, VCS_ECORRUPT, "its deltas form a cycle");
}

/* Two sizes of up to ten bytes each. */
#define DELTA_MAX_HEADER_SIZE 20

struct delta_op {
	const uint8_t *literal; /* bytes to insert, or NULL to copy from the base at @offset */
	uint32_t offset;
	uint32_t size;
};

bool cursor_take_delta_header(uint64_t *base_size, uint64_t *result_size, struct span *in);
/* False at the end, and at a malformed instruction, where @in is not left empty. */
bool cursor_take_delta_op(struct delta_op *out, struct span *in);

/* Replaces @out with the result. A size that lies is refused before anything is allocated. */
MUST_CHECK int delta_apply(struct buffer *out, struct span base, struct span delta,
			   struct vcs_error *err);

/* The same in two steps, for a caller that has the memory: @size is only what @delta claims. */
MUST_CHECK int delta_result_size(size_t *size, struct span base, struct span delta,
				 struct vcs_error *err);
MUST_CHECK int delta_apply_into(uint8_t *out, struct span base, struct span delta,
				struct vcs_error *err);

/* These append to a delta, splitting what is too long for one instruction. */
void delta_put_header(struct buffer *delta, uint64_t base_size, uint64_t result_size);
void delta_put_copy(struct buffer *delta, uint32_t offset, size_t size);
void delta_put_insert(struct buffer *delta, struct span bytes);

/* Finds matches in one base, for any number of targets. Zero-initialise; it may be reused. */
struct delta_index {
	struct delta_index_state *state;
};

/* @base must outlive the searches. */
MUST_CHECK int delta_index_build(struct delta_index *index, struct span base,
				 struct vcs_error *err);
/* Replaces @out with a delta that gives @target; leaves it empty if that takes over @max_size. */
MUST_CHECK int delta_create(struct buffer *out, const struct delta_index *index, struct span target,
			    size_t max_size, struct vcs_error *err);
/* The bytes that it holds, without the base. */
size_t delta_index_memory(const struct delta_index *index);
void delta_index_release(struct delta_index *index);

#endif
