#include "cli/cat_file_batch.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/support/input.h"
#include "cli/support/message.h"
#include "cli/support/output.h"
#include "objects/store/bulk/walk.h"

enum field {
	FIELD_NAME,
	FIELD_TYPE,
	FIELD_SIZE,
	FIELD_REST,
	FIELD_LITERAL,
};

static const char *const placeholders[FIELD_LITERAL] = {
	[FIELD_NAME] = "%(objectname)",
	[FIELD_TYPE] = "%(objecttype)",
	[FIELD_SIZE] = "%(objectsize)",
	[FIELD_REST] = "%(rest)",
};

struct batch {
	struct view *view;
	const struct batch_options *options;
	bool uses[FIELD_LITERAL + 1];
	struct buffer heading;
	struct inventory inventory;
};

/* What the format can say of one object. */
struct batch_record {
	struct vcs_oid shown_id;
	struct object_info info;
	const char *rest;
};

/* False at the end, and at an unknown placeholder, where @in is not left empty. */
static bool take_field(enum field *field, uint8_t *literal, struct span *in)
{
	*field = FIELD_LITERAL;
	if (span_starts_with(*in, "%(")) {
		for (*field = 0; *field < FIELD_LITERAL; ++*field)
			if (cursor_skip_prefix(in, placeholders[*field]))
				return true;
		return false;
	}
	if (span_starts_with(*in, "%%"))
		cursor_skip(in, 1);
	return cursor_take_byte(literal, in);
}

static int check_format(struct batch *batch, struct vcs_error *err)
{
	struct span in = span_of_string(batch->options->format);
	enum field field;
	uint8_t literal;

	while (take_field(&field, &literal, &in))
		batch->uses[field] = true;
	if (in.size)
		return usage_error(err, "bad format at '%.*s'; it may hold %s, %s, %s and %s",
				   SPAN_ARG(in), placeholders[FIELD_NAME], placeholders[FIELD_TYPE],
				   placeholders[FIELD_SIZE], placeholders[FIELD_REST]);
	return 0;
}

static int print_heading(struct batch *batch, const struct batch_record *record,
			 struct vcs_error *err)
{
	struct span in = span_of_string(batch->options->format);
	struct buffer *out = &batch->heading;
	enum field field;
	uint8_t literal = 0;

	while (take_field(&field, &literal, &in)) {
		if (field == FIELD_NAME)
			buffer_append_string(out,
					     oid_hex(&record->shown_id, batch->view->hash).text);
		else if (field == FIELD_TYPE)
			buffer_append_string(out, object_type_name(record->info.type));
		else if (field == FIELD_SIZE)
			buffer_printf(out, "%" PRIu64, record->info.size);
		else if (field == FIELD_REST)
			buffer_append_string(out, record->rest);
		else
			buffer_append_byte(out, literal);
	}
	buffer_append_byte(out, '\n');
	return output_buffer(out, err);
}

/* Without a @body, the contents are read now. */
static int print_record(struct batch *batch, const struct vcs_oid *id,
			const struct batch_record *record, const struct span *body,
			struct vcs_error *err)
{
	int rc = print_heading(batch, record, err);

	if (rc || !batch->options->contents)
		return rc;
	rc = body ? output_write(NULL, *body, err) :
		    view_print(batch->view, id, record->info.type, err);
	return rc ? rc : output_write(NULL, span_of_string("\n"), err);
}

static int describe(struct batch_record *record, struct batch *batch, const struct vcs_oid *id,
		    struct vcs_error *err)
{
	bool needs_info =
		batch->options->contents || batch->uses[FIELD_TYPE] || batch->uses[FIELD_SIZE];
	int rc = 0;

	if (needs_info)
		rc = view_info(&record->info, batch->view, id, err);
	else if (!batch->options->all_objects)
		rc = odb_exists(batch->view->repo->odb, id, err);
	if (!rc && batch->uses[FIELD_NAME])
		rc = view_id(&record->shown_id, batch->view, id, err);
	return rc;
}

