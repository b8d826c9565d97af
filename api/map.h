#ifndef API_MAP_H
#define API_MAP_H

/* What `vcs map` needs beyond vcs/map.h. libvcs does not export it. */

#include "api/convert.h"
#include "objects/convert/tables/build.h"
#include "objects/convert/tables/import.h"
#include "objects/convert/tables/verify.h"
#include "vcs/map.h"

struct vcs_map {
	struct map_set *set;	       /* its own, since a write replaces the repository's */
	const struct map_table *table; /* NULL stands for all of several */
};

/*
 * As vcs_map_open(), but a NULL @other means the only table. Where there are several, that is
 * VCS_ECHOICE unless @may_be_all.
 */
MUST_CHECK int map_choose(struct vcs_map **out, struct vcs_repository *repo,
			  const struct vcs_hash *other, bool may_be_all, struct vcs_error *err);
/* Unless *@other is set, sets it to the hash of the only table. */
MUST_CHECK int map_choose_hash(const struct vcs_hash **other, struct vcs_repository *repo,
			       struct vcs_error *err);

/* table_build(), table_import() and table_verify(), with the options and report of a conversion. */
MUST_CHECK int map_build(struct table_growth *out, struct vcs_report **report,
			 struct vcs_repository *repo, const struct vcs_convert_options *options,
			 struct vcs_error *err);
MUST_CHECK int map_import(struct import_counts *out, struct vcs_repository *repo,
			  const struct map_text *text, const struct vcs_convert_options *options,
			  struct vcs_error *err);
MUST_CHECK int map_verify(struct table_verdict *out, struct vcs_repository *repo,
			  const struct vcs_convert_options *options, struct vcs_error *err);

#endif
