#ifndef OBJECTS_CONVERT_REFS_REKEY_H
#define OBJECTS_CONVERT_REFS_REKEY_H

/* The commit that keeps notes attached when their objects get new ids. */

#include "objects/convert/job.h"
#include "objects/convert/refs/names.h"
#include "objects/revision/notes/notes_tree.h"

#define REKEY_MESSAGE_START "vcs: re-key notes from "

struct rekey_commit {
	struct vcs_oid tree;
	struct vcs_oid parent;
	const struct commit_fields *parent_fields; /* for the author and committer */
	const struct vcs_hash *from;
	const struct vcs_hash *to;
};

/* Whether @body is that of @commit, with ids of @hash. */
MUST_CHECK int rekey_commit_matches(bool *out, const struct rekey_commit *commit,
				    const struct vcs_hash *hash, const struct buffer *body,
				    struct vcs_error *err);

/* Sets *@out to the new id of an object that has a note; false if the note is to stay. */
typedef bool note_target_finder(struct vcs_oid *out, void *context, const struct vcs_oid *old_id);

/* Gives the notes of @tree the paths that @commit is to have. Sets *@moved if any has a new one. */
MUST_CHECK int rekey_move_notes(bool *moved, struct notes_tree *tree,
				const struct rekey_commit *commit, note_target_finder *find,
				void *context, struct vcs_error *err);
/* Adds @commit to @objects, with @tree, which is used up, in place of its own. */
MUST_CHECK int rekey_commit_add(struct vcs_oid *out, struct new_objects *objects,
				struct rekey_commit commit, struct notes_tree *tree,
				struct vcs_error *err);

/* What is known of the new id of @old_id, stored or not. @job need not have run. */
bool known_new_id(struct vcs_oid *out, const struct job *job, const struct vcs_oid *old_id);

/*
 * *@tip is the new id of @old_tip. If any note has to move, this adds a commit on top of it
 * to @objects, and makes that the tip. @reader reads the source.
 */
MUST_CHECK int notes_rekey(struct vcs_oid *tip, struct new_objects *objects,
			   struct odb_reader *reader, const struct job *job,
			   const struct vcs_oid *old_tip, struct vcs_error *err);

/*
 * For a job that converts only what is new. Whether @earlier, which an earlier run made of a notes
 * ref, is still what notes_rekey() would make of @old_tip. This reads only a few trees.
 */
MUST_CHECK int notes_rekey_is_current(bool *current, const struct vcs_oid *earlier,
				      struct odb_reader *reader, const struct job *job,
				      const struct vcs_oid *old_tip, struct vcs_error *err);

struct rekey_undo {
	struct vcs_repo *repo;
	struct odb_reader *reader;
	const struct oid_set *shallow;
	const struct vcs_hash *from; /* of the notes' paths now */
	const struct vcs_hash *to;
	struct oid_set *dropped; /* gets the commits and their trees; may be NULL */
	size_t *notes_read;	 /* is added to; may be NULL */
};

/* If *@tip is the end of a run of such commits that began under @undo->to, moves it to before them.
 */
MUST_CHECK int notes_rekey_undo(struct vcs_oid *tip, const struct rekey_undo *undo,
				struct vcs_error *err);

#endif
