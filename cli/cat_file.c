#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/support/command.h"
#include "cli/support/input.h"
#include "cli/support/output.h"
#include "cli/support/tree_listing.h"
#include "cli/support/values.h"
#include "cli/support/view.h"
#include "objects/store/bulk/walk.h"

#define BATCH_DEFAULT_FORMAT "%(objectname) %(objecttype) %(objectsize)"

struct batch_options {
	const char *format;
	bool contents;
	bool all_objects;
	bool unordered;
	bool buffered;
};

static struct {
	const struct vcs_hash *as;
	bool type;
	bool size;
	bool exists;
	bool pretty;
	const char *contents_format;
	const char *check_format;
	struct batch_options batch;
} opts;

static const struct option options[] = {
	{ 0, "as", OPTION_FORMAT, .hash = &opts.as,
	  .help = "show objects as they are under ALG, which needs a table" },
	{ 't', NULL, OPTION_FLAG, .flag = &opts.type, .help = "print the type" },
	{ 's', NULL, OPTION_FLAG, .flag = &opts.size, .help = "print the size in bytes" },
	{ 'e', NULL, OPTION_FLAG, .flag = &opts.exists,
	  .help = "print nothing; exit 0 if the object exists, else 1" },
	{ 'p', NULL, OPTION_FLAG, .flag = &opts.pretty,
	  .help = "print the contents, a tree's as a listing" },
	{ 0, "batch", OPTION_TEXT, .text = &opts.contents_format, .value_name = "FORMAT",
	  .implied = BATCH_DEFAULT_FORMAT,
	  .help = "print FORMAT and the contents for each object named on standard input" },
	{ 0, "batch-check", OPTION_TEXT, .text = &opts.check_format, .value_name = "FORMAT",
	  .implied = BATCH_DEFAULT_FORMAT, .help = "the same without the contents" },
	{ 0, "batch-all-objects", OPTION_FLAG, .flag = &opts.batch.all_objects,
	  .help = "take every stored object instead, in the order of the repository's own ids" },
	{ 0, "unordered", OPTION_FLAG, .flag = &opts.batch.unordered,
	  .help = "take them in any order, which is much faster" },
	{ 0, "buffer", OPTION_FLAG, .flag = &opts.batch.buffered,
	  .help = "do not flush the output after each object" },
	{ 0 },
};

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
	struct span in = span_of_string(opts.batch.format);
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
	struct span in = span_of_string(opts.batch.format);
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

	if (rc || !opts.batch.contents)
		return rc;
	rc = body ? output_write(NULL, *body, err) :
		    view_print(batch->view, id, record->info.type, err);
	return rc ? rc : output_write(NULL, span_of_string("\n"), err);
}

static int describe(struct batch_record *record, struct batch *batch, const struct vcs_oid *id,
		    struct vcs_error *err)
{
	bool needs_info = opts.batch.contents || batch->uses[FIELD_TYPE] || batch->uses[FIELD_SIZE];
	int rc = 0;

	if (needs_info)
		rc = view_info(&record->info, batch->view, id, err);
	else if (!opts.batch.all_objects)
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
	return rc || opts.batch.buffered ? rc : output_flush(err);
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
	struct inventory_options settings = { .threads = parallel_thread_count(0) };
	struct walk walk = {
		.inventory = &batch->inventory,
		.threads = settings.threads,
		.skip_check = true,
		.context = batch,
		.visit = print_walked,
	};
	int rc = inventory_build(&batch->inventory, batch->view->repo->odb, &settings, err);

	if (rc)
		return rc;
	if (!opts.batch.unordered)
		return print_sorted(batch, settings.threads, err);
	if (!opts.batch.contents || batch->view->other_ids)
		return print_numbers(batch, batch->inventory.forest, err);
	return walk_run(&walk, err);
}

static int cat_file_batch(struct view *view, struct vcs_error *err)
{
	/* As much as a pipe holds. */
	static char stdout_buffer[64 * KIB];
	struct batch batch = { .view = view };
	int rc = check_format(&batch, err);

	setvbuf(stdout, stdout_buffer, _IOFBF, sizeof(stdout_buffer));
	if (!rc && opts.batch.all_objects)
		rc = print_all(&batch, err);
	else if (!rc)
		rc = input_each_line(answer_line, &batch, err);
	inventory_release(&batch.inventory);
	buffer_release(&batch.heading);
	return rc;
}

