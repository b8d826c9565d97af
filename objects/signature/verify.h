#ifndef OBJECTS_SIGNATURE_VERIFY_H
#define OBJECTS_SIGNATURE_VERIFY_H

/* Checks each signature of a commit or tag against the form that it was made over. */

#include "objects/signature/programs.h"

struct checked_signature {
	const struct vcs_hash *hash; /* that it covers */
	char *merge_tag; /* the name of the merge tag that has it; NULL for the object */
	char *problem;	 /* why the check was not finished, or NULL */
	struct signature_answer answer;
	struct buffer payload; /* what was signed; empty if that could not be rebuilt */
};

/* Zero-initialise. */
struct verification {
	struct checked_signature *signatures; /* the object's own, then those of its merge tags */
	size_t count;
	size_t capacity;
	size_t own_count;
	/* One of its own is good, and so is every other of its own whose hash has a table. */
	bool good;
};

/* Zero-initialise. For one thread. It remembers what it has hashed, so use one for many objects. */
struct verifier {
	struct vcs_repo *repo;
	struct signature_settings settings;
	struct odb_reader reader;
	struct forms *forms; /* one for each table */
	size_t forms_count;
};

/* @repo must outlive @verifier, which must not move. */
MUST_CHECK int verifier_open(struct verifier *verifier, struct vcs_repo *repo,
			     struct vcs_error *err);
void verifier_release(struct verifier *verifier);

/* Fails if @id is no readable object of @type. What goes wrong with a signature is in @out. */
MUST_CHECK int verify_object(struct verification *out, struct verifier *verifier,
			     const struct vcs_oid *id, enum vcs_object_type type,
			     struct vcs_error *err);
void verification_release(struct verification *verification);

#endif
