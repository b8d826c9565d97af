#ifndef OBJECTS_FSCK_CHECKER_H
#define OBJECTS_FSCK_CHECKER_H

/* What the parts of fsck share. */

#include <pthread.h>

#include "objects/fsck/fsck.h"
#include "objects/fsck/graph.h"
#include "objects/fsck/policy.h"
#include "objects/repo/refs/refs.h"
#include "objects/store/bulk/walk.h"

enum target_flag {
	TARGET_INTACT = 1 << 0,	   /* some copy was read and matches its id */
	TARGET_PROMISED = 1 << 1,  /* a partial clone may lack it */
	TARGET_REACHED = 1 << 2,   /* from a root */
	TARGET_LINKED_TO = 1 << 3, /* from an object that is not reached */
};

/* What a link can lead to. Stored objects keep their numbers, and absent ones follow them. */
struct target {
	uint32_t links; /* a node of the graph */
	uint8_t flags;
	uint8_t type;	 /* of an intact one */
	uint8_t claimed; /* by links, where the inventory has no type; the lowest if they differ */
};

enum root_kind {
	ROOT_REF,
	ROOT_BRANCH, /* or a HEAD: it must be a commit */
	ROOT_REFLOG,
	ROOT_INDEX_BLOB,
	ROOT_INDEX_TREE,
};

struct root {
	struct vcs_oid id;
	enum root_kind kind;
	const char *source; /* the ref, reflog or index that names it */
};

struct checker {
	struct vcs_repo *repo;
	const struct fsck_options *options;
	unsigned threads;

	struct fsck_policy policy;
	struct root *roots;
	size_t root_count;
	size_t root_capacity;
	struct string_list root_sources;
	bool roots_incomplete;
	struct oid_set shallow;
	const struct map_set *maps; /* NULL unless they were opened and are to be checked */

	struct inventory inventory;
	struct graph graph;
	struct target *stored; /* by number */

	/* While threads run, the lock guards the rest, and each target's @claimed. */
	pthread_mutex_t lock;
	struct fsck_report *report;
	struct oid_set absent_ids;
	struct target *absent;
	size_t absent_capacity;
	struct oid_set gitmodules;
	struct oid_set gitattributes;
};

/* The steps, in order. */
MUST_CHECK int fsck_collect_roots(struct checker *checker, struct vcs_error *err);
MUST_CHECK int fsck_check_files(struct checker *checker, struct vcs_error *err);
MUST_CHECK int fsck_check_objects(struct checker *checker, struct vcs_error *err);
MUST_CHECK int fsck_check_connectivity(struct checker *checker, struct vcs_error *err);
MUST_CHECK int fsck_check_special_blobs(struct checker *checker, struct vcs_error *err);
/* Sorts the findings, drops repeats and counts them. */
void fsck_finish_report(struct fsck_report *report);

/* Compares a sample of the blobs that it is given with the tables. Any thread may call it. */
MUST_CHECK int fsck_check_other_ids(struct checker *checker, const struct walk_object *blob,
				    struct vcs_error *err);

/* Any thread may add findings. */
MUST_CHECK int fsck_add(struct checker *checker, struct fsck_finding finding,
			struct vcs_error *err);
MUST_CHECK int fsck_add_message(struct checker *checker, struct fsck_finding finding,
				struct vcs_error *err, const char *format, ...) PRINTF_LIKE(4, 5);
/* An odb_damage_visitor whose context is the checker. Lack of memory is passed on instead. */
MUST_CHECK int fsck_add_damage(void *checker, const struct vcs_error *damage,
			       struct vcs_error *err);
/* Unless the configuration excuses it. @detail may be NULL. */
MUST_CHECK int fsck_add_problem(struct checker *checker, const struct fsck_object *object,
				enum syntax_problem problem, const char *detail,
				struct vcs_error *err);

/* Numbers the target of a link that says it is a @type, and tells whether it is something else. */
MUST_CHECK int target_of_link(uint32_t *number, bool *wrong_type, struct checker *checker,
			      const struct vcs_oid *id, enum vcs_object_type type,
			      struct vcs_error *err);

/* These need the threads to have ended. NO_OBJECT if it is neither stored nor linked to. */
uint32_t target_find(const struct checker *checker, const struct vcs_oid *id);
struct fsck_object target_describe(const struct checker *checker, uint32_t number);

static inline struct target *target_at(const struct checker *checker, uint32_t number)
{
	uint32_t stored_count = checker->inventory.count;

	return number < stored_count ? &checker->stored[number] :
				       &checker->absent[number - stored_count];
}

#endif
