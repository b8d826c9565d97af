#ifndef OBJECTS_STATEMENT_STATEMENT_H
#define OBJECTS_STATEMENT_STATEMENT_H

/*
 * A comparison's result as text that can be signed, and checked later without the old repository.
 * docs/compare.md has the format. In memory it is the refs, absent ids and originals of a report.
 */

#include "objects/compare/compare.h"

/* Appends the statement of @report, which must have no difference. The caller checks @out. */
void statement_format(struct buffer *out, const struct compare_report *report);

/* Fills the zeroed @out from the statement in @text, which may have other lines around it. */
MUST_CHECK int statement_parse(struct compare_report *out, struct span text, struct vcs_error *err);
/* The same for the signed part of the tag @name. The signature is not verified. */
MUST_CHECK int statement_read_tag(struct compare_report *out, struct vcs_repo *repo,
				  const char *name, struct vcs_error *err);

/*
 * Derives the old id of each chosen ref's stated object from the objects of @repo, without its
 * tables, and adds what it finds to @statement. Its counts of objects stay zero; *@proved counts
 * the refs that are as stated.
 */
MUST_CHECK int statement_check(size_t *proved, struct compare_report *statement,
			       struct vcs_repo *repo, const struct compare_options *options,
			       struct vcs_error *err);

#endif
