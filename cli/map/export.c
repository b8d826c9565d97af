#include <stdio.h>
#include <stdlib.h>

#include "api/handle.h"
#include "api/map.h"
#include "cli/support/command.h"
#include "cli/support/message.h"
#include "cli/support/output.h"
#include "objects/map/text.h"
#include "objects/repo/format.h"
#include "objects/repo/refs/name.h"
#include "objects/revision/notes/notes_tree.h"
#include "objects/revision/notes/old_id_notes.h"

enum {
	FORMAT_TEXT,
	FORMAT_LOOSE_OBJECT_IDX,
	FORMAT_NOTES
};

static const char *const formats[] = { "text", "loose-object-idx", "notes", NULL };

static struct {
	const struct vcs_hash *compat;
	int format;
	const char *ref;
} opts;

static const struct option options[] = {
	{ 0, "compat", OPTION_FORMAT, .hash = &opts.compat,
	  .help = "take the table for ALG; needed if there are several" },
	{ 0, "format", OPTION_CHOICE, .choice = &opts.format, .choices = formats,
	  .value_name = "FORMAT", .help = "text (the default), loose-object-idx or notes" },
	{ 0, "ref", OPTION_TEXT, .text = &opts.ref, .value_name = "REF",
	  .help = "store the notes in REF (default: refs/notes/vcs-ALG)" },
	{ 0 },
};

static int print_pair(void *context, const struct map_pair *pair, struct vcs_error *err)
{
	const struct map_table *table = context;

	printf("%s %s\n", oid_hex(&pair->own, map_table_hash(table, MAP_OWN)).text,
	       oid_hex(&pair->other, map_table_hash(table, MAP_OTHER)).text);
	return output_check(err);
}

static int print_loose_object_idx(const struct map_table *table, struct vcs_error *err)
{
	const struct vcs_hash *own = map_table_hash(table, MAP_OWN);
	const struct vcs_hash *other = map_table_hash(table, MAP_OTHER);
	int rc;

	if (!git_knows(own) || !git_knows(other))
		return error_set(
			err, VCS_EINVALID,
			"git pairs only sha1 with sha256, not %s with %s; use --format=text",
			other->name, own->name);
	rc = map_table_check(table, err);
	if (rc)
		return rc;
	puts("# loose-object-idx");
	return map_table_each(table, MAP_OWN, print_pair, (void *)table, err);
}

/* For free(). A short name is completed as by `git notes --ref`. */
static char *notes_ref_name(const struct vcs_hash *other)
{
	if (!opts.ref)
		return string_format(NOTES_PREFIX "vcs-%s", other->name);
	if (string_starts_with(opts.ref, NOTES_PREFIX))
		return strdup(opts.ref);
	return string_format(
		"%s%s", string_starts_with(opts.ref, "notes/") ? "refs/" : NOTES_PREFIX, opts.ref);
}

static int store_notes(const struct vcs_repo *repo, const struct map_table *table,
		       struct vcs_error *err)
{
	char *ref = notes_ref_name(map_table_hash(table, MAP_OTHER));
	size_t added = 0;
	int rc = ref ? 0 : error_no_memory(err);

	if (!rc && !refname_is_valid(span_of_string(ref)))
		rc = usage_error(err, "'%s' is not a valid ref name", ref);
	if (!rc)
		rc = old_id_notes_write(&added, repo, table, ref, err);
	if (!rc && added)
		output_line("Added %zu %s to %s", added, added == 1 ? "note" : "notes", ref);
	else if (!rc)
		output_line("Nothing to add to %s", ref);
	free(ref);
	return rc;
}

static int export_table(const struct vcs_repo *repo, const struct map_table *table,
			struct vcs_error *err)
{
	switch (opts.format) {
	case FORMAT_LOOSE_OBJECT_IDX:
		return print_loose_object_idx(table, err);
	case FORMAT_NOTES:
		return store_notes(repo, table, err);
	default:
		return map_text_write(table, output_write, NULL, err);
	}
}

static int run(UNUSED const struct arguments *args, struct vcs_error *err)
{
	struct vcs_repository *repo;
	struct vcs_map *map = NULL;
	int rc;

	if (opts.ref && opts.format != FORMAT_NOTES)
		return usage_error(err, "--ref goes only with --format=notes");
	rc = vcs_repository_discover(&repo, err);
	if (!rc)
		rc = map_choose(&map, repo, opts.compat, false, err);
	if (!rc)
		rc = export_table(repo->inner, map->table, err);
	vcs_map_free(map);
	vcs_repository_free(repo);
	return rc;
}

const struct command map_export_command = {
	.name = "map export",
	.topic = TOPIC_CONVERT,
	.summary = "Print a translation table, or store it as notes",
	.usage = "[--compat=ALG] [--format=FORMAT] [--ref=REF]",
	.description =
		"Prints '# vcs-map 1 OLDALG NEWALG', then an 'OLD NEW' line for each object, with\n"
		"'pad' after a padded pair. NEW is the repository's own id. This is the text that\n"
		"'vcs convert --map' reads.\n"
		"\n"
		"--format=loose-object-idx prints what git 2.45 and later reads from\n"
		"objects/loose-object-idx once extensions.compatObjectFormat is set.\n"
		"\n"
		"--format=notes gives each commit and tag a note that holds its old id, in a ref\n"
		"that can be pushed. It adds a commit only if a note is missing.",
	.examples = "vcs -C server.git map export >ids.txt\n"
		    "vcs convert --hash=sha256 --map=ids.txt clone converted.git\n"
		    "vcs map export --format=notes && git log --notes=vcs-sha1",
	.options = options,
	.run = run,
};
