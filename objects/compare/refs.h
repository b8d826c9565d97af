#ifndef OBJECTS_COMPARE_REFS_H
#define OBJECTS_COMPARE_REFS_H

/* Finds each ref's counterpart, and accounts for those that have none. */

#include "objects/compare/walk.h"
#include "objects/repo/refs/refs.h"

/* Zero-initialise. The comparison borrows the names until it is finished. */
struct ref_matching {
	struct comparison *comparison;
	struct ref_list lists[2];    /* the chosen refs, sorted */
	const struct ref **mates[2]; /* by place in @lists; NULL for none so far */
	struct compare_notes *notes;
	size_t notes_count;
	size_t notes_capacity;
};

/* Before the objects are listed, so that no ref can name one that is too new. */
MUST_CHECK int ref_matching_read(struct ref_matching *matching, struct vcs_repo *old,
				 struct vcs_repo *new, const struct compare_options *options,
				 struct vcs_error *err);
/* Compares the refs and all that they reach. */
MUST_CHECK int ref_matching_run(struct ref_matching *matching, struct comparison *comparison,
				struct vcs_error *err);
void ref_matching_release(struct ref_matching *matching);

static inline const struct ref **ref_mate(const struct ref_matching *matching,
					  enum compare_which which, const struct ref *ref)
{
	return &matching->mates[which][ref - matching->lists[which].refs];
}

/* Makes the two counterparts, and queues what they name. */
MUST_CHECK int ref_matching_join(struct ref_matching *matching, const struct ref *old,
				 const struct ref *new, struct vcs_error *err);

/* @name without any "refs/namespaces/NAME/" before it. */
const char *ref_local_name(const char *name);

/* replace.c */

/* Whether @name is that of a replace ref under @hash, and of which object. */
bool ref_replaces(struct vcs_oid *out, const char *name, const struct vcs_hash *hash);
/* Whether @new_name is what becomes of @old_name, as far as the walk has come. */
bool ref_names_agree(const struct comparison *comparison, const char *old_name,
		     const char *new_name);
/* Joins the replace refs, and walks from them. */
MUST_CHECK int match_replace_refs(struct ref_matching *matching, struct vcs_error *err);

/* unmatched.c */

/* Reports each ref that has no counterpart, as an addition by design or as a difference. */
MUST_CHECK int judge_unmatched_refs(struct ref_matching *matching, struct vcs_error *err);

#endif
