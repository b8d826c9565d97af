#ifndef OBJECTS_CONVERT_REF_CHOICE_H
#define OBJECTS_CONVERT_REF_CHOICE_H

/* Which refs a conversion takes. */

#include "objects/convert/options.h"
#include "objects/convert/report.h"
#include "objects/repo/refs/refs.h"

static inline bool refs_are_filtered(const struct convert_options *options)
{
	return options->refs.count || options->excludes.count;
}

/* As in for-each-ref, a pattern is a glob or a leading folder; but '*' matches slashes too. */
bool ref_is_chosen(const struct convert_options *options, const char *name);

/* Whether a ref outside "refs/", but not HEAD, goes along with a symbolic ref that names it. */
bool ref_is_carried_root(const char *name);

/* Appends the ref @name of @repo, if there is one. */
MUST_CHECK int ref_add_if_present(struct ref_list *out, const struct vcs_repo *repo,
				  const char *name, struct vcs_error *err);

/*
 * The chosen refs of @source, sorted, with a HEAD and such roots. *@left_out, if given, counts the
 * others. Aliases of ids under the new hash are in neither.
 */
MUST_CHECK int refs_choose(struct ref_list *out, size_t *left_out, struct convert_report *report,
			   struct vcs_repo *source, const struct convert_options *options,
			   struct vcs_error *err);

#endif
