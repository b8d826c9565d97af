#ifndef OBJECTS_BRIDGE_IMPORT_RUN_H
#define OBJECTS_BRIDGE_IMPORT_RUN_H

/* What the steps of one import share. */

#include <pthread.h>

#include "objects/bridge/import/import.h"
#include "objects/convert/job.h"
#include "objects/fsck/fsck.h"
#include "objects/fsck/policy.h"
#include "objects/map/derive.h"
#include "objects/repo/incoming/admit.h"

struct received_blob {
	uint64_t offset;
	uint64_t stored_size;
	struct vcs_oid own_id;
};

struct suspect {
	struct fsck_object object;
	uint64_t problems; /* of SYNTAX_BIT() */
};

/* What fetch.fsckObjects or receive.fsckObjects asks for. */
struct import_fsck {
	bool enabled;
	struct fsck_policy policy;
	struct suspect *suspects;
	size_t count;
	size_t capacity;
	struct oid_set gitmodules;
	struct oid_set gitattributes;
};

struct importer {
	struct bridge *bridge;
	const struct import_request *request;
	struct progress progress;
	struct convert_options options; /* with the own hash */
	bool derived_refs;		/* the table covers all that the own refs reach */

	/* Holds the peer's pack until the import ends. It has no files but those of its objects. */
	struct path dir;
	struct vcs_repo foreign;
	struct vcs_oid empty_tree;
	struct received_blob *blobs; /* by offset */
	size_t blob_count;
	struct oid_list sent; /* the pack's objects, if bases were appended to it; else empty */

	struct job job;
	struct convert_report report;

	pthread_mutex_t lock; /* for the rest, while threads run */
	struct odb_reader own;
	struct deriver deriver;
	struct oid_set own_shallow;
	struct import_fsck fsck;
	/* What the pack links to but lacks, by the type that the links claim. */
	struct oid_set outside[VCS_OBJECT_TAG + 1];
};

/* Stores and indexes the pack in @foreign, and hashes its blobs under the own hash. */
MUST_CHECK int import_receive(struct importer *import, struct vcs_error *err);
/* The `blob` of a struct received_pack. */
void import_find_blob(struct vcs_oid *new_id, uint64_t *stored_size, void *import, uint64_t offset);

/* Translates own objects on demand. */
struct base_lender import_lender(struct importer *import);
/* The table that pairs own ids with the peer's, or NULL. Calls on the bridge invalidate it. */
MUST_CHECK int import_table(const struct map_table **out, const struct importer *import,
			    struct vcs_error *err);
/* Fills the gaps in that table, unless this import has done so before. */
MUST_CHECK int import_derive_refs(struct importer *import, struct vcs_error *err);
/* Makes @own read from the bridge's view. */
struct odb_reader *import_own_reader(struct importer *import);

/* The `odd_link` of a struct received_pack. */
int import_note_link(void *import, const struct odd_link *link, struct vcs_error *err);
/* Checks that the own objects in @outside have the right types, and all that they link to. */
MUST_CHECK int import_check_outside(struct importer *import, struct vcs_error *err);

MUST_CHECK int import_fsck_begin(struct importer *import, struct vcs_error *err);
/* Notes the problems of a received object. Any thread may call it. */
MUST_CHECK int import_fsck_inspect(struct importer *import, const struct walk_object *object,
				   struct vcs_error *err);
/* Once the job has run, so that a skip list may give an object's id under either hash. */
MUST_CHECK int import_fsck_judge(struct importer *import, struct vcs_error *err);
void import_fsck_release(struct import_fsck *fsck);

/* An id_finder whose context is the import. */
int import_find_gitlinks(void *import, struct known_ids *known, const struct oid_list *unknown,
			 struct vcs_error *err);
/* Describes what @report lists as unnamed, and returns VCS_ECHOICE. */
int import_refuse_unnamed(const struct importer *import, struct vcs_error *err);

#endif