static int answer_flag(struct view *view, const struct vcs_oid *id, struct vcs_error *err)
{
	struct object_info info;
	int rc = opts.size ? view_info(&info, view, id, err) :
			     odb_read_info(&info, &view->parser.reader, id, err);

	if (rc)
		return opts.exists && rc == VCS_ENOTFOUND ? STATUS_NO : rc;
	if (opts.type)
		puts(object_type_name(info.type));
	else if (opts.size)
		printf("%" PRIu64 "\n", info.size);
	else if (opts.pretty && info.type == VCS_OBJECT_TREE)
		rc = tree_listing_print(&(struct tree_listing){ 0 }, view, id, err);
	else if (opts.pretty)
		rc = view_print(view, id, info.type, err);
	return rc;
}

static int show_one(struct view *view, const struct arguments *args, struct vcs_error *err)
{
	enum vcs_object_type type = VCS_OBJECT_NONE;
	struct vcs_oid id;
	int rc = args->count == 2 ? parse_object_type(&type, args->operands[0], err) : 0;

	if (!rc)
		rc = revision_parse(&id, &view->parser, args->operands[args->count - 1], err);
	if (rc)
		return rc;
	if (!type)
		return answer_flag(view, &id, err);
	rc = revision_peel(&id, &view->parser, type, err);
	return rc ? rc : view_print(view, &id, type, err);
}

static int check_usage(size_t operands, struct vcs_error *err)
{
	int batches = !!opts.contents_format + !!opts.check_format;
	int modes = batches + opts.type + opts.size + opts.exists + opts.pretty;

	if (modes > 1)
		return usage_error(err,
				   "give only one of -t, -s, -e, -p, --batch and --batch-check");
	if (batches && operands)
		return usage_error(err, "a batch takes its objects from standard input");
	if (batches)
		return 0;
	if (opts.batch.all_objects || opts.batch.unordered || opts.batch.buffered)
		return usage_error(
			err,
			"--batch-all-objects, --unordered and --buffer need --batch or --batch-check");
	if (operands != (modes ? 1 : 2))
		return usage_error(
			err, "give one object, and either its type or one of -t, -s, -e and -p");
	return 0;
}

static int run(const struct arguments *args, struct vcs_error *err)
{
	struct view view = { 0 };
	int rc = check_usage(args->count, err);

	opts.batch.contents = opts.contents_format;
	opts.batch.format = opts.contents_format ? opts.contents_format : opts.check_format;
	if (!rc)
		rc = view_open(&view, opts.as, err);
	if (!rc)
		rc = opts.batch.format ? cat_file_batch(&view, err) : show_one(&view, args, err);
	view_release(&view);
	return rc;
}

const struct command cat_file_command = {
	.name = "cat-file",
	.topic = TOPIC_PLUMBING,
	.summary = "Print an object's contents, type or size, under any hash",
	.usage = "[--as=ALG] (-t | -s | -e | -p | TYPE) OBJECT\n"
		 "[--as=ALG] (--batch | --batch-check)[=FORMAT] [OPTION...]",
	.description =
		"Prints objects as git does. OBJECT is a revision, as for rev-parse, so an id\n"
		"from before a conversion will do. TYPE follows tags, and a commit to its tree,\n"
		"until it reaches an object of that type.\n"
		"\n"
		"FORMAT may hold %(objectname), %(objecttype) and %(objectsize), which are the\n"
		"default, and %(rest): what follows the first blank on the input line.",
	.examples = "vcs cat-file -p HEAD:README.md\n"
		    "# A commit as it was before the conversion\n"
		    "vcs cat-file --as=sha1 commit HEAD\n"
		    "vcs cat-file --batch-check --batch-all-objects",
	.options = options,
	.operands = OPTION_REVISION,
	.max_operands = 2,
	.run = run,
};
