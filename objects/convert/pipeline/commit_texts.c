#include "objects/convert/pipeline/commit_texts.h"

#include "objects/convert/pipeline/graph.h"

int pipeline_each_commit_text(const struct pipeline *pipeline, chunk_sink *sink, void *context,
			      struct vcs_error *err)
{
	int rc = 0;

	for (uint32_t n = 0; !rc && n < pipeline->count; n++) {
		const struct recipe *recipe = node_recipe(pipeline, n);

		if (recipe && node_type(pipeline, n) == VCS_OBJECT_COMMIT &&
		    node_is_written(pipeline, n))
			rc = sink(context, span_of(recipe_text(recipe), recipe->size), err);
	}
	return rc;
}
