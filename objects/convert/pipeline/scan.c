#include <stdlib.h>

#include "objects/convert/pipeline/phases.h"
#include "objects/format/headers.h"

struct link_scanner {
	_Alignas(CACHE_LINE) struct recipe_draft draft;
	struct arena_cursor cursor;
	bool at_shallow_boundary;
};

struct link_scan {
	struct pipeline *pipeline;
	struct link_scanner *scanners;
};

static int note_link(void *context, const struct object_link *link, UNUSED struct vcs_error *err)
{
	struct link_scanner *scanner = context;
	bool cut = link->kind == LINK_PARENT && scanner->at_shallow_boundary;

	draft_add_link(&scanner->draft, &link->id, 0, link->type,
		       cut || !link_is_followed(link->kind));
	return 0;
}

static bool has_unknown_headers(struct span commit)
{
	struct header header;

	while (cursor_take_header(&header, &commit))
		if (!commit_header_is_known(header.name))
			return true;
	return false;
}

static int draft_commit_or_tag(struct link_scanner *scanner, const struct pipeline *pipeline,
			       const struct walk_object *object, struct vcs_error *err)
{
	struct recipe_draft *draft = &scanner->draft;
	int rc;

	draft_clear(draft);
	buffer_append_span(&draft->text, object->body);
	draft->head.size = (uint32_t)object->size;
	draft->head.has_unknown_headers =
		object->type == VCS_OBJECT_COMMIT && has_unknown_headers(object->body);
	scanner->at_shallow_boundary =
		oid_set_contains(pipeline->input.shallow, node_id(pipeline, object->number));
	rc = object_each_link(object->type, object->body, pipeline->from, note_link, scanner, err);
	return rc ? rc : draft_check(draft, err);
}

static int find_targets(struct recipe_draft *draft, struct pipeline *pipeline,
			struct vcs_error *err)
{
	const struct vcs_oid *ids = (const struct vcs_oid *)draft->target_ids.data;
	struct link *links = (struct link *)draft->links.data;
	int rc = 0;

	inventory_prefetch(&pipeline->inventory, ids, draft->head.link_count);
	for (uint32_t i = 0; !rc && i < draft->head.link_count; i++)
		rc = node_intern(&links[i].target, pipeline, &ids[i], err);
	return rc;
}

static int report_odd_links(const struct recipe_draft *draft, const struct pipeline *pipeline,
			    uint32_t n, struct vcs_error *err)
{
	const struct received_pack *received = pipeline->input.received;
	const struct vcs_oid *ids = (const struct vcs_oid *)draft->target_ids.data;
	const struct link *links = (const struct link *)draft->links.data;
	int rc = 0;

	for (uint32_t i = 0; !rc && i < draft->head.link_count; i++) {
		const struct odd_link link = { node_id(pipeline, n), &ids[i], draft->types.data[i],
					       node_type(pipeline, links[i].target) };

		if (!links[i].weak && (!link.actual || link.actual != link.claimed))
			rc = received->odd_link(received->context, &link, err);
	}
	return rc;
}

static int keep_recipe(struct pipeline *pipeline, struct link_scanner *scanner, uint32_t n,
		       struct vcs_error *err)
{
	const struct recipe_draft *draft = &scanner->draft;
	const struct span parts[] = {
		span_of(&draft->head, sizeof(draft->head)),
		buffer_span(&draft->links),
		buffer_span(&draft->pieces),
		buffer_span(&draft->text),
	};
	size_t size = 0;
	uint8_t *next;
	void *room;
	int rc;

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		size += parts[i].size;
	rc = arena_take(&room, &pipeline->recipes, &scanner->cursor, size, err);
	if (rc)
		return rc;
	next = room;
	for (size_t i = 0; i < ARRAY_SIZE(parts); next += parts[i++].size)
		if (parts[i].size)
			memcpy(next, parts[i].data, parts[i].size);
	pipeline->bodies[n].recipe = room;
	return 0;
}

static int scan_object(void *context, unsigned worker, struct walk_object *object,
		       struct walk_object *base, struct span delta, struct vcs_error *err)
{
	const struct link_scan *scan = context;
	struct pipeline *pipeline = scan->pipeline;
	struct link_scanner *scanner = &scan->scanners[worker];
	struct vcs_error failure;
	int rc;

	if (object->type == VCS_OBJECT_TREE)
		rc = draft_tree(&scanner->draft, object, base, delta, pipeline->from, pipeline->to,
				&failure);
	else
		rc = draft_commit_or_tag(scanner, pipeline, object, &failure);
	if (status_is_damage(rc)) {
		error_prepend(&failure, "%s %s", object_type_name(object->type),
			      node_hex(pipeline, object->number).text);
		return node_fail(pipeline, object->number, &failure, err);
	}
	if (rc)
		return error_set(err, rc, "%s", failure.message);
	rc = find_targets(&scanner->draft, pipeline, err);
	if (!rc && pipeline->input.received)
		rc = report_odd_links(&scanner->draft, pipeline, object->number, err);
	return rc ? rc : keep_recipe(pipeline, scanner, object->number, err);
}

/* An object without a type is damaged, and reading it tells how. */
static bool may_have_links(void *context, uint32_t n)
{
	const struct link_scan *scan = context;
	const struct stored_object *object = &scan->pipeline->inventory.objects[n];

	return object->type != VCS_OBJECT_BLOB && !(object->flags & STORED_DUPLICATE);
}

int scan_links(struct pipeline *pipeline, struct vcs_error *err)
{
	struct link_scan scan = { pipeline,
				  parallel_state_new(pipeline->threads, sizeof(*scan.scanners)) };
	struct meter meter = { .progress = pipeline->input.options->progress,
			       .phase = "Reading trees and commits" };
	const struct walk walk = {
		.inventory = &pipeline->inventory,
		.threads = pipeline->threads,
		.memory = pipeline->memory / 2,
		.meter = &meter,
		/* A shipment is hashed once it is translated. */
		.skip_check = pipeline->input.received || pipeline->shipment,
		.skip_detection = pipeline->input.options->skip_detection,
		.context = &scan,
		.wanted = may_have_links,
		.rebuilt = scan_object,
		.damaged = node_damaged,
	};
	int rc;

	if (!scan.scanners)
		return error_no_memory(err);
	rc = walk_run(&walk, err);
	for (unsigned i = 0; i < pipeline->threads; i++)
		draft_release(&scan.scanners[i].draft);
	free(scan.scanners);
	return rc;
}
