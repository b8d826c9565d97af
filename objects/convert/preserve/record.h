#ifndef OBJECTS_CONVERT_PRESERVE_RECORD_H
#define OBJECTS_CONVERT_PRESERVE_RECORD_H

/*
 * What the source's files and settings were when they were last carried. Against it, an update
 * tells a change in the source from one in the copy.
 */

#include "lib/file.h"

#define PRESERVE_RECORD "vcs/preserved"

/* SHA-256; zero stands for something that is not there. */
struct digest {
	uint8_t bytes[32];
};

static inline bool digest_equal(struct digest a, struct digest b)
{
	return !memcmp(a.bytes, b.bytes, sizeof(a.bytes));
}

static inline bool digest_is_zero(struct digest digest)
{
	return digest_equal(digest, (struct digest){ { 0 } });
}

struct named_digest {
	char *name;
	struct digest digest;
	size_t order;
};

/* Zero-initialise. */
struct digests {
	struct named_digest *items;
	size_t count;
	size_t capacity;
};

MUST_CHECK int digests_add(struct digests *list, const char *name, struct digest digest,
			   struct vcs_error *err);
/* By name. Those of one name become one, which depends on their order. */
void digests_sort(struct digests *list);
/* In a sorted list; zero if it is not there. */
struct digest digests_find(const struct digests *list, const char *name);
void digests_release(struct digests *list);

/* Zero-initialise. */
struct preserve_record {
	struct digests files;
	struct digests keys; /* of "config" */
};

/* Leaves @out empty if there is no record. */
MUST_CHECK int preserve_record_read(struct preserve_record *out, const char *common_dir,
				    struct vcs_error *err);
/* Sorts it, and appends it as the file holds it. */
void preserve_record_format(struct buffer *out, struct preserve_record *record);
void preserve_record_release(struct preserve_record *record);

#endif
