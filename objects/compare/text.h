#ifndef OBJECTS_COMPARE_TEXT_H
#define OBJECTS_COMPARE_TEXT_H

/* What docs/translation.md asks of two commits or two tags, apart from what their ids name. */

#include "objects/compare/report.h"

struct compare_text {
	struct span body;
	const struct vcs_hash *hash;
};

/*
 * Replaces @links with the ids that open @text: a commit's tree and parents, or a tag's object.
 * *@rest is what follows them. With *@plain, the counterpart must have the very same rest, and is
 * plain too. VCS_ECORRUPT if git could not read those ids.
 */
MUST_CHECK int compare_text_open(struct oid_list *links, struct span *rest, bool *plain,
				 enum vcs_object_type type, struct compare_text text,
				 struct vcs_error *err);

/* Zero-initialise; it may be reused. Release with free(verdict.late.items). */
struct compare_verdict {
	char difference[80];	   /* where the first is, as in "the message"; empty for none */
	struct compare_pairs late; /* the ids in a commit's later headers, such as mergetags */
};

/* Whether @to is what @from must become. Both have passed compare_text_open(). */
MUST_CHECK int compare_texts(struct compare_verdict *verdict, enum vcs_object_type type,
			     struct compare_text from, struct compare_text to,
			     struct vcs_error *err);

#endif
