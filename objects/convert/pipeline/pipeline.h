#ifndef OBJECTS_CONVERT_PIPELINE_PIPELINE_H
#define OBJECTS_CONVERT_PIPELINE_PIPELINE_H

/*
 * Translates a repository's objects to another hash, then writes them as one pack with
 * its tables. It knows nothing of refs or of where a repository goes; see docs/architecture.md.
 */

#include "lib/lock.h"
#include "lib/ordered.h"
#include "objects/convert/known_ids.h"
#include "objects/convert/report.h"

struct pipeline_root {
	struct vcs_oid id;
	const char *label; /* what holds the id, for messages: "refs/heads/main" */
	bool is_gitlink; /* of an index: it needs an id, but is not followed; @label is its path */
};

/* Adds to @known what ids it can find for the @unknown commits. */
typedef int id_finder(void *context, struct known_ids *known, const struct oid_list *unknown,
		      struct vcs_error *err);

/* A link that is followed, and whose target is not among the objects or has another type. */
struct odd_link {
	const struct vcs_oid *holder;
	const struct vcs_oid *target;
	enum vcs_object_type claimed; /* none if the holder does not say */
	enum vcs_object_type actual;  /* none if the target is not there */
};

/* A source that is one pack, which was indexed just now: no object is hashed again. */
struct received_pack {
	/* The new id of the blob whose entry is at @offset, and the size of its zlib stream. */
	void (*blob)(struct vcs_oid *new_id, uint64_t *stored_size, void *context, uint64_t offset);
	/* Runs on any thread, and for objects that no root reaches too. */
	int (*odd_link)(void *context, const struct odd_link *link, struct vcs_error *err);
	void *context;
	const char *hint; /* what to do about a missing or damaged object */
};

/* All of it must outlive the pipeline. */
struct pipeline_input {
	struct vcs_repo *source;
	const struct convert_options *options;
	const struct pipeline_root *roots;
	size_t root_count;
	bool reachable_only;	    /* otherwise all of the source's own store is taken too */
	const struct oid_set *omit; /* not taken unless a root reaches them */
	const struct oid_set *shallow;
	struct known_ids *known;
	id_finder *find_ids; /* may be NULL; asked before anything is padded */
	void *context;
	const char *scratch_dir;       /* for what does not fit in memory */
	const struct sharing *sharing; /* of a target that others use already */
	struct locks *keep;	       /* likewise; see struct pack_writer */

	/*
	 * May be NULL. Called once every object is checked and every absent one mapped, to make the
	 * repository that will get the pack. Writing then overlaps with translating.
	 */
	int (*make_target)(struct path *common_dir, void *context, struct vcs_error *err);
	void *target_context;

	/*
	 * To convert only what is new: the objects to look at, and the store that already has
	 * whatever else they link to, under its recorded id. Otherwise both are NULL.
	 */
	const struct oid_list *only;
	struct odb *converted;
	bool borrows; /* a new repository will borrow @converted, so tags there need peeling too */

	const struct received_pack *received; /* may be NULL */
};

struct pipeline;

/*
 * Checks and translates every object, and fills in what @report says of objects. Publishes nothing.
 * Fails with VCS_ECHOICE if absent commits have no new id.
 */
MUST_CHECK int pipeline_run(struct pipeline **out, struct convert_report *report,
			    const struct pipeline_input *input, struct vcs_error *err);
void pipeline_free(struct pipeline *pipeline);

/* False unless the object was converted, now or before. */
bool pipeline_new_id(struct vcs_oid *out, const struct pipeline *pipeline,
		     const struct vcs_oid *old_id);
/* The same, but also true for an absent commit that has a new id. */
bool pipeline_new_or_known_id(struct vcs_oid *out, const struct pipeline *pipeline,
			      const struct vcs_oid *old_id);
/* Each pair that the table would get, with the old id as @pair->own. */
MUST_CHECK int pipeline_each_pair(const struct pipeline *pipeline, map_pair_visitor *visit,
				  void *context, struct vcs_error *err);
/* The new id of what a converted tag finally points at; zero for any other object. */
struct vcs_oid pipeline_new_peeled(const struct pipeline *pipeline, const struct vcs_oid *old_id);

/*
 * Without objects there is no pack, and *@size is 0. Where nobody can see the repository yet, the
 * rest of it may be written @meanwhile; otherwise that is NULL. It must not report progress.
 */
MUST_CHECK int pipeline_write_pack(uint64_t *size, struct pipeline *pipeline,
				   const char *common_dir, const struct side_job *meanwhile,
				   struct vcs_error *err);
/* A table back to the source's hash, and the source's other tables under the new ids. */
MUST_CHECK int pipeline_write_tables(struct pipeline *pipeline, const char *common_dir,
				     struct vcs_error *err);

#endif
