#ifndef OBJECTS_CONVERT_PIPELINE_PHASES_H
#define OBJECTS_CONVERT_PIPELINE_PHASES_H

/* The phases of pipeline_run(), in order. */

#include "objects/convert/pipeline/graph.h"

/* Lists the objects and their links. Release *@out with pipeline_free(), even after a failure. */
MUST_CHECK int pipeline_open(struct pipeline **out, const struct pipeline_input *input,
			     const struct shipment *shipment, struct vcs_error *err);

/* Reads and checks every tree, commit and tag, and keeps a recipe for each. */
MUST_CHECK int scan_links(struct pipeline *pipeline, struct vcs_error *err);

/*
 * Marks what the roots reach, and what is to be converted. For a reached or mentioned node,
 * @referrers gets one that links to it, or NO_OBJECT.
 */
MUST_CHECK int reach_from_roots(uint32_t *referrers, struct pipeline *pipeline,
				struct vcs_error *err);

/* Finds new ids for the commits that reached objects mention but do not reach. */
MUST_CHECK int map_absent(struct convert_report *report, struct pipeline *pipeline,
			  const uint32_t *referrers, struct vcs_error *err);
/* Gives @n its recorded id, or a padded one if that is allowed; false if there is neither. */
bool preset_id(struct pipeline *pipeline, uint32_t n);

MUST_CHECK int hash_blobs(struct pipeline *pipeline, struct vcs_error *err);

/* Chosen trees, commits and tags, such that each links only to those of earlier levels. */
struct levels {
	uint32_t *nodes; /* level after level, each in the order of the delta forest */
	uint32_t *ends;
	uint32_t count;
};

MUST_CHECK int levels_build(struct levels *levels, struct pipeline *pipeline,
			    struct vcs_error *err);
MUST_CHECK int translate_levels(struct pipeline *pipeline, const struct levels *levels,
				struct vcs_error *err);

/* Fails each object that no root reaches and that has the new id of another. */
MUST_CHECK int leave_out_twins(bool *any, struct pipeline *pipeline, struct vcs_error *err);
/* Cuts @levels down to the converted objects that no root reaches, which are to be translated
 * again. */
void forget_unreached_ids(struct levels *levels, struct pipeline *pipeline);

/* Fills in the report's counts and its lists of objects. */
MUST_CHECK int account_for_objects(struct convert_report *report, const struct pipeline *pipeline,
				   struct vcs_error *err);
/* Finds two objects with one id, as writing the table would. */
MUST_CHECK int check_ids_differ(const struct pipeline *pipeline, struct vcs_error *err);

#endif
