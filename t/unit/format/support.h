#ifndef T_UNIT_FORMAT_SUPPORT_H
#define T_UNIT_FORMAT_SUPPORT_H

#include "objects/format/object.h"
#include "t/unit/lib/harness.h"

/* The names that git gives to the blob "hello\n", a tree of it, and a commit of that. */
#define BLOB_1 "ce013625030ba8dba906f756967f9e9ca394464a"
#define BLOB_256 "2cf8d83d9ee29543b34a87727421fdecb7e3f3a183d337639025de576db9ebb4"
#define TREE_1 "fb5a86199f63243160ee5b463d2cd5c36fafeb6d"
#define TREE_256 "bb5f88c972434d8f473ccf58e7108e7372ec9d4ab7e94dc5cad45a8c76fa5b37"
#define ROOT_1 "2eecd55466aa8ca962439983b913dc788dbccdd4"
#define ROOT_256 "d4d5bac05b900d87ccba71f0cc77131e7ec1eaa8fa9d296fa8f790544baeb5c7"

#define WHO "A <a@example.com> 1 +0000\n"
#define PEOPLE "author " WHO "committer " WHO

/* A string literal, NULs and all. */
#define BYTES(literal) span_of(literal, sizeof(literal) - 1)

static inline void assert_span(struct span actual, struct span expected)
{
	if (!span_equal(actual, expected))
		fail_msg("got:\n%.*s\nexpected:\n%.*s", SPAN_ARG(actual), SPAN_ARG(expected));
}

static inline struct vcs_oid id_of(const char *hex, const struct vcs_hash *hash)
{
	struct vcs_oid id = { { 0 } };

	assert_true(oid_parse(&id, span_of_string(hex), hash));
	return id;
}

/* A fixed sequence, so that a failure repeats. */
static inline uint32_t next_random(uint64_t *state)
{
	*state = *state * 6364136223846793005U + 1442695040888963407U;
	return (uint32_t)(*state >> 33);
}

#endif
