#ifndef OBJECTS_REVISION_REVISION_H
#define OBJECTS_REVISION_REVISION_H

/*
 * Git's revision syntax: an id in full or abbreviated, a ref or "@"; then any of "~N", "^N",
 * "^{TYPE}" and "^{}"; then perhaps ":PATH". An id may also be one that a translation table
 * records. A native match wins over those, and "ID^{ALG}" says which hash is meant.
 */

#include "objects/repo/repo.h"

/* Set the first field and zero the rest. One thread may reuse it for many revisions. */
struct revision_parser {
	struct vcs_repo *repo;
	struct odb_reader reader;
	struct buffer body;
	struct oid_set shallow;
	bool shallow_is_read;
};

/*
 * As in git, a full native id need not name an object that exists. Fails with VCS_ENOTFOUND if
 * @text names nothing, with VCS_EAMBIGUOUS, listing the candidates, and with VCS_EINVALID for
 * syntax that is not supported.
 */
MUST_CHECK int revision_parse(struct vcs_oid *out, struct revision_parser *parser, const char *text,
			      struct vcs_error *err);
/* Follows tags, and a commit to its tree, until *@id has @type; VCS_OBJECT_NONE is "^{}". */
MUST_CHECK int revision_peel(struct vcs_oid *id, struct revision_parser *parser,
			     enum vcs_object_type type, struct vcs_error *err);
MUST_CHECK int revision_type(enum vcs_object_type *out, struct revision_parser *parser,
			     const struct vcs_oid *id, struct vcs_error *err);
void revision_parser_release(struct revision_parser *parser);

/*
 * The fewest digits, but at least @minimum, that tell @id from every other id under @hash: the
 * repository's own, or that of one of its tables. A @minimum of 0 picks one as git does, from
 * core.abbrev or the number of objects.
 */
MUST_CHECK int revision_abbreviate(size_t *digits, struct vcs_repo *repo,
				   const struct vcs_hash *hash, const struct vcs_oid *id,
				   size_t minimum, struct vcs_error *err);

#endif
