#ifndef OBJECTS_COMPARE_REPORT_H
#define OBJECTS_COMPARE_REPORT_H

/* What a comparison found. */

#include "lib/buffer.h"
#include "objects/format/object.h"

/* Indexes whatever there is one of for each repository. */
enum compare_which {
	OLD,
	NEW,
};

enum compare_class {
	COMPARE_DIFFERENCE,
	COMPARE_PADDED,
	COMPARE_UNCHECKED,
	COMPARE_BY_DESIGN,
	COMPARE_CLASS_COUNT,
};

struct compare_finding {
	enum compare_class class;
	const char *kind; /* a fixed word; docs/compare.md lists them */
	char *message;

	/* Each of the rest is zero where it does not apply. */
	struct vcs_oid ids[2];
	char *submodule; /* the git directory of NEW's */
	char *ref;
	struct vcs_oid commit; /* in OLD, through which the objects were reached */
	char *path;
};

struct compare_ref {
	char *names[2];
	char *target; /* of a symbolic ref, which has no ids */
	struct vcs_oid ids[2];
	struct vcs_oid rekeyed; /* the commit that NEW has on top of @ids, or zero */
};

struct compare_pair {
	struct vcs_oid ids[2];
};

/* Zero-initialise; release with free(list.items). */
struct compare_pairs {
	struct compare_pair *items;
	size_t count;
	size_t capacity;
};

/* An object of OLD that its counterpart does not translate back to. */
struct compare_original {
	struct vcs_oid new_id;
	struct buffer body;
};

struct compare_report {
	const struct vcs_hash *hashes[2];
	uint64_t objects[VCS_OBJECT_TAG + 1]; /* pairs that match, by type */
	uint64_t unreached[2];		      /* objects that were only checked against their ids */
	uint64_t checked_gitlinks;	      /* in submodules */
	uint64_t counts[COMPARE_CLASS_COUNT];

	struct compare_finding *findings;
	size_t finding_count;
	size_t finding_capacity;

	struct compare_ref *refs; /* that both have */
	size_t ref_count;
	size_t ref_capacity;

	/* With these two, NEW alone gives every old id. */
	struct compare_pairs absent;
	struct compare_original *originals;
	size_t original_count;
	size_t original_capacity;
};

/* Copies the strings of @finding, but for its message, which is made from @format. */
MUST_CHECK int compare_report_add(struct compare_report *report, struct compare_finding finding,
				  struct vcs_error *err, const char *format, ...) PRINTF_LIKE(4, 5);
/* Copies the strings of @ref. */
MUST_CHECK int compare_report_add_ref(struct compare_report *report, struct compare_ref ref,
				      struct vcs_error *err);
MUST_CHECK int compare_report_add_original(struct compare_report *report,
					   const struct vcs_oid *new_id, struct span body,
					   struct vcs_error *err);
MUST_CHECK int compare_pairs_add(struct compare_pairs *list, const struct vcs_oid ids[2],
				 struct vcs_error *err);
void compare_finding_release(struct compare_finding *finding);
void compare_report_release(struct compare_report *report);

static inline enum compare_which compare_other(enum compare_which which)
{
	return which == OLD ? NEW : OLD;
}

static inline const char *compare_side_name(enum compare_which which)
{
	return which == OLD ? "OLD" : "NEW";
}

#endif
