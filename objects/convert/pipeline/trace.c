#include "objects/convert/pipeline/trace.h"

int trace_begin(struct trace *trace, const struct pipeline *pipeline, uint32_t tree,
		struct vcs_error *err)
{
	struct stretch whole = { .size = pipeline->bodies[tree].recipe->size };

	trace->tree = whole.size ? tree : NO_OBJECT;
	buffer_clear(&trace->open);
	buffer_append(&trace->open, &whole, sizeof(whole));
	return buffer_check(&trace->open, err);
}

static uint32_t piece_at(const struct recipe *recipe, uint32_t offset)
{
	const struct piece *pieces = recipe_pieces(recipe);
	uint32_t low = 0;

	for (uint32_t span = recipe->piece_count; span > 1; span -= span / 2)
		low += pieces[low + span / 2].start <= offset ? span / 2 : 0;
	return low;
}

static const struct link *first_link_from(const struct link *low, const struct link *high,
					  uint32_t offset)
{
	while (low < high) {
		const struct link *middle = low + (high - low) / 2;

		if (middle->offset < offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static int split(struct trace *trace, const struct recipe *recipe, struct stretch rest,
		 text_visitor *visit, void *context, struct vcs_error *err)
{
	const struct link *links = recipe_links(recipe), *links_end = links + recipe->link_count;
	int rc = 0;

	for (uint32_t i = piece_at(recipe, rest.from); !rc && rest.size; i++) {
		const struct piece *piece = &recipe_pieces(recipe)[i];
		uint32_t size = MIN_OF(rest.size, recipe_piece_end(recipe, i) - rest.from);
		uint32_t source = piece->source + (rest.from - piece->start);

		if (piece->copied) {
			struct stretch in_base = { source, rest.to, size };

			buffer_append(&trace->next, &in_base, sizeof(in_base));
		} else {
			struct traced_text found = { .stretch = { rest.from, rest.to, size },
						     .text = recipe_text(recipe) + source };

			found.links = first_link_from(links, links_end, rest.from);
			found.links_end = first_link_from(found.links, links_end, rest.from + size);
			links = found.links_end;
			rc = visit(context, &found, err);
		}
		rest = (struct stretch){ rest.from + size, rest.to + size, rest.size - size };
	}
	return rc;
}

int trace_step(struct trace *trace, const struct pipeline *pipeline, text_visitor *visit,
	       void *context, struct vcs_error *err)
{
	const struct recipe *recipe = pipeline->bodies[trace->tree].recipe;
	struct buffer open = trace->open;
	const struct stretch *stretches = (const struct stretch *)open.data;
	int rc = 0;

	buffer_clear(&trace->next);
	for (size_t i = 0; !rc && i < open.size / sizeof(*stretches); i++)
		rc = split(trace, recipe, stretches[i], visit, context, err);
	trace->open = trace->next;
	trace->next = open;
	trace->tree = trace->open.size ? recipe->base : NO_OBJECT;
	return rc ? rc : buffer_check(&trace->open, err);
}

void trace_release(struct trace *trace)
{
	buffer_release(&trace->open);
	buffer_release(&trace->next);
}