/* Ends @line at its first blank, and returns what follows the blanks. */
static const char *split_rest(char *line)
{
	char *end = line + strcspn(line, " \t");
	const char *rest = end + strspn(end, " \t");

	*end = '\0';
	return rest;
}

static int answer_line(void *context, char *line, struct vcs_error *err)
{
	struct batch *batch = context;
	struct batch_record record = { .rest = batch->uses[FIELD_REST] ? split_rest(line) : "" };
	struct vcs_oid id;
	int rc = revision_parse(&id, &batch->view->parser, line, err);

	if (!rc)
		rc = describe(&record, batch, &id, err);
	if (!rc) {
		rc = print_record(batch, &id, &record, NULL, err);
	} else if (rc == VCS_ENOTFOUND || rc == VCS_EINVALID || rc == VCS_EAMBIGUOUS) {
		output_line("%s %s", line, rc == VCS_EAMBIGUOUS ? "ambiguous" : "missing");
		rc = output_check(err);
	}
	return rc || batch->options->buffered ? rc : output_flush(err);
}

static int print_numbers(struct batch *batch, const uint32_t *order, struct vcs_error *err)
{
	const struct inventory *inventory = &batch->inventory;
	int rc = 0;

	for (uint32_t i = 0; !rc && i < inventory->count; i++) {
		const struct vcs_oid *id = &inventory->ids[order[i]];
		struct batch_record record = { .rest = "" };

		if (inventory->objects[order[i]].flags & STORED_DUPLICATE)
			continue;
		rc = describe(&record, batch, id, err);
		if (!rc)
			rc = print_record(batch, id, &record, NULL, err);
	}
	return rc;
}

static int print_sorted(struct batch *batch, unsigned threads, struct vcs_error *err)
{
	struct oid_view all = { .ids = batch->inventory.ids, .count = batch->inventory.count };
	uint32_t *order = NULL;
	int rc = oid_sort(&order, &all, threads, err);

	if (!rc)
		rc = print_numbers(batch, order, err);
	free(order);
	return rc;
}

/* The lock on stdout keeps records whole, and guards the batch and its view too. */
static int print_walked(void *context, UNUSED unsigned worker, struct walk_object *const *objects,
			size_t count, struct vcs_error *err)
{
	struct batch *batch = context;
	int rc = 0;

	flockfile(stdout);
	for (size_t i = 0; !rc && i < count; i++) {
		const struct walk_object *object = objects[i];
		const struct vcs_oid *id = &batch->inventory.ids[object->number];
		struct batch_record record = { *id, { object->type, object->size }, "" };

		rc = print_record(batch, id, &record, object->streamed ? NULL : &object->body, err);
	}
	funlockfile(stdout);
	return rc;
}

static int print_all(struct batch *batch, struct vcs_error *err)
{
	struct inventory_options options = { .threads = parallel_thread_count(0) };
	struct walk walk = {
		.inventory = &batch->inventory,
		.threads = options.threads,
		.skip_check = true,
		.context = batch,
		.visit = print_walked,
	};
	int rc = inventory_build(&batch->inventory, batch->view->repo->odb, &options, err);

	if (rc)
		return rc;
	if (!batch->options->unordered)
		return print_sorted(batch, options.threads, err);
	if (!batch->options->contents || batch->view->other_ids)
		return print_numbers(batch, batch->inventory.forest, err);
	return walk_run(&walk, err);
}

int cat_file_batch(struct view *view, const struct batch_options *options, struct vcs_error *err)
{
	/* As much as a pipe holds. */
	static char stdout_buffer[64 * KIB];
	struct batch batch = { .view = view, .options = options };
	int rc = check_format(&batch, err);

	setvbuf(stdout, stdout_buffer, _IOFBF, sizeof(stdout_buffer));
	if (!rc && options->all_objects)
		rc = print_all(&batch, err);
	else if (!rc)
		rc = input_each_line(answer_line, &batch, err);
	inventory_release(&batch.inventory);
	buffer_release(&batch.heading);
	return rc;
}
